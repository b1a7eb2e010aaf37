/* The operators: what each applies to, and what its identity is. */
#ifndef GC_OPS_OPERATORS_H
#define GC_OPS_OPERATORS_H

#include "types.h"

enum {
    GC_OP_SCANS = 1 << 0, /* is associative, and so serves scans and reductions too */
    GC_OP_UNARY = 1 << 1,
    GC_OP_INTEGERS = 1 << 2, /* refuses floats */
    GC_OP_SETS = 1 << 3,     /* combines bitsets */
    GC_OP_OTHER = 1 << 4,    /* none of these */
    /* A comparison is the set of outcomes that make it true. */
    GC_OP_LESS = 1 << 5,
    GC_OP_EQUAL = 1 << 6,
    GC_OP_GREATER = 1 << 7,
    GC_OP_UNORDERED = 1 << 8,
    GC_OP_COMPARES = GC_OP_LESS | GC_OP_EQUAL | GC_OP_GREATER | GC_OP_UNORDERED
};

/* X(name, traits, argument): a row for each operator. */
#define GC_OPERATORS(X, argument)                                                                  \
    X(ADD, GC_OP_SCANS, argument)                                                                  \
    X(MUL, GC_OP_SCANS, argument)                                                                  \
    X(MIN, GC_OP_SCANS, argument)                                                                  \
    X(MAX, GC_OP_SCANS, argument)                                                                  \
    X(AND, GC_OP_SCANS | GC_OP_INTEGERS | GC_OP_SETS, argument)                                    \
    X(OR, GC_OP_SCANS | GC_OP_INTEGERS | GC_OP_SETS, argument)                                     \
    X(XOR, GC_OP_SCANS | GC_OP_INTEGERS | GC_OP_SETS, argument)                                    \
    X(ANDNOT, GC_OP_INTEGERS | GC_OP_SETS, argument)                                               \
    X(SUB, GC_OP_OTHER, argument)                                                                  \
    X(DIV, GC_OP_OTHER, argument)                                                                  \
    X(MOD, GC_OP_INTEGERS, argument)                                                               \
    X(SHL, GC_OP_INTEGERS, argument)                                                               \
    X(SHR, GC_OP_INTEGERS, argument)                                                               \
    X(EQ, GC_OP_EQUAL, argument)                                                                   \
    X(NE, GC_OP_LESS | GC_OP_GREATER | GC_OP_UNORDERED, argument)                                  \
    X(LT, GC_OP_LESS, argument)                                                                    \
    X(LE, GC_OP_LESS | GC_OP_EQUAL, argument)                                                      \
    X(GT, GC_OP_GREATER, argument)                                                                 \
    X(GE, GC_OP_GREATER | GC_OP_EQUAL, argument)                                                   \
    X(NEG, GC_OP_UNARY, argument)                                                                  \
    X(ABS, GC_OP_UNARY, argument)                                                                  \
    X(SQUARE, GC_OP_UNARY, argument)                                                               \
    X(POPCOUNT, GC_OP_UNARY | GC_OP_INTEGERS, argument)

/* As with types, a column folds into one constant. */
enum { GC_OP_CODES = 32 };
#define GC_OP_CHECK(name, traits, unused)                                                          \
    static_assert((int)GPUCOLL_OP_##name < (int)GC_OP_CODES, #name " does not fit");
GC_OPERATORS(GC_OP_CHECK, )
#define GC_OP_COLUMN(name, traits, wanted)                                                         \
    | (uint32_t)(((traits) & (wanted)) != 0) << GPUCOLL_OP_##name

/* Whether it has any of the traits. This takes any `op`, valid or not. */
GC_INLINE bool gc_op_is(gpucoll_op op, int traits) {
    return gc_has_bit(0 GC_OPERATORS(GC_OP_COLUMN, traits), op);
}

GC_INLINE bool gc_is_op(gpucoll_op op) {
    return gc_op_is(op, ~0);
}

/* A comparison's GC_OP_COMPARES traits. */
GC_INLINE int gc_outcomes(gpucoll_op op) {
    return gc_op_is(op, GC_OP_LESS) * GC_OP_LESS | gc_op_is(op, GC_OP_EQUAL) * GC_OP_EQUAL |
           gc_op_is(op, GC_OP_GREATER) * GC_OP_GREATER |
           gc_op_is(op, GC_OP_UNORDERED) * GC_OP_UNORDERED;
}

GC_INLINE gpucoll_type gc_result_type(gpucoll_op op, gpucoll_type type) {
    return gc_op_is(op, GC_OP_COMPARES) ? (gpucoll_type)GPUCOLL_U8 : type;
}

/* The operators of scans, for operands of any one C type. */
#define GC_ADD(x, y) ((x) + (y))
#define GC_MUL(x, y) ((x) * (y))
#define GC_MIN(x, y) ((x) <= (y) || (x) != (x) ? (x) : (y))
#define GC_MAX(x, y) ((x) >= (y) || (x) != (x) ? (x) : (y))
#define GC_AND(x, y) ((x) & (y))
#define GC_OR(x, y) ((x) | (y))
#define GC_XOR(x, y) ((x) ^ (y))

/* These cannot be regrouped like the others: a partial product may overflow or vanish where a
 * loop's running one does not. */
GC_INLINE bool gc_is_float_product(gpucoll_op op, gpucoll_type type) {
    return op == GPUCOLL_OP_MUL && gc_is_float(type);
}

GC_INLINE bool gc_is_float_sum(gpucoll_op op, gpucoll_type type) {
    return op == GPUCOLL_OP_ADD && gc_is_float(type);
}

/* The value that changes no operand of a scan's operator. For a float sum that is -0.0. */
GC_INLINE uint64_t gc_neutral(gpucoll_op op, gpucoll_type type) {
    if (gc_is_float(type)) {
        const double infinity = __builtin_huge_val();
        const double number = op == GPUCOLL_OP_ADD   ? -0.0
                              : op == GPUCOLL_OP_MUL ? 1.0
                              : op == GPUCOLL_OP_MIN ? infinity
                                                     : -infinity;
        return type == GPUCOLL_F32 ? gc_of_f32((float)number) : gc_of_f64(number);
    }
    switch (op) {
    case GPUCOLL_OP_MUL: return 1;
    case GPUCOLL_OP_MIN: return gc_wrap(type, ~gc_sign_bit(type));
    case GPUCOLL_OP_MAX: return gc_wrap(type, gc_sign_bit(type));
    case GPUCOLL_OP_AND: return gc_wrap(type, UINT64_MAX);
    default: return 0;
    }
}

/* What a scan writes where nothing came before. For a float sum that is +0.0. */
GC_INLINE uint64_t gc_identity(gpucoll_op op, gpucoll_type type) {
    return op == GPUCOLL_OP_ADD ? 0 : gc_neutral(op, type);
}

/* Whether `operand` is a divisor of 0, or a shift past the width, for an integer operator. */
GC_INLINE bool gc_is_bad_operand(gpucoll_op op, gpucoll_type type, uint64_t operand) {
    if (op == GPUCOLL_OP_SHL || op == GPUCOLL_OP_SHR) {
        return operand >= (uint64_t)8 * gc_size(type);
    }
    return (op == GPUCOLL_OP_DIV || op == GPUCOLL_OP_MOD) && !gc_is_float(type) && operand == 0;
}

#endif
