#include "driver.h"

#include "core/process.h"
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

gc_driver gc_cuda_driver;

/* One more than the generation of the process that started CUDA; 0 until one has. */
static atomic_uint started_in;

static void find_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        return;
    }
    gc_cuda_driver = (gc_driver){
        .get_context = dlsym(library, "cuCtxGetCurrent"),
        .set_context = dlsym(library, "cuCtxSetCurrent"),
        .context_device = dlsym(library, "cuCtxGetDevice"),
        .context_id = dlsym(library, "cuCtxGetId"),
        .describe = dlsym(library, "cuPointerGetAttributes"),
        .launch = dlsym(library, "cuLaunchKernelEx"),
        .swap_capture_mode = dlsym(library, "cuThreadExchangeStreamCaptureMode"),
        .is_capturing = dlsym(library, "cuStreamIsCapturing"),
        .stream_id = dlsym(library, "cuStreamGetId"),
        .record = dlsym(library, "cuEventRecord"),
        .free = dlsym(library, "cuMemFree_v2"),
        .module_of = dlsym(library, "cuFuncGetModule"),
        .count_kernels = dlsym(library, "cuModuleGetFunctionCount"),
        .list_kernels = dlsym(library, "cuModuleEnumerateFunctions"),
        .load_kernel = dlsym(library, "cuFuncLoad"),
    };
    __typeof__(&cuDriverGetVersion) get_version = dlsym(library, "cuDriverGetVersion");
    if (get_version(&gc_cuda_driver.version) != CUDA_SUCCESS) {
        gc_cuda_driver.version = 0;
    }
}

void gc_cuda_refuse(gc_task *task, const char *reason) {
    const int version = gc_cuda_driver.version;
    gc_fail(task, GPUCOLL_ERROR_NO_DEVICE,
            "%s; the driver is for CUDA %d.%d, and this build for %d.%d", reason, version / 1000,
            version % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

int gc_cuda_start(gc_task *task) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (started_in && started_in != gc_generation() + 1) {
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE,
                "CUDA was started before a fork, and stays unusable in the child");
        return 0;
    }
    pthread_once(&once, find_driver);
    if (!gc_cuda_driver.version) {
        task->device_is_absent = true;
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE, "there is no NVIDIA driver");
        return 0;
    }
    /* Any driver of the same major version runs a build's machine code. */
    if (gc_cuda_driver.version / 1000 < CUDART_VERSION / 1000) {
        gc_cuda_refuse(task, "the NVIDIA driver is too old");
        return 0;
    }
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorNoDevice) {
        task->device_is_absent = true;
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE, "CUDA finds no GPU");
    } else if (error != cudaSuccess) {
        gc_cuda_refuse(task, cudaGetErrorString(error));
    } else {
        started_in = gc_generation() + 1;
    }
    return task->status ? 0 : count;
}
