#include "launch.cuh"

namespace gc {
namespace {

constexpr uint64_t LIVE_BLOCKS_PER_MULTIPROCESSOR = 48;

__global__ void probe_kernel() {}

// Grants a kernel all the shared memory there is, once. Contexts may differ in how much they use.
void widen(gc_run *run, const void *kernel) {
    gc_gpu *gpu = gc_gpu_of(run);
    const void **entry = gpu->widened;
    while (*entry && *entry != kernel) {
        entry++;
    }
    cudaFuncAttributes attributes;
    if (!*entry && gc_cuda_check(run, cudaFuncGetAttributes(&attributes, kernel)) &&
        gc_cuda_check(run,
                      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           gpu->shared_limit - (int)attributes.sharedSizeBytes))) {
        *entry = kernel;
    }
}

} // namespace

void launch_untyped(gc_run *run, const void *kernel, shape grid, void **arguments) {
    if (grid.shared > GC_BASIC_SHARED_BYTES - STATIC_SHARED_BYTES) {
        widen(run, kernel);
    }
    if (run->status || !grid.blocks) {
        return;
    }
    const auto stream = static_cast<cudaStream_t>(run->stream);
    const dim3 blocks((unsigned)grid.blocks);
    gc_cuda_check(
        run, grid.cooperative
                 ? cudaLaunchCooperativeKernel(kernel, blocks, grid.threads, arguments, grid.shared,
                                               stream)
                 : cudaLaunchKernel(kernel, blocks, grid.threads, arguments, grid.shared, stream));
}

uint64_t blocks_for(const gc_run *run, uint64_t tiles, bool live) {
    return live ? blocks_at_most(run, tiles, LIVE_BLOCKS_PER_MULTIPROCESSOR)
                : gc_min(tiles, MAX_BLOCKS);
}

} // namespace gc

cudaError_t gc_cuda_probe() {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, gc::probe_kernel);
}
