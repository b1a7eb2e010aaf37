// Atomics on numbers of 32 or 64 bits.
#pragma once

#include "units.cuh"

namespace gc {

template <class U>
using atomic_word = std::conditional_t<sizeof(U) == 4, unsigned, unsigned long long>;

GC_DEVICE void add_in_shared(uint32_t *at, uint32_t value) {
    atomicAdd(at, value);
}

// Shared memory has instructions for 32 bits alone, from which a sum carries.
GC_DEVICE void add_in_shared(uint64_t *at, uint64_t value) {
    auto *halves = reinterpret_cast<uint32_t *>(at);
    if (const auto high = (uint32_t)((atomicAdd(halves, (uint32_t)value) + value) >> 32)) {
        atomicAdd(halves + 1, high);
    }
}

// In global memory the F32 addition flushes subnormals, which cannot matter beside a large addend.
GC_DEVICE bool may_be_flushed(float addend) {
    return !(fabsf(addend) >= 0x1p-100f);
}

inline __device__ __noinline__ void add_by_swaps(float *at, float x) {
    __builtin_assume(__isGlobal(at));
    auto *word = reinterpret_cast<uint32_t *>(at);
    for (uint32_t seen = load_relaxed(word);;) {
        const uint32_t old = seen;
        const auto sum = bits_as<uint32_t>(bits_as<float>(old) + x);
        if (sum == old || (seen = atomicCAS(word, old, sum)) == old) {
            return;
        }
    }
}

// Floats that have a sign order as unsigned integers do backwards, and the others as signed ones
// do. A NaN is given the bits that beat all others, and one that was `seen` there is left alone.
template <bool Least, class T> GC_DEVICE void update_float_extreme(T *at, T x, T seen) {
    using Word = atomic_word<T>;
    using Signed = std::make_signed_t<Word>;
    if (seen != seen || (Least ? seen < x : seen > x)) {
        return;
    }
    const Word bits = x == x ? bits_as<Word>(x) : ~Word{} >> !Least;
    if ((Signed)bits < 0) {
        Least ? atomicMax((Word *)at, bits) : atomicMin((Word *)at, bits);
    } else {
        Least ? atomicMin((Signed *)at, (Signed)bits) : atomicMax((Signed *)at, (Signed)bits);
    }
}

} // namespace gc
