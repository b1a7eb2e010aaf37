#include "call.h"

#ifdef GC_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)0)
#define nvtxRangePop() ((void)0)
#endif

bool gc_begin(gc_call *call, const char *name, gpucoll_context *ctx, const char *handle) {
    /* The lists are long, and only their counts need clearing. */
    memset(call, 0, offsetof(gc_call, regions.at));
    call->memory.pieces = 0;
    call->task.name = name;
    call->task.memory = &call->memory;
    if (!GC_REQUIRE(call, ctx, "`%s` is NULL", handle) ||
        !GC_REQUIRE(call, !gc_context_inherited(ctx),
                    "`%s` was made before a fork, and is unusable in the child", handle)) {
        return false;
    }
    nvtxRangePushA(name);
    pthread_mutex_lock(&ctx->lock);
    call->ctx = ctx;
    call->memory.allocator = &ctx->allocator;
    call->task.backend = ctx->backend;
    call->task.device = &ctx->device;
    call->task.stream = ctx->stream;
    gc_enter(&call->task);
    return gc_ok(call);
}

bool gc_may_wait(gc_call *call) {
    return GC_REQUIRE(call,
                      !call->ctx->backend->capturing || !call->ctx->backend->capturing(&call->task),
                      "the call would create, resize or wait, and the stream is being captured");
}

bool gc_start(gc_call *call) {
    if (gc_ok(call)) {
        gc_check_overlaps(&call->task, &call->regions);
        call->waits |= gc_locate_regions(&call->task, &call->regions);
    }
    if (!gc_ok(call) || (call->waits && !gc_may_wait(call))) {
        return false;
    }
    call->started = true;
    gc_faults_tag(&call->task, &call->ctx->faults, call->waits);
    if (call->waits) {
        gc_stage_in(&call->task, &call->regions, &call->staging);
    }
    return gc_ok(call);
}

bool gc_start_waiting(gc_call *call) {
    call->waits = true;
    return gc_start(call);
}

void gc_wait(gc_call *call) {
    if (gc_ok(call)) {
        gc_drain(&call->task);
    }
}

gpucoll_status gc_finish(gc_call *call) {
    gpucoll_context *ctx = call->ctx;
    if (!ctx) {
        return call->task.status;
    }
    if (call->started && call->waits) {
        gc_stage_out(&call->task, &call->regions, &call->staging);
        gc_faults_collect(&call->task, &ctx->faults, true);
    } else if (call->started && call->task.status == GPUCOLL_ERROR_OUT_OF_MEMORY) {
        gc_faults_withdraw(&call->task);
    }
    const uint64_t scratch = gc_scratch_release(&call->task);
    if (scratch > ctx->scratch_peak) {
        ctx->scratch_peak = scratch;
    }
    gc_leave(&call->task);
    pthread_mutex_unlock(&ctx->lock);
    nvtxRangePop();
    return call->task.status;
}
