/* The least key of each group of GC_FAN. */
#ifndef GC_CPU_LOOPS_MINIMA_H
#define GC_CPU_LOOPS_MINIMA_H

#include "ops/jobs/sort/minima.h"
#include "vector.h"

#define EACH_MINIMUM(T, KEY)                                                                       \
    for (uint64_t node = 0; node < nodes; node++) {                                                \
        const T *keys = (const T *)in + node * GC_FAN;                                             \
        T least = (T)UINT64_MAX;                                                                   \
        for (size_t at = 0; at < GC_FAN * sizeof(T); at += LINE) {                                 \
            prefetch((const char *)keys + at + AHEAD);                                             \
        }                                                                                          \
        _Pragma("GCC unroll 8") for (int i = 0; i < GC_FAN; i++) {                                 \
            const T key = KEY(T, rule, keys[i]);                                                   \
            least = key < least ? key : least;                                                     \
        }                                                                                          \
        ((T *)out)[node] = least;                                                                  \
    }

#define MINIMA_OF(T)                                                                               \
    if (rule.infinity && sizeof(T) > 1) {                                                          \
        EACH_MINIMUM(T, GC_FLOAT_KEY)                                                              \
    } else {                                                                                       \
        EACH_MINIMUM(T, GC_INTEGER_KEY)                                                            \
    }                                                                                              \
    break

static void find_minima(uint32_t size, gc_key_rule rule, const void *in, uint64_t nodes,
                        void *out) {
    switch (size) {
    case 1: MINIMA_OF(uint8_t);
    case 2: MINIMA_OF(uint16_t);
    case 4: MINIMA_OF(uint32_t);
    default: MINIMA_OF(uint64_t);
    }
}

#endif
