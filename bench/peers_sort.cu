#include "peers.cuh"
#include <cub/device/device_radix_sort.cuh>

namespace {

void find_starts(const u32 *sorted, u64 n, u32 *starts, u64 keys) {
    fill(starts, keys + 1, [=] __device__(u64 key) { return count_below(sorted, n, u32(key)); });
}

} // namespace

void cub_sort_pairs(const u32 *keys, const u32 *values, int key_bits, u32 *sorted_keys,
                    u32 *sorted_values, u64 n) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, values,
                                               sorted_values, int(n), 0, key_bits);
    });
}

sorted_pairs::sorted_pairs(const u32 *unsorted_keys, const u32 *unsorted_values, int key_bits,
                           u64 n)
    : keys(n), values(n), starts((1ULL << key_bits) + 1) {
    sort(unsorted_keys, unsorted_values, key_bits);
}

void sorted_pairs::sort(const u32 *unsorted_keys, const u32 *unsorted_values, int key_bits) const {
    cub_sort_pairs(unsorted_keys, unsorted_values, key_bits, keys.data(), values.data(),
                   keys.size());
    find_starts(keys.data(), keys.size(), starts.data(), 1ULL << key_bits);
}
