#include "memory.h"

#include "recipe.h"
#include <stdlib.h>

enum { ALIGNMENT = 256 };

uint64_t gc_saturating(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t result = 0;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
               ? UINT64_MAX
               : result;
}

static void release(gc_call *call, void *memory, uint64_t bytes, bool scratch) {
    const gpucoll_context *ctx = call->ctx;
    if (ctx->release) {
        ctx->release(ctx->user, memory, bytes, call->run.stream);
    } else {
        ctx->backend->release(&call->run, memory, scratch);
    }
}

static void *acquire(gc_call *call, uint64_t bytes, bool scratch) {
    if (!gc_ok(call)) {
        return NULL;
    }
    gpucoll_context *ctx = call->ctx;
    void *memory = NULL;
    if (bytes <= GC_MAX_BYTES) {
        memory = ctx->alloc ? ctx->alloc(ctx->user, bytes, call->run.stream)
                            : ctx->backend->acquire(&call->run, bytes, scratch);
    }
    if (!memory) {
        gc_fail(&call->run, GPUCOLL_ERROR_OUT_OF_MEMORY,
                "could not allocate %s%" PRIu64 " bytes%s on %s",
                bytes == UINT64_MAX ? "more than " : "", bytes, scratch ? " of scratch" : "",
                ctx->device.name);
        return NULL;
    }
    if (!GC_REQUIRE(call, (uintptr_t)memory % ALIGNMENT == 0,
                    "the allocator returned %p, which is not aligned to %d bytes", memory,
                    ALIGNMENT)) {
        release(call, memory, bytes, scratch);
        return NULL;
    }
    ctx->has_allocated = true;
    return memory;
}

void *gc_scratch(gc_run *run, uint64_t count, uint64_t size) {
    gc_call *call = (gc_call *)run;
    const uint64_t bytes = gc_max(gc_saturating(count, size, 0), 1);
    void *memory = call->scratches < GC_MAX_SCRATCH ? acquire(call, bytes, true) : NULL;
    if (!memory) {
        gc_fail(run, GPUCOLL_ERROR_OUT_OF_MEMORY, "it needs more than %d pieces of scratch",
                GC_MAX_SCRATCH);
        return NULL;
    }
    call->scratch[call->scratches].memory = memory;
    call->scratch[call->scratches++].bytes = bytes;
    return memory;
}

void gc_scratch_release(gc_call *call) {
    uint64_t held = 0;
    while (call->scratches) {
        call->scratches--;
        held += call->scratch[call->scratches].bytes;
        release(call, call->scratch[call->scratches].memory, call->scratch[call->scratches].bytes,
                true);
    }
    if (held > call->ctx->scratch_peak) {
        call->ctx->scratch_peak = held;
    }
}

gc_store gc_store_create(gc_call *call, uint64_t bytes) {
    const gc_store store = {call->ctx, acquire(call, bytes, false), bytes};
    GC_DO(call, clear, store.memory, bytes);
    return store;
}

bool gc_store_replace(gc_call *call, gc_store *store, gc_store fresh) {
    gc_wait(call);
    const gc_store spare = gc_ok(call) ? *store : fresh;
    if (gc_ok(call)) {
        *store = fresh;
    }
    if (spare.memory) {
        release(call, spare.memory, spare.bytes, false);
    }
    return gc_ok(call);
}

static void destroy_store(const char *name, gc_store store) {
    if (gc_context_inherited(store.ctx)) {
        return;
    }
    gc_call call;
    gc_begin(&call, name, store.ctx, "ctx");
    release(&call, store.memory, store.bytes, false);
    gc_finish(&call);
    gc_context_drop(store.ctx);
}

/* Waiting makes the zeros safe to use from any stream. */
void *gc_handle_create(gc_call *call, const void *out, size_t handle_size, uint64_t bytes) {
    if (!GC_REQUIRE(call, out, "`out` is NULL") || !gc_may_wait(call)) {
        return NULL;
    }
    gc_store *handle = calloc(1, handle_size);
    if (!handle) {
        gc_fail(&call->run, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return NULL;
    }
    if (!gc_store_replace(call, handle, gc_store_create(call, bytes))) {
        free(handle);
        return NULL;
    }
    gc_context_hold(call->ctx);
    return handle;
}

void gc_handle_destroy(const char *name, void *handle) {
    if (handle) {
        destroy_store(name, *(gc_store *)handle);
        free(handle);
    }
}

static gpucoll_context *context_of(const void *handle) {
    return handle ? ((const gc_store *)handle)->ctx : NULL;
}

bool gc_begin_copy(gc_call *call, gc_call *source, const char *name, const void *dst,
                   const void *src) {
    if (gc_begin(source, name, context_of(src), "src") && gc_may_wait(source)) {
        gc_wait(source);
    }
    if (gc_finish(source)) {
        *call = (gc_call){.run = source->run};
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
    if (call->ctx->backend->locate || !backend->locate) {
        gc_read(call, to, from, bytes);
        return;
    }
    /* Only the source's back end reaches both. Its lock is not needed, and taking it could deadlock
     * with a copy the other way. */
    gc_run run = source->run;
    gc_enter(backend, &run);
    backend->transfer(&run, to, from, bytes);
    backend->wait(&run);
    gc_leave(backend, &run);
    call->run.status = run.status;
}
