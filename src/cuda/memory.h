/* The back end's own allocator. Containers and scratch come from a memory pool, or on a device
 * without pools from blocks that are kept for reuse. A little scratch comes from what a stream
 * keeps. Arrays come from cudaMalloc, so that they can be shared with other processes as any
 * allocation can. */
#ifndef GC_CUDA_MEMORY_H
#define GC_CUDA_MEMORY_H

#include "gpu.h"

/* Leaves `gpu->pool` NULL if the device has no pools. */
cudaError_t gc_cuda_create_pool(int number, gc_gpu *gpu);
void *gc_cuda_acquire(gc_task *task, uint64_t bytes, gc_purpose purpose);
void gc_cuda_release(gc_task *task, void *memory, gc_purpose purpose);
/* Frees a container's memory in the order of the task's stream. */
void gc_cuda_release_container(gc_task *task, void *memory, uint64_t bytes);
/* Frees the memory that is kept for later calls. */
void gc_cuda_trim_scratch(gc_gpu *gpu);
/* Scratch that has not been released stays allocated. */
void gc_cuda_close_memory(gc_gpu *gpu);

#endif
