#include "device.h"

#include "driver.h"
#include "gpu.h"
#include "graph.h"
#include "memory.h"
#include "modules.h"
#include <stdio.h>
#include <stdlib.h>

static const gc_driver *const driver = &gc_cuda_driver;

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

/* As the CUDA runtime does, this takes the thread's driver context if it has one on that device,
 * and otherwise the device's primary one. */
static cudaError_t choose_context(int number, gc_gpu *gpu) {
    CUdevice current = -1;
    const bool has_one = driver->context_device(&current) == CUDA_SUCCESS && current == number;
    const cudaError_t error = has_one ? cudaSuccess : cudaSetDevice(number);
    if (!error) {
        driver->get_context((CUcontext *)&gpu->context);
        driver->context_id(gpu->context, &gpu->context_id);
    }
    return error;
}

/* In the relaxed mode, a capture elsewhere does not forbid our allocations and waits. */
static void swap_capture_mode(gc_task *task) {
    CUstreamCaptureMode mode = task->outer.capture_mode;
    driver->swap_capture_mode(&mode);
    task->outer.capture_mode = (int)mode;
}

static void note_outer(gc_task *task) {
    task->outer.context = NULL;
    task->outer.capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver->get_context((CUcontext *)&task->outer.context);
}

static cudaError_t start_device(gc_device *device, gc_gpu *gpu, bool may_use_pools) {
    cudaError_t error = read_properties(device, gpu);
    error = error ? error : gc_cuda_load_modules();
    error = error ? error
                  : cudaStreamCreateWithFlags((cudaStream_t *)&device->own_stream,
                                              cudaStreamNonBlocking);
    error = error ? error : cudaStreamCreateWithFlags(&gpu->free_stream, cudaStreamNonBlocking);
    error = error || !may_use_pools ? error : gc_cuda_create_pool(device->number, gpu);
    error = error ? error
                  : cudaMalloc((void **)&gpu->kept.memory, sizeof(gc_kept_memory[GC_KEPT_STREAMS]));
    error = error ? error : cudaMallocHost((void **)&device->mailbox, sizeof *device->mailbox);
    if (!error) {
        *device->mailbox = (gc_mailbox){0};
    }
    return error;
}

/* Making a destroyed context current corrupts the driver's memory, but asking for its id fails. */
static bool is_lost(const gc_gpu *gpu) {
    unsigned long long id = 0;
    return gpu->lost || driver->context_id(gpu->context, &id) != CUDA_SUCCESS ||
           id != gpu->context_id;
}

void gc_cuda_enter(gc_task *task) {
    gc_gpu *gpu = gc_gpu_of(task);
    gpu->lost = is_lost(gpu);
    if (gpu->lost) {
        gc_fail(task, GPUCOLL_ERROR_DEVICE,
                "the CUDA context that it was created in has been destroyed or reset");
        return;
    }
    note_outer(task);
    if (task->outer.context != gpu->context) {
        driver->set_context(gpu->context);
    }
    swap_capture_mode(task);
}

void gc_cuda_leave(gc_task *task) {
    if (gc_gpu_of(task)->lost) {
        return;
    }
    swap_capture_mode(task);
    if (task->outer.context != gc_gpu_of(task)->context) {
        driver->set_context(task->outer.context);
    }
}

void gc_cuda_open(gc_task *task, gc_device *device) {
    const int count = gc_cuda_start(task);
    if (task->status) {
        return;
    }
    if (device->number < 0 || device->number >= count) {
        task->device_is_absent = true;
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE, "`device` is %d, but the GPUs are numbered 0 to %d",
                device->number, count - 1);
        return;
    }
    gc_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return;
    }
    device->state = gpu;
    note_outer(task);
    cudaError_t error = choose_context(device->number, gpu);
    if (!error) {
        swap_capture_mode(task);
        error = start_device(device, gpu, capped(task, "GPUCOLL_MEMORY_POOLS", 0, 1));
        gc_cuda_leave(task);
    }
    if (error == cudaErrorMemoryAllocation) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "device %d has no memory left", device->number);
    } else if (error) {
        char reason[160];
        (void)snprintf(reason, sizeof reason, "device %d cannot be used: %s", device->number,
                       cudaGetErrorString(error));
        gc_cuda_refuse(task, reason);
    } else {
        gpu->shared_bytes =
            capped(task, "GPUCOLL_SHARED_MEMORY", GC_BASIC_SHARED_BYTES, gpu->shared_limit);
        gpu->multiprocessors = capped(task, "GPUCOLL_MULTIPROCESSORS", 1, gpu->multiprocessors);
        gpu->l2_bytes = capped(task, "GPUCOLL_L2_CACHE", GC_LEAST_L2_BYTES, gpu->l2_bytes);
    }
    if (task->status) {
        gc_cuda_close(task, device);
    }
}

void gc_cuda_close(gc_task *task, gc_device *device) {
    gc_gpu *gpu = device->state;
    if (device->own_stream) {
        gc_cuda_enter(task);
        if (!gpu->lost) {
            /* This waits for the device, so that the pool has no frees pending below. */
            cudaFree(gpu->kept.memory);
        }
        gc_cuda_close_leases(task);
        gc_cuda_close_memory(gpu);
        if (!gpu->lost) {
            cudaFreeHost(device->mailbox);
            cudaStreamDestroy(device->own_stream);
        }
        if (!gpu->lost && gpu->free_stream) {
            cudaStreamDestroy(gpu->free_stream);
        }
        gc_cuda_leave(task);
    }
    free(gpu);
}

/* Managed memory is every GPU's, and the host's. */
gc_place gc_cuda_locate(gc_task *task, const void *address) {
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned managed = 0;
    int owner = 0;
    driver->describe(3, wanted, (void *[]){&type, &managed, &owner}, (CUdeviceptr)address);
    if (managed) {
        return GC_PLACE_OURS;
    }
    return type != CU_MEMORYTYPE_DEVICE    ? GC_PLACE_HOST
           : owner == task->device->number ? GC_PLACE_OURS
                                           : GC_PLACE_OTHER_GPU;
}
