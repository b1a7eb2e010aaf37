#include "context.h"

#include "call.h"
#include "fault.h"
#include "process.h"
#include "status.h"
#include <stdlib.h>

void gc_enter(const gc_backend *backend, gc_run *run) {
    if (backend->enter) {
        backend->enter(run);
    }
}

void gc_leave(const gc_backend *backend, gc_run *run) {
    if (backend->leave) {
        backend->leave(run);
    }
}

void gc_drain(const gc_backend *backend, gc_run *run) {
    if (backend->wait) {
        backend->wait(run);
    }
}

static void close_backend(gpucoll_context *ctx) {
    gc_run run = {.name = "gpucoll_context_destroy", .device = &ctx->device};
    gc_enter(ctx->backend, &run);
    if (ctx->fault_words) {
        ctx->backend->release(&run, ctx->fault_words, false);
    }
    gc_leave(ctx->backend, &run);
    ctx->backend->close(&ctx->device);
}

static void open_backend(gc_run *run, gpucoll_context *ctx, gpucoll_backend kind, int device) {
    ctx->backend = &gc_cpu_backend;
    if (kind == GPUCOLL_BACKEND_CUDA) {
#ifdef GC_WITH_CUDA
        ctx->backend = &gc_cuda_backend;
#else
        gc_fail(run, GPUCOLL_ERROR_NO_DEVICE, "the library was built without CUDA");
        return;
#endif
    }
    ctx->device = (gc_device){.number = device};
    ctx->backend->open(run, &ctx->device);
    if (run->status) {
        return;
    }
    run->device = &ctx->device;
    gc_enter(ctx->backend, run);
    gc_faults_open(run, ctx);
    gc_leave(ctx->backend, run);
    if (run->status) {
        close_backend(ctx);
    }
}

static void open_any(gc_run *run, gpucoll_context *ctx, int device) {
    const char *wanted = getenv("GPUCOLL_BACKEND");
    if (wanted && *wanted) {
        const bool cuda = strcmp(wanted, "cuda") == 0;
        if (!cuda && strcmp(wanted, "cpu") != 0) {
            gc_fail(run, GPUCOLL_ERROR_INVALID_ARGUMENT,
                    "$GPUCOLL_BACKEND is \"%s\", not cpu or cuda", wanted);
            return;
        }
        gc_log("AUTO chose %s, because $GPUCOLL_BACKEND says so", cuda ? "CUDA" : "the CPU");
        open_backend(run, ctx, cuda ? GPUCOLL_BACKEND_CUDA : GPUCOLL_BACKEND_CPU, device);
        return;
    }
    const gc_message before = *gc_last_message();
    gc_run attempt = {.name = "CUDA is not usable"};
    open_backend(&attempt, ctx, GPUCOLL_BACKEND_CUDA, device);
    if (!attempt.status) {
        gc_log("AUTO chose CUDA, because device %d (%s) is usable", device, ctx->device.name);
        return;
    }
    gc_log("AUTO chose the CPU, because %s", gpucoll_last_error());
    *gc_last_message() = before;
    open_backend(run, ctx, GPUCOLL_BACKEND_CPU, device);
}

gpucoll_status gpucoll_context_create(gpucoll_backend backend, int device, gpucoll_context **out) {
    gc_run run = {.name = __func__};
    if (!out) {
        gc_fail(&run, GPUCOLL_ERROR_INVALID_ARGUMENT, "`out` is NULL");
        return run.status;
    }
    gpucoll_context *ctx = calloc(1, sizeof *ctx);
    if (!ctx) {
        gc_fail(&run, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return run.status;
    }
    if (backend == GPUCOLL_BACKEND_AUTO) {
        open_any(&run, ctx, device);
    } else if (backend == GPUCOLL_BACKEND_CPU || backend == GPUCOLL_BACKEND_CUDA) {
        open_backend(&run, ctx, backend, device);
    } else {
        gc_fail(&run, GPUCOLL_ERROR_INVALID_ARGUMENT,
                "`backend` is %d, which is no gpucoll_backend", (int)backend);
    }
    if (run.status) {
        free(ctx);
        return run.status;
    }
    /* Recursive, because an allocator may set off a collector that destroys a handle. */
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&ctx->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    ctx->generation = gc_generation();
    ctx->holders = 1;
    *out = ctx;
    return GPUCOLL_OK;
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
        pthread_mutex_destroy(&ctx->lock);
        free(ctx);
    }
}

void gpucoll_context_destroy(gpucoll_context *ctx) {
    if (ctx) {
        gc_context_drop(ctx);
    }
}

gpucoll_backend gpucoll_context_backend(const gpucoll_context *ctx) {
    return ctx ? ctx->backend->kind : GPUCOLL_BACKEND_AUTO;
}

int gpucoll_context_device(const gpucoll_context *ctx) {
    return ctx ? ctx->device.number : -1;
}

const char *gpucoll_context_name(const gpucoll_context *ctx) {
    return ctx ? ctx->device.name : "";
}

void *gpucoll_context_stream(const gpucoll_context *ctx) {
    return ctx ? ctx->stream : NULL;
}

uint64_t gpucoll_context_scratch_peak(gpucoll_context *ctx) {
    return ctx ? atomic_exchange(&ctx->scratch_peak, 0) : 0;
}

gpucoll_status gpucoll_context_set_stream(gpucoll_context *ctx, void *stream) {
    gc_call call;
    if (gc_begin(&call, __func__, ctx, "ctx") && ctx->backend->kind == GPUCOLL_BACKEND_CUDA) {
        ctx->stream = stream;
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_context_sync(gpucoll_context *ctx) {
    gc_call call;
    if (gc_begin(&call, __func__, ctx, "ctx") && gc_may_wait(&call)) {
        gc_wait(&call);
        gc_faults_collect(&call.run, ctx, false);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_context_set_allocator(gpucoll_context *ctx, gpucoll_alloc_fn alloc,
                                             gpucoll_free_fn release, void *user) {
    gc_call call;
    if (gc_begin(&call, __func__, ctx, "ctx") && GC_REQUIRE(&call, alloc, "`alloc` is NULL") &&
        GC_REQUIRE(&call, release, "`release` is NULL") &&
        GC_REQUIRE(&call, !ctx->has_allocated, "`ctx` has allocated memory already")) {
        ctx->alloc = alloc;
        ctx->release = release;
        ctx->user = user;
    }
    return gc_finish(&call);
}
