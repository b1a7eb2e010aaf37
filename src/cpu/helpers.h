/* Threads that help with a call if they get a core, and are not waited for if they do not.
 *
 * An OpenMP team ends at a barrier, so on a busy machine it waits until the scheduler has run every
 * member, and libgomp exits the process if it cannot start one. Here the caller takes every part
 * that no helper has begun. */
#ifndef GC_CPU_HELPERS_H
#define GC_CPU_HELPERS_H

#include "core/task.h"

enum { GC_MAX_PARTS = 1024 };

typedef gc_fault gc_part_work(const void *job, int part);

/* Does each part once, on up to `parts` threads, and reports their faults. One thread may do them
 * all, so no part may wait for another to begin. Done in parts, the work is `slowdown` times as
 * much as one thread would have by another method. */
void gc_cpu_costly_team(gc_task *task, int parts, unsigned slowdown, gc_part_work *work,
                        const void *job);

static inline void gc_cpu_team(gc_task *task, int parts, gc_part_work *work, const void *job) {
    gc_cpu_costly_team(task, parts, 1, work, job);
}

/* Whether a team has lately lost to one thread, because helpers lost their cores or got none. */
bool gc_cpu_is_crowded(void);

#endif
