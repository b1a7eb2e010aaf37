/* An input as the back ends get it: a source, and a chain of steps. */
#ifndef GC_OPS_INPUT_H
#define GC_OPS_INPUT_H

#include "types.h"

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
    uint8_t site;      /* a lookup's fault is GC_BAD_INDEX << site */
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

/* A user's chain, and room for what the front adds: a texture or a strided source is a lookup. */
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

/* The words that hold so many bits of a source. */
GC_INLINE uint64_t gc_words_of_bits(uint64_t first, uint64_t count) {
    return count ? gc_div_up(first + count, 32) : 0;
}

GC_INLINE bool gc_is_plain(const gc_input *in) {
    return in->source == GC_SOURCE_ARRAY && !in->steps;
}

/* Whether it is one lookup by a plain array of indices. */
GC_INLINE bool gc_is_gather(const gc_input *in) {
    return in->source == GC_SOURCE_ARRAY && in->steps == 1 && in->step[0].kind == GC_STEP_LOOKUP;
}

/* Where the rows of a record input lie. Evaluating one gives a row, or GC_NO_INDEX for a record of
 * zeros. A constant's row lies in `in` itself. */
GC_INLINE const void *gc_rows(const gc_input *in) {
    return in->steps                          ? in->step[in->steps - 1].table.data
           : in->source == GC_SOURCE_CONSTANT ? (const void *)in->value
                                              : in->data;
}

#endif
