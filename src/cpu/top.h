/* The first keys of each segment. */
#ifndef GC_CPU_TOP_H
#define GC_CPU_TOP_H

#include "core/task.h"
#include "ops/jobs/sort.h"

bool gc_cpu_can_top(const gc_task *task, const gc_top_job *job);
void gc_cpu_top(gc_task *task, const gc_top_job *job);

#endif
