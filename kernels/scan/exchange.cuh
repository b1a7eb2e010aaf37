// How the blocks of a scan learn what came before their tiles. Each publishes its tile's total in a
// ring in global memory, and later folds the whole wave's totals in one fixed order.
#pragma once

#include "common/monoid.cuh"
#include "cuda/ring.h"

namespace gc {

constexpr unsigned MAX_SCAN_BLOCKS = 256;
constexpr unsigned RING_WAVES = 8;
static_assert(RING_WAVES * 2 * MAX_SCAN_BLOCKS == GC_RING_WORDS);

// A warp's inclusive scan of its lanes' totals. A lane is cut if a segment starts in it.
template <class U> struct lane_sums {
    U scanned;
    uint32_t cuts;

    template <class Op> static GC_DEVICE lane_sums of(Op op, U total, uint32_t cuts) {
        return {warp_scan(op, total, cuts), cuts};
    }

    // The result before this lane, given the one before lane 0.
    template <class Op> GC_DEVICE U before(Op op, U carry) const {
        const U previous = __shfl_up_sync(ALL_LANES, scanned, 1);
        return lane() == 0 ? carry : cuts & lanes_below() ? previous : op(carry, previous);
    }

    template <class Op> GC_DEVICE U after(Op op, U carry) const {
        const U last = from_lane(scanned, 31);
        return cuts ? last : op(carry, last);
    }
};

// One whole warp of each block calls. Every word of the ring holds 32 bits of a total under a tag
// of its wave and its cut, so no fence is needed. A block is never RING_WAVES ahead of another.
template <class U> struct wave_ring {
    static constexpr int WORDS = sizeof(U) / 4;
    static constexpr int PER_LANE = MAX_SCAN_BLOCKS / 32;

    gc_ring ring;
    uint64_t seen[PER_LANE * WORDS];

    // A lane folds neighbouring blocks, and neighbouring lanes read neighbouring words.
    GC_DEVICE volatile uint64_t &word(unsigned wave, unsigned block, int part) const {
        return ring.words[(wave % RING_WAVES * WORDS + part) * MAX_SCAN_BLOCKS +
                          block % PER_LANE * 32 + block / PER_LANE];
    }

    GC_DEVICE uint32_t tag_of(unsigned wave) const { return 2 * (ring.waves_before + wave + 1); }

    GC_DEVICE void publish(unsigned wave, lane_sums<U> tile) const {
        const uint64_t tag = tag_of(wave) + (tile.cuts != 0);
        if (lane() == 31) {
#pragma unroll
            for (int k = 0; k < WORDS; k++) {
                word(wave, blockIdx.x, k) = tag << 32 | (uint32_t)(tile.scanned >> 32 * k);
            }
        }
    }

    // Starts to read the totals of this lane's blocks. The reads queue behind the workers' traffic,
    // so they start a step before they are needed.
    GC_DEVICE void poll(unsigned wave, U neutral) {
        const unsigned first = lane() * PER_LANE;
        const volatile uint64_t *mine = &word(wave, first, 0);
#pragma unroll
        for (int k = 0; k < PER_LANE * WORDS; k++) {
            seen[k] = (uint64_t)tag_of(wave) << 32 | (uint32_t)(neutral >> 32 * (k % WORDS));
            if (first + k / WORDS < gridDim.x) {
                seen[k] = mine[k % WORDS * MAX_SCAN_BLOCKS + k / WORDS * 32];
            }
        }
    }

    // Polls until all of a wave's totals are in.
    GC_DEVICE void await(unsigned wave, U neutral) {
        for (;;) {
            uint32_t stale = 0;
#pragma unroll
            for (int k = 0; k < PER_LANE * WORDS; k++) {
                stale |= (uint32_t)(seen[k] >> 32) ^ tag_of(wave);
            }
            if (!ballot(stale > 1)) {
                return;
            }
            poll(wave, neutral);
        }
    }

    // Of the wave awaited: returns the result before this block's tile, and moves `running` past
    // it.
    template <bool Segmented, class Op> GC_DEVICE U resolve(Op op, U neutral, U &running) const {
        const auto is_cut = [&](int k) { return Segmented && seen[k * WORDS] >> 32 & 1; };
        const auto fold = [&](U value, int count) {
#pragma unroll
            for (int k = 0; k < PER_LANE; k++) {
                if (k < count) {
                    const U total =
                        (U)(seen[k * WORDS + WORDS - 1] << 32 | (uint32_t)seen[k * WORDS]);
                    value = is_cut(k) ? total : op(value, total);
                }
            }
            return value;
        };
        bool cut = false;
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            cut |= is_cut(k);
        }
        const auto blocks =
            lane_sums<U>::of(op, fold(neutral, PER_LANE), Segmented ? ballot(cut) : 0);
        const U carry = fold(blocks.before(op, running), (int)(blockIdx.x % PER_LANE));
        running = blocks.after(op, running);
        return from_lane(carry, blockIdx.x / PER_LANE);
    }
};

} // namespace gc
