/* Sorts a long range of keys on all threads. */
#ifndef GC_CPU_RADIX_H
#define GC_CPU_RADIX_H

#include "core/task.h"
#include "ops/jobs/sort.h"

/* Scratch that serves one sort after another. A sort that is given zeros takes its own. */
typedef struct gc_radix_room {
    uint64_t *places;
    void *keys;
    void *values;
    int parts;
} gc_radix_room;

/* For ranges of up to n keys. Returns whether it got the scratch. */
bool gc_cpu_radix_room(gc_task *task, const gc_sort_job *job, uint64_t n, gc_radix_room *room);

/* Writes the same range of `sorted` and `moved`, and returns how many keys it kept. */
uint64_t gc_cpu_radix_sort(gc_task *task, const gc_sort_job *job, gc_range range,
                           gc_radix_room room);

#endif
