/* How work is shared among threads. OpenMP's settings say how many there may be. */
#ifndef GC_CPU_THREADS_H
#define GC_CPU_THREADS_H

#include "helpers.h"

/* The threads for work that takes as long as moving `bytes`: one, or all. */
int gc_cpu_threads(uint64_t bytes);

/* Where a part of [0, n) starts. Part `parts` starts at n. */
uint64_t gc_cpu_share(uint64_t n, int parts, int part);

typedef gc_fault gc_range_work(const void *job, uint64_t begin, uint64_t end);

/* Covers [0, n) with ranges that are not empty, and reports their faults. One element takes as long
 * as moving `cost` bytes. */
void gc_cpu_spread(gc_task *task, uint64_t n, uint64_t cost, gc_range_work *work, const void *job);

/* The same for updates that may collide: `plain` on one thread, or `atomic` on enough to beat it.
 */
void gc_cpu_update(gc_task *task, uint64_t n, uint64_t cost, gc_range_work *plain,
                   gc_range_work *atomic, const void *job);

#endif
