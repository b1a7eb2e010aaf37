#include "memory.h"

#include "driver.h"
#include "kept.h"
#include <stdlib.h>

/* Memory on a device without pools. cudaFree waits for the whole device, so it is put off. */
typedef struct gc_block {
    struct gc_block *next;
    void *memory;
    uint64_t bytes;
    bool in_use;
    unsigned long long stream; /* the id of the one that used it last */
    cudaEvent_t released;
} gc_block;

/* The pool never makes one stream wait for another's frees. */
cudaError_t gc_cuda_create_pool(int number, gc_gpu *gpu) {
    const struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                                .location = {cudaMemLocationTypeDevice, number}};
    uint64_t kept = gc_cuda_bytes_to_keep(gpu);
    int supported = 0;
    int off = 0;
    cudaError_t error = cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, number);
    if (!error && supported && !(error = cudaMemPoolCreate(&gpu->pool, &properties))) {
        cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &kept);
        cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolReuseAllowInternalDependencies, &off);
    }
    return error;
}

static void forget_block(const gc_gpu *gpu, gc_block **link) {
    gc_block *block = *link;
    *link = block->next;
    if (!gpu->lost) {
        cudaEventDestroy(block->released);
        cudaFree(block->in_use ? NULL : block->memory);
    }
    free(block);
}

void gc_cuda_trim_scratch(gc_gpu *gpu) {
    if (gpu->pool) {
        cudaMemPoolTrimTo(gpu->pool, 0);
    }
    for (gc_block **link = &gpu->blocks; *link;) {
        if ((*link)->in_use) {
            link = &(*link)->next;
        } else {
            forget_block(gpu, link);
        }
    }
}

void gc_cuda_close_memory(gc_gpu *gpu) {
    if (gpu->pool) {
        cudaMemPoolDestroy(gpu->pool);
    }
    while (gpu->blocks) {
        forget_block(gpu, &gpu->blocks);
    }
}

static cudaError_t allocate(gc_gpu *gpu, uint64_t bytes, void **memory) {
    const cudaError_t error = cudaMalloc(memory, bytes);
    if (error != cudaErrorMemoryAllocation) {
        return error;
    }
    gc_cuda_trim_scratch(gpu);
    return cudaMalloc(memory, bytes);
}

static cudaError_t add_block(gc_gpu *gpu, uint64_t bytes, void **memory) {
    gc_block *block = malloc(sizeof *block);
    cudaError_t error = block ? allocate(gpu, bytes, memory) : cudaErrorMemoryAllocation;
    if (!error) {
        *block = (gc_block){.next = gpu->blocks, .memory = *memory, .bytes = bytes, .in_use = true};
        error = cudaEventCreateWithFlags(&block->released, cudaEventDisableTiming);
    }
    if (error) {
        cudaFree(*memory);
        free(block);
    } else {
        gpu->blocks = block;
    }
    return error;
}

/* A block is free at once for the stream that released it, and for others once that has got there.
 * One that is much too large is left for a larger need. */
static cudaError_t take_block(gc_gpu *gpu, cudaStream_t stream, uint64_t bytes, void **memory) {
    enum { GRAIN = 64 << 10 };
    unsigned long long id = 0;
    const cudaError_t error = cudaStreamGetId(stream, &id);
    if (error) {
        return error;
    }
    bytes = gc_div_up(bytes, GRAIN) * GRAIN;
    uint64_t idle = 0;
    for (gc_block *block = gpu->blocks; block; block = block->next) {
        if (!block->in_use && bytes <= block->bytes && block->bytes <= 2 * bytes &&
            (block->stream == id || cudaEventQuery(block->released) == cudaSuccess)) {
            block->in_use = true;
            *memory = block->memory;
            return cudaSuccess;
        }
        idle += block->in_use ? 0 : block->bytes;
    }
    if (idle > gc_cuda_bytes_to_keep(gpu)) {
        gc_cuda_trim_scratch(gpu);
    }
    return add_block(gpu, bytes, memory);
}

static void return_block(const gc_gpu *gpu, cudaStream_t stream, const void *memory) {
    gc_block *block = gpu->blocks;
    while (block->memory != memory) {
        block = block->next;
    }
    block->in_use = false;
    cudaStreamGetId(stream, &block->stream);
    cudaEventRecord(block->released, stream);
}

static cudaError_t take(const gc_task *task, uint64_t bytes, gc_purpose purpose, void **memory) {
    gc_gpu *gpu = gc_gpu_of(task);
    return purpose == GC_FOR_ANYONE ? allocate(gpu, bytes, memory)
           : gpu->pool ? cudaMallocFromPoolAsync(memory, bytes, gpu->pool, task->stream)
                       : take_block(gpu, task->stream, bytes, memory);
}

void *gc_cuda_acquire(gc_task *task, uint64_t bytes, gc_purpose purpose) {
    gc_gpu *gpu = gc_gpu_of(task);
    if (bytes > gpu->memory_bytes) {
        return NULL;
    }
    void *memory = purpose == GC_FOR_SCRATCH ? gc_cuda_take_kept(task, bytes) : NULL;
    if (memory) {
        return memory;
    }
    cudaError_t error = take(task, bytes, purpose, &memory);
    /* The pool can give back only what it knows to have been freed. */
    if (error == cudaErrorMemoryAllocation && purpose != GC_FOR_SCRATCH &&
        !cudaStreamSynchronize(task->stream) && !cudaStreamSynchronize(task->device->own_stream) &&
        !cudaStreamSynchronize(gpu->free_stream)) {
        gc_cuda_trim_scratch(gpu);
        error = take(task, bytes, purpose, &memory);
    }
    return error != cudaErrorMemoryAllocation && gc_cuda_check(task, error) ? memory : NULL;
}

/* A free fails only once the runtime is unloading or the device is lost, when nothing is left. */
void gc_cuda_release(gc_task *task, void *memory, gc_purpose purpose) {
    const gc_gpu *gpu = gc_gpu_of(task);
    if (gc_cuda_return_kept(task, memory) || gpu->lost) {
        return;
    }
    if (purpose == GC_FOR_ANYONE) {
        cudaFree(memory);
    } else if (gpu->pool) {
        cudaFreeAsync(memory, task->stream);
    } else {
        return_block(gpu, task->stream, memory);
    }
}

/* A pool's memory outlives a driver context. A pool gives back what is more than it keeps when it
 * sees a wait, for which an idle stream will do. */
void gc_cuda_release_container(gc_task *task, void *memory, uint64_t bytes) {
    gc_gpu *gpu = gc_gpu_of(task);
    if (gpu->lost) {
        (void)(gpu->pool && gc_cuda_driver.free((CUdeviceptr)memory));
        return;
    }
    gc_cuda_release(task, memory, GC_FOR_CONTAINER);
    if (bytes > gc_cuda_bytes_to_keep(gpu) && !gpu->pool) {
        gc_cuda_trim_scratch(gpu);
    } else if (bytes > gc_cuda_bytes_to_keep(gpu) && task->stream == task->device->own_stream) {
        cudaStreamSynchronize(task->stream);
    }
}
