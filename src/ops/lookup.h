/* What a lookup reads for an index. */
#ifndef GC_OPS_LOOKUP_H
#define GC_OPS_LOOKUP_H

#include "apply.h"
#include "fault.h"
#include "input.h"

#ifdef __CUDACC__
#include <gpucoll/detail/texel.h>
#endif

/* For a negative i, i mod count is count - 1 - (~i mod count). */
GC_LONG_INLINE uint64_t gc_modulo(uint64_t i, uint64_t sign, uint64_t count) {
    const uint64_t negative = gc_sign_fill(i, sign);
    return (((i ^ negative) % count) ^ negative) + (count & negative);
}

/* Replaces n indices of `type` by their rows in a table, or by GC_NO_INDEX where they read zero. */
GC_INLINE gc_fault gc_bound(gpucoll_bounds bounds, gpucoll_type type, uint64_t count, uint64_t *v,
                            int n) {
    bool outside = false;
    GC_UNROLL
    for (int k = 0; k < n; k++) {
        outside |= v[k] >= count;
    }
    if (!outside) {
        return 0;
    }
    const uint64_t sign = (uint64_t)gc_is_signed(type) << 63;
    if (count && bounds == GPUCOLL_BOUNDS_CLAMP) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = v[k] & sign ? 0 : gc_min(v[k], count - 1);
        }
        return 0;
    }
    if (count && bounds == GPUCOLL_BOUNDS_WRAP) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_modulo(v[k], sign, count);
        }
        return 0;
    }
    GC_UNROLL
    for (int k = 0; k < n; k++) {
        v[k] = v[k] < count ? v[k] : GC_NO_INDEX;
    }
    return bounds == GPUCOLL_BOUNDS_ZERO ? 0 : GC_BAD_INDEX;
}

/* One row of a table of numbers, extended with zeros. */
GC_LONG_INLINE uint64_t gc_table_bits(const gc_table *table, uint32_t size, uint64_t row) {
#ifdef __CUDA_ARCH__
    if (row < table->reach) {
        const uint32_t texel = table->lead + (uint32_t)row;
        return size == 8 ? gpucoll_detail_texel<uint64_t>(table->object, texel)
                         : gpucoll_detail_texel<uint32_t>(table->object, texel);
    }
#endif
    return row == GC_NO_INDEX ? 0 : gc_load_bits(table->data, size, row);
}

#endif
