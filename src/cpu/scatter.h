/* The operations of the move family that write through indices. */
#ifndef GC_CPU_SCATTER_H
#define GC_CPU_SCATTER_H

#include "core/task.h"
#include "ops/jobs/move.h"

void gc_cpu_scatter(gc_task *task, const gc_scatter_job *job);
void gc_cpu_scatter_reduce(gc_task *task, const gc_accumulate_job *job);
bool gc_cpu_can_accumulate(const gc_accumulate_job *job);

#endif
