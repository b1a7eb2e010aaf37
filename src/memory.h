/* Scratch, and the lasting memory of arrays and containers, from the user's allocator or ours. */
#ifndef GC_MEMORY_H
#define GC_MEMORY_H

#include "call.h"

/* One allocation, which keeps its context alive. */
typedef struct gc_store {
    gpucoll_context *ctx;
    void *memory;
    uint64_t bytes;
} gc_store;

/* a * b + c, or UINT64_MAX. */
uint64_t gc_saturating(uint64_t a, uint64_t b, uint64_t c);

/* Filled with zeros. On failure it has no memory. */
gc_store gc_store_create(gc_call *call, uint64_t bytes);
/* Waits. If the call is still good, `*store` takes the place of `fresh`. Frees the one left over,
 * and returns whether the call is good. */
bool gc_store_replace(gc_call *call, gc_store *store, gc_store fresh);
/* A zeroed handle that starts with a store of `bytes`, or NULL. It waits, and `out` is checked. */
void *gc_handle_create(gc_call *call, const void *out, size_t handle_size, uint64_t bytes);
/* Takes NULL too. */
void gc_handle_destroy(const char *name, void *handle);

/* Begins and starts a copy between two handles, whose contexts may differ. `source` is a call that
 * has waited for `src`'s context and finished, and `call` is one that waits on `dst`'s. */
bool gc_begin_copy(gc_call *call, gc_call *source, const char *name, const void *dst,
                   const void *src);
/* Copies from the source's memory to the target's or the host's, and waits. */
void gc_transfer_across(gc_call *call, const gc_call *source, void *to, const void *from,
                        uint64_t bytes);

void gc_scratch_release(gc_call *call);

#endif
