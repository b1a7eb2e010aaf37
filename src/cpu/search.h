/* Searches of sorted keys. */
#ifndef GC_CPU_SEARCH_H
#define GC_CPU_SEARCH_H

#include "core/task.h"
#include "ops/jobs/sort.h"

void gc_cpu_search(gc_task *task, const gc_search_job *job);

#endif
