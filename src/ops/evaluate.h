/* Computes an input's elements, a few at a time. */
#ifndef GC_OPS_EVALUATE_H
#define GC_OPS_EVALUATE_H

#include "apply.h"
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

GC_INLINE void gc_read_rows(uint32_t size, const void *data, uint64_t *v, int n) {
    GC_UNROLL
    for (int k = 0; k < n; k++) {
        v[k] = v[k] == GC_NO_INDEX ? 0 : gc_load_bits(data, size, v[k]);
    }
}

/* Replaces n rows by gc_table_bits of them. Without a texture, no load waits for a branch. */
GC_INLINE void gc_read_table(const gc_table *table, uint32_t size, uint64_t *v, int n) {
    const void *data = table->data;
    if (table->reach) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_table_bits(table, size, v[k]);
        }
    } else {
        GC_BY_SIZE(gc_read_rows, size, data, v, n);
    }
}

/* Replaces n positions by the array's elements there, extended with zeros. */
GC_INLINE void gc_read_array(uint32_t size, const void *data, uint64_t *v, int n) {
    GC_UNROLL
    for (int k = 0; k < n; k++) {
        v[k] = gc_load_bits(data, size, v[k]);
    }
}

/* Turns n numbers that were extended with zeros into values. */
GC_INLINE void gc_extend(gpucoll_type type, uint64_t *v, int n) {
    if (gc_is_signed(type)) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_wrap(type, v[k]);
        }
    }
}

/* Replaces n positions by the source's values there. An array is read from `data`. */
GC_INLINE void gc_read_source(const gc_input *in, const void *data, uint64_t *v, int n) {
    const gpucoll_type type = in->source_type;
    const uint64_t start = in->value[0];
    const uint64_t step = in->value[1];
    const uint64_t first = in->first;
    if (gc_is_record(type)) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = in->source == GC_SOURCE_CONSTANT ? 0 : v[k];
        }
    } else if (in->source == GC_SOURCE_ARRAY) {
        GC_BY_SIZE(gc_read_array, gc_size(type), data, v, n);
        gc_extend(type, v, n);
    } else if (in->source == GC_SOURCE_CONSTANT) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = start;
        }
    } else if (in->source == GC_SOURCE_BITS) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            const uint64_t bit = first + v[k];
            v[k] = ((((const uint32_t *)data)[bit / 32] >> bit % 32) ^ start) & 1;
        }
    } else if (type == GPUCOLL_F32) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_of_f32(gc_f32(start) + (float)(first + v[k]) * gc_f32(step));
        }
    } else if (type == GPUCOLL_F64) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_of_f64(gc_f64(start) + (double)(first + v[k]) * gc_f64(step));
        }
    } else {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_wrap(type, start + (first + v[k]) * step);
        }
    }
}

/* Takes n values of the source through every step. */
GC_INLINE gc_fault gc_apply_steps(const gc_input *in, uint64_t *v, int n) {
    gpucoll_type type = in->source_type;
    gc_fault fault = 0;
    GC_ROLLED
    for (uint32_t s = 0; s < in->steps; s++) {
        const gc_step *step = &in->step[s];
        if (step->kind == GC_STEP_MAP) {
            const uint64_t operand = step->operand;
            gc_apply((gpucoll_op)step->rule, type, v, &operand, 0, n);
        } else if (step->kind == GC_STEP_CAST) {
            gc_convert(type, step->type, v, n);
        } else {
            fault |= gc_bound((gpucoll_bounds)step->rule, type, step->table.count, v, n)
                     << step->site;
            if (!gc_is_record(step->type)) {
                gc_read_table(&step->table, gc_size(step->type), v, n);
                gc_extend(step->type, v, n);
            }
        }
        type = step->type;
    }
    return fault;
}

/* Replaces n positions, all within the input's length, by its values there. For records the result
 * is a row of gc_rows, or GC_NO_INDEX for a record of zeros. */
GC_INLINE gc_fault gc_evaluate(const gc_input *in, uint64_t *v, int n) {
    gc_read_source(in, in->data, v, n);
    return gc_apply_steps(in, v, n);
}

#endif
