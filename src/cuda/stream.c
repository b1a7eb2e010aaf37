/* Memory, transfers and waits on a call's stream. */
#include "gpu.h"

bool gc_cuda_capturing(gc_run *run) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    /* The error means that the legacy stream would join another stream's capture. */
    return cudaStreamIsCapturing(run->stream, &status) == cudaErrorStreamCaptureImplicit ||
           status != cudaStreamCaptureStatusNone;
}

void gc_cuda_wait(gc_run *run) {
    gc_cuda_check(run, cudaStreamSynchronize(run->stream));
}

/* Containers do not come from the pool, so that they can be freed after their stream is gone. */
void *gc_cuda_acquire(gc_run *run, uint64_t bytes, bool scratch) {
    const gc_gpu *gpu = gc_gpu_of(run);
    if (bytes > gpu->memory_bytes) {
        return NULL;
    }
    void *memory = NULL;
    cudaError_t error = scratch ? cudaMallocFromPoolAsync(&memory, bytes, gpu->pool, run->stream)
                                : cudaMalloc(&memory, bytes);
    if (error == cudaErrorMemoryAllocation && !scratch) {
        cudaMemPoolTrimTo(gpu->pool, 0);
        error = cudaMalloc(&memory, bytes);
    }
    return error != cudaErrorMemoryAllocation && gc_cuda_check(run, error) ? memory : NULL;
}

/* A free fails only once the runtime is unloading or the device is lost, when nothing is left. */
void gc_cuda_release(gc_run *run, void *memory, bool scratch) {
    (void)(scratch ? cudaFreeAsync(memory, run->stream) : cudaFree(memory));
}

void gc_cuda_clear(gc_run *run, void *memory, uint64_t bytes) {
    gc_cuda_check(run, cudaMemsetAsync(memory, 0, bytes, run->stream));
}

void gc_cuda_transfer(gc_run *run, void *to, const void *from, uint64_t bytes) {
    gc_cuda_check(run, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, run->stream));
}
