#include "stream.h"

#include "driver.h"
#include "gpu.h"

gc_capture gc_cuda_capture(gc_task *task) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (gc_cuda_driver.is_capturing(task->stream, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
        return GC_CAPTURE_ELSEWHERE;
    }
    return status == CU_STREAM_CAPTURE_STATUS_NONE ? GC_CAPTURE_NONE : GC_CAPTURE_HERE;
}

void gc_cuda_wait(gc_task *task) {
    gc_cuda_check(task, cudaStreamSynchronize(task->stream));
}

void gc_cuda_clear(gc_task *task, void *memory, uint64_t bytes) {
    gc_cuda_check(task, cudaMemsetAsync(memory, 0, bytes, task->stream));
}

void gc_cuda_transfer(gc_task *task, void *to, const void *from, uint64_t bytes) {
    gc_cuda_check(task, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, task->stream));
}
