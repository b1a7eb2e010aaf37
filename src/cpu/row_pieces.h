/* The operations on rows whose pieces need no joining. */
#ifndef GC_CPU_ROW_PIECES_H
#define GC_CPU_ROW_PIECES_H

#include "core/task.h"
#include "ops/jobs/rows.h"

void gc_cpu_arg_rows(gc_task *task, const gc_rows_job *job);
void gc_cpu_affine_rows(gc_task *task, const gc_affine_rows_job *job);
void gc_cpu_dot_rows(gc_task *task, const gc_dot_job *job);

#endif
