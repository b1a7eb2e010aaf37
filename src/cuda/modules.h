/* Loads the kernels when a context is created. CUDA would load each at its first launch, and wait
 * for every running kernel to do so: for ever, if one of those waits for our result. */
#ifndef GC_CUDA_MODULES_H
#define GC_CUDA_MODULES_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The kernels of one source file. */
typedef struct gc_module {
    const void *kernel; /* any of them */
    struct gc_module *next;
} gc_module;

/* For each module, as the library is loaded. */
void gc_cuda_list_module(gc_module *module);

/* Into the current driver context. An error may mean that the build has no code for its device. */
cudaError_t gc_cuda_load_modules(void);

#ifdef __cplusplus
}
#endif

#endif
