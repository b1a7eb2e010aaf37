#include "call.h"

#include "fault.h"
#include "memory.h"
#include "staging.h"

#ifdef GC_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)0)
#define nvtxRangePop() ((void)0)
#endif

bool gc_begin(gc_call *call, const char *name, gpucoll_context *ctx, const char *handle) {
    memset(call, 0, offsetof(gc_call, region));
    call->run.name = name;
    if (!GC_REQUIRE(call, ctx, "`%s` is NULL", handle) ||
        !GC_REQUIRE(call, !gc_context_inherited(ctx),
                    "`%s` was made before a fork, and is unusable in the child", handle)) {
        return false;
    }
    nvtxRangePushA(name);
    pthread_mutex_lock(&ctx->lock);
    call->ctx = ctx;
    call->run.device = &ctx->device;
    call->run.stream = ctx->stream;
    gc_enter(ctx->backend, &call->run);
    return gc_ok(call);
}

static bool overlap(const gc_region *a, const gc_region *b) {
    const uintptr_t a_first = (uintptr_t)a->data;
    const uintptr_t b_first = (uintptr_t)b->data;
    if (!a->count || !b->count ||
        (a->in_place && b->in_place && a_first == b_first && a->size == b->size)) {
        return false;
    }
    return a_first <= b_first ? b_first - a_first < a->count * a->size
                              : a_first - b_first < b->count * b->size;
}

static void check_overlaps(gc_call *call) {
    for (const gc_region *a = call->region; a < call->region + call->regions; a++) {
        for (const gc_region *b = call->region;
             a->role >= GC_ROLE_CHANGED && b < call->region + call->regions; b++) {
            if (a != b && overlap(a, b)) {
                gc_fail(&call->run, GPUCOLL_ERROR_INVALID_ARGUMENT,
                        "`%s` (%" PRIu64 " bytes at %p) is written, and overlaps %s`%s` (%" PRIu64
                        " bytes at %p)",
                        a->name, a->count * a->size, a->data,
                        b->role == GC_ROLE_LIVE ? "the live count of " : "", b->name,
                        b->count * b->size, b->data);
            }
        }
    }
}

bool gc_may_wait(gc_call *call) {
    return GC_REQUIRE(call,
                      !call->ctx->backend->capturing || !call->ctx->backend->capturing(&call->run),
                      "the call would create, resize or wait, and the stream is being captured");
}

bool gc_start(gc_call *call) {
    if (gc_ok(call)) {
        check_overlaps(call);
        gc_locate_regions(call);
    }
    if (!gc_ok(call) || (call->waits && !gc_may_wait(call))) {
        return false;
    }
    call->started = true;
    gc_faults_tag(&call->run, call->ctx, call->waits);
    if (call->waits) {
        gc_stage_in(call);
    }
    return gc_ok(call);
}

bool gc_start_waiting(gc_call *call) {
    call->waits = true;
    return gc_start(call);
}

void gc_wait(gc_call *call) {
    if (gc_ok(call)) {
        gc_drain(call->ctx->backend, &call->run);
    }
}

void gc_read(gc_call *call, void *to, const void *from, uint64_t bytes) {
    GC_DO(call, transfer, to, from, bytes);
    gc_wait(call);
}

gpucoll_status gc_finish(gc_call *call) {
    gpucoll_context *ctx = call->ctx;
    if (!ctx) {
        return call->run.status;
    }
    if (call->started && call->waits) {
        gc_stage_out(call);
        gc_faults_collect(&call->run, ctx, true);
    } else if (call->started && call->run.status == GPUCOLL_ERROR_OUT_OF_MEMORY) {
        gc_faults_withdraw(&call->run, ctx);
    }
    gc_scratch_release(call);
    gc_leave(ctx->backend, &call->run);
    pthread_mutex_unlock(&ctx->lock);
    nvtxRangePop();
    return call->run.status;
}
