/* Vectors of the instruction set's own width, in the compiler's portable notation. */
#ifndef GC_CPU_LOOPS_VECTOR_H
#define GC_CPU_LOOPS_VECTOR_H

#include "cpu/loops.h"

#if GC_VECTOR_BYTES > 16
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

/* For a function that passes constants to general code, and wants a copy made for them. */
#define SPECIALIZED static __attribute__((flatten))

enum { VECTOR = GC_VECTOR_BYTES, LANES = VECTOR / 4, LINE = 64, LINE_VECTORS = LINE / VECTOR };

/* How far ahead a stream is prefetched. The hardware's own prefetch stops at each page. */
enum { AHEAD = 4096 };

typedef uint32_t vector __attribute__((vector_size(VECTOR)));
typedef int32_t vector_i32 __attribute__((vector_size(VECTOR)));
typedef uint64_t vector_u64 __attribute__((vector_size(VECTOR)));
typedef int64_t vector_i64 __attribute__((vector_size(VECTOR)));
typedef float vector_f32 __attribute__((vector_size(VECTOR)));
typedef double vector_f64 __attribute__((vector_size(VECTOR)));
typedef vector unaligned_vector __attribute__((aligned(1)));

#define FOUR_LANES(F, i) F(i), F((i) + 1), F((i) + 2), F((i) + 3)
#if GC_VECTOR_BYTES == 64
#define EACH_LANE(F) FOUR_LANES(F, 0), FOUR_LANES(F, 4), FOUR_LANES(F, 8), FOUR_LANES(F, 12)
#elif GC_VECTOR_BYTES == 32
#define EACH_LANE(F) FOUR_LANES(F, 0), FOUR_LANES(F, 4)
#else
#define EACH_LANE(F) FOUR_LANES(F, 0)
#endif

/* Picks from the lanes of `a` followed by those of `b`. It is fast for a constant `order`. */
static inline vector shuffle(vector a, vector b, vector order) {
#ifdef __clang__
#define PICKED(i) (order[i] < LANES ? a : b)[order[i] % LANES]
    return (vector){EACH_LANE(PICKED)};
#else
    return __builtin_shuffle(a, b, order);
#endif
}

static inline vector blend(vector mask, vector yes, vector no) {
    return (yes & mask) | (no & ~mask);
}

/* `size`, here and below, is 4 or 8. */
static inline vector splat(uint32_t size, uint64_t bits) {
    return size == 4 ? (vector){0} + (uint32_t)bits : (vector)((vector_u64){0} + bits);
}

static inline uint64_t first_element(uint32_t size, vector x) {
    return size == 4 ? x[0] : ((vector_u64)x)[0];
}

/* Whether every element has its highest bit set. */
static inline bool are_all_negative(uint32_t size, vector x) {
#if GC_VECTOR_BYTES == 64
    const unsigned signs = _mm512_movepi32_mask((__m512i)x);
#elif GC_VECTOR_BYTES == 32
    const unsigned signs = (unsigned)_mm256_movemask_ps((__m256)x);
#elif defined(__SSE2__)
    const unsigned signs = (unsigned)_mm_movemask_ps((__m128)x);
#else
    const unsigned signs = x[0] >> 31 | x[1] >> 31 << 1 | x[2] >> 31 << 2 | x[3] >> 31 << 3;
#endif
    return (signs | (size == 8 ? 0x5555 : 0) | ~0U << LANES) == ~0U;
}

static inline vector load(const void *from) {
    return *(const unaligned_vector *)from;
}

static inline void store(void *to, vector x) {
    *(unaligned_vector *)to = x;
}

/* Stores around the caches, at a multiple of 16 bytes. `end_stream` must follow. */
static inline void stream(void *to, vector x) {
#if GC_VECTOR_BYTES == 64
    if ((uintptr_t)to % VECTOR == 0) {
        _mm512_stream_si512(to, (__m512i)x);
        return;
    }
    _mm_stream_si128((__m128i *)to, _mm512_castsi512_si128((__m512i)x));
    _mm_stream_si128((__m128i *)to + 1, _mm512_extracti32x4_epi32((__m512i)x, 1));
    _mm_stream_si128((__m128i *)to + 2, _mm512_extracti32x4_epi32((__m512i)x, 2));
    _mm_stream_si128((__m128i *)to + 3, _mm512_extracti32x4_epi32((__m512i)x, 3));
#elif GC_VECTOR_BYTES == 32
    _mm_stream_si128((__m128i *)to, _mm256_castsi256_si128((__m256i)x));
    _mm_stream_si128((__m128i *)to + 1, _mm256_extracti128_si256((__m256i)x, 1));
#elif defined(__SSE2__)
    _mm_stream_si128((__m128i *)to, (__m128i)x);
#else
    store(to, x);
#endif
}

static inline void end_stream(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* Into the second-level cache. Any address will do. */
static inline void prefetch(const void *address) {
    __builtin_prefetch(address, 0, 2);
}

#endif
