#include "gpu.h"

bool gc_cuda_check(gc_task *task, cudaError_t error) {
    if (error != cudaSuccess) {
        gc_fail(task,
                error == cudaErrorMemoryAllocation ? GPUCOLL_ERROR_OUT_OF_MEMORY
                                                   : GPUCOLL_ERROR_DEVICE,
                "CUDA reports %s: %s", cudaGetErrorName(error), cudaGetErrorString(error));
    }
    return error == cudaSuccess;
}
