/* Sorts of many segments. */
#ifndef GC_CPU_SORT_SEGMENTS_H
#define GC_CPU_SORT_SEGMENTS_H

#include "core/task.h"
#include "ops/jobs/sort.h"

void gc_cpu_sort_segments(gc_task *task, const gc_sort_job *job);

#endif
