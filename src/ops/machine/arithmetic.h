/* The arithmetic of instructions.h that takes more than one of C's operators. The macros expand
 * where `T` is the type of the operands. */
#ifndef GC_OPS_MACHINE_ARITHMETIC_H
#define GC_OPS_MACHINE_ARITHMETIC_H

#include "ops/apply.h"
#include <math.h>

typedef uint8_t gc_U8;
typedef uint16_t gc_U16;
typedef uint32_t gc_U32;
typedef int32_t gc_I32;
typedef uint64_t gc_U64;
typedef int64_t gc_I64;
typedef float gc_F32;
typedef double gc_F64;

#define GC_T_IS_FLOAT ((T)0.5 > 0)
#define GC_T_IS_SIGNED ((T)-1 < 1)
/* A function that comes for float and for double, named as in <math.h>. */
#define GC_MATH(name, ...) (sizeof(T) == 4 ? (T)name##f(__VA_ARGS__) : (T)name(__VA_ARGS__))

/* These carry a NaN, and put -0.0 below 0.0, so that the order of their operands never matters. */
#define GC_EXTREME(of, read, x, y, beats, tie)                                                     \
    ((x) == (y) ? read(of(x) tie of(y)) : (x)beats(y) || (x) != (x) ? (x) : (y))

GC_INLINE double gc_least(double x, double y) {
    return GC_EXTREME(gc_of_f64, gc_f64, x, y, <, |);
}

GC_INLINE double gc_most(double x, double y) {
    return GC_EXTREME(gc_of_f64, gc_f64, x, y, >, &);
}

GC_INLINE float gc_leastf(float x, float y) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
#else
    return GC_EXTREME((uint32_t)gc_of_f32, gc_f32, x, y, <, |);
#endif
}

GC_INLINE float gc_mostf(float x, float y) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
#else
    return GC_EXTREME((uint32_t)gc_of_f32, gc_f32, x, y, >, &);
#endif
}

#define GC_LEAST(x, y) (GC_T_IS_FLOAT ? GC_MATH(gc_least, x, y) : (x) < (y) ? (x) : (y))
#define GC_MOST(x, y) (GC_T_IS_FLOAT ? GC_MATH(gc_most, x, y) : (x) > (y) ? (x) : (y))

#define GC_NEGATED(x) ((T)(0 - (uint64_t)(x)))
#define GC_MAGNITUDE(x)                                                                            \
    (!GC_T_IS_FLOAT   ? ((x) < 0 ? GC_NEGATED(x) : (x))                                            \
     : sizeof(T) == 4 ? (T)fabsf((float)(x))                                                       \
                      : (T)fabs((double)(x)))

/* For a `y` that is not 0, if it is an integer. A CPU divides doubles by the vector, and their
 * quotient is near enough for 32 bits. */
#define GC_QUOTIENT(x, y)                                                                          \
    (GC_T_IS_FLOAT ? (x) / (y)                                                                     \
     : GC_T_IS_SIGNED && (y) == (T)-1                                                              \
         ? GC_NEGATED(x)                                                                           \
         : GPUCOLL_DETAIL_PICK((x) / (y), sizeof(T) == 4 ? (T)((double)(x) / (y)) : (x) / (y)))
#define GC_REMAINDER(x, y) ((T)((uint64_t)(x) - (uint64_t)GC_QUOTIENT(x, y) * (uint64_t)(y)))

/* A float saturates, and a NaN gives 0. The GPU's conversions do the first by themselves. */
#define GC_TO_INTEGER(to, x)                                                                       \
    (GC_T_IS_FLOAT ? GPUCOLL_DETAIL_PICK((x) == (x) ? (gc_##to)(x) : 0,                            \
                                         (gc_##to)gc_saturate(x, GPUCOLL_##to))                    \
                   : (gc_##to)(x))

#define GC_TO_ODD(x)                                                                               \
    (GC_T_IS_FLOAT ? gc_odd_f32(GPUCOLL_F64, gc_of_f64(x))                                         \
                   : gc_odd_f32(GC_T_IS_SIGNED ? GPUCOLL_I64 : GPUCOLL_U64, (uint64_t)(x)))

#endif
