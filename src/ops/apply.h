/* Applies an operator or a cast to an array of values, with one branch for the whole array. */
#ifndef GC_OPS_APPLY_H
#define GC_OPS_APPLY_H

#include "fault.h"
#include "operators.h"

#define GC_COMPARE(outcomes, x, y)                                                                 \
    (((outcomes) & ((x) < (y)    ? GC_OP_LESS                                                      \
                    : (x) == (y) ? GC_OP_EQUAL                                                     \
                    : (x) > (y)  ? GC_OP_GREATER                                                   \
                                 : GC_OP_UNORDERED)) != 0)

/* All ones for a negative value. `sign` is bit 63 for a signed type, and otherwise 0. */
GC_INLINE uint64_t gc_sign_fill(uint64_t x, uint64_t sign) {
    return 0 - ((x & sign) >> 63);
}

GC_INLINE uint64_t gc_magnitude(uint64_t x, uint64_t sign) {
    return (x ^ gc_sign_fill(x, sign)) - gc_sign_fill(x, sign);
}

/* Works on magnitudes, so that the most negative value over -1 wraps. */
GC_LONG_INLINE uint64_t gc_divide(uint64_t x, uint64_t y, uint64_t sign, bool remainder) {
    const uint64_t negative = gc_sign_fill(x ^ y, sign);
    const uint64_t quotient =
        ((gc_magnitude(x, sign) / gc_magnitude(y, sign)) ^ negative) - negative;
    return remainder ? x - quotient * y : quotient;
}

GC_INLINE uint64_t gc_shift(uint64_t x, uint64_t y, uint64_t sign, bool left) {
    return left ? x << y : ((x ^ gc_sign_fill(x, sign)) >> y) ^ gc_sign_fill(x, sign);
}

/* a[k] = expression, where x and y are `read` of a[k] and of its operand. */
#define GC_APPLY(T, read, expression)                                                              \
    GC_UNROLL                                                                                      \
    for (int k = 0; k < n; k++) {                                                                  \
        const T x = read(a[k]);                                                                    \
        const T y = read(b[k * stride]);                                                           \
        (void)y;                                                                                   \
        a[k] = (expression);                                                                       \
    }                                                                                              \
    break

#define GC_APPLY_FLOAT(T, read, write)                                                             \
    switch (op) {                                                                                  \
    case GPUCOLL_OP_ADD: GC_APPLY(T, read, write(GC_ADD(x, y)));                                   \
    case GPUCOLL_OP_MUL: GC_APPLY(T, read, write(GC_MUL(x, y)));                                   \
    case GPUCOLL_OP_MIN: GC_APPLY(T, read, write(GC_MIN(x, y)));                                   \
    case GPUCOLL_OP_MAX: GC_APPLY(T, read, write(GC_MAX(x, y)));                                   \
    case GPUCOLL_OP_SUB: GC_APPLY(T, read, write(x - y));                                          \
    case GPUCOLL_OP_DIV: GC_APPLY(T, read, write(x / y));                                          \
    case GPUCOLL_OP_NEG: GC_APPLY(uint64_t, (uint64_t), x ^ (gc_truth_mask(type) + 1));            \
    case GPUCOLL_OP_ABS: GC_APPLY(uint64_t, (uint64_t), x &gc_truth_mask(type));                   \
    case GPUCOLL_OP_SQUARE: GC_APPLY(T, read, write(GC_MUL(x, x)));                                \
    default: GC_APPLY(T, read, GC_COMPARE(gc_outcomes(op), x, y));                                 \
    }

#define GC_APPLY_INTEGER(expression) GC_APPLY(uint64_t, (uint64_t), expression)

/* `expression`, or 0 and a fault where the operand is bad. */
#define GC_APPLY_CHECKED(good, expression)                                                         \
    GC_APPLY_INTEGER((good) ? (expression) : (fault = GC_BAD_OPERAND, 0))

