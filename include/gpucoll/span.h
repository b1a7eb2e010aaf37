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
    GPUCOLL_F64 = 10,
    /* IEEE binary16, and bfloat16. Whatever only moves elements takes them, as do casts, flags,
     * keys, runs, rows, weights and the inputs of scans and reductions. Maps, zips, counting and
     * the outputs of scans refuse them. A cast to one rounds once, to nearest even, also from 64
     * bits. Too large a value becomes infinite, and denormals stay. */
    GPUCOLL_F16 = 11,
    GPUCOLL_BF16 = 12
};
/* Any struct or row of 1 to 2^24 - 1 bytes. Records are moved, never computed on. */
#define GPUCOLL_RECORD(bytes) ((uint64_t)(bytes) >> 24 ? 0u : (gpucoll_type)(bytes) << 8)

/* The bytes in an element: 4 for GPUCOLL_F32, 12 for GPUCOLL_RECORD(12), and 0 for a value that
 * is no type. */
size_t gpucoll_type_size(gpucoll_type type);

/* A typed sequence, passed by value. It owns nothing. Any span can be an input; only an array can
 * be an output, or for two calls a strided span. A constructor given bad arguments returns a span
 * that every call refuses, even where the argument is optional. A span that is "for reading" cannot
 * be an output. No span is longer than 2^62 bytes. */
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

/* Describes `count` elements at `data`, in host or GPU memory. The memory stays the caller's. */
gpucoll_span gpucoll_array(gpucoll_type type, const void *data, uint64_t count);

/* gpucoll_array with the type taken from the pointer: F32 for a `const float *`, U8 for a `bool *`,
 * and a record for a pointer to a struct or to a row. A `void *` does not compile. Each argument is
 * evaluated once. */
#define GPUCOLL_ARRAY(pointer, count) gpucoll_array(GPUCOLL_DETAIL_TYPE_OF(pointer), pointer, count)

/* `count` elements that start `stride` bytes apart: a member of an array of structs, or a column of
 * a matrix. The stride is at least the element's size, and keeps its alignment.
 *
 * Any call reads one, as an input or as a table; a texture cannot be made of one. gpucoll_copy and
 * gpucoll_for_each write one, and touch no byte between its elements. The other calls refuse it as
 * an output. They also first copy a strided table, or strided records, to scratch. */
gpucoll_span gpucoll_strided(gpucoll_type type, const void *first, uint64_t count, uint64_t stride);

/* That member of each of `count` structs, with its type taken as by GPUCOLL_ARRAY. */
#define GPUCOLL_FIELD(pointer, member, count)                                                      \
    gpucoll_strided(GPUCOLL_DETAIL_TYPE_OF(&(pointer)->member), &(pointer)->member, count,         \
                    sizeof *(pointer))

/* Allocates an array of `count` zeros in the context's own memory. */
gpucoll_status gpucoll_array_create(gpucoll_context *ctx, gpucoll_type type, uint64_t count,
                                    gpucoll_span *out);

/* Frees an array that gpucoll_array_create returned.
 *
 * It does nothing for any other span, a slice of such an array included. */
void gpucoll_array_destroy(gpucoll_span array);

/* The `count` elements from `first` on: element i is span[first + i].
 *
 * A slice out of range is refused. A slice of a live span has `*live_count - first` elements,
 * clamped to the slice. Elements that are sliced off never fault. */
gpucoll_span gpucoll_slice(gpucoll_span span, uint64_t first, uint64_t count);

/* Cuts an input to min(span.count, *count) elements, with `*count` read when the work runs. One
 * call's result length can so feed the next with no trip to the host:
 *
 *     gpucoll_select(ctx, in, flags, kept, count);
 *     gpucoll_reduce(ctx, gpucoll_live(kept, count), GPUCOLL_OP_ADD, total);
 *
 * Arguments are checked against `span.count`. Results follow the live length, and of inputs read
 * side by side the shortest decides. Elements past the live length never fault.
 *
 * Slices, maps, casts and a lookup's indices stay live. A live table, a live `init` and a second
 * live count are bad arguments, and a NULL `count` is refused. An output's live count is
 * ignored, except by claim_batch and pop_batch. */
gpucoll_span gpucoll_live(gpucoll_span span, const uint64_t *count);

/* gpucoll_live with one element more, which makes the offsets of `*count` segments:
 *
 *     gpucoll_runs(ctx, keys, heads, offsets, GPUCOLL_NONE, count);
 *     gpucoll_scan_segments(ctx, values, gpucoll_live_offsets(offsets, count), ...); */
gpucoll_span gpucoll_live_offsets(gpucoll_span offsets, const uint64_t *count);

/* Iterators: computed as they are read. `value`, `start`, `step` and `operand` point to one host
 * value of the span's type, which is read at once. A chain holds up to five maps, casts and
 * lookups; a longer one is refused. */

/* The same value `count` times: element i is *value.
 *
 * `type` is a number, or a record of at most 16 bytes. */
gpucoll_span gpucoll_constant(gpucoll_type type, const void *value, uint64_t count);

/* One element that holds a variable's present value, with its type. */
#define GPUCOLL_VALUE(variable)                                                                    \
    gpucoll_constant(GPUCOLL_DETAIL_TYPE_OF(&(variable)), &(variable), 1)

/* Counts: element i is *start + i * *step, for floats too.
 *
 * A NULL `start` is 0, and a NULL `step` is 1. */
gpucoll_span gpucoll_counting(gpucoll_type type, const void *start, const void *step,
                              uint64_t count);

/* Applies an operator: element i is span[i] op *operand. LT with 5 turns {3, 7, 4} into the
 * flags {1, 0, 1}.
 *
 * NEG, ABS, SQUARE and POPCOUNT take no operand. Nothing can check what `operand` points to, so
 * prefer the two functions below. */
gpucoll_span gpucoll_map(gpucoll_span span, gpucoll_op op, const void *operand);

/* Applies an operator with an integer: element i is span[i] op operand.
 *
 * The operand is converted to the span's type. A float rounds it, and an integer type that cannot
 * hold it, as U8 cannot hold 256 or -1, refuses it. An operator that takes no operand ignores it.
 */
gpucoll_span gpucoll_map_int(gpucoll_span span, gpucoll_op op, int64_t operand);

/* Applies an operator with a real number: element i is span[i] op operand.
 *
 * It is converted as in gpucoll_map_int, so an integer type takes 2.0, and refuses 2.5 and NaN. */
gpucoll_span gpucoll_map_real(gpucoll_span span, gpucoll_op op, double operand);

/* Converts numbers: element i is (type)span[i].
 *
 * It converts as C does, except that a float saturates in an integer type, and NaN gives 0.
 * Records are refused. */
gpucoll_span gpucoll_cast(gpucoll_span span, gpucoll_type type);

/* Reads through indices: element i is table[indices[i]].
 *
 * `table` is an array, a strided span or a texture's span. `bounds` says what an index outside it
 * reads. */
gpucoll_span gpucoll_lookup(gpucoll_span table, gpucoll_span indices, gpucoll_bounds bounds);

#ifdef __cplusplus
}
#endif

#include <gpucoll/detail/type_of.h>

#endif
