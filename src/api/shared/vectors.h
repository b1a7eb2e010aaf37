/* What the two vector containers share: their layout, their handle, and expand. */
#ifndef GC_VECTORS_H
#define GC_VECTORS_H

#include "compose.h"
#include "core/handle.h"

/* The store holds the state, two columns of one word a vector, and the arena, each aligned. */
typedef struct gc_vectors {
    gc_store store;
    gpucoll_type type;
    uint64_t vectors;
    uint64_t capacity; /* as the user gave it */
    uint64_t elements; /* of the arena */
} gc_vectors;

/* A shape with no memory yet. */
gc_vectors gc_vectors_shape(gpucoll_type type, uint64_t vectors, uint64_t capacity,
                            uint64_t elements);
/* The bytes of a shape's store. It saturates. */
uint64_t gc_vectors_bytes(const gc_vectors *shape);
/* A handle that starts with a gc_vectors, or NULL. */
void *gc_vectors_create(gc_call *call, gc_vectors shape, const void *out);
/* Gives a shape its zeroed store. */
void gc_vectors_allocate(gc_call *call, gc_vectors *shape);
/* As gc_store_replace. */
void gc_vectors_replace(gc_call *call, gc_vectors *self, const gc_vectors *fresh);

/* Returns `self`, for a function that gives out a view or a span of it. */
const gc_vectors *gc_vectors_lent(const gc_vectors *self);
uint64_t *gc_vectors_column(const gc_vectors *self, int column);
gc_array gc_vectors_arena(const gc_vectors *self);
/* Zeroes the state and both columns. */
void gc_vectors_clear(gc_call *call, const gc_vectors *self);

/* Explains the faults of a call that adds to the container `name`, by the argument `ids` if any. */
void gc_vectors_explain(gc_call *call, const gc_vectors *self, const char *name, const char *ids);

/* The rest of an expand call, to its finish. `slots` is NULL where vectors lie `capacity` apart. */
gpucoll_status gc_vectors_expand(gc_call *call, const gc_vectors *self, const uint64_t *sizes,
                                 const uint64_t *slots, const gpucoll_span *ids,
                                 const gpucoll_span *values, const gpucoll_span *owners,
                                 const gpucoll_span *offsets, uint64_t *count);

#endif
