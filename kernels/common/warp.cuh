// Collectives of a whole warp in a one-dimensional block. All 32 lanes call each of them.
#pragma once

#include "base.cuh"
#include <type_traits>

namespace gc {

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

GC_DEVICE unsigned lane() {
    return threadIdx.x % 32;
}

// The same, for use in a loop. The compiler would otherwise work out ahead of the loop whatever any
// of its branches derives from the lane, and spill it.
GC_DEVICE unsigned fresh_lane() {
    uint32_t number = lane();
    forget(number);
    return number;
}

GC_DEVICE unsigned warp() {
    return threadIdx.x / 32;
}

GC_DEVICE uint32_t lanes_below() {
    return (1U << lane()) - 1;
}

// The place of the highest set bit.
GC_DEVICE unsigned top_bit(uint32_t word) {
    return 31 - __clz((int)word);
}

// How far back the nearest lane of `cuts` lies, or else lane 0. It may be this one.
GC_DEVICE unsigned lanes_since(uint32_t cuts) {
    return lane() - top_bit((cuts & (2 * lanes_below() + 1)) | 1);
}

GC_DEVICE uint32_t ballot(bool vote) {
    return __ballot_sync(ALL_LANES, vote);
}

// Applies a shuffle to a number, or to each word of a struct.
template <class T, class Shuffle> GC_DEVICE T shuffle_words(T value, Shuffle shuffle) {
    if constexpr (std::is_arithmetic_v<T>) {
        return shuffle(value);
    } else {
        static_assert(sizeof(T) % 4 == 0);
        uint32_t words[sizeof(T) / 4];
        memcpy(words, &value, sizeof value);
#pragma unroll
        for (uint32_t &word : words) {
            word = shuffle(word);
        }
        memcpy(&value, words, sizeof value);
        return value;
    }
}

template <class T> GC_DEVICE T from_lane(T value, unsigned source) {
    return shuffle_words(value, [=](auto x) { return __shfl_sync(ALL_LANES, x, (int)source); });
}

// The lowest `distance` lanes keep their own.
template <class T> GC_DEVICE T from_below(T value, unsigned distance) {
    return shuffle_words(value, [=](auto x) { return __shfl_up_sync(ALL_LANES, x, distance); });
}

// Inclusive, over segments that start at lane 0 and at each lane whose bit is set in `cuts`.
// Only the first `Lanes` get their result.
template <unsigned Lanes = 32, class T, class Op>
GC_DEVICE T warp_scan(Op op, T value, uint32_t cuts = 0) {
    const unsigned reach = lanes_since(cuts);
#pragma unroll
    for (unsigned distance = 1; distance < Lanes; distance *= 2) {
        // All lanes compute, since a branch around a long operator costs more than it saves.
        const T both = op(from_below(value, distance), value);
        value = distance <= reach ? both : value;
    }
    return value;
}

template <class T> GC_DEVICE T warp_prefix_sum(T value) {
    return warp_scan([](T x, T y) { return x + y; }, value);
}

template <class T> GC_DEVICE T warp_sum(T value) {
#pragma unroll
    for (int distance = 16; distance; distance /= 2) {
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    }
    return value;
}

#if __CUDA_ARCH__ >= 800
GC_DEVICE uint32_t warp_sum(uint32_t value) {
    return __reduce_add_sync(ALL_LANES, value);
}
#endif

template <unsigned Lanes = 32, class T, class Op>
GC_DEVICE T warp_reduce(Op op, T value, unsigned team = Lanes) {
#pragma unroll
    for (unsigned distance = 1; distance < Lanes; distance *= 2) {
        value = op(value, shuffle_words(value, [=](auto x) {
                       return __shfl_xor_sync(ALL_LANES, x, (int)(distance & (team - 1)));
                   }));
    }
    return value;
}

// Over each aligned team of so many lanes, a power of two up to `Lanes`.
template <unsigned Lanes = 32, class T> GC_DEVICE T warp_min(T value, unsigned team = Lanes) {
    return warp_reduce<Lanes>([](T x, T y) { return min(x, y); }, value, team);
}

template <class T> GC_DEVICE T warp_max(T value) {
    return warp_reduce([](T x, T y) { return max(x, y); }, value);
}

GC_DEVICE uint32_t warp_or(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(ALL_LANES, value);
#else
    return warp_reduce([](uint32_t x, uint32_t y) { return x | y; }, value);
#endif
}

// How many numbers from 0 to n - 1 satisfy `holds`, which those up to some number do. Each aligned
// team of `Lanes` makes a search of its own.
template <unsigned Lanes = 32, class Holds>
GC_DEVICE uint64_t warp_search(uint64_t n, Holds holds) {
    uint64_t low = 0;
    for (uint64_t high = n; ballot(low < high);) {
        const uint64_t gap = (high - low) / Lanes + 1;
        const uint64_t mine = low + (lane() % Lanes + 1) * gap - 1;
        const uint32_t votes = ballot(mine < high && holds(mine));
        const unsigned passed = __popc(votes >> (lane() & -Lanes) << (32 - Lanes));
        high = gc_min(high, low + (passed + 1) * gap - 1);
        low = gc_min(high, low + passed * gap);
    }
    return low;
}

} // namespace gc
