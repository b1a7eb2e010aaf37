#include "handle.h"

#include <stdlib.h>

static gc_store zeroed_store(gc_call *call, uint64_t bytes, gc_purpose purpose) {
    const gc_store store = {
        call->ctx, gc_acquire(&call->task, bytes, purpose), bytes, purpose, {0}};
    GC_DO(call, clear, store.memory, bytes);
    return store;
}

gc_store gc_store_create(gc_call *call, uint64_t bytes) {
    return zeroed_store(call, bytes, GC_FOR_CONTAINER);
}

void gc_store_free(gc_call *call, gc_store *store) {
    if (!store->memory) {
        return;
    }
    const gc_backend *backend = call->task.backend;
    if (!backend->retire || store->purpose != GC_FOR_CONTAINER) {
        gc_release(&call->task, store->memory, store->bytes, store->purpose);
    } else if (call->ctx->allocator.release) {
        backend->follow(&call->task, &store->users);
        gc_release(&call->task, store->memory, store->bytes, store->purpose);
    } else {
        backend->retire(&call->task, store->memory, store->bytes, &store->users);
    }
}

/* The record of a store's users is no part of the value that a const handle promises to keep. */
static gc_users *users_of(const gc_store *store) {
    return (gc_users *)&store->users;
}

void gc_store_lend(const gc_store *store) {
    __atomic_store_n(&users_of(store)->unknown, true, __ATOMIC_RELAXED);
}

/* A failed call waits too, since it may have queued work on `fresh`. */
bool gc_store_replace(gc_call *call, gc_store *store, gc_store fresh) {
    if (fresh.memory) {
        gc_drain(&call->task);
    }
    gc_store spare = gc_ok(call) ? *store : fresh;
    if (gc_ok(call)) {
        *store = fresh;
    }
    gc_store_free(call, &spare);
    return gc_ok(call);
}

static void destroy_store(const char *name, gc_store store) {
    if (gc_context_inherited(store.ctx)) {
        return;
    }
    gc_call call;
    gc_begin(&call, name, store.ctx, "ctx");
    gc_store_free(&call, &store);
    gc_finish(&call);
    gc_context_drop(store.ctx);
}

/* Waiting makes the zeros safe to use from any stream. */
void *gc_handle_create(gc_call *call, const void *out, size_t handle_size, uint64_t bytes,
                       gc_purpose purpose) {
    if (!GC_REQUIRE(call, out, "`out` is NULL") || !gc_may_wait(call)) {
        return NULL;
    }
    gc_store *handle = calloc(1, handle_size);
    if (!handle) {
        gc_fail(&call->task, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return NULL;
    }
    if (!gc_store_replace(call, handle, zeroed_store(call, bytes, purpose))) {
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

void gc_take_container(gc_call *call, const char *name, const gc_store *store, bool changed) {
    gc_add_region(&call->task, &call->regions, name, changed ? GC_ROLE_CHANGED : GC_ROLE_CONTAINER,
                  store->memory, store->bytes, 1);
    call->users[call->containers++] = users_of(store);
}

bool gc_begin_container(gc_call *call, const char *name, const void *handle,
                        const char *handle_name, bool changed) {
    const gc_store *store = handle;
    if (!gc_begin(call, name, store ? store->ctx : NULL, handle_name) || !store) {
        return false;
    }
    gc_take_container(call, handle_name, store, changed);
    return true;
}
