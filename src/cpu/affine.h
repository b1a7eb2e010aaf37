/* Linear recurrences. */
#ifndef GC_CPU_AFFINE_H
#define GC_CPU_AFFINE_H

#include "core/task.h"
#include "ops/jobs/scan.h"

void gc_cpu_scan_affine(gc_task *task, const gc_affine_job *job);

#endif
