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
    call->number = ++ctx->faults.calls;
    call->memory.allocator = &ctx->allocator;
    call->task.backend = ctx->backend;
    call->task.device = &ctx->device;
    call->task.stream = ctx->stream;
    gc_enter(&call->task);
    if (ctx->backend->collect) {
        ctx->backend->collect(&call->task);
    }
    return gc_ok(call);
}

void gc_explain(gc_call *call, gc_fault fault, const char *argument, const char *phrase,
                uint64_t limit) {
    if (gc_ok(call)) {
        gc_cause *cause = gc_faults_note(&call->ctx->faults);
        *cause = (gc_cause){.call = call->number, .fault = fault, .phrase = phrase, .limit = limit};
        memcpy(cause->argument, argument, strnlen(argument, sizeof cause->argument - 1));
    }
}

void gc_explain_indices_as(gc_call *call, gc_fault fault, const char *argument, uint64_t count) {
    gc_explain(call, fault, argument, "holds a value that is negative or not below", count);
}

void gc_explain_room(gc_call *call, const char *argument, uint64_t room) {
    gc_explain(call, GC_NO_ROOM, argument, "has too little room: it is full at", room);
}

void gc_explain_narrow(gc_call *call, const char *argument, gpucoll_type type) {
    if (type) {
        gc_explain(call, GC_TOO_NARROW, argument, "cannot hold a number above",
                   gc_largest_number(type));
    }
}

static gc_capture capture_of(gc_task *task) {
    return task->backend->capture ? task->backend->capture(task) : GC_CAPTURE_NONE;
}

bool gc_may_wait(gc_call *call) {
    return GC_REQUIRE(call, !capture_of(&call->task),
                      "the call would create, resize or wait, and the stream is being captured");
}

static bool may_queue(gc_call *call) {
    call->task.capture = capture_of(&call->task);
    return GC_REQUIRE(call, call->task.capture != GC_CAPTURE_ELSEWHERE,
                      "the context's stream is the legacy default one, and work on it would break "
                      "the capture of another");
}

bool gc_start(gc_call *call) {
    if (gc_ok(call)) {
        gc_check_overlaps(&call->task, &call->regions);
        call->waits |= gc_locate_regions(&call->task, &call->regions);
    }
    if (!gc_ok(call) || !(call->waits ? gc_may_wait(call) : may_queue(call))) {
        return false;
    }
    call->started = true;
    gc_faults_tag(&call->task, &call->ctx->faults, call->number, call->waits);
    if (call->waits) {
        gc_stage_in(&call->task, &call->regions, &call->staging);
    }
    gc_close_gaps(&call->task, &call->regions);
    return gc_ok(call);
}

bool gc_start_waiting(gc_call *call) {
    call->waits = true;
    for (int k = 0; k < call->containers && call->task.backend->follow && gc_may_wait(call); k++) {
        call->task.backend->follow(&call->task, call->users[k]);
    }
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
    for (int k = 0; k < call->containers && call->started && !call->waits; k++) {
        ctx->backend->note_use(&call->task, call->users[k]);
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
