#include "stream.h"

#include "gpu.h"

bool gc_cuda_capturing(gc_task *task) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    /* The error means that the legacy stream would join another stream's capture. */
    return cudaStreamIsCapturing(task->stream, &status) == cudaErrorStreamCaptureImplicit ||
           status != cudaStreamCaptureStatusNone;
}

void gc_cuda_wait(gc_task *task) {
    gc_cuda_check(task, cudaStreamSynchronize(task->stream));
}

/* Containers do not come from the pool, so that they can be freed after their stream is gone. */
void *gc_cuda_acquire(gc_task *task, uint64_t bytes, bool scratch) {
    const gc_gpu *gpu = gc_gpu_of(task);
    if (bytes > gpu->memory_bytes) {
        return NULL;
    }
    void *memory = NULL;
    cudaError_t error = scratch ? cudaMallocFromPoolAsync(&memory, bytes, gpu->pool, task->stream)
                                : cudaMalloc(&memory, bytes);
    if (error == cudaErrorMemoryAllocation && !scratch) {
        cudaMemPoolTrimTo(gpu->pool, 0);
        error = cudaMalloc(&memory, bytes);
    }
    return error != cudaErrorMemoryAllocation && gc_cuda_check(task, error) ? memory : NULL;
}

/* A free fails only once the runtime is unloading or the device is lost, when nothing is left. */
void gc_cuda_release(gc_task *task, void *memory, bool scratch) {
    (void)(scratch ? cudaFreeAsync(memory, task->stream) : cudaFree(memory));
}

void gc_cuda_clear(gc_task *task, void *memory, uint64_t bytes) {
    gc_cuda_check(task, cudaMemsetAsync(memory, 0, bytes, task->stream));
}

void gc_cuda_transfer(gc_task *task, void *to, const void *from, uint64_t bytes) {
    gc_cuda_check(task, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, task->stream));
}
