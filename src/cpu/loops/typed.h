/* A loop for each operator, cast and lookup on arrays of each type. The compiler makes them from
 * the rules in ops/apply.h, with the types as constants. An output may be one of the inputs. */
#ifndef GC_CPU_LOOPS_TYPED_H
#define GC_CPU_LOOPS_TYPED_H

#include "ops/apply.h"
#include "ops/fault.h"
#include "vector.h"

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

GC_INLINE uint64_t value_at(gpucoll_type type, const void *data, size_t i) {
    switch (gc_is_signed(type) ? gc_size(type) : 0) {
    case 1: return (uint64_t)((const int8_t *)data)[i];
    case 2: return (uint64_t)((const int16_t *)data)[i];
    case 4: return (uint64_t)((const int32_t *)data)[i];
    default: return gc_load_bits(data, gc_size(type), i);
    }
}

GC_INLINE gc_fault zip_as(gpucoll_op op, gpucoll_type type, const void *a, const void *b, size_t n,
                          void *out) {
    const uint32_t size = gc_size(gc_result_type(op, type));
    gc_fault fault = 0;
    INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        const uint64_t y = value_at(type, b, i);
        const bool bad = gc_is_bad_operand(op, type, y);
        fault |= bad ? GC_BAD_OPERAND : 0;
        gc_store_bits(out, size, i, bad ? 0 : gc_apply(op, type, value_at(type, a, i), y));
    }
    return fault;
}

GC_INLINE void cast_as(gpucoll_type from, gpucoll_type to, const void *in, size_t n, void *out) {
    INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        gc_store_bits(out, gc_size(to), i, gc_convert(from, to, value_at(from, in, i)));
    }
}

#define ZIP_CASE(name, traits, type)                                                               \
    case GPUCOLL_OP_##name:                                                                        \
        return gc_is_half(type) || (gc_is_float(type) && GC_OP_INTEGERS & (traits))                \
                   ? 0                                                                             \
                   : zip_as(GPUCOLL_OP_##name, type, a, b, n, out);
#define DEFINE_ZIP(name, size, traits, unused)                                                     \
    static gc_fault zip_##name(gpucoll_op op, const void *a, const void *b, size_t n, void *out) { \
        switch (op) { GC_OPERATORS(ZIP_CASE, GPUCOLL_##name) }                                     \
        return 0;                                                                                  \
    }
GC_TYPES(DEFINE_ZIP, )

/* out[i] = a[i] op b[i]. A unary operator reads `b` too. */
static gc_fault zip_arrays(gpucoll_op op, gpucoll_type type, const void *a, const void *b, size_t n,
                           void *out) {
#define TYPE_CASE(name, size, traits, unused)                                                      \
    case GPUCOLL_##name: return zip_##name(op, a, b, n, out);
    switch (type) { GC_TYPES(TYPE_CASE, ) }
    return 0;
}

/* Casts between halves and integers are too rare for a loop each. */
static __attribute__((noinline)) void cast_rarely(gpucoll_type from, gpucoll_type to,
                                                  const void *in, size_t n, void *out) {
    cast_as(from, to, in, n, out);
}

GC_INLINE void cast_pair(gpucoll_type from, gpucoll_type to, const void *in, size_t n, void *out) {
    if ((gc_is_half(from) || gc_is_half(to)) && gc_is_float(from) != gc_is_float(to)) {
        cast_rarely(from, to, in, n, out);
    } else {
        cast_as(from, to, in, n, out);
    }
}

GC_INLINE void cast_from(gpucoll_type from, gpucoll_type to, const void *in, size_t n, void *out) {
#define TO_CASE(name, size, traits, unused)                                                        \
    case GPUCOLL_##name: cast_pair(from, GPUCOLL_##name, in, n, out); break;
    switch (to) { GC_TYPES(TO_CASE, ) }
}

static void cast_array(gpucoll_type from, gpucoll_type to, const void *in, size_t n, void *out) {
#define FROM_CASE(name, size, traits, unused)                                                      \
    case GPUCOLL_##name: cast_from(GPUCOLL_##name, to, in, n, out); break;
    switch (from) { GC_TYPES(FROM_CASE, ) }
}

static void fill_array(gpucoll_type type, uint64_t bits, size_t n, void *out) {
    GC_BY_SIZE(gc_fill_sized, gc_size(type), bits, n, out);
}

/* Whether n indices are all below `count`. */
static bool are_inside(gpucoll_type type, const void *indices, size_t n, uint64_t count) {
    const uint64_t reach = gc_min(count, gc_largest_index(type) + 1);
    uint32_t outside = 0;
    if (GC_IS_WIDE_INDEX(type)) {
        for (size_t i = 0; i < n; i++) {
            outside |= ((const uint64_t *)indices)[i] >= reach;
        }
    } else {
        for (size_t i = 0; i < n; i++) {
            outside |= ((const uint32_t *)indices)[i] >= (uint32_t)reach;
        }
    }
    return !outside;
}

GC_INLINE void gather_sized(uint32_t size, uint32_t index_size, const void *table,
                            const void *indices, size_t n, void *out) {
    for (size_t i = 0; i < n; i++) {
        gc_store_bits(out, size, i,
                      gc_load_bits(table, size, gc_load_bits(indices, index_size, i)));
    }
}

/* For indices that are inside a table of numbers. */
static void gather_array(gpucoll_type type, const void *table, gpucoll_type index_type,
                         const void *indices, size_t n, void *out) {
    if (GC_IS_WIDE_INDEX(index_type)) {
        GC_BY_SIZE(gather_sized, gc_size(type), 8, table, indices, n, out);
    } else {
        GC_BY_SIZE(gather_sized, gc_size(type), 4, table, indices, n, out);
    }
}

#endif
