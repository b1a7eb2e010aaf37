// Decoupled look-back: a running sum over tiles, in one pass. Each tile publishes its own total at
// once, and then looks back, a whole block wide, until it meets a tile that has published the sum
// up to itself. Tiles are drawn by ticket, so a tile waits only for running blocks.
#pragma once

#include "tickets.cuh"
#include "warp.cuh"

namespace gc {

struct look_back {
    static constexpr uint64_t OWN = 1ULL << 62;
    static constexpr uint64_t INCLUSIVE = 1ULL << 63;
    static constexpr uint64_t VALUE = OWN - 1;

    uint64_t
        *words; // zeros at first: the next ticket, and then each tile's state; NULL for one tile

    template <class Body> GC_DEVICE void for_tiles(uint64_t tiles, Body body) const {
        tickets{words}.for_tiles(tiles, body);
    }

    // The sum of `*origin`, if given, and the totals before `tile`. It stops at `limit`. The whole
    // block calls once in each body, after a barrier.
    GC_DEVICE uint64_t before(uint64_t tile, uint64_t total, const uint64_t *origin,
                              uint64_t limit) const {
        __shared__ uint64_t windows[WARPS];
        volatile uint64_t *states = words + 1;
        uint64_t sum = 0;
        if (tile == 0) {
            sum = origin ? gc_min(*origin, limit) : 0;
            __syncthreads();
        } else if (threadIdx.x == 0) {
            states[tile] = OWN | gc_min(total, limit);
        }
        for (uint64_t end = tile; end > 0;) {
            uint64_t state = INCLUSIVE;
            if (threadIdx.x < end) {
                while (!(state = states[end - 1 - threadIdx.x])) {
                }
            }
            const uint32_t known = ballot(state & INCLUSIVE);
            const uint64_t part = warp_sum(known & lanes_below() ? 0 : state & VALUE);
            if (lane() == 0) {
                windows[warp()] = part | (known ? INCLUSIVE : 0);
            }
            __syncthreads();
            bool found = false;
            for (unsigned w = 0; w < WARPS && !found; w++) {
                sum = gc_min(sum + (windows[w] & VALUE), limit);
                found = windows[w] & INCLUSIVE;
            }
            if (found) {
                break;
            }
            end -= THREADS;
            __syncthreads();
        }
        if (words && threadIdx.x == 0) {
            states[tile] = INCLUSIVE | gc_min(sum + total, limit);
        }
        return sum;
    }
};

} // namespace gc
