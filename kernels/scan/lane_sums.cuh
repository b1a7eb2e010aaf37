// A warp's inclusive scan of one state for each lane. A lane is cut if a segment starts in it, and
// its state then counts from the last such start.
#pragma once

#include "common/warp.cuh"

namespace gc {

template <class State> struct lane_sums {
    State scanned;
    uint32_t cuts;

    template <class Op> static GC_DEVICE lane_sums of(Op op, State total, uint32_t cuts) {
        return {warp_scan(op, total, cuts), cuts};
    }

    // The result before this lane, given the one before lane 0.
    template <class Op> GC_DEVICE State before(Op op, State carry) const {
        const State previous = from_below(scanned, 1);
        return lane() == 0 ? carry : cuts & lanes_below() ? previous : op(carry, previous);
    }

    // The result after lane `last`, in every lane.
    template <class Op> GC_DEVICE State after(Op op, State carry, unsigned last = 31) const {
        const State through = from_lane(scanned, last);
        return cuts << (31 - last) ? through : op(carry, through);
    }
};

} // namespace gc