GC_INLINE gc_fault gc_apply_integer(gpucoll_op op, gpucoll_type type, uint64_t *a,
                                    const uint64_t *b, int stride, int n) {
    const uint64_t sign = (uint64_t)gc_is_signed(type) << 63;
    const uint64_t width = (uint64_t)8 * gc_size(type);
    gc_fault fault = 0;
    switch (op) {
    case GPUCOLL_OP_ADD: GC_APPLY_INTEGER(GC_ADD(x, y));
    case GPUCOLL_OP_MUL: GC_APPLY_INTEGER(GC_MUL(x, y));
    case GPUCOLL_OP_MIN: GC_APPLY_INTEGER(gc_min(x ^ sign, y ^ sign) ^ sign);
    case GPUCOLL_OP_MAX: GC_APPLY_INTEGER(gc_max(x ^ sign, y ^ sign) ^ sign);
    case GPUCOLL_OP_AND: GC_APPLY_INTEGER(GC_AND(x, y));
    case GPUCOLL_OP_OR: GC_APPLY_INTEGER(GC_OR(x, y));
    case GPUCOLL_OP_XOR: GC_APPLY_INTEGER(GC_XOR(x, y));
    case GPUCOLL_OP_ANDNOT: GC_APPLY_INTEGER(x & ~y);
    case GPUCOLL_OP_SUB: GC_APPLY_INTEGER(x - y);
    case GPUCOLL_OP_DIV:
    case GPUCOLL_OP_MOD: GC_APPLY_CHECKED(y != 0, gc_divide(x, y, sign, op == GPUCOLL_OP_MOD));
    case GPUCOLL_OP_SHL:
    case GPUCOLL_OP_SHR: GC_APPLY_CHECKED(y < width, gc_shift(x, y, sign, op == GPUCOLL_OP_SHL));
    case GPUCOLL_OP_NEG: GC_APPLY_INTEGER(0 - x);
    case GPUCOLL_OP_ABS: GC_APPLY_INTEGER(gc_magnitude(x, sign));
    case GPUCOLL_OP_SQUARE: GC_APPLY_INTEGER(GC_MUL(x, x));
    case GPUCOLL_OP_POPCOUNT: GC_APPLY_INTEGER(gc_popcount(x & gc_low_bits(width)));
    default: GC_APPLY_INTEGER(GC_COMPARE(gc_outcomes(op), x ^ sign, y ^ sign));
    }
    GC_UNROLL
    for (int k = 0; k < n; k++) {
        a[k] = gc_wrap(type, a[k]);
    }
    return fault;
}

/* a[k] = a[k] op b[k * stride], for n values of `type`. */
GC_INLINE gc_fault gc_apply(gpucoll_op op, gpucoll_type type, uint64_t *a, const uint64_t *b,
                            int stride, int n) {
    if (type == GPUCOLL_F32) {
        GC_APPLY_FLOAT(float, gc_f32, gc_of_f32)
    } else if (type == GPUCOLL_F64) {
        GC_APPLY_FLOAT(double, gc_f64, gc_of_f64)
    } else {
        return gc_apply_integer(op, type, a, b, stride, n);
    }
    return 0;
}

GC_LONG_INLINE uint64_t gc_saturate(double number, gpucoll_type type) {
    const uint64_t least = gc_neutral(GPUCOLL_OP_MAX, type);
    const uint64_t most = gc_neutral(GPUCOLL_OP_MIN, type);
    if (number >= (double)most) {
        return most;
    }
    if (number > 0) {
        return (uint64_t)number;
    }
    return number > (double)(int64_t)least ? (uint64_t)(int64_t)number : number < 0 ? least : 0;
}

/* Converts n values in place. */
GC_INLINE void gc_convert(gpucoll_type from, gpucoll_type to, uint64_t *v, int n) {
    if (from == GPUCOLL_F32) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_of_f64(gc_f32(v[k]));
        }
    }
    if (gc_is_float(from)) {
        if (to == GPUCOLL_F32) {
            GC_UNROLL
            for (int k = 0; k < n; k++) {
                v[k] = gc_of_f32((float)gc_f64(v[k]));
            }
        } else if (to != GPUCOLL_F64) {
            GC_UNROLL
            for (int k = 0; k < n; k++) {
                v[k] = gc_saturate(gc_f64(v[k]), to);
            }
        }
    } else if (!gc_is_float(to)) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_wrap(to, v[k]);
        }
    } else if (from == GPUCOLL_U64) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = to == GPUCOLL_F32 ? gc_of_f32((float)v[k]) : gc_of_f64((double)v[k]);
        }
    } else if (to == GPUCOLL_F32) {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_of_f32((float)(int64_t)v[k]);
        }
    } else {
        GC_UNROLL
        for (int k = 0; k < n; k++) {
            v[k] = gc_of_f64((double)(int64_t)v[k]);
        }
    }
}

#endif
