#include "core/call.h"
#include "core/message.h"
#include <stdio.h>
#include <stdlib.h>

static gpucoll_context *open_any(gc_task *task, int device) {
    const char *wanted = getenv("GPUCOLL_BACKEND");
    if (wanted && *wanted) {
        const bool cuda = strcmp(wanted, "cuda") == 0;
        if (!GC_TASK_REQUIRE(task, cuda || strcmp(wanted, "cpu") == 0,
                             "$GPUCOLL_BACKEND is \"%s\", not cpu or cuda", wanted)) {
            return NULL;
        }
        gc_log("AUTO chose %s, because $GPUCOLL_BACKEND says so", cuda ? "CUDA" : "the CPU");
        return gc_context_open(task, cuda ? GPUCOLL_BACKEND_CUDA : GPUCOLL_BACKEND_CPU, device);
    }
    const gc_message before = *gc_last_message();
    gc_task attempt = {.name = "CUDA is not usable"};
    gpucoll_context *ctx = gc_context_open(&attempt, GPUCOLL_BACKEND_CUDA, device);
    if (ctx) {
        gc_log("AUTO chose CUDA, because device %d (%s) is usable", device, ctx->device.name);
        return ctx;
    }
    const gc_message reason = *gc_last_message();
    *gc_last_message() = before;
    gc_log("AUTO chose the CPU, because %s", reason.text);
    ctx = gc_context_open(task, GPUCOLL_BACKEND_CPU, device);
    /* Whoever has a GPU expects it to be used, so the name says why it is not. */
    if (ctx && !attempt.device_is_absent) {
        char *end = strchr(ctx->device.name, 0);
        snprintf(end, sizeof ctx->device.name - (size_t)(end - ctx->device.name), "; %.200s",
                 reason.text);
    }
    return ctx;
}

/* To have no GPU is no failure, so the thread's last message stays. */
int gpucoll_device_count(void) {
    const gc_message before = *gc_last_message();
    const int count = gc_count_gpus(&(gc_task){.name = __func__});
    *gc_last_message() = before;
    return count;
}

gpucoll_status gpucoll_context_create(gpucoll_backend backend, int device, gpucoll_context **out) {
    gc_task task = {.name = __func__};
    if (GC_TASK_REQUIRE(&task, out, "`out` is NULL") &&
        GC_TASK_REQUIRE(&task, (unsigned)backend <= GPUCOLL_BACKEND_CUDA,
                        "`backend` is %d, which is no gpucoll_backend", (int)backend)) {
        gpucoll_context *ctx = backend == GPUCOLL_BACKEND_AUTO
                                   ? open_any(&task, device)
                                   : gc_context_open(&task, backend, device);
        if (ctx) {
            *out = ctx;
        }
    }
    return task.status;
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

gpucoll_status gpucoll_context_set_channel(gpucoll_context *ctx, uint32_t channel) {
    gc_call call;
    if (gc_begin(&call, __func__, ctx, "ctx") &&
        GC_REQUIRE(&call, channel < GPUCOLL_CHANNELS, "`channel` is %" PRIu32 ", not below %d",
                   channel, GPUCOLL_CHANNELS) &&
        ctx->backend->kind == GPUCOLL_BACKEND_CUDA) {
        ctx->faults.channel = channel;
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_context_sync(gpucoll_context *ctx) {
    gc_call call;
    if (gc_begin(&call, __func__, ctx, "ctx") && gc_may_wait(&call)) {
        gc_wait(&call);
        gc_faults_collect(&call.task, &ctx->faults, false);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_context_trim(gpucoll_context *ctx) {
    gc_call call;
    if (gc_begin(&call, __func__, ctx, "ctx") && gc_may_wait(&call) && ctx->backend->trim) {
        gc_wait(&call);
        ctx->backend->trim(&call.task);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_context_set_allocator(gpucoll_context *ctx, gpucoll_alloc_fn alloc,
                                             gpucoll_free_fn release, void *user) {
    gc_call call;
    if (gc_begin(&call, __func__, ctx, "ctx") && GC_REQUIRE(&call, alloc, "`alloc` is NULL") &&
        GC_REQUIRE(&call, release, "`release` is NULL") &&
        GC_REQUIRE(&call, !ctx->allocator.used, "`ctx` has allocated memory already")) {
        ctx->allocator = (gc_allocator){.alloc = alloc, .release = release, .user = user};
    }
    return gc_finish(&call);
}
