// Elements as plain bits, in sizes that are known only at run time.
#pragma once

#include "base.cuh"
#include "ops/types.h"
#include <type_traits>

namespace gc {

template <class T> using bits_of = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class To, class From> GC_DEVICE To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// `condition ? yes : no` for a struct of words, which so stays in registers.
template <class T> GC_DEVICE T choose(bool condition, T yes, T no) {
    uint32_t words[2][sizeof(T) / 4];
    memcpy(words[0], &no, sizeof no);
    memcpy(words[1], &yes, sizeof yes);
#pragma unroll
    for (unsigned k = 0; k < sizeof(T) / 4; k++) {
        words[0][k] = condition ? words[1][k] : words[0][k];
    }
    memcpy(&no, words[0], sizeof no);
    return no;
}

// Calls body(Unit{}) with the type of `bytes`: 1, 2, 4, or if `Wide` 8.
#pragma nv_exec_check_disable
template <bool Wide = true, class Body>
__host__ __device__ __forceinline__ void with_number(uint32_t bytes, Body body) {
    if constexpr (Wide) {
        if (bytes == 8) {
            return body(uint64_t{});
        }
    }
    if (bytes == 4) {
        body(uint32_t{});
    } else if (bytes == 2) {
        body(uint16_t{});
    } else {
        body(uint8_t{});
    }
}

// Likewise, or of 16.
#pragma nv_exec_check_disable
template <class Body>
__host__ __device__ __forceinline__ void with_unit(uint32_t bytes, Body body) {
    if (bytes == 16) {
        body(uint4{});
    } else {
        with_number(bytes, body);
    }
}

// What `permute` needs to take the integer that is number `part` in a word, and extend it. Its type
// has up to 32 bits. A selector names a byte in each of its digits: 4 is a zero, and 8 more than a
// byte's number repeats its sign.
GC_DEVICE uint32_t part_selector(gpucoll_type type, unsigned part) {
    const unsigned size = gc_size(type);
    const unsigned first = part * size;
    const uint32_t own = (1U << 4 * size) - 1;
    const uint32_t filler = gc_is_signed(type) ? 8 + first + size - 1 : 4;
    return (0x3210 >> 4 * first & own) | (filler * 0x1111 & ~own);
}

GC_DEVICE uint32_t permute(uint32_t word, uint32_t selector) {
    asm("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(selector));
    return word;
}

// Neighbouring elements that move together.
template <class T, int Count>
struct alignas(sizeof(T) * Count < 16 ? sizeof(T) * Count : 16) group {
    T at[Count];
};

// Moves `Bytes`, a multiple of 16, between registers and aligned memory that is used once.
template <unsigned Bytes> GC_DEVICE void load_quads(void *to, const void *from) {
#pragma unroll
    for (int k = 0; k < (int)Bytes / 16; k++) {
        const uint4 quad = __ldcs(static_cast<const uint4 *>(from) + k);
        memcpy(static_cast<char *>(to) + 16 * k, &quad, 16);
    }
}

template <unsigned Bytes> GC_DEVICE void store_quads(void *to, const void *from) {
#pragma unroll
    for (int k = 0; k < (int)Bytes / 16; k++) {
        uint4 quad;
        memcpy(&quad, static_cast<const char *>(from) + 16 * k, 16);
        __stcs(static_cast<uint4 *>(to) + k, quad);
    }
}

} // namespace gc
