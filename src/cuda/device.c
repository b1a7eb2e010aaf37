#include "device.h"

#include "core/process.h"
#include "gpu.h"
#include "kernels.h"
#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* The runtime cannot say that a thread has no device yet, and would start one to answer. */
static struct {
    __typeof__(&cuCtxGetCurrent) get_context;
    __typeof__(&cuCtxSetCurrent) set_context;
    __typeof__(&cuPointerGetAttributes) describe;
} driver;

/* One more than the generation of the process that found the driver; 0 until one has. */
static atomic_uint found_in;

static void find_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    driver.get_context = dlsym(library, "cuCtxGetCurrent");
    driver.set_context = dlsym(library, "cuCtxSetCurrent");
    driver.describe = dlsym(library, "cuPointerGetAttributes");
    found_in = gc_generation() + 1;
}

static bool driver_is_ours(void) {
    return found_in == gc_generation() + 1;
}

static bool find_device(gc_task *task, int number) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (found_in && !driver_is_ours()) {
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE,
                "CUDA was started before a fork, and stays unusable in the child");
        return false;
    }
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorInsufficientDriver) {
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE, "there is no NVIDIA driver for CUDA %d or later",
                CUDART_VERSION / 1000);
    } else if (error != cudaSuccess) {
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE, "CUDA finds no GPU: %s", cudaGetErrorString(error));
    } else if (number < 0 || number >= count) {
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE, "`device` is %d, but the GPUs are numbered 0 to %d",
                number, count - 1);
    } else {
        pthread_once(&once, find_driver);
    }
    return !task->status;
}

/* A variable of the environment can make the device seem smaller, though not below `least`. */
static int capped(gc_task *task, const char *variable, int least, int figure) {
    const char *text = getenv(variable);
    if (!text || !*text) {
        return figure;
    }
    char *end = NULL;
    const long long cap = strtoll(text, &end, 10);
    if (*end || cap < least) {
        gc_fail(task, GPUCOLL_ERROR_INVALID_ARGUMENT, "$%s is \"%s\", not a number from %d up",
                variable, text, least);
        return figure;
    }
    return cap < figure ? (int)cap : figure;
}

static cudaError_t read_properties(gc_device *device, gc_gpu *gpu) {
    struct cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, device->number);
    if (error != cudaSuccess) {
        return error;
    }
    (void)snprintf(device->name, sizeof device->name, "%s", properties.name);
    gpu->generation = 10 * properties.major + properties.minor;
    gpu->memory_bytes = properties.totalGlobalMem;
    gpu->multiprocessors = properties.multiProcessorCount;
    gpu->l2_bytes = properties.l2CacheSize;
    gpu->shared_limit = (int)properties.sharedMemPerBlockOptin;
    gpu->texture_alignment = (int)properties.textureAlignment;
    return cudaDeviceGetAttribute(&gpu->texture_texels, cudaDevAttrMaxTexture1DLinearWidth,
                                  device->number);
}

/* The pool keeps some freed scratch, so that the next call need not map memory again. It never
 * makes one stream wait for another's frees. */
static cudaError_t create_pool(int number, gc_gpu *gpu) {
    const struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                                .location = {cudaMemLocationTypeDevice, number}};
    uint64_t kept = gpu->memory_bytes / 16;
    int off = 0;
    const cudaError_t error = cudaMemPoolCreate(&gpu->pool, &properties);
    if (error == cudaSuccess) {
        cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &kept);
        cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolReuseAllowInternalDependencies, &off);
    }
    return error;
}

static cudaError_t start_device(gc_device *device, gc_gpu *gpu) {
    cudaError_t error = cudaSetDevice(device->number);
    error = error ? error : read_properties(device, gpu);
    error = error ? error : gc_cuda_probe();
    error = error ? error : create_pool(device->number, gpu);
    error = error
                ? error
                : cudaMalloc((void **)&gpu->rings, sizeof(uint64_t[GC_KEPT_RINGS][GC_RING_WORDS]));
    error = error ? error : cudaMallocHost((void **)&device->mailbox, sizeof *device->mailbox);
    if (!error) {
        *device->mailbox = (gc_mailbox){0};
    }
    driver.get_context((CUcontext *)&gpu->context);
    return error;
}

/* In the relaxed mode, a capture elsewhere does not forbid our allocations and waits. */
void gc_cuda_enter(gc_task *task) {
    task->outer.context = NULL;
    driver.get_context((CUcontext *)&task->outer.context);
    if (task->outer.context != gc_gpu_of(task)->context) {
        driver.set_context(gc_gpu_of(task)->context);
    }
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    task->outer.capture_mode = (int)mode;
}

void gc_cuda_leave(gc_task *task) {
    enum cudaStreamCaptureMode mode = task->outer.capture_mode;
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (task->outer.context != gc_gpu_of(task)->context) {
        driver.set_context(task->outer.context);
    }
}

void gc_cuda_open(gc_task *task, gc_device *device) {
    if (!find_device(task, device->number)) {
        return;
    }
    gc_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return;
    }
    device->state = gpu;
    CUcontext outer = NULL;
    driver.get_context(&outer);
    const cudaError_t error = start_device(device, gpu);
    driver.set_context(outer);
    if (error != cudaSuccess) {
        gc_fail(task,
                error == cudaErrorMemoryAllocation ? GPUCOLL_ERROR_OUT_OF_MEMORY
                                                   : GPUCOLL_ERROR_NO_DEVICE,
                "device %d cannot be used: %s", device->number, cudaGetErrorString(error));
    } else {
        gpu->shared_bytes =
            capped(task, "GPUCOLL_SHARED_MEMORY", GC_BASIC_SHARED_BYTES, gpu->shared_limit);
        gpu->multiprocessors = capped(task, "GPUCOLL_MULTIPROCESSORS", 1, gpu->multiprocessors);
        gpu->l2_bytes = capped(task, "GPUCOLL_L2_CACHE", GC_LEAST_L2_BYTES, gpu->l2_bytes);
    }
    if (task->status) {
        gc_cuda_close(device);
    }
}

void gc_cuda_close(gc_device *device) {
    gc_gpu *gpu = device->state;
    if (gpu->pool) {
        gc_task task = {.device = device};
        gc_cuda_enter(&task);
        cudaFree(gpu->rings);
        cudaFreeHost(device->mailbox);
        cudaMemPoolDestroy(gpu->pool);
        gc_cuda_leave(&task);
    }
    free(gpu);
}

/* Where `address` lies for the GPU `number`. Managed memory is every GPU's, and the host's. */
static gc_place place_of(const void *address, int number) {
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned managed = 0;
    int owner = 0;
    driver.describe(3, wanted, (void *[]){&type, &managed, &owner}, (CUdeviceptr)address);
    if (managed) {
        return GC_PLACE_OURS;
    }
    return type != CU_MEMORYTYPE_DEVICE ? GC_PLACE_HOST
           : owner == number            ? GC_PLACE_OURS
                                        : GC_PLACE_OTHER_GPU;
}

gc_place gc_cuda_locate(gc_task *task, const void *address) {
    return place_of(address, task->device->number);
}

bool gc_cuda_owns(const void *address) {
    return driver_is_ours() && place_of(address, -1) == GC_PLACE_OTHER_GPU;
}
