/* What the CUDA back end asks of the kernels, beside the families of operations. */
#ifndef GC_KERNELS_H
#define GC_KERNELS_H

#include "core/task.h"
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

void gc_cuda_withdraw_faults(gc_task *task);

/* An error unless the library holds code that the current device can run. */
cudaError_t gc_cuda_probe(void);

#ifdef __cplusplus
}
#endif
#endif
