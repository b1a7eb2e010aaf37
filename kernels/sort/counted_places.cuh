// Places keys in shared memory by counting: a key's place is the number of keys that come before
// it.
#pragma once

#include "common/warp.cuh"

namespace gc {

constexpr int COUNTED_PER_WARP = tuning::sort_short_per_warp;

// The whole warp calls. Lane k gets the place of the key at `first + k`, if the warp has so many.
// One lane or another calls see(key) for each of the n keys.
template <class Raw, class See>
GC_DEVICE unsigned counted_place(const Raw *keys, unsigned n, unsigned first, See see) {
    Raw mine[COUNTED_PER_WARP];
    uint32_t before[COUNTED_PER_WARP] = {};
#pragma unroll
    for (int k = 0; k < COUNTED_PER_WARP; k++) {
        mine[k] = first + k < n ? keys[first + k] : 0;
    }
    const auto count = [&](unsigned begin, unsigned end, auto precedes) {
#pragma unroll 8
        for (unsigned i = begin + lane(); i < end; i += 32) {
            const Raw key = keys[i];
            see(key);
#pragma unroll
            for (int k = 0; k < COUNTED_PER_WARP; k++) {
                before[k] += precedes(key, mine[k]);
            }
        }
    };
    // Equal keys count if they lie before.
    const unsigned after = min(first + COUNTED_PER_WARP, n);
    count(0, first, [](Raw key, Raw own) { return key <= own; });
    count(after, n, [](Raw key, Raw own) { return key < own; });
    const bool has_key = first + lane() < after;
    const Raw key = has_key ? keys[first + lane()] : 0;
    if (has_key) {
        see(key);
    }
    unsigned place = 0;
#pragma unroll
    for (int k = 0; k < COUNTED_PER_WARP; k++) {
        const bool precedes = has_key && (key < mine[k] || (key == mine[k] && lane() < k));
        const uint32_t all = warp_sum(before[k] + precedes);
        place = lane() == k ? all : place;
    }
    return place;
}

} // namespace gc
