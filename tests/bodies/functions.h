/* The names of a body that C lacks, for the C compiler. */
#ifndef TESTS_BODIES_FUNCTIONS_H
#define TESTS_BODIES_FUNCTIONS_H

#include <stdbool.h>
#include <tgmath.h>

#define auto __auto_type
#undef isnan
#define isnan(x) (!!__builtin_isnan((double)(x)))
#undef true
#undef false
#define true ((bool)1)
#define false ((bool)0)

#define DEFINE_FUNCTIONS(T, name, magnitude)                                                       \
    static inline T min_##name(T x, T y) {                                                         \
        return x != x || x < y || (x == y && signbit((double)x)) ? x : y;                          \
    }                                                                                              \
    static inline T max_##name(T x, T y) {                                                         \
        return x != x || x > y || (x == y && !signbit((double)x)) ? x : y;                         \
    }                                                                                              \
    static inline T abs_##name(T x) {                                                              \
        return magnitude;                                                                          \
    }

DEFINE_FUNCTIONS(int32_t, i32, x < 0 ? -x : x)
DEFINE_FUNCTIONS(int64_t, i64, x < 0 ? -x : x)
DEFINE_FUNCTIONS(uint32_t, u32, x)
DEFINE_FUNCTIONS(uint64_t, u64, x)
DEFINE_FUNCTIONS(float, f32, fabsf(x))
DEFINE_FUNCTIONS(double, f64, fabs(x))

/* clang-format off */
#define TYPED(function, value)                                                                     \
    _Generic(value, int: function##_i32, long: function##_i64, long long: function##_i64,          \
             unsigned: function##_u32, unsigned long: function##_u64,                              \
             unsigned long long: function##_u64, float: function##_f32, double: function##_f64)
/* clang-format on */

#define min(x, y) TYPED(min, (x) + (y))(x, y)
#define max(x, y) TYPED(max, (x) + (y))(x, y)
#define abs(x) TYPED(abs, +(x))(x)
#define popcount(x) __builtin_popcountll((uint64_t)(x) << (64 - 8 * sizeof(x)))

#endif
