/* Scratch and lasting memory, from the user's allocator or the back end's. */
#ifndef GC_CORE_MEMORY_H
#define GC_CORE_MEMORY_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No span or allocation has more bytes, so that sums of a few lengths cannot wrap. */
#define GC_MAX_BYTES ((uint64_t)1 << 62)

/* Where a context's containers and scratch come from. Without `alloc`, that is the back end. */
typedef struct gc_allocator {
    gpucoll_alloc_fn alloc;
    gpucoll_free_fn release;
    void *user;
    bool used;
} gc_allocator;

enum { GC_ALIGNMENT = 256, GC_MAX_SCRATCH = 128 };

static inline uint64_t gc_padded(uint64_t bytes) {
    return gc_div_up(bytes, GC_ALIGNMENT) * GC_ALIGNMENT;
}

/* A call's allocator, and the scratch that the call holds. */
typedef struct gc_memory {
    gc_allocator *allocator;
    int pieces;
    struct {
        void *address;
        uint64_t bytes;
    } piece[GC_MAX_SCRATCH];
} gc_memory;

/* a * b + c, or UINT64_MAX. */
uint64_t gc_saturating(uint64_t a, uint64_t b, uint64_t c);

/* Memory aligned to 256 bytes. On failure it fails the task and returns NULL. */
void *gc_acquire(gc_task *task, uint64_t bytes, gc_purpose purpose);
void gc_release(gc_task *task, void *memory, uint64_t bytes, gc_purpose purpose);

/* Room for `count` elements, as from gc_acquire, until the call ends, or under capture until its
 * graph does. An operation takes all its scratch before it writes any output. */
void *gc_scratch(gc_task *task, uint64_t count, uint64_t size);
/* Returns how many bytes there were. */
uint64_t gc_scratch_release(gc_task *task);

#ifdef __cplusplus
}
#endif

#endif
