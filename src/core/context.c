#include "context.h"

#include "process.h"
#include <stdlib.h>

/* NULL if the build lacks it. */
static const gc_backend *backend_of(gpucoll_backend kind) {
#ifdef GC_WITH_CUDA
    if (kind == GPUCOLL_BACKEND_CUDA) {
        return &gc_cuda_backend;
    }
#endif
    return kind == GPUCOLL_BACKEND_CPU ? &gc_cpu_backend : NULL;
}

int gc_count_gpus(gc_task *task) {
    const gc_backend *cuda = backend_of(GPUCOLL_BACKEND_CUDA);
    return cuda ? cuda->count_devices(task) : 0;
}

static void close_backend(gpucoll_context *ctx) {
    gc_memory memory = {.allocator = &ctx->allocator};
    gc_task task = {.name = "gpucoll_context_destroy",
                    .backend = ctx->backend,
                    .device = &ctx->device,
                    .memory = &memory};
    gc_enter(&task);
    gc_faults_close(&task, &ctx->faults);
    gc_leave(&task);
    ctx->backend->close(&task, &ctx->device);
}

static void open_backend(gc_task *task, gpucoll_context *ctx) {
    task->backend = ctx->backend;
    task->device = &ctx->device;
    ctx->backend->open(task, &ctx->device);
    if (task->status) {
        return;
    }
    task->stream = ctx->device.own_stream;
    gc_enter(task);
    gc_faults_open(task, &ctx->faults);
    gc_leave(task);
    if (task->status) {
        close_backend(ctx);
    }
}

gpucoll_context *gc_context_open(gc_task *task, gpucoll_backend kind, int device) {
    const gc_backend *backend = backend_of(kind);
    if (!backend) {
        task->device_is_absent = true;
        gc_fail(task, GPUCOLL_ERROR_NO_DEVICE, "the library was built without CUDA");
        return NULL;
    }
    gpucoll_context *ctx = calloc(1, sizeof *ctx);
    if (!ctx) {
        gc_fail(task, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return NULL;
    }
    ctx->backend = backend;
    ctx->device.number = device;
    open_backend(task, ctx);
    if (task->status) {
        free(ctx);
        return NULL;
    }
    /* Recursive, because an allocator may set off a collector that destroys a handle. */
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&ctx->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    ctx->generation = gc_generation();
    ctx->holders = 1;
    return ctx;
}

bool gc_context_inherited(const gpucoll_context *ctx) {
    return ctx->generation != gc_generation();
}

void gc_context_hold(gpucoll_context *ctx) {
    ctx->holders++;
}

void gc_context_drop(gpucoll_context *ctx) {
    if (!gc_context_inherited(ctx) && --ctx->holders == 0) {
        close_backend(ctx);
        for (int k = 0; k < GC_KEPT_BODIES; k++) {
            free(ctx->bodies[k]);
        }
        pthread_mutex_destroy(&ctx->lock);
        free(ctx);
    }
}
