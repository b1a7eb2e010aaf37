// A warp's inclusive scan of one state for each lane. A lane is cut if a segment starts in it, and
// its state then counts from the last such start.
#pragma once

#include "warp.cuh"

namespace gc {

template <class Op, class = void> constexpr bool HAS_QUICK_FORM = false;
template <class Op> constexpr bool HAS_QUICK_FORM<Op, std::void_t<typename Op::quick>> = true;

// The whole warp calls. Returns steps(op), which combines up to 32 states. A costly operator may
// have a `quick` form for that, whose result holds once it is `settled`, unless it `is_rare`.
template <class Op, class Steps> GC_DEVICE auto at_best_speed(Op op, Steps steps) {
    if constexpr (HAS_QUICK_FORM<Op>) {
        const auto quick = steps(typename Op::quick{});
        if (__builtin_expect(!ballot(quick.is_rare()), 1)) {
            return quick.settled();
        }
        // So that no lane's bits depend on what the others happen to hold.
        const auto careful = steps(op);
        return quick.is_rare() ? careful : quick.settled();
    } else {
        return steps(op);
    }
}

template <class State> struct lane_sums {
    State scanned;
    uint32_t cuts;

    // Only the first `Lanes` get their result.
    template <unsigned Lanes = 32, class Op>
    static GC_DEVICE lane_sums of(Op op, State total, uint32_t cuts) {
        return {at_best_speed(op, [=](auto op) { return warp_scan<Lanes>(op, total, cuts); }),
                cuts};
    }

    // The result before this lane, given the one before lane 0.
    template <class Op> GC_DEVICE State before(Op op, State carry) const {
        const State previous = from_below(scanned, 1);
        const State both = op(carry, previous);
        return lane() == 0 ? carry : cuts & lanes_below() ? previous : both;
    }

    // The result after lane `last`, in every lane.
    template <class Op> GC_DEVICE State after(Op op, State carry, unsigned last = 31) const {
        const State through = from_lane(scanned, last);
        return cuts << (31 - last) ? through : op(carry, through);
    }
};

} // namespace gc
