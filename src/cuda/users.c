#include "users.h"

#include "driver.h"
#include "memory.h"
#include "stream.h"
#include <stdlib.h>

/* The latest call on a container from one stream. */
typedef struct gc_use {
    struct gc_use *next;
    unsigned long long stream; /* its id */
    cudaEvent_t done;
} gc_use;

static bool are_unknown(const gc_users *users) {
    return __atomic_load_n(&users->unknown, __ATOMIC_RELAXED);
}

static bool has_ended(const gc_use *use) {
    return cudaEventQuery(use->done) != cudaErrorNotReady;
}

/* The stream's own, or one that has ended, or a new one, or NULL. */
static gc_use *use_for(gc_users *users, unsigned long long stream) {
    gc_use *use = users->uses;
    while (use && use->stream != stream) {
        use = use->next;
    }
    for (gc_use *other = users->uses; other && !use; other = other->next) {
        use = has_ended(other) ? other : NULL;
    }
    if (!use) {
        use = malloc(sizeof *use);
        if (!use || cudaEventCreateWithFlags(&use->done, cudaEventDisableTiming)) {
            free(use);
            return NULL;
        }
        use->next = users->uses;
        users->uses = use;
    }
    use->stream = stream;
    return use;
}

static void record_use(const gc_task *task, gc_users *users) {
    unsigned long long stream = 0;
    const gc_use *use = task->capture || gc_cuda_driver.stream_id(task->stream, &stream)
                            ? NULL
                            : use_for(users, stream);
    if (!use || gc_cuda_driver.record(use->done, task->stream)) {
        __atomic_store_n(&users->unknown, true, __ATOMIC_RELAXED);
    }
}

static bool is_on_default_stream(const gc_task *task) {
    return !task->stream || task->stream == cudaStreamLegacy;
}

void gc_cuda_note_use(gc_task *task, gc_users *users) {
    if (is_on_default_stream(task)) {
        users->by_default_stream = true;
    } else if (!are_unknown(users)) {
        record_use(task, users);
    }
}

/* cudaFree waits for the device unless its memory is a pool's. Unlike cudaDeviceSynchronize, it
 * leaves a capture intact. */
static void wait_for_device(void) {
    void *memory = NULL;
    cudaMalloc(&memory, 1) ? cudaDeviceSynchronize() : cudaFree(memory);
}

/* While a blocking stream is being captured, the default one must not be touched. */
static void record_default_stream(const gc_task *task, gc_users *users) {
    if (!users->by_default_stream || gc_gpu_of(task)->lost) {
        return;
    }
    users->by_default_stream = false;
    gc_task on_default = *task;
    on_default.stream = NULL;
    if (gc_cuda_capture(&on_default)) {
        wait_for_device();
    } else if (cudaStreamQuery(NULL) == cudaErrorNotReady) {
        record_use(&on_default, users);
    }
}

/* A stream that is being captured cannot wait for work outside its graph. */
void gc_cuda_follow(gc_task *task, gc_users *users) {
    if (!is_on_default_stream(task)) {
        record_default_stream(task, users);
    }
    while (users->uses) {
        gc_use *use = users->uses;
        users->uses = use->next;
        if (!gc_gpu_of(task)->lost) {
            gc_cuda_capture(task) ? cudaEventSynchronize(use->done)
                                  : cudaStreamWaitEvent(task->stream, use->done, 0);
            cudaEventDestroy(use->done);
        }
        free(use);
    }
}

void gc_cuda_retire(gc_task *task, void *memory, uint64_t bytes, gc_users *users) {
    const gc_gpu *gpu = gc_gpu_of(task);
    record_default_stream(task, users);
    if (are_unknown(users) && !gpu->lost) {
        wait_for_device();
    }
    gc_task freeing = *task;
    freeing.stream = task->device->own_stream;
    for (const gc_use *use = users->uses; use && !gpu->lost; use = use->next) {
        freeing.stream = has_ended(use) ? freeing.stream : gpu->free_stream;
    }
    gc_cuda_follow(&freeing, users);
    gc_cuda_release_container(&freeing, memory, bytes);
}
