/* What lets everything under ops/ compile both as C and as CUDA, and arithmetic on 64-bit words. */
#ifndef GC_OPS_BASE_H
#define GC_OPS_BASE_H

#include <gpucoll/detail/base.h>

#ifdef __CUDACC__
#define GC_INLINE GPUCOLL_INLINE
#else
#define GC_INLINE static inline __attribute__((always_inline))
#endif

/* For long arithmetic, which a kernel would otherwise hold once for each value in a batch. */
#ifdef __CUDA_ARCH__
#define GC_LONG_INLINE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define GC_LONG_INLINE GC_INLINE
#endif

/* On a GPU, only an unrolled loop over an array leaves that array in registers. */
#ifdef __CUDA_ARCH__
#define GC_UNROLL _Pragma("unroll")
#else
#define GC_UNROLL
#endif

GC_INLINE uint64_t gc_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}
GC_INLINE uint64_t gc_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}
GC_INLINE uint64_t gc_div_up(uint64_t a, uint64_t b) {
    return a / b + (a % b != 0);
}

GC_INLINE uint64_t gc_saturating_add(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

GC_INLINE uint32_t gc_popcount(uint64_t bits) {
    return (uint32_t)GPUCOLL_DETAIL_PICK(__popcll(bits), __builtin_popcountll(bits));
}

/* The place of the highest set bit, of which there is one. */
GC_INLINE uint32_t gc_top_bit(uint64_t bits) {
    return 63 - (uint32_t)GPUCOLL_DETAIL_PICK(__clzll((long long)bits), __builtin_clzll(bits));
}

/* The least power of two that is not below x. */
GC_INLINE uint64_t gc_power_above(uint64_t x) {
    return x > 1 ? (uint64_t)2 << gc_top_bit(x - 1) : 1;
}

/* Whether `set` has bit `member`, which may be any number. */
GC_INLINE bool gc_has_bit(uint32_t set, uint32_t member) {
    return GPUCOLL_DETAIL_PICK(__funnelshift_rc(set, 0, member), member < 32 ? set >> member : 0) &
           1;
}

/* The lowest `count` bits, for a count from 0 to 64. */
GC_INLINE uint64_t gc_low_bits(uint64_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* The bits of word `word` that lie in [begin, end). */
GC_INLINE uint64_t gc_range_mask(uint64_t word, uint64_t begin, uint64_t end) {
    const uint64_t first = word * 64;
    return gc_low_bits(end - gc_min(end, first)) & ~gc_low_bits(begin - gc_min(begin, first));
}

GC_INLINE uint64_t gc_compare_swap(uint64_t *at, uint64_t expected, uint64_t desired) {
    return GPUCOLL_DETAIL_PICK(atomicCAS((unsigned long long *)at, expected, desired),
                               __sync_val_compare_and_swap(at, expected, desired));
}

#endif
