// One pass of a grid over offsets, which checks them on the way.
#pragma once

#include "ops/segments.h"
#include "tile.cuh"

namespace gc {

constexpr unsigned OFFSETS_TILE = THREADS * tuning::offsets_at_once;

// Calls body(s, range) on whole warps, with consecutive segments for the lanes. One that bad
// offsets make is empty at 0, and those past the last are empty at n. Returns this thread's fault.
template <class Body>
GC_DEVICE gc_fault for_segments(const gc_segments &segments, uint64_t n, Body body) {
    constexpr int N = tuning::offsets_at_once;
    const uint64_t count = gc_segments_now(&segments);
    const bool is_first = blockIdx.x + threadIdx.x == 0;
    gc_fault fault =
        is_first ? gc_check_offset(&segments, 0, n) | gc_check_offset(&segments, count, n) : 0;
    for (uint64_t first = grid_warp() * N * 32; first <= count; first += grid_warps() * N * 32) {
        gc_range ranges[N];
        const auto load = [&](auto *offsets) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                const uint64_t s = first + k * 32 + lane();
                ranges[k] = s < count ? gc_range{offsets[s], offsets[s + 1]} : gc_range{n, n};
            }
        };
        // A negative offset of 32 bits reads as a large one, and the last is checked with its sign.
        GC_IS_WIDE_INDEX(segments.offsets.type)
        ? load(static_cast<const uint64_t *>(segments.offsets.data))
        : load(static_cast<const uint32_t *>(segments.offsets.data));
#pragma unroll
        for (int k = 0; k < N; k++) {
            const bool is_bad = ranges[k].begin > ranges[k].end || ranges[k].end > n;
            fault |= is_bad ? GC_BAD_OFFSETS : 0;
            body(first + k * 32 + lane(), is_bad ? gc_range{} : ranges[k]);
        }
    }
    return fault;
}

} // namespace gc
