/* Plain arrays, whose element size is known only at run time, and the indices that they hold. */
#ifndef GC_OPS_ARRAY_H
#define GC_OPS_ARRAY_H

#include "types.h"

#define GC_NO_INDEX UINT64_MAX

/* Element i of an array of 1, 2, 4 or 8 bytes an element, extended with zeros. */
GC_INLINE uint64_t gc_load_bits(const void *data, uint32_t size, uint64_t i) {
    switch (size) {
    case 1: return ((const uint8_t *)data)[i];
    case 2: return ((const uint16_t *)data)[i];
    case 4: return ((const uint32_t *)data)[i];
    default: return ((const uint64_t *)data)[i];
    }
}

GC_INLINE void gc_store_bits(void *data, uint32_t size, uint64_t i, uint64_t bits) {
    switch (size) {
    case 1: ((uint8_t *)data)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)data)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)data)[i] = (uint32_t)bits; break;
    default: ((uint64_t *)data)[i] = bits; break;
    }
}

/* Calls function(size, ...) with a `size` of 1, 2, 4 or 8 as a constant, so that a loop inside it
 * has no branch on the size. */
#define GC_BY_SIZE(function, size, ...)                                                            \
    do {                                                                                           \
        switch (size) {                                                                            \
        case 1: function(1, __VA_ARGS__); break;                                                   \
        case 2: function(2, __VA_ARGS__); break;                                                   \
        case 4: function(4, __VA_ARGS__); break;                                                   \
        default: function(8, __VA_ARGS__); break;                                                  \
        }                                                                                          \
    } while (0)

/* The widest piece, up to 16 bytes, in which elements of `size` bytes move between two arrays. */
GC_INLINE uint32_t gc_unit(uint64_t size, const void *a, const void *b) {
    const uint64_t bits = size | (uintptr_t)a | (uintptr_t)b | 16;
    return (uint32_t)(bits & (0 - bits));
}

/* Whether one load and one store move such an element. */
GC_INLINE bool gc_moves_whole(uint64_t size, const void *a, const void *b) {
    return size <= 8 && gc_unit(size, a, b) == size;
}

/* Moves piece `from` of `source` to piece `to` of `target`. */
GC_INLINE void gc_move_unit(void *target, uint64_t to, const void *source, uint64_t from,
                            uint32_t unit) {
    if (unit == 16) {
        GPUCOLL_DETAIL_PICK(
            (void)(((uint4 *)target)[to] = ((const uint4 *)source)[from]),
            (void)memcpy((char *)target + to * 16, (const char *)source + from * 16, 16));
    } else {
        gc_store_bits(target, unit, to, gc_load_bits(source, unit, from));
    }
}

/* A plain array in the back end's own memory. A `type` of 0 means that it was left out. */
typedef struct gc_array {
    void *data;
    uint64_t count;
    gpucoll_type type;
} gc_array;

/* Element i of an index array, as a value. An array that was left out counts 0, 1, 2... */
GC_INLINE uint64_t gc_index(const gc_array *indices, uint64_t i) {
    switch (indices->type) {
    case 0: return i;
    case GPUCOLL_U32: return ((const uint32_t *)indices->data)[i];
    case GPUCOLL_I32: return (uint64_t)(int64_t)((const int32_t *)indices->data)[i];
    default: return ((const uint64_t *)indices->data)[i];
    }
}

/* For an index type, or type 0. A sort or a scan of segments is 2 to 6% slower unless this is one
 * comparison in place, so the table is held to the order that allows one. */
#define GC_IS_WIDE_INDEX(type) ((type) >= GPUCOLL_U64)
#define GC_WIDE_INDEX_CHECK(name, size, traits, unused)                                            \
    static_assert(!(GC_TYPE_INDEX & (traits)) ||                                                   \
                      ((size) == 8) == (GPUCOLL_##name - GPUCOLL_U64 >= 0),                        \
                  #name " is out of order");
GC_TYPES(GC_WIDE_INDEX_CHECK, )

/* Writes to an index array, unless it was left out. */
GC_INLINE void gc_put_index(const gc_array *indices, uint64_t i, uint64_t index) {
    if (GC_IS_WIDE_INDEX(indices->type)) {
        ((uint64_t *)indices->data)[i] = index;
    } else if (indices->type) {
        ((uint32_t *)indices->data)[i] = (uint32_t)index;
    }
}

/* The largest number that an index type can hold. */
GC_INLINE uint64_t gc_largest_number(gpucoll_type type) {
    return gc_low_bits(8 * gc_size(type) - gc_is_signed(type));
}

/* The largest position that an index type can tell from no index. */
GC_INLINE uint64_t gc_largest_index(gpucoll_type type) {
    return gc_largest_number(type) - !gc_is_signed(type);
}

#endif
