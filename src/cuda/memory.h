/* The back end's own allocator. Scratch comes from what a stream keeps, then from a memory pool, or
 * on a device without pools from blocks that are kept for reuse. Containers come from cudaMalloc,
 * so that they can be freed after their stream is gone, and shared with other processes as any
 * allocation can. */
#ifndef GC_CUDA_MEMORY_H
#define GC_CUDA_MEMORY_H

#include "gpu.h"

/* Leaves `gpu->pool` NULL if the device has no pools. */
cudaError_t gc_cuda_create_pool(int number, gc_gpu *gpu);
void *gc_cuda_acquire(gc_task *task, uint64_t bytes, bool scratch);
void gc_cuda_release(gc_task *task, void *memory, bool scratch);
/* Frees the scratch that is kept for later calls. */
void gc_cuda_trim_scratch(gc_gpu *gpu);
/* Scratch that has not been released stays allocated. */
void gc_cuda_close_memory(gc_gpu *gpu);

#endif
