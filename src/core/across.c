#include "across.h"

static gpucoll_context *context_of(const void *handle) {
    return handle ? ((const gc_store *)handle)->ctx : NULL;
}

bool gc_begin_copy(gc_call *call, gc_call *source, const char *name, const void *dst,
                   const void *src) {
    if (gc_begin_container(source, name, src, "src", false)) {
        gc_start_waiting(source);
    }
    if (gc_finish(source)) {
        *call = (gc_call){.task = source->task};
        return false;
    }
    return gc_begin(call, name, context_of(dst), "dst") &&
           GC_REQUIRE(call, dst != src, "`dst` is `src`") && gc_start_waiting(call);
}

void gc_transfer_across(gc_call *call, const gc_call *source, void *to, const void *from,
                        uint64_t bytes) {
    if (!gc_ok(call) || !bytes) {
        return;
    }
    const gc_backend *backend = source->ctx->backend;
    if (call->ctx->backend->has_own_memory || !backend->has_own_memory) {
        gc_read(&call->task, to, from, bytes);
        return;
    }
    /* Only the source's back end reaches both. Its lock is not needed, and taking it could deadlock
     * with a copy the other way. */
    gc_task task = source->task;
    gc_enter(&task);
    backend->transfer(&task, to, from, bytes);
    backend->wait(&task);
    gc_leave(&task);
    call->task.status = task.status;
}
