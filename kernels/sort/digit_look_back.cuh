// A decoupled look-back for each digit at once: how many keys of the tiles before have it. Tiles
// are drawn by ticket, so a tile waits only for running blocks.
#pragma once

#include "common/ranks.cuh"

namespace gc {

// A `Place` holds any count beside two flags. The thread with a digit's number calls for it.
template <class Place> struct digit_look_back {
    static constexpr Place INCLUSIVE = Place{1} << (8 * sizeof(Place) - 1);
    static constexpr Place OWN = INCLUSIVE / 2;
    static constexpr Place VALUE = OWN - 1;

    Place *states; // for each tile, for each digit; zeros at first

    GC_DEVICE Place *state(uint64_t tile) const { return states + (tile * DIGITS + threadIdx.x); }

    // `first` is where the digit starts in the output.
    GC_DEVICE void publish(uint64_t tile, Place count, const uint64_t *first) const {
        store_relaxed(state(tile), tile ? OWN | count : INCLUSIVE | ((Place)*first + count));
    }

    // Where the tile's keys with the digit go. Several tiles are read in each trip to L2.
    GC_DEVICE Place resolve(uint64_t tile, Place count, const uint64_t *first) const {
        constexpr int N = tuning::sort_look_back_tiles;
        if (!tile) {
            return (Place)*first;
        }
        Place sum = 0;
        const Place *next = state(tile - 1);
#pragma unroll 1
        for (auto left = (uint32_t)tile; left;) {
            Place seen[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                seen[k] = k < left ? load_relaxed(next - k * DIGITS) : 0;
            }
            bool open = true;
#pragma unroll
            for (int k = 0; k < N; k++) {
                if ((open = open && seen[k])) {
                    sum += seen[k] & VALUE;
                    next -= DIGITS;
                    open = !(seen[k] & INCLUSIVE);
                    left = open ? left - 1 : 0;
                }
            }
        }
        store_relaxed(state(tile), INCLUSIVE | (sum + count));
        return sum;
    }
};

} // namespace gc
