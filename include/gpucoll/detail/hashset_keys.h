/* Reading, hashing and comparing keys whose size is known only at run time. */
#ifndef GPUCOLL_DETAIL_HASHSET_KEYS_H
#define GPUCOLL_DETAIL_HASHSET_KEYS_H

#include <gpucoll/detail/base.h>

#define GPUCOLL_DETAIL_LONGEST_KEY 64

/* A bijection in which each bit of the result depends on every bit of `x`. */
GPUCOLL_INLINE uint64_t gpucoll_detail_mix(uint64_t x) {
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93ULL;
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93ULL;
    return x ^ x >> 32;
}

#ifdef __CUDA_ARCH__
template <class Unit>
static __device__ __forceinline__ uint64_t gpucoll_detail_unit(const char *at) {
    Unit unit;
    memcpy(&unit, __builtin_assume_aligned(at, sizeof unit), sizeof unit);
    return unit;
}
#endif

/* Up to 8 bytes of a key from `offset` on, extended with zeros. */
GPUCOLL_INLINE uint64_t gpucoll_detail_key_part(const void *key, uint32_t size, uint32_t offset) {
    const char *at = (const char *)key + offset;
    uint32_t left = size - offset;
    uint64_t part = 0;
#ifdef __CUDA_ARCH__
    if (((uint64_t)key | size) % 8 == 0) {
        return gpucoll_detail_unit<uint64_t>(at);
    }
    if (((uint64_t)key | size) % 4 == 0) {
        part = left > 4 ? gpucoll_detail_unit<uint32_t>(at + 4) : 0;
        return part << 32 | gpucoll_detail_unit<uint32_t>(at);
    }
#pragma unroll
    for (uint32_t k = 0; k < 8; k++) {
        part |= k < left ? gpucoll_detail_unit<uint8_t>(at + k) << 8 * k : 0;
    }
#else
    if (left >= 8 && __builtin_object_size(key, 0) >= 8) {
        memcpy(&part, at, 8);
    } else if (left == 4 && __builtin_object_size(key, 0) >= 4) {
        memcpy(&part, at, 4);
    } else {
        for (uint32_t k = 0; k < left && k < 8; k++) {
            part |= (uint64_t)(unsigned char)at[k] << 8 * k;
        }
    }
#endif
    return part;
}

/* Never 0. */
GPUCOLL_INLINE uint64_t gpucoll_detail_key_hash(const void *key, uint32_t size, uint64_t seed) {
    uint64_t hash = seed;
    for (uint32_t offset = 0; offset < size; offset += 8) {
        hash = gpucoll_detail_mix(hash ^ gpucoll_detail_key_part(key, size, offset));
    }
    return hash | 1;
}

GPUCOLL_INLINE bool gpucoll_detail_same_key(const void *key, const void *held, uint32_t size) {
    uint64_t differences = 0;
    for (uint32_t offset = 0; offset < size; offset += 8) {
        differences |= gpucoll_detail_key_part(key, size, offset) ^
                       gpucoll_detail_key_part(held, size, offset);
    }
    return !differences;
}

#endif
