/* An input as the back ends get it, a source and a chain of steps, and how it is evaluated. */
#ifndef GC_COMMON_INPUT_H
#define GC_COMMON_INPUT_H

#include "operators.h"

#ifdef __CUDACC__
#include <gpucoll/detail/texel.h>
#endif

/* What a lookup reads. The texture fields mean what they do in gpucoll_texture_view. */
typedef struct gc_table {
    const void *data;
    uint64_t count;
    uint64_t object;
    uint32_t reach;
    uint32_t lead;
    uint32_t texel_size;
} gc_table;

typedef enum gc_step_kind { GC_STEP_MAP, GC_STEP_CAST, GC_STEP_LOOKUP } gc_step_kind;

typedef struct gc_step {
    uint8_t kind;
    uint8_t rule;      /* a map's gpucoll_op, or a lookup's gpucoll_bounds */
    gpucoll_type type; /* of its result */
    uint64_t operand;
    gc_table table;
} gc_step;

typedef enum gc_source {
    GC_SOURCE_ARRAY,    /* data[i] */
    GC_SOURCE_CONSTANT, /* value[0], or the bytes of `value` for a record */
    GC_SOURCE_COUNTING, /* value[0] + (first + i) * value[1] */
    GC_SOURCE_BITS      /* bit first + i of the 32-bit words at `data`, xor value[0]; first < 32 */
} gc_source;

/* A user's chain, and room for what the front adds: a texture as a source is a lookup. */
enum { GC_USER_STEPS = 5, GC_MAX_STEPS = GC_USER_STEPS + 3 };

/* An input of records is an array, a constant, or a chain that ends in a lookup. */
typedef struct gc_input {
    gpucoll_type type; /* of its elements; 0 if it was left out */
    gpucoll_type source_type;
    uint32_t source;
    uint32_t steps;
    const void *data;
    uint64_t first;
    uint64_t value[2];
    gc_step step[GC_MAX_STEPS];
} gc_input;

GC_INLINE gc_input gc_array_input(gpucoll_type type, const void *data) {
    gc_input in;
    memset(&in, 0, sizeof in);
    in.type = in.source_type = type;
    in.source = GC_SOURCE_ARRAY;
    in.data = data;
    return in;
}

/* 0, 1, 2 and so on, in an integer type. */
GC_INLINE gc_input gc_counting_input(gpucoll_type type) {
    gc_input in = gc_array_input(type, NULL);
    in.source = GC_SOURCE_COUNTING;
    in.value[1] = 1;
    return in;
}

GC_INLINE bool gc_is_plain(const gc_input *in) {
    return in->source == GC_SOURCE_ARRAY && !in->steps;
}

/* Whether it is one lookup by a plain array of indices. */
GC_INLINE bool gc_is_gather(const gc_input *in) {
    return in->source == GC_SOURCE_ARRAY && in->steps == 1 && in->step[0].kind == GC_STEP_LOOKUP;
}

/* Where the rows of a record input lie; see gc_evaluate. A constant's row lies in `in` itself. */
GC_INLINE const void *gc_rows(const gc_input *in) {
    return in->steps                          ? in->step[in->steps - 1].table.data
           : in->source == GC_SOURCE_CONSTANT ? (const void *)in->value
                                              : in->data;
}

/* For a negative i, i mod count is count - 1 - (~i mod count). */
GC_LONG_INLINE uint64_t gc_modulo(uint64_t i, uint64_t sign, uint64_t count) {
    const uint64_t negative = gc_sign_fill(i, sign);
    return (((i ^ negative) % count) ^ negative) + (count & negative);
}

