/* What the CUDA back end asks of the kernels, beside the families of operations. */
#ifndef GC_KERNELS_H
#define GC_KERNELS_H

#include "core/task.h"
#include "ops/respace.h"

#ifdef __cplusplus
extern "C" {
#endif

void gc_cuda_withdraw_faults(gc_task *task);
void gc_cuda_respace(gc_task *task, const gc_respace_job *job);

#ifdef __cplusplus
}
#endif
#endif
