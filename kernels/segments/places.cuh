// Shares out the places of segments by merge path, for work that writes each place from what its
// segment says. A warp holds a group of segments at a time. The path takes a step for each segment
// and one for each place, so neither long segments nor empty ones unbalance the warps' shares.
#pragma once

#include "common/warp.cuh"
#include "launch.cuh"
#include "ops/segments.h"

namespace gc {

// Places that follow each other, counted from the start of their first stripe of 32, so that
// stripes start on the cache's lines.
struct stripes {
    uint64_t origin;
    unsigned low;
    unsigned high;

    // Where a place lies among them, from 0 to `high`.
    GC_DEVICE unsigned near(uint64_t place) const {
        return (unsigned)gc_min(place - gc_min(place, origin), high);
    }
};

// A warp's way through its share. Place p of group g is step p + (g + 1) * Group. The whole warp
// calls.
template <unsigned Group> struct place_share {
    static_assert(Group < tuning::least_place_steps);

    uint64_t end; // of all places
    uint64_t group = 0;
    uint64_t start = 0; // the group's first place
    gc_range own = {};  // the places of the share, if the group had them all

    // start_of(g) is the first place of group g. It never falls, and stops at `end`.
    template <class Start>
    GC_DEVICE place_share(uint64_t groups, uint64_t end, Start start_of) : end(end) {
        const uint64_t origin = groups ? start_of(0) : end, last = end + groups * Group;
        const uint64_t size =
            gc_max(gc_div_up(last - origin, gridDim.x * WARPS), tuning::least_place_steps);
        const uint64_t step = origin + (warp() * gridDim.x + blockIdx.x) * size;
        if (origin < end && step < last) {
            group =
                warp_search(groups, [&](uint64_t g) { return start_of(g) + g * Group <= step; }) -
                1;
            start = start_of(group);
            const uint64_t passed = (group + 1) * Group;
            own = {gc_max(start + passed, step) - passed, step + size - passed};
        }
    }

    GC_DEVICE bool has_more() const { return own.begin < gc_min(own.end, end); }

    // Calls fill(stripes) if the share has places of the group, which ends at `next`, and goes on
    // to the next group.
    template <class Fill> GC_DEVICE void pass(uint64_t next, Fill fill) {
        const uint64_t stop = gc_min(gc_min(next, end), own.end), origin = own.begin / 32 * 32;
        if (own.begin < stop) {
            fill(stripes{origin, (unsigned)(own.begin - origin), (unsigned)(stop - origin)});
        }
        own = {next, own.end - gc_min(own.end, Group)};
        start = next;
        group++;
    }

    static shape grid(const gc_task *task, uint64_t segments, uint64_t places) {
        const uint64_t blocks = gc_div_up(segments + places, tuning::least_place_steps * WARPS);
        return {places ? blocks_at_most(task, blocks, tuned(task).place_blocks) : 0};
    }
};

} // namespace gc