/* Replaces n indices of `type` by their rows in a table, or by GC_NO_INDEX where they read zero. */
GC_INLINE gc_fault gc_bound(gpucoll_bounds bounds, gpucoll_type type, uint64_t count, uint64_t *v,
                            int n) {
    bool outside = false;
    GC_FOR(n, outside |= v[k] >= count)
    if (!outside) {
        return 0;
    }
    const uint64_t sign = (uint64_t)gc_is_signed(type) << 63;
    if (count && bounds == GPUCOLL_BOUNDS_CLAMP) {
        GC_FOR(n, v[k] = v[k] & sign ? 0 : gc_min(v[k], count - 1))
        return 0;
    }
    if (count && bounds == GPUCOLL_BOUNDS_WRAP) {
        GC_FOR(n, v[k] = gc_modulo(v[k], sign, count))
        return 0;
    }
    GC_FOR(n, v[k] = v[k] < count ? v[k] : GC_NO_INDEX)
    return bounds == GPUCOLL_BOUNDS_ZERO ? 0 : GC_OUT_OF_RANGE;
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

/* Runs the statements with `size` as a constant that equals `bytes`: 1, 2, 4 or 8. */
#define GC_BY_SIZE(bytes, ...)                                                                     \
    switch (bytes) {                                                                               \
    case 1: {                                                                                      \
        enum { size = 1 };                                                                         \
        __VA_ARGS__                                                                                \
    } break;                                                                                       \
    case 2: {                                                                                      \
        enum { size = 2 };                                                                         \
        __VA_ARGS__                                                                                \
    } break;                                                                                       \
    case 4: {                                                                                      \
        enum { size = 4 };                                                                         \
        __VA_ARGS__                                                                                \
    } break;                                                                                       \
    default: {                                                                                     \
        enum { size = 8 };                                                                         \
        __VA_ARGS__                                                                                \
    } break;                                                                                       \
    }

/* Replaces n rows by gc_table_bits of them. Without a texture, no load waits for a branch. */
GC_INLINE void gc_read_table(const gc_table *table, uint32_t bytes, uint64_t *v, int n) {
    const void *data = table->data;
    if (table->reach) {
        GC_FOR(n, v[k] = gc_table_bits(table, bytes, v[k]))
    } else {
        GC_BY_SIZE(bytes,
                   GC_FOR(n, v[k] = v[k] == GC_NO_INDEX ? 0 : gc_load_bits(data, size, v[k])))
    }
}

/* Turns n numbers that were extended with zeros into values. */
GC_INLINE void gc_extend(gpucoll_type type, uint64_t *v, int n) {
    if (gc_is_signed(type)) {
        GC_FOR(n, v[k] = gc_wrap(type, v[k]))
    }
}

/* Replaces n positions by the source's values there. An array is read from `data`. */
GC_INLINE void gc_read_source(const gc_input *in, const void *data, uint64_t *v, int n) {
    const gpucoll_type type = in->source_type;
    const uint64_t start = in->value[0];
    const uint64_t step = in->value[1];
    const uint64_t first = in->first;
    if (gc_is_record(type)) {
        GC_FOR(n, v[k] = in->source == GC_SOURCE_CONSTANT ? 0 : v[k])
    } else if (in->source == GC_SOURCE_ARRAY) {
        GC_BY_SIZE(gc_size(type), GC_FOR(n, v[k] = gc_load_bits(data, size, v[k])))
        gc_extend(type, v, n);
    } else if (in->source == GC_SOURCE_CONSTANT) {
        GC_FOR(n, v[k] = start)
    } else if (in->source == GC_SOURCE_BITS) {
        GC_FOR(n, const uint64_t bit = first + v[k];
               v[k] = ((((const uint32_t *)data)[bit / 32] >> bit % 32) ^ start) & 1)
    } else if (type == GPUCOLL_F32) {
        GC_FOR(n, v[k] = gc_of_f32(gc_f32(start) + (float)(first + v[k]) * gc_f32(step)))
    } else if (type == GPUCOLL_F64) {
        GC_FOR(n, v[k] = gc_of_f64(gc_f64(start) + (double)(first + v[k]) * gc_f64(step)))
    } else {
        GC_FOR(n, v[k] = gc_wrap(type, start + (first + v[k]) * step))
    }
}

/* Takes n values of the source through every step. */
GC_INLINE gc_fault gc_run_steps(const gc_input *in, uint64_t *v, int n) {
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
            fault |= gc_bound((gpucoll_bounds)step->rule, type, step->table.count, v, n);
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
    return gc_run_steps(in, v, n);
}

#endif
