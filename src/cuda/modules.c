#include "modules.h"

#include "driver.h"
#include <stdlib.h>

static gc_module *modules;

void gc_cuda_list_module(gc_module *module) {
    module->next = modules;
    modules = module;
}

static CUresult load_siblings(CUfunction kernel) {
    const gc_driver *driver = &gc_cuda_driver;
    CUmodule module = NULL;
    unsigned count = 0;
    CUresult result = driver->module_of(&module, kernel);
    result = result ? result : driver->count_kernels(&count, module);
    if (result) {
        return result;
    }
    CUfunction *kernels = calloc(count, sizeof(CUfunction));
    result = kernels ? driver->list_kernels(kernels, count, module) : CUDA_ERROR_OUT_OF_MEMORY;
    for (unsigned i = 0; i < count && !result; i++) {
        result = driver->load_kernel(kernels[i]);
    }
    free(kernels);
    return result;
}

cudaError_t gc_cuda_load_modules(void) {
    cudaError_t error = cudaSuccess;
    for (const gc_module *module = modules; module && !error; module = module->next) {
        cudaFunction_t kernel = NULL;
        error = cudaGetFuncBySymbol(&kernel, module->kernel);
        if (!error && gc_cuda_driver.load_kernel) {
            error = (cudaError_t)load_siblings(kernel);
        }
    }
    return error;
}
