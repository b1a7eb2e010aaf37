/* What each operator and cast does to a value. A loop that gives the operator and the types as
 * constants is left with their arithmetic alone. kernels/common/values.cuh does the same to a
 * batch. */
#ifndef GC_OPS_APPLY_H
#define GC_OPS_APPLY_H

#include "array.h"
#include "half.h"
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
GC_INLINE uint64_t gc_divide(uint64_t x, uint64_t y, uint64_t sign, bool remainder) {
    const uint64_t negative = gc_sign_fill(x ^ y, sign);
    const uint64_t quotient =
        ((gc_magnitude(x, sign) / gc_magnitude(y, sign)) ^ negative) - negative;
    return remainder ? x - quotient * y : quotient;
}

GC_INLINE uint64_t gc_shift(uint64_t x, uint64_t y, uint64_t sign, bool left) {
    return left ? x << y : ((x ^ gc_sign_fill(x, sign)) >> y) ^ gc_sign_fill(x, sign);
}

#define GC_APPLY_FLOAT(read, write)                                                                \
    switch (op) {                                                                                  \
    case GPUCOLL_OP_ADD: return write(GC_ADD(read(x), read(y)));                                   \
    case GPUCOLL_OP_MUL: return write(GC_MUL(read(x), read(y)));                                   \
    case GPUCOLL_OP_MIN: return write(GC_MIN(read(x), read(y)));                                   \
    case GPUCOLL_OP_MAX: return write(GC_MAX(read(x), read(y)));                                   \
    case GPUCOLL_OP_SUB: return write(read(x) - read(y));                                          \
    case GPUCOLL_OP_DIV: return write(read(x) / read(y));                                          \
    case GPUCOLL_OP_NEG: return x ^ (gc_truth_mask(type) + 1);                                     \
    case GPUCOLL_OP_ABS: return x & gc_truth_mask(type);                                           \
    case GPUCOLL_OP_SQUARE: return write(GC_MUL(read(x), read(x)));                                \
    default: return GC_COMPARE(gc_outcomes(op), read(x), read(y));                                 \
    }

GC_INLINE uint64_t gc_apply_integer(gpucoll_op op, gpucoll_type type, uint64_t x, uint64_t y) {
    const uint64_t sign = gc_is_signed(type) ? UINT64_C(1) << 63 : 0;
    switch (op) {
    case GPUCOLL_OP_ADD: return GC_ADD(x, y);
    case GPUCOLL_OP_MUL: return GC_MUL(x, y);
    case GPUCOLL_OP_MIN: return sign ? (uint64_t)GC_MIN((int64_t)x, (int64_t)y) : gc_min(x, y);
    case GPUCOLL_OP_MAX: return sign ? (uint64_t)GC_MAX((int64_t)x, (int64_t)y) : gc_max(x, y);
    case GPUCOLL_OP_AND: return GC_AND(x, y);
    case GPUCOLL_OP_OR: return GC_OR(x, y);
    case GPUCOLL_OP_XOR: return GC_XOR(x, y);
    case GPUCOLL_OP_ANDNOT: return x & ~y;
    case GPUCOLL_OP_SUB: return x - y;
    case GPUCOLL_OP_DIV:
    case GPUCOLL_OP_MOD: return gc_divide(x, y, sign, op == GPUCOLL_OP_MOD);
    case GPUCOLL_OP_SHL:
    case GPUCOLL_OP_SHR: return gc_shift(x, y, sign, op == GPUCOLL_OP_SHL);
    case GPUCOLL_OP_NEG: return 0 - x;
    case GPUCOLL_OP_ABS: return gc_magnitude(x, sign);
    case GPUCOLL_OP_SQUARE: return GC_MUL(x, x);
    case GPUCOLL_OP_POPCOUNT: return gc_popcount(x & gc_low_bits((uint64_t)8 * gc_size(type)));
    default:
        return sign ? GC_COMPARE(gc_outcomes(op), (int64_t)x, (int64_t)y)
                    : GC_COMPARE(gc_outcomes(op), x, y);
    }
}

/* x op y, for a `y` that is no gc_is_bad_operand. */
GC_INLINE uint64_t gc_apply(gpucoll_op op, gpucoll_type type, uint64_t x, uint64_t y) {
    if (type == GPUCOLL_F32) {
        GC_APPLY_FLOAT(gc_f32, gc_of_f32)
    }
    if (type == GPUCOLL_F64) {
        GC_APPLY_FLOAT(gc_f64, gc_of_f64)
    }
    return gc_wrap(type, gc_apply_integer(op, type, x, y));
}

GC_INLINE uint64_t gc_saturate(double number, gpucoll_type type) {
    const uint64_t least = gc_neutral(GPUCOLL_OP_MAX, type);
    const uint64_t most = gc_neutral(GPUCOLL_OP_MIN, type);
    /* Narrow limits are exact as doubles, which lets a loop over this use vectors. */
    if (gc_size(type) < 8) {
        const double floor = (double)(int64_t)least;
        const double raised = number > floor ? number : number == number ? floor : 0;
        const double held = raised < (double)most ? raised : (double)most;
        return type == GPUCOLL_U32 ? (uint32_t)held : (uint64_t)(int64_t)(int32_t)held;
    }
    if (number >= (double)most) {
        return most;
    }
    if (number > 0) {
        return (uint64_t)number;
    }
    return number > (double)(int64_t)least ? (uint64_t)(int64_t)number : number < 0 ? least : 0;
}

GC_INLINE uint64_t gc_convert(gpucoll_type from, gpucoll_type to, uint64_t value) {
    if (gc_is_half(from)) {
        value = gc_widen_half(from, (uint32_t)value);
        from = GPUCOLL_F32;
    }
    if (gc_is_half(to)) {
        return gc_round_to_half(to,
                                from == GPUCOLL_F32 ? (uint32_t)value : gc_odd_f32(from, value));
    }
    if (gc_is_float(from)) {
        const double number = from == GPUCOLL_F32 ? gc_f32(value) : gc_f64(value);
        return to == GPUCOLL_F32   ? gc_of_f32((float)number)
               : to == GPUCOLL_F64 ? gc_of_f64(number)
                                   : gc_saturate(number, to);
    }
    /* AVX2 converts no wider integers. */
    if (gc_is_float(to) && gc_largest_number(from) <= INT32_MAX) {
        return to == GPUCOLL_F32 ? gc_of_f32((float)(int32_t)value) : gc_of_f64((int32_t)value);
    }
    if (to == GPUCOLL_F32) {
        return gc_of_f32(from == GPUCOLL_U64 ? (float)value : (float)(int64_t)value);
    }
    if (to == GPUCOLL_F64) {
        return gc_of_f64(from == GPUCOLL_U64 ? (double)value : (double)(int64_t)value);
    }
    return gc_wrap(to, value);
}

#endif
