/* What the CUDA back end asks of the kernels, beside the families of operations. */
#ifndef GC_KERNELS_H
#define GC_KERNELS_H

#include "core/task.h"

#ifdef __cplusplus
extern "C" {
#endif

void gc_cuda_withdraw_faults(gc_task *task);

#ifdef __cplusplus
}
#endif
#endif
