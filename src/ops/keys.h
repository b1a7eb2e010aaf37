/* The order of keys. Numbers of any type become unsigned integers of their own width that compare
 * as they should: the two zeros are equal, and all NaNs are one key above infinity. */
#ifndef GC_OPS_KEYS_H
#define GC_OPS_KEYS_H

#include "half.h"

typedef struct gc_key_rule {
    uint64_t sign;     /* 0 for an unsigned type */
    uint64_t infinity; /* 0 for an integer type */
} gc_key_rule;

/* Records get the rule that leaves bits as they are. */
GC_INLINE gc_key_rule gc_key_rule_of(gpucoll_type type) {
    gc_key_rule rule = {gc_sign_bit(type), 0};
    if (gc_is_float(type)) {
        rule.sign = gc_truth_mask(type) + 1;
        rule.infinity = type == GPUCOLL_F64   ? gc_of_f64(__builtin_huge_val())
                        : type == GPUCOLL_F32 ? (uint64_t)GC_F32_INFINITY
                        : type == GPUCOLL_F16 ? (uint64_t)GC_F16_INFINITY
                                              : (uint64_t)GC_BF16_INFINITY;
    }
    return rule;
}

/* `bits` are extended with zeros. */
GC_INLINE uint64_t gc_key(gc_key_rule rule, uint64_t bits) {
    if (!rule.infinity) {
        return bits ^ rule.sign;
    }
    const uint64_t magnitude = bits & (rule.sign - 1);
    return magnitude > rule.infinity ? rule.sign + rule.infinity + 1
           : bits & rule.sign        ? rule.sign - magnitude
                                     : rule.sign + magnitude;
}

#endif
