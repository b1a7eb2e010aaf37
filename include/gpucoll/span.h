/* Spans: arrays, and iterators that are computed as they are read. */
#ifndef GPUCOLL_SPAN_H
#define GPUCOLL_SPAN_H

#include <gpucoll/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t gpucoll_type;
enum {
    GPUCOLL_U8 = 1,
    GPUCOLL_I8 = 2,
    GPUCOLL_U16 = 3,
    GPUCOLL_I16 = 4,
    GPUCOLL_U32 = 5,
    GPUCOLL_I32 = 6,
    GPUCOLL_U64 = 7,
    GPUCOLL_I64 = 8,
    GPUCOLL_F32 = 9,
    GPUCOLL_F64 = 10
};
/* Any struct or row of 1 to 2^24 - 1 bytes. Records are moved, never computed on. */
#define GPUCOLL_RECORD(bytes) ((uint64_t)(bytes) >> 24 ? 0u : (gpucoll_type)(bytes) << 8)
/* 0 for a value that is no type. */
size_t gpucoll_type_size(gpucoll_type type);

/* A typed sequence, passed by value. It owns nothing. Any span can be an input; only an array can
 * be an output. A constructor given bad arguments returns a span that every call refuses, even
 * where the argument is optional. A span that is "for reading" cannot be an output. No span is
 * longer than 2^62 bytes. */
typedef struct gpucoll_span {
    gpucoll_type type;
    uint32_t kind; /* private; 0 describes a plain array */
    uint64_t count;
    void *data;
    const uint64_t *live_count; /* optional; see gpucoll_live */
    uint64_t recipe[28];        /* private, and valid in this process only; zeros likewise */
} gpucoll_span;

/* Leaves out an optional argument. It is the span of all zero bytes. */
#ifdef __cplusplus
#define GPUCOLL_NONE (gpucoll_span{})
#else
#define GPUCOLL_NONE ((gpucoll_span){0})
#endif

/* Integers wrap everywhere: the most negative value over -1 is itself, with remainder 0. Signed SHR
 * is arithmetic. A negative shift, or one equal to the width, is past the width. POPCOUNT keeps the
 * type. The bitwise operators, the shifts, MOD and POPCOUNT refuse floats. Float MIN and MAX may
 * return either zero. */
typedef enum gpucoll_op {
    /* For scans, reductions, maps and zips. Integers wrap. MIN and MAX carry a NaN forward. */
    GPUCOLL_OP_ADD = 0,
    GPUCOLL_OP_MUL = 1,
    GPUCOLL_OP_MIN = 2,
    GPUCOLL_OP_MAX = 3,
    GPUCOLL_OP_AND = 4,
    GPUCOLL_OP_OR = 5,
    GPUCOLL_OP_XOR = 6,
    /* For maps and zips, as in C. An integer divisor of 0, or a shift past the width, is a bad
     * argument to a map; in a zip it gives 0 and an OUT_OF_RANGE fault. */
    GPUCOLL_OP_ANDNOT = 7,
    GPUCOLL_OP_SUB = 8,
    GPUCOLL_OP_DIV = 9,
    GPUCOLL_OP_MOD = 10,
    GPUCOLL_OP_SHL = 11,
    GPUCOLL_OP_SHR = 12,
    /* For maps and zips; the result is a U8 flag. */
    GPUCOLL_OP_EQ = 13,
    GPUCOLL_OP_NE = 14,
    GPUCOLL_OP_LT = 15,
    GPUCOLL_OP_LE = 16,
    GPUCOLL_OP_GT = 17,
    GPUCOLL_OP_GE = 18,
    /* For maps, with no operand. */
    GPUCOLL_OP_NEG = 19,
    GPUCOLL_OP_ABS = 20,
    GPUCOLL_OP_SQUARE = 21,
    GPUCOLL_OP_POPCOUNT = 22
} gpucoll_op;

/* What an index outside a table reads. In an empty table, CLAMP and WRAP act as REPORT. An unsigned
 * no index is just a large index. */
typedef enum gpucoll_bounds {
    GPUCOLL_BOUNDS_REPORT = 0, /* zero, and an OUT_OF_RANGE fault */
    GPUCOLL_BOUNDS_ZERO = 1,   /* zero */
    GPUCOLL_BOUNDS_CLAMP = 2,  /* the nearest end */
    GPUCOLL_BOUNDS_WRAP = 3    /* the index modulo the length; -1 is the last element */
} gpucoll_bounds;

gpucoll_span gpucoll_array(gpucoll_type type, const void *data, uint64_t count);
/* A zero-filled array in the context's own memory. */
gpucoll_status gpucoll_array_create(gpucoll_context *ctx, gpucoll_type type, uint64_t count,
                                    gpucoll_span *out);
/* Does nothing for a span that gpucoll_array_create did not return, a slice of one included. */
void gpucoll_array_destroy(gpucoll_span array);

/* A slice out of range is refused. A slice of a live span has `*live_count - first` elements,
 * clamped to the slice. Elements that are sliced off never fault. */
gpucoll_span gpucoll_slice(gpucoll_span span, uint64_t first, uint64_t count);
/* An input of min(span.count, *count) elements, with `*count` read when the work runs. One call's
 * result length can so feed the next with no trip to the host. Arguments are checked against
 * `span.count`; results follow the live length, and of inputs read side by side the shortest
 * decides. Slices, maps, casts and a lookup's indices stay live. A live table, a live `init` and a
 * second live count are bad arguments. An output's live count is ignored, except by claim_batch and
 * pop_batch. A NULL `count` is refused. Elements past the live length never fault. */
gpucoll_span gpucoll_live(gpucoll_span span, const uint64_t *count);

/* Iterators: computed as they are read. `value`, `start`, `step` and `operand` point to one host
 * value of the span's type, which is read at once. A chain holds up to five maps, casts and
 * lookups; a longer one is refused. */

/* `type` is a number, or a record of at most 16 bytes. */
gpucoll_span gpucoll_constant(gpucoll_type type, const void *value, uint64_t count);
/* `start` NULL is 0; `step` NULL is 1. Element i is `start + i * step`, for floats too. */
gpucoll_span gpucoll_counting(gpucoll_type type, const void *start, const void *step,
                              uint64_t count);
gpucoll_span gpucoll_map(gpucoll_span span, gpucoll_op op, const void *operand);
/* As C converts, except that a float saturates in an integer type, and NaN gives 0. Records are
 * refused. */
gpucoll_span gpucoll_cast(gpucoll_span span, gpucoll_type type);
/* Element i is table[indices[i]]. `table` is an array or a texture's span. */
gpucoll_span gpucoll_lookup(gpucoll_span table, gpucoll_span indices, gpucoll_bounds bounds);

#ifdef __cplusplus
}
#endif
#endif
