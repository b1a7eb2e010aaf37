// Decoupled look-back: a running sum over tiles, in one pass. Each tile publishes its own total at
// once, and then looks back, a whole block wide, until it meets a tile that has published the sum
// up to itself. Tiles are drawn by ticket, so a tile waits only for running blocks.
#pragma once

#include "block.cuh"
#include "tickets.cuh"
#include "zeros.cuh"
#include <cuda/atomic>

namespace gc {

struct look_back {
    static constexpr uint64_t OWN = 1ULL << 62;
    static constexpr uint64_t INCLUSIVE = 1ULL << 63;
    static constexpr uint64_t VALUE = OWN - 1;

    zeros memory; // the next ticket, and then each tile's state; none for one tile

    GC_DEVICE auto state_of(uint64_t tile) const {
        return cuda::atomic_ref<uint64_t, cuda::thread_scope_device>(memory.words[1 + tile]);
    }

    static uint64_t words_for(uint64_t tiles) { return tiles > 1 ? tiles + 1 : 0; }

    // The whole grid calls.
    template <class Body> GC_DEVICE void for_tiles(uint64_t tiles, Body body) const {
        memory.tidy();
        tickets{memory.words}.for_tiles(tiles, body);
    }

    // The sum of `*origin`, if given, and the totals before `tile`. It stops at `limit`. The whole
    // block calls once in each body, after a barrier.
    GC_DEVICE uint64_t before(uint64_t tile, uint64_t total, const uint64_t *origin,
                              uint64_t limit) const {
        uint64_t sum = 0;
        if (tile == 0) {
            sum = origin ? gc_min(*origin, limit) : 0;
            __syncthreads();
        } else {
            publish(tile, gc_min(total, limit));
        }
        return resolve(tile, total, sum, limit);
    }

    // Its two halves, for a block that has other work to do between them.
    GC_DEVICE void publish(uint64_t tile, uint64_t total) const {
        if (memory.words && threadIdx.x == 0) {
            state_of(tile).store(OWN | total, cuda::memory_order_relaxed);
        }
    }

    // With `Orders`, the block then sees what earlier tiles wrote before a fence and their
    // `publish`.
    template <bool Orders = false>
    GC_DEVICE uint64_t resolve(uint64_t tile, uint64_t total, uint64_t sum = 0,
                               uint64_t limit = VALUE) const {
        __shared__ uint64_t windows[WARPS];
        for (uint64_t end = tile; end > 0;) {
            uint64_t state = INCLUSIVE;
            if (threadIdx.x < end) {
                const auto theirs = state_of(end - 1 - threadIdx.x);
                while (!(state = theirs.load(Orders ? cuda::memory_order_acquire
                                                    : cuda::memory_order_relaxed))) {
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
        if (memory.words && threadIdx.x == 0) {
            state_of(tile).store(INCLUSIVE | gc_min(sum + total, limit),
                                 Orders ? cuda::memory_order_release : cuda::memory_order_relaxed);
        }
        return sum;
    }
};

} // namespace gc
