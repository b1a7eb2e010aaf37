#include "launch.cuh"

namespace gc {
namespace {

// Grants a kernel all the shared memory there is, once. Contexts may differ in how much they use.
void widen(gc_task *task, const void *kernel) {
    gc_gpu *gpu = gc_gpu_of(task);
    const void **entry = gpu->widened;
    // Kernels that find the table full take turns in its last place.
    while (entry + 1 < gpu->widened + GC_MAX_WIDENED && *entry && *entry != kernel) {
        entry++;
    }
    cudaFuncAttributes attributes;
    if (*entry != kernel && gc_cuda_check(task, cudaFuncGetAttributes(&attributes, kernel)) &&
        gc_cuda_check(task,
                      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           gpu->shared_limit - (int)attributes.sharedSizeBytes))) {
        *entry = kernel;
    }
}

} // namespace

void launch_untyped(gc_task *task, const void *kernel, shape grid, void **arguments) {
    if (grid.shared > GC_BASIC_SHARED_BYTES - STATIC_SHARED_BYTES) {
        widen(task, kernel);
    }
    if (task->status || !grid.blocks) {
        return;
    }
    const auto stream = static_cast<cudaStream_t>(task->stream);
    gc_cuda_check(task, cudaLaunchKernel(kernel, (unsigned)grid.blocks, grid.threads, arguments,
                                         grid.shared, stream));
}

uint64_t blocks_for(const gc_task *task, uint64_t tiles, bool live) {
    return live ? blocks_at_most(task, tiles, tuned(task).striding_blocks)
                : gc_min(tiles, MAX_BLOCKS);
}

} // namespace gc
