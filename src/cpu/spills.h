/* Keeps float sums accurate where terms are added in place. A sum that takes millions of terms in
 * turn drifts, and then stops growing. So a row that has had GC_MOST_IN_TURN spills what it holds
 * to a list, and starts again. At the end the list's rows are added in the same way. */
#ifndef GC_CPU_SPILLS_H
#define GC_CPU_SPILLS_H

#include "ops/jobs/rows.h"

/* A row's count of terms is a byte, which wraps here. */
enum { GC_MOST_IN_TURN = 256 };

/* Threads that own different rows may share it. */
typedef struct gc_spills {
    uint8_t *turns; /* for each row of the output */
    uint64_t count;
    uint64_t *targets;
    char *rows;
} gc_spills;

/* Does a `scatter_rows` for these rows of the output. Only a float sum may have `spills`. */
typedef gc_fault gc_scatter_terms(const gc_rows_job *job, gc_range owned, gc_spills *spills);

static inline bool gc_needs_spills(gpucoll_op op, gpucoll_type type, uint64_t terms) {
    return gc_is_float_sum(op, type) && terms > GC_MOST_IN_TURN;
}

/* The room for the spills of a `scatter_rows`, in whole cache lines. */
uint64_t gc_cpu_spills_bytes(const gc_rows_job *job);
gc_spills gc_cpu_open_spills(const gc_rows_job *job, void *room);
/* Adds them back to the job's output. */
void gc_cpu_close_spills(gc_scatter_terms *add, const gc_rows_job *job, gc_spills *spills);

#endif
