// A running sum over tiles that blocks take in order. Each tile publishes its own total at once,
// and then looks back, a whole block wide, until it meets a tile that knows the sum up to itself. A
// tile waits only for tiles that running blocks hold, so nothing deadlocks.
#pragma once

#include "warp.cuh"

namespace gc {

struct chain {
    static constexpr uint64_t OWN = 1ULL << 62;
    static constexpr uint64_t INCLUSIVE = 1ULL << 63;
    static constexpr uint64_t VALUE = OWN - 1;

    uint64_t *words; // the next ticket, and then each tile's state; NULL for one tile

    static chain create(gc_run *run, uint64_t tiles) {
        if (tiles <= 1) {
            return {nullptr};
        }
        uint64_t *words = scratch<uint64_t>(run, tiles + 1);
        clear(run, words, (tiles + 1) * sizeof *words);
        return {words};
    }

    // Calls body(tile) for each tile that this block wins. Barriers lie between the calls.
    template <class Body> GC_DEVICE void for_tiles(uint64_t tiles, Body body) const {
        __shared__ uint64_t ticket;
        if (blockIdx.x >= tiles) {
            return;
        }
        // Where there is a block for each tile, none needs a second ticket.
        for (uint64_t turn = 0; turn == 0 || tiles > gridDim.x; turn++) {
            if (threadIdx.x == 0) {
                ticket = words ? gpucoll_detail_add64(words, 1) : turn;
            }
            __syncthreads();
            const uint64_t tile = ticket;
            if (tile >= tiles) {
                return;
            }
            body(tile);
        }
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
