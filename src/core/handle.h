/* The handles of arrays and containers, each of which starts with the store that holds its data. */
#ifndef GC_CORE_HANDLE_H
#define GC_CORE_HANDLE_H

#include "call.h"

/* One allocation, which keeps its context alive. */
typedef struct gc_store {
    gpucoll_context *ctx;
    void *memory;
    uint64_t bytes;
    gc_purpose purpose;
    gc_users users;
} gc_store;

/* A container's, filled with zeros. On failure it has no memory. */
gc_store gc_store_create(gc_call *call, uint64_t bytes);
/* It does not wait, so the call's own work on the store has ended. */
void gc_store_free(gc_call *call, gc_store *store);
/* For a function that gives out a view or a span of the store. It takes no lock. */
void gc_store_lend(const gc_store *store);
/* Waits. If the call is still good, `*store` takes the place of `fresh`. Frees the one left over,
 * and returns whether the call is good. */
bool gc_store_replace(gc_call *call, gc_store *store, gc_store fresh);
/* A zeroed handle that starts with a store of `bytes`, or NULL. It waits, and `out` is checked. */
void *gc_handle_create(gc_call *call, const void *out, size_t handle_size, uint64_t bytes,
                       gc_purpose purpose);
/* Takes NULL too. */
void gc_handle_destroy(const char *name, void *handle);

void gc_take_container(gc_call *call, const char *name, const gc_store *store, bool changed);
/* gc_begin for a call on a handle that starts with a store, which it notes as read or changed. */
bool gc_begin_container(gc_call *call, const char *name, const void *handle,
                        const char *handle_name, bool changed);

#endif
