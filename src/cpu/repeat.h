/* Runs of given sizes. */
#ifndef GC_CPU_REPEAT_H
#define GC_CPU_REPEAT_H

#include "core/task.h"
#include "ops/jobs/runs.h"

void gc_cpu_repeat(gc_task *task, const gc_repeat_job *job);

#endif
