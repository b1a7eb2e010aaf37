// Reads keys of any type as unsigned numbers in their order.
#pragma once

#include "common/keys.cuh"
#include "common/units.cuh"

namespace gc {

// A key and its place, in the order of a stable sort.
template <class Key> struct ranked {
    Key key;
    uint32_t place;

    GC_DEVICE bool operator<(ranked other) const {
        using Both = std::conditional_t<sizeof(Key) == 8, unsigned __int128, uint64_t>;
        return ((Both)key << 32 | place) < ((Both)other.key << 32 | other.place);
    }
};

// Batcher's network, for a power of two.
template <int Run = 1, int Gap = 1, class Key, int N>
GC_DEVICE void sort_in_registers(ranked<Key> (&held)[N]) {
#pragma unroll
    for (int i = 0; i < N - Gap; i++) {
        if (i / (2 * Run) == (i + Gap) / (2 * Run) && !(i & Gap) == (Gap == Run)) {
            const ranked<Key> a = held[i], b = held[i + Gap];
            held[i] = {min(a.key, b.key), b < a ? b.place : a.place};
            held[i + Gap] = {max(a.key, b.key), b < a ? a.place : b.place};
        }
    }
    if constexpr (Gap > 1) {
        sort_in_registers<Run, Gap / 2>(held);
    } else if constexpr (2 * Run < N) {
        sort_in_registers<2 * Run, 2 * Run>(held);
    }
}

// count - (a < b), as one chain of borrows. The compiler's own takes more instructions.
template <class Key>
GC_DEVICE uint32_t less_if_before(uint32_t count, ranked<Key> a, ranked<Key> b) {
    if constexpr (sizeof(Key) == 4) {
        asm("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, %3, %4; subc.u32 %0, %0, 0; }"
            : "+r"(count)
            : "r"(a.place), "r"(b.place), "r"(a.key), "r"(b.key));
        return count;
    } else {
        return count - (a < b);
    }
}

// Calls body(Raw{}) with the type of `size` bytes, which `Key` holds.
template <class Key, class Body> GC_DEVICE void with_raw(uint32_t size, Body body) {
    if constexpr (sizeof(Key) == 8) {
        body(uint64_t{});
    } else {
        with_number<false>(size, body);
    }
}

// The keys at `first`, `first + step` and so on, as far as they are below `end`.
template <class Key, int N>
GC_DEVICE void read_keys(const void *keys, uint32_t size, gc_key_rule rule, unsigned first,
                         unsigned step, unsigned end, Key (&x)[N]) {
    with_raw<Key>(size, [&](auto raw) {
        const auto *mine = static_cast<const decltype(raw) *>(keys) + first;
        const int left = (int)(end - first);
#pragma unroll
        for (int k = 0; k < N; k++) {
            x[k] = k * (int)step < left ? mine[k * (int)step] : 0;
        }
    });
    const key_rule<Key> ordered(rule);
    ordered(x);
}

// Keys [begin, end), to the same places in shared memory. The whole block calls.
template <unsigned Threads, class Key>
GC_DEVICE void share_keys(const void *keys, uint32_t size, gc_key_rule rule, unsigned begin,
                          unsigned end, Key *shared) {
    constexpr int N = tuning::sort_shared_at_once;
#pragma unroll 1
    for (unsigned first = begin + threadIdx.x; first < end; first += N * Threads) {
        Key x[N];
        read_keys(keys, size, rule, first, Threads, end, x);
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (first + k * Threads < end) {
                shared[first + k * Threads] = x[k];
            }
        }
    }
}

} // namespace gc
