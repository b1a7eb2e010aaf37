/* How work is shared among OpenMP's threads. */
#ifndef GC_CPU_THREADS_H
#define GC_CPU_THREADS_H

#include "core/task.h"

/* The threads for work that takes as long as moving `bytes`: one, or all. libgomp ends and starts
 * threads whenever a team changes size, which costs more than the idle ones do. */
int gc_cpu_threads(uint64_t bytes);

/* With fewer threads than this, atomic updates lose to plain ones on a single thread. */
enum { GC_ATOMIC_THREADS = 4 };

typedef gc_fault gc_part_work(const void *job, int part);

/* Does each part on a thread of its own, if OpenMP grants that many, and reports their faults. */
void gc_cpu_team(gc_task *task, int parts, gc_part_work *work, const void *job);

/* Where a part of [0, n) starts. Part `parts` starts at n. */
uint64_t gc_cpu_share(uint64_t n, int parts, int part);

typedef gc_fault gc_range_work(const void *job, uint64_t begin, uint64_t end);

/* Covers [0, n) with ranges that are not empty, and reports their faults. One element takes as long
 * as moving `cost` bytes. */
void gc_cpu_spread(gc_task *task, uint64_t n, uint64_t cost, gc_range_work *work, const void *job);

#endif
