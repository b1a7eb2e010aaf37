/* F16 and BF16, to and from F32. All values are bits. Every NaN that is made is GC_HALF_NAN, as the
 * GPU's instructions have it. */
#ifndef GC_OPS_HALF_H
#define GC_OPS_HALF_H

#include "types.h"

enum { GC_HALF_NAN = 0x7FFF, GC_F16_INFINITY = 0x7C00, GC_BF16_INFINITY = 0x7F80 };
enum { GC_F32_INFINITY = 0x7F800000, GC_F32_MAGNITUDE = 0x7FFFFFFF };
/* F16 has 13 fewer bits of fraction than F32, and its exponent's bias is 112 less. */
enum { GC_F16_SHIFT = 13, GC_F16_REBIAS = 112 << 23 };

/* The type in which arithmetic on `type` is done. */
GC_INLINE gpucoll_type gc_work_type(gpucoll_type type) {
    return gc_is_half(type) ? (gpucoll_type)GPUCOLL_F32 : type;
}

GC_INLINE uint32_t gc_widen_half(gpucoll_type type, uint32_t half) {
    if (type == GPUCOLL_BF16) {
        return half << 16;
    }
#ifdef __CUDA_ARCH__
    uint32_t wide;
    asm("{ .reg .f32 x; cvt.f32.f16 x, %1; mov.b32 %0, x; }" : "=r"(wide) : "h"((uint16_t)half));
    return wide;
#else
    const uint32_t magnitude = half & 0x7FFF;
    const uint32_t moved = magnitude << GC_F16_SHIFT;
    const uint32_t denormal = (uint32_t)gc_of_f32((float)(int32_t)magnitude * 0x1p-24F);
    return (half & 0x8000) << 16 | (magnitude >= GC_F16_INFINITY ? moved | GC_F32_INFINITY
                                    : magnitude >= 0x400         ? moved + GC_F16_REBIAS
                                                                 : denormal);
#endif
}

/* Drops `bits` bits, to nearest even. */
GC_INLINE uint32_t gc_round_off(uint32_t x, uint32_t bits) {
    return (x + (1U << (bits - 1)) - 1 + (x >> bits & 1)) >> bits;
}

GC_INLINE uint32_t gc_round_to_half(gpucoll_type type, uint32_t wide) {
    if (type == GPUCOLL_BF16) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        uint16_t half;
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(half) : "f"(gc_f32(wide)));
        return half;
#else
        return (wide & GC_F32_MAGNITUDE) > GC_F32_INFINITY ? (uint32_t)GC_HALF_NAN
                                                           : gc_round_off(wide, 16);
#endif
    }
#ifdef __CUDA_ARCH__
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(gc_f32(wide)));
    return half;
#else
    const uint32_t magnitude = wide & GC_F32_MAGNITUDE;
    /* Beside 0.5, an F32's last place is that of F16's denormals, so the addition rounds. */
    const uint32_t denormal = (uint32_t)(gc_of_f32(gc_f32(magnitude) + 0.5F) - gc_of_f32(0.5F));
    const uint32_t normal = gc_round_off(magnitude - GC_F16_REBIAS, GC_F16_SHIFT);
    const uint32_t half = magnitude < GC_F16_REBIAS + (1U << 23) ? denormal
                          : normal < GC_F16_INFINITY             ? normal
                                                                 : (uint32_t)GC_F16_INFINITY;
    return magnitude > GC_F32_INFINITY ? (uint32_t)GC_HALF_NAN : (wide >> 16 & 0x8000) | half;
#endif
}

/* An F64 or an integer as an F32 that is cut towards 0, and odd if that lost anything. Rounding it
 * to a half then gives what rounding the number itself would. */
GC_LONG_INLINE uint32_t gc_odd_f32(gpucoll_type from, uint64_t value) {
    double number = gc_f64(value);
    if (from != GPUCOLL_F64) {
        const uint64_t whole = gc_wrap(from, value);
        const bool negative = gc_is_signed(from) && whole >> 63;
        const uint64_t magnitude = negative ? 0 - whole : whole;
        /* A double cannot hold the lowest 11 of 64 bits, so the next one stands for them. */
        const uint64_t lost = magnitude >> 53 ? magnitude & 0x7FF : 0;
        number = (double)((magnitude - lost) | (lost ? 0x800 : 0));
        number = negative ? -number : number;
    }
    const float near = (float)number;
    const bool away = number > 0 ? near > number : near < number;
    return ((uint32_t)gc_of_f32(near) - away) | (near != number);
}

#endif
