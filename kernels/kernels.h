/* The kernels' launchers: gc_cuda_NAME for each operation of the seam. */
#ifndef GC_KERNELS_H
#define GC_KERNELS_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GC_LAUNCHER(name, job) void gc_cuda_##name(gc_run *, const job *);
GC_OPERATIONS(GC_LAUNCHER)
GC_ITEM_OPERATIONS(GC_LAUNCHER)
#undef GC_LAUNCHER

/* An error unless the library holds code that the current device can run. */
cudaError_t gc_cuda_probe(void);

#ifdef __cplusplus
}
#endif
#endif
