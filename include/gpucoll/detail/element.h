/* Addresses and copies of elements whose size is known only at run time. */
#ifndef GPUCOLL_DETAIL_ELEMENT_H
#define GPUCOLL_DETAIL_ELEMENT_H

#include <gpucoll/detail/base.h>

#ifdef __cplusplus
#define GPUCOLL_DETAIL_NULL nullptr
#else
#define GPUCOLL_DETAIL_NULL NULL
#endif

GPUCOLL_INLINE void *gpucoll_detail_element(void *base, uint64_t index, uint64_t element_size) {
    return (unsigned char *)base + index * element_size;
}

#ifdef __CUDA_ARCH__

/* The alignment is a promise to the compiler, which would otherwise move single bytes. */
template <int Bytes, int ToAlign, int FromAlign>
static __device__ __forceinline__ void gpucoll_detail_copy_aligned(void *to, const void *from) {
    memcpy(__builtin_assume_aligned(to, ToAlign), __builtin_assume_aligned(from, FromAlign), Bytes);
}

/* Copies the first Head bytes in units, and the rest by bytes. */
template <int Unit, int Head>
static __device__ __forceinline__ void gpucoll_detail_copy_units(char *to, const char *from,
                                                                 uint64_t bytes) {
#pragma unroll
    for (int at = 0; at < Head; at += Unit) {
        if (at >= bytes) {
            return;
        }
        gpucoll_detail_copy_aligned<Unit, Unit, Unit>(to + at, from + at);
    }
    memcpy(to + Head, from + Head, bytes - Head);
}

/* One side is usually the caller's variable. It stays in registers only if every access that could
 * fall inside it is at a constant offset, so there is no loop over an element's first bytes. */
static __device__ __forceinline__ void gpucoll_detail_copy_element(void *to, const void *from,
                                                                   uint64_t bytes) {
    bool in_words = (uint64_t)to % 4 == 0 && (uint64_t)from % 4 == 0;
    if (in_words && bytes == 4) {
        gpucoll_detail_copy_aligned<4, 4, 4>(to, from);
    } else if (in_words && bytes % 4 == 0) {
        gpucoll_detail_copy_units<4, 64>((char *)to, (const char *)from, bytes);
    } else {
        gpucoll_detail_copy_units<1, 16>((char *)to, (const char *)from, bytes);
    }
}

#else

/* Common sizes avoid a call. The size of the caller's variable, where the compiler knows it, rules
 * out the cases that would draw a warning about its bounds. */
#define GPUCOLL_DETAIL_MAY_COPY(size)                                                              \
    (bytes == (size) && __builtin_object_size(to, 0) >= (size) &&                                  \
     __builtin_object_size(from, 0) >= (size))

GPUCOLL_INLINE void gpucoll_detail_copy_element(void *to, const void *from, uint64_t bytes) {
    if (GPUCOLL_DETAIL_MAY_COPY(4)) {
        memcpy(to, from, 4);
    } else if (GPUCOLL_DETAIL_MAY_COPY(8)) {
        memcpy(to, from, 8);
    } else {
        memcpy(to, from, bytes);
    }
}

#undef GPUCOLL_DETAIL_MAY_COPY

#endif
#endif
