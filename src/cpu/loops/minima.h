/* The least keys of groups. */
#ifndef GC_CPU_LOOPS_MINIMA_H
#define GC_CPU_LOOPS_MINIMA_H

#include "ops/jobs/sort/minima.h"
#include "vector.h"

/* Leaves in `best` the VALUE of n keys that `beats` the others. */
#define BEST_OF(T, n, VALUE, beats, worst)                                                         \
    best = (T)(worst);                                                                             \
    _Pragma("GCC unroll 8") for (uint32_t i = 0; i < (n); i++) {                                   \
        const T value = VALUE(T, rule, keys[i]);                                                   \
        best = value beats best ? value : best;                                                    \
    }

/* Defines least_of_T, and first_least_of_T. Floats are compared by their ranks, which take half the
 * instructions of their keys. */
#define DEFINE_LEAST(T)                                                                            \
    GC_INLINE T least_of_##T(gc_key_rule rule, const T *keys, uint32_t n) {                        \
        T best;                                                                                    \
        if (!rule.infinity || sizeof(T) == 1) {                                                    \
            BEST_OF(T, n, GC_INTEGER_KEY, <, UINT64_MAX)                                           \
            return best;                                                                           \
        }                                                                                          \
        rule.sign = (uint64_t)1 << (8 * sizeof(T) - 1);                                            \
        if (rule.flip) {                                                                           \
            BEST_OF(T, n, GC_FLOAT_RANK, >, 0)                                                     \
        } else {                                                                                   \
            BEST_OF(T, n, GC_FLOAT_RANK, <, UINT64_MAX)                                            \
        }                                                                                          \
        return GC_KEY_OF_RANK(T, rule, best);                                                      \
    }                                                                                              \
    GC_INLINE gc_candidate first_least_of_##T(gc_key_rule rule, const T *keys, uint32_t n) {       \
        const T least = least_of_##T(rule, keys, n);                                               \
        uint32_t first = UINT32_MAX;                                                               \
        if (rule.infinity && sizeof(T) > 1) {                                                      \
            rule.sign = (uint64_t)1 << (8 * sizeof(T) - 1);                                        \
            FIRST_WITH(T, GC_FLOAT_KEY)                                                            \
        } else {                                                                                   \
            FIRST_WITH(T, GC_INTEGER_KEY)                                                          \
        }                                                                                          \
        return (gc_candidate){least, first};                                                       \
    }
#define FIRST_WITH(T, KEY)                                                                         \
    for (uint32_t i = 0; i < n; i++) {                                                             \
        const uint32_t place = i | -(uint32_t)(KEY(T, rule, keys[i]) != least);                    \
        first = place < first ? place : first;                                                     \
    }

DEFINE_LEAST(uint8_t)
DEFINE_LEAST(uint16_t)
DEFINE_LEAST(uint32_t)
DEFINE_LEAST(uint64_t)

#define BY_WIDTH(function, size, ...)                                                              \
    ((size) == 1   ? function##_uint8_t(__VA_ARGS__)                                               \
     : (size) == 2 ? function##_uint16_t(__VA_ARGS__)                                              \
     : (size) == 4 ? function##_uint32_t(__VA_ARGS__)                                              \
                   : function##_uint64_t(__VA_ARGS__))

GC_INLINE void minima_sized(uint32_t size, gc_key_rule rule, const char *in, uint64_t nodes,
                            void *out) {
    const size_t bytes = (size_t)GC_FAN * size;
    for (uint64_t node = 0; node < nodes; node++, in += bytes) {
        for (size_t at = 0; at < bytes; at += LINE) {
            prefetch(in + at + AHEAD);
        }
        gc_store_bits(out, size, node, BY_WIDTH(least_of, size, rule, (const void *)in, GC_FAN));
    }
}

static void find_minima(uint32_t size, gc_key_rule rule, const void *in, uint64_t nodes,
                        void *out) {
    GC_BY_SIZE(minima_sized, size, rule, in, nodes, out);
}

static gc_candidate find_first_least(uint32_t size, const gc_key_rule *rule, const void *keys,
                                     uint32_t n) {
    return BY_WIDTH(first_least_of, size, *rule, keys, n);
}

#endif
