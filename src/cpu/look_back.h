/* Decoupled look-back, for work in which each chunk needs a carry from all before it: scans, select
 * and allocation.
 *
 * A thread takes the next chunk, measures it, publishes its sum, folds in the sums before it, and
 * finishes the chunk while that is still in its cache. So memory is read once. Sums are folded from
 * left to right, so the carries do not depend on the number of threads. */
#ifndef GC_CPU_LOOK_BACK_H
#define GC_CPU_LOOK_BACK_H

#include "core/task.h"

enum { GC_NOTE_WORDS = 512 };

typedef struct gc_chunk {
    uint64_t index;
    uint64_t next; /* the chunk that this thread finishes next, which may be past the last */
    bool measured; /* whether one thread both measures and finishes it */
    bool restarts; /* set by `measure` if its sum replaces the carry */
    /* Set by `measure` if no sum can stand for it. Later chunks then wait for its `finish`. */
    bool needs_carry;
    gc_fault fault;
    _Alignas(64) uint64_t notes[GC_NOTE_WORDS]; /* what `measure` leaves for `finish` */
} gc_chunk;

typedef struct gc_chunked_job {
    const void *job;
    uint64_t chunks;
    uint64_t bytes; /* see gc_cpu_threads */
    /* Several threads may measure one chunk, so this changes nothing that it reads. */
    uint64_t (*measure)(const void *job, gc_chunk *chunk);
    uint64_t (*fold)(const void *job, uint64_t carry, uint64_t sum);
    /* Returns the carry after the chunk. It is NULL if only the last carry is wanted. */
    uint64_t (*finish)(const void *job, gc_chunk *chunk, uint64_t carry);
} gc_chunked_job;

/* The `fold` of a job whose carry is a count. */
static inline uint64_t gc_add_counts(const void *job, uint64_t carry, uint64_t sum) {
    (void)job;
    return carry + sum;
}

/* Takes `*carry` through every chunk. Returns false, with nothing done, if it gets no scratch. */
bool gc_cpu_look_back(gc_task *task, const gc_chunked_job *work, uint64_t *carry);

#endif
