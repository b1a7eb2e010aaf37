/* Integer types, inline functions and relaxed atomics that read the same in C, C++, CUDA and NVRTC.
 * Names that hold `detail` are no part of the API. */
#ifndef GPUCOLL_DETAIL_BASE_H
#define GPUCOLL_DETAIL_BASE_H

#ifdef __CUDACC_RTC__
/* As libcu++ defines them, so that both can be included. */
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef long long int64_t;
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#endif

#ifdef __CUDACC__
#define GPUCOLL_INLINE static __host__ __device__ __forceinline__
#else
#define GPUCOLL_INLINE static inline
#endif

#ifdef __CUDA_ARCH__
#define GPUCOLL_DETAIL_PICK(device, host) (device)
#else
#define GPUCOLL_DETAIL_PICK(device, host) (host)
#endif

/* Loads and stores that may race with any other thread of the GPU, or of the host. Each is one
 * access, and orders no other. */

GPUCOLL_INLINE uint32_t gpucoll_detail_load32(const uint32_t *at) {
#ifdef __CUDA_ARCH__
    uint32_t value;
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(at) : "memory");
    return value;
#else
    return __atomic_load_n(at, __ATOMIC_RELAXED);
#endif
}

GPUCOLL_INLINE uint64_t gpucoll_detail_load64(const uint64_t *at) {
#ifdef __CUDA_ARCH__
    uint64_t value;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(at) : "memory");
    return value;
#else
    return __atomic_load_n(at, __ATOMIC_RELAXED);
#endif
}

GPUCOLL_INLINE void gpucoll_detail_store32(uint32_t *at, uint32_t value) {
#ifdef __CUDA_ARCH__
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(at), "r"(value) : "memory");
#else
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
#endif
}

GPUCOLL_INLINE void gpucoll_detail_store64(uint64_t *at, uint64_t value) {
#ifdef __CUDA_ARCH__
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(at), "l"(value) : "memory");
#else
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
#endif
}

/* Each of these returns the value that it found. */

GPUCOLL_INLINE uint32_t gpucoll_detail_or32(uint32_t *at, uint32_t bits) {
    return GPUCOLL_DETAIL_PICK(atomicOr(at, bits), __atomic_fetch_or(at, bits, __ATOMIC_RELAXED));
}

GPUCOLL_INLINE uint32_t gpucoll_detail_and32(uint32_t *at, uint32_t bits) {
    return GPUCOLL_DETAIL_PICK(atomicAnd(at, bits), __atomic_fetch_and(at, bits, __ATOMIC_RELAXED));
}

GPUCOLL_INLINE uint64_t gpucoll_detail_add64(uint64_t *at, uint64_t value) {
    return GPUCOLL_DETAIL_PICK(atomicAdd((unsigned long long *)at, (unsigned long long)value),
                               __atomic_fetch_add(at, value, __ATOMIC_RELAXED));
}

GPUCOLL_INLINE uint64_t gpucoll_detail_max64(uint64_t *at, uint64_t value) {
#ifdef __CUDA_ARCH__
    return atomicMax((unsigned long long *)at, (unsigned long long)value);
#else
    uint64_t seen = gpucoll_detail_load64(at);
    while (seen < value && !__atomic_compare_exchange_n(at, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
    return seen;
#endif
}

/* Lowers a word that is known to be above `ceiling`, or to have been lowered to it already. */
GPUCOLL_INLINE void gpucoll_detail_pull_back(uint64_t *at, uint64_t ceiling) {
    GPUCOLL_DETAIL_PICK((void)atomicMin((unsigned long long *)at, (unsigned long long)ceiling),
                        gpucoll_detail_store64(at, ceiling));
}

#endif
