// The input that the bitset's rows share.
#pragma once

#include "harness.cuh"

// Our bitset, and the same bits in the peer's words.
struct twin_sets {
    buffer<u32> words;
    std::unique_ptr<gpucoll_bitset, void (*)(gpucoll_bitset *)> set;

    twin_sets(harness &bench, u64 bits)
        : words((bits + 31) / 32),
          set(own(gpucoll_bitset_destroy, gpucoll_bitset_create, bench.ctx, bits)) {}
    gpucoll_span bytes() const { return gpucoll_bitset_bytes(set.get()); }
    bool agree() const {
        return same(elements<u8>(bytes()), reinterpret_cast<u8 *>(words.data()), bytes().count);
    }
};

inline void fill_bits(const twin_sets &twins, double density, u64 seed = 0) {
    const u64 bits = gpucoll_bitset_size(twins.set.get());
    fill(twins.words.data(), twins.words.size(), [=] __device__(u64 i) {
        u32 word = density == 0.5 ? u32(random_at(seed + i)) : 0;
        for (u32 bit = 0; density != 0.5 && bit < 32; bit++) {
            word |= u32(chosen_at(seed + i * 32 + bit, density)) << bit;
        }
        return bits - i * 32 < 32 ? word & ((1U << bits % 32) - 1) : word;
    });
    const gpucoll_span bytes =
        gpucoll_array(GPUCOLL_U8, twins.words.data(), twins.words.size() * 4);
    must(gpucoll_bitset_import(twins.set.get(), bytes, 0));
}

inline u64 ones(const twin_sets &twins) {
    const u32 *words = twins.words.data();
    return sum_of(twins.words.size(), [=] __device__(u64 i) { return __popc(words[i]); });
}
