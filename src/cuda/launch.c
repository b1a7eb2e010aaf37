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
    if (entry->symbol != symbol && gc_cuda_check(task, cudaGetFuncBySymbol(&function, symbol))) {
        *entry = (gc_kernel){.symbol = symbol, .function = function};
    }
    return entry;
}

/* Grants a kernel all the shared memory there is, since contexts may differ in what they use. */
static bool widen(gc_task *task, const void *symbol) {
    struct cudaFuncAttributes attributes;
    return gc_cuda_check(task, cudaFuncGetAttributes(&attributes, symbol)) &&
           gc_cuda_check(task,
                         cudaFuncSetAttribute(symbol, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              gc_gpu_of(task)->shared_limit -
                                                  (int)attributes.sharedSizeBytes));
}

void gc_cuda_launch(gc_task *task, const void *kernel, unsigned blocks, unsigned threads,
                    unsigned shared_bytes, void **arguments) {
    if (task->status || !blocks) {
        return;
    }
    gc_kernel *known = find_kernel(task, kernel);
    if (!task->status && !known->is_widened &&
        shared_bytes > GC_BASIC_SHARED_BYTES - GC_STATIC_SHARED_BYTES) {
        known->is_widened = widen(task, kernel);
    }
    if (!task->status) {
        /* The driver and the runtime number their errors alike. */
        gc_cuda_check(task, (cudaError_t)gc_cuda_driver.launch(known->function, blocks, 1, 1,
                                                               threads, 1, 1, shared_bytes,
                                                               task->stream, arguments, NULL));
    }
}
