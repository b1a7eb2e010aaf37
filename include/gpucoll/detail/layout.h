/* The view structs, and the state in a container's memory that batch calls and views both keep.
 * All of it is ABI. Reserved words are zero. */
#ifndef GPUCOLL_DETAIL_LAYOUT_H
#define GPUCOLL_DETAIL_LAYOUT_H

#include <gpucoll/detail/base.h>

/* Capacities lie below this. A demand that reaches it is reported as UINT64_MAX. */
#define GPUCOLL_DETAIL_DEMAND_LIMIT ((uint64_t)1 << 44)

/* Bits past `size` are clear, up to the next multiple of 128 bytes. */
typedef struct gpucoll_bitset_view {
    uint32_t *words;
    uint64_t size;
    uint64_t reserved[2];
} gpucoll_bitset_view;

typedef struct gpucoll_bitset_const_view {
    const uint32_t *words;
    uint64_t size;
    uint64_t reserved[2];
} gpucoll_bitset_const_view;

/* Every request, refused or not, adds its size to `cursor`, so one atomic add allocates, and a
 * cursor above the capacity refuses all later requests. */
typedef struct gpucoll_detail_vecarray_state {
    uint64_t cursor;     /* the demand; held at or near the demand limit, so that it never wraps */
    uint64_t stopped_at; /* once the cursor is above the capacity: where it stood before that */
    uint64_t refused;
    uint64_t reserved[5];
} gpucoll_detail_vecarray_state;

/* A refused vector has size 0, and a slot from `stopped_at` to the capacity. */
typedef struct gpucoll_vecarray_view {
    gpucoll_detail_vecarray_state *state;
    uint64_t *slots;
    uint64_t *sizes;
    void *arena;
    uint64_t vectors;
    uint64_t capacity;
    uint64_t element_size;
    uint64_t reserved[3];
} gpucoll_vecarray_view;

/* The demand is the larger of `peak` and the largest sizes[id] + refused[id]. */
typedef struct gpucoll_detail_fixedvec_state {
    uint64_t peak;          /* raised before a vector shrinks, and by a size that is refused */
    uint64_t refused_sizes; /* sizes past the capacity; refused pushes are counted per vector */
    uint64_t reserved[6];
} gpucoll_detail_fixedvec_state;

typedef struct gpucoll_fixedvec_view {
    gpucoll_detail_fixedvec_state *state;
    uint64_t *sizes;
    uint64_t *refused;
    void *arena;
    uint64_t vectors;
    uint64_t capacity;
    uint64_t element_size;
    uint64_t reserved[3];
} gpucoll_fixedvec_view;

typedef struct gpucoll_detail_hashset_state {
    uint64_t
        used; /* ids given out; passes the capacity for a moment while a view call is refused */
    uint64_t refused_in_batches;
    uint64_t refused_in_views;
    uint64_t batch_demand;
    uint64_t reserved[4];
} gpucoll_detail_hashset_state;

/* detail/hashset_table.h describes the slots. */
typedef struct gpucoll_hashset_view {
    gpucoll_detail_hashset_state *state;
    void *slots;
    void *keys;
    uint64_t slot_count; /* above the capacity; one more slot follows them */
    uint64_t capacity;
    uint64_t seed;
    uint32_t key_size;
    uint32_t form;
    uint64_t reserved[3];
} gpucoll_hashset_view;

/* Element i < reach is the element_size / texel_size texels from lead + i * that number on. Texels
 * are unsigned integers of 1, 2 or 4 bytes, or two or four of 4 bytes. The other elements are read
 * from `data`, which is aligned to `texel_size`. */
typedef struct gpucoll_texture_view {
    const void *data;
    uint64_t count;
    uint64_t object; /* a cudaTextureObject_t */
    uint32_t reach;  /* 0 on the CPU */
    uint32_t lead;
    uint32_t element_size;
    uint32_t texel_size;
    uint64_t reserved[3];
} gpucoll_texture_view;

#endif
