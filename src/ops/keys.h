/* The order of keys. Numbers of any type become unsigned integers of their own width that compare
 * as they should: the two zeros are equal, and all NaNs are one key above infinity. */
#ifndef GC_OPS_KEYS_H
#define GC_OPS_KEYS_H

#include "half.h"

typedef struct gc_key_rule {
    uint64_t sign;     /* 0 for an unsigned type */
    uint64_t infinity; /* 0 for an integer type */
    uint64_t flip;     /* all ones, for descending order */
} gc_key_rule;

/* Records get the rule that leaves bits as they are. */
GC_INLINE gc_key_rule gc_key_rule_of(gpucoll_type type) {
    gc_key_rule rule = {gc_sign_bit(type), 0, 0};
    if (gc_is_float(type)) {
        rule.sign = gc_truth_mask(type) + 1;
        rule.infinity = type == GPUCOLL_F64   ? gc_of_f64(__builtin_huge_val())
                        : type == GPUCOLL_F32 ? (uint64_t)GC_F32_INFINITY
                        : type == GPUCOLL_F16 ? (uint64_t)GC_F16_INFINITY
                                              : (uint64_t)GC_BF16_INFINITY;
    }
    return rule;
}

GC_INLINE gc_key_rule gc_ordered_rule(gpucoll_type type, bool descending) {
    gc_key_rule rule = gc_key_rule_of(type);
    rule.flip = descending ? gc_low_bits((uint64_t)8 * gc_size(type)) : 0;
    return rule;
}

/* These work in an unsigned type T that is at least as wide as the keys. A float's rank counts from
 * -infinity, so that a negative NaN's wraps round to the top. */
#define GC_INTEGER_KEY(T, rule, bits) ((T)((bits) ^ (T)((rule).sign ^ (rule).flip)))
#define GC_FLOAT_RANK(T, rule, bits)                                                               \
    ((bits) & (T)(rule).sign ? (T)((T)((rule).sign + (rule).infinity) - (bits))                    \
                             : (T)((bits) + (T)(rule).infinity))
#define GC_KEY_OF_RANK(T, rule, rank)                                                              \
    ((T)((T)(rule).flip ^                                                                          \
         ((rank) < (T)(2 * (rule).infinity + 1) ? (rank) : (T)(2 * (rule).infinity + 1))))
#define GC_FLOAT_KEY(T, rule, bits) GC_KEY_OF_RANK(T, rule, GC_FLOAT_RANK(T, rule, bits))

/* `bits` are extended with zeros. It takes no branch on a sign, which would be hard to predict. */
GC_INLINE uint64_t gc_key(gc_key_rule rule, uint64_t bits) {
    if (!rule.infinity) {
        return GC_INTEGER_KEY(uint64_t, rule, bits);
    }
    const uint64_t negative = 0 - (uint64_t)((bits & rule.sign) != 0);
    const uint64_t rank = (bits ^ negative) + (negative & (rule.sign + 1)) + rule.infinity;
    return GC_KEY_OF_RANK(uint64_t, rule, rank);
}

#endif
