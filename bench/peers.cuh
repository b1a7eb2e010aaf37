// The peers that several files share, behind plain functions, so that each is compiled once.
#pragma once

#include "data.cuh"
#include <array>
#include <functional>

template <class T> void cub_inclusive_sum(const T *in, T *out, u64 n);
void cub_exclusive_sum(const u32 *in, u64 *out, u64 n);
template <class T> void cub_sum_by_key(const u32 *keys, const T *in, T *out, u64 n);
void cub_warp_sums(const u32 *in, u32 width, u32 *out, u64 n);
void cub_select(const u32 *in, const u8 *flags, u32 *out, u32 *count, u64 n);
void cub_sort_pairs(const u32 *keys, const u32 *values, int key_bits, u32 *sorted_keys,
                    u32 *sorted_values, u64 n);
template <class T> void cccl_scan_affine(const T *a, const T *b, T *out, u64 n);
// These two are empty unless the build has a CCCL with them.
std::function<void()> cccl_top(const float *keys, u64 n, u32 k, float *values, u32 *places);
template <class T>
std::function<void()> cccl_segmented_sum(const T *in, const u32 *offsets, u64 segments, T *out);

// A map from each of n keys to one of its positions, which `find` writes out for each key.
struct peer_map {
    std::function<void()> clear, insert, find;
    std::function<void(const void *keys, u64 n)> erase;
};
// Maps that probe with one thread and with four. They reserve the two highest keys, and are empty
// unless the build has cuCollections.
template <class Key>
std::array<peer_map, 2> cuco_maps(const Key *keys, u64 n, u64 distinct, u32 *out);
bool has_cuco();

// Two ways to list the set bits: select among all positions, or scan the words' counts into
// `starts` and then let a thread write each word's.
void cub_select_bits(const u32 *words, u32 *out, u32 *count, u64 bits);
void cub_scan_words(const u32 *words, u32 *starts, u32 *out, u64 bits);
// That scan alone.
void cub_word_starts(const u32 *words, u32 *starts, u64 bits);

inline const buffer<u8> &peer_scratch() {
    static const buffer<u8> scratch(2ULL << 30);
    return scratch;
}

// Calls a CUB algorithm on scratch that was allocated beforehand, so that only its work is timed.
template <class F> void with_scratch(F algorithm) {
    size_t bytes = peer_scratch().size();
    must(algorithm(peer_scratch().data(), bytes));
}

// Pairs in the stable order of their keys. Key k's values are [starts[k], starts[k + 1]).
struct sorted_pairs {
    buffer<u32> keys, values, starts;

    sorted_pairs(const u32 *unsorted_keys, const u32 *unsorted_values, int key_bits, u64 n);
    void sort(const u32 *unsorted_keys, const u32 *unsorted_values, int key_bits) const;
};
