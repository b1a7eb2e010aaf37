// The rounds of a tile that one thread runs. Lanes take turns with two each, so that their
// accesses to shared memory meet in no bank, whether values have 4 bytes or 8.
#pragma once

#include "common/warp.cuh"
#include "hardware.cuh"

#define GC_EACH_ROUND(k) _Pragma("unroll") for (int k = 0; k < N; k++)

namespace gc::machine {

constexpr int PAIR = 2;

// Where a lane's round k lies in the tile, beyond that lane's first.
constexpr __device__ unsigned beyond_first(int k) {
    return k / PAIR * PAIR * 32 + k % PAIR;
}

GC_DEVICE unsigned first_round() {
    return lane() * PAIR;
}

// A value of any type for each round. A narrow one leaves the upper register of its pair as it is,
// or else the compiler would move the halves about between instructions.
template <int N> struct registers {
    uint64_t bits[N];

    template <class T> GC_DEVICE T get(int k) const {
        if constexpr (sizeof(T) < 4) {
            return (T)bits[k];
        } else {
            return bits_as<T>((bits_of<T>)bits[k]);
        }
    }

    template <class T> GC_DEVICE void set(int k, T value) {
        if constexpr (sizeof(T) == 8) {
            bits[k] = bits_as<uint64_t>(value);
        } else {
            set_lower_half(bits[k], bits_as<uint32_t>(+value));
        }
    }
};

// Moves a lane's rounds of a tile that has no gaps.
template <class T, int N> GC_DEVICE void read_rounds(const char *tile, T (&x)[N]) {
    const auto *pairs = reinterpret_cast<const group<T, PAIR> *>(tile) + lane();
#pragma unroll
    for (int k = 0; k < N; k += PAIR) {
        const group<T, PAIR> pair = pairs[k / PAIR * 32];
        x[k] = pair.at[0];
        x[k + 1] = pair.at[1];
    }
}

template <class T, int N> GC_DEVICE void write_rounds(char *tile, const registers<N> &x) {
    auto *pairs = reinterpret_cast<group<T, PAIR> *>(tile) + lane();
#pragma unroll
    for (int k = 0; k < N; k += PAIR) {
        pairs[k / PAIR * 32] = {{x.template get<T>(k), x.template get<T>(k + 1)}};
    }
}

// Writes the `chosen` rounds.
template <class T, int N>
GC_DEVICE void write_some(char *tile, uint64_t stride, uint32_t chosen, const registers<N> &x) {
    tile += first_round() * stride;
    GC_EACH_ROUND(k) {
        if (chosen >> k & 1) {
            *reinterpret_cast<T *>(tile + beyond_first(k) * stride) = x.template get<T>(k);
        }
    }
}

} // namespace gc::machine
