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

/* Reads a key's parts in order. A key is `surrounded` if the aligned 8-byte words that it touches
 * may be read whole. A GPU then takes no single bytes, whatever the key's size and address. */
typedef struct gpucoll_detail_key_reader {
    const void *key;
    uint32_t size;
    bool surrounded;
    uint64_t word; /* the one in which the next part starts */
} gpucoll_detail_key_reader;

GPUCOLL_INLINE gpucoll_detail_key_reader gpucoll_detail_open_key(const void *key, uint32_t size,
                                                                 bool surrounded) {
    gpucoll_detail_key_reader reader = {key, size, surrounded, 0};
#ifdef __CUDA_ARCH__
    if (surrounded) {
        reader.word = gpucoll_detail_unit<uint64_t>((const char *)key - (uint64_t)key % 8);
    }
#endif
    return reader;
}

GPUCOLL_INLINE uint64_t gpucoll_detail_next_part(gpucoll_detail_key_reader *reader,
                                                 uint32_t offset) {
#ifdef __CUDA_ARCH__
    if (reader->surrounded) {
        uint32_t lead = (uint32_t)((uint64_t)reader->key % 8);
        uint32_t left = reader->size - offset;
        uint64_t part = reader->word >> 8 * lead;
        if (lead + left > 8) {
            reader->word =
                gpucoll_detail_unit<uint64_t>((const char *)reader->key - lead + offset + 8);
            part |= reader->word << 1 << (63 - 8 * lead);
        }
        return left < 8 ? part & (((uint64_t)1 << 8 * left) - 1) : part;
    }
#endif
    return gpucoll_detail_key_part(reader->key, reader->size, offset);
}

/* Never 0. */
GPUCOLL_INLINE uint64_t gpucoll_detail_key_hash(gpucoll_detail_key_reader key, uint64_t seed) {
    uint64_t hash = seed;
    for (uint32_t offset = 0; offset < key.size; offset += 8) {
        hash = gpucoll_detail_mix(hash ^ gpucoll_detail_next_part(&key, offset));
    }
    return hash | 1;
}

GPUCOLL_INLINE bool gpucoll_detail_same_key(gpucoll_detail_key_reader a,
                                            gpucoll_detail_key_reader b) {
    uint64_t differences = 0;
    for (uint32_t offset = 0; offset < a.size; offset += 8) {
        differences |= gpucoll_detail_next_part(&a, offset) ^ gpucoll_detail_next_part(&b, offset);
    }
    return !differences;
}

#endif
