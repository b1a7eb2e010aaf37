#include "launch.h"

#include "driver.h"

/* A kernel takes the first free place of a few, or else the last of them from another. */
static gc_kernel *find_kernel(gc_task *task, const void *symbol) {
    enum { REACH = 8 };
    gc_kernel *entry =
        gc_gpu_of(task)->kernels + (uintptr_t)symbol / 16 % (GC_KNOWN_KERNELS - REACH + 1);
    for (int k = 1; k < REACH && entry->symbol && entry->symbol != symbol; k++) {
        entry++;
    }
    cudaFunction_t function = NULL;
    struct cudaFuncAttributes about;
    if (entry->symbol != symbol && gc_cuda_check(task, cudaGetFuncBySymbol(&function, symbol)) &&
        gc_cuda_check(task, cudaFuncGetAttributes(&about, symbol))) {
        *entry = (gc_kernel){.symbol = symbol,
                             .function = function,
                             .granted = about.maxDynamicSharedSizeBytes,
                             .most = gc_gpu_of(task)->shared_limit - (int)about.sharedSizeBytes,
                             .awaits = about.ptxVersion >= 90};
    }
    return entry;
}

void gc_cuda_launch(gc_task *task, const void *kernel, unsigned blocks, unsigned threads,
                    unsigned shared_bytes, void **arguments) {
    if (task->status || !blocks) {
        return;
    }
    gc_kernel *known = find_kernel(task, kernel);
    /* It gets all that there is, since contexts may differ in how much they use. */
    if (!task->status && (int)shared_bytes > known->granted &&
        gc_cuda_check(task,
                      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           known->most))) {
        known->granted = known->most;
    }
    /* A graph keeps plain edges, which every call that reads or updates one can handle. */
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig config = {.gridDimX = blocks,
                                   .gridDimY = 1,
                                   .gridDimZ = 1,
                                   .blockDimX = threads,
                                   .blockDimY = 1,
                                   .blockDimZ = 1,
                                   .sharedMemBytes = shared_bytes,
                                   .hStream = task->stream,
                                   .attrs = &overlap,
                                   .numAttrs = known->awaits && !task->capture};
    if (!task->status) {
        gc_cuda_check(
            task, (cudaError_t)gc_cuda_driver.launch(&config, known->function, arguments, NULL));
    }
}
