// Joins the results that several shares have for one long segment, in the launch that made them.
//
// The parts form a tree with a fan of 32. Whoever arrives last in a group joins its parts, in their
// order, and goes on to the next level. So nobody waits, and the result does not depend on who that
// is. A share has a slot for the segment that it starts, and one for that which it goes on with.
#pragma once

#include "shares.cuh"

namespace gc {

// A slot's word counts the arrivals at each level of the groups that it leads.
constexpr unsigned FAN_BITS = 5, ARRIVAL_BITS = FAN_BITS + 1;
static_assert(tuning::most_shares <= 1U << 32 / ARRIVAL_BITS * FAN_BITS);

// A team of lanes holds a part, and a `State` each. The whole warp calls.
template <class State> struct part_joiner {
    static constexpr int WORDS = sizeof(State) / sizeof(uint32_t);

    const share_plan &plan;
    unsigned chunk;
    unsigned team;
    State neutral;

    GC_DEVICE uint32_t *words_of(unsigned slot) const {
        return plan.parts + ((uint64_t)slot * team + (lane() & (team - 1))) * WORDS;
    }

    GC_DEVICE State load(unsigned slot) const {
        uint32_t part[WORDS];
#pragma unroll
        for (int k = 0; k < WORDS; k++) {
            part[k] = __ldcg(words_of(slot) + k);
        }
        State state;
        memcpy(&state, part, sizeof state);
        return state;
    }

    // Returns whether this warp is the last of `members`.
    GC_DEVICE bool arrive(unsigned slot, State part, unsigned leader, unsigned level,
                          unsigned members) const {
        if (lane() < team) {
            memcpy(words_of(slot), &part, sizeof part);
        }
        __threadfence();
        __syncwarp();
        auto *arrivals = reinterpret_cast<uint32_t *>(plan.arrivals.words) + leader;
        const uint32_t before = lane() ? 0 : atomicAdd(arrivals, 1U << level * ARRIVAL_BITS);
        const bool is_last =
            (from_lane(before, 0) >> level * ARRIVAL_BITS) % (1 << ARRIVAL_BITS) + 1 == members;
        __threadfence();
        return is_last;
    }

    // The first team brings the `sum` of share `number`. Returns whether it now holds the
    // segment's.
    template <class Op>
    GC_DEVICE bool join(uint64_t segment, unsigned number, State &sum, Op op) const {
        const uint64_t size = plan.size_now();
        const gc_range own = gc_segment(&plan.segments, segment, gc_length_now(&plan.length));
        const auto first = (unsigned)((own.begin + segment) / size);
        const auto last = (unsigned)((own.end - 1 + segment) / size) - first;
        unsigned part = number - first;
        if (own.begin == own.end || part > last) {
            return false;
        }
        const auto slot = [&](unsigned k) { return (2 * (first + k) + !k) * plan.chunks + chunk; };
#pragma unroll 1
        for (unsigned level = 0; last >> level * FAN_BITS; level++) {
            const unsigned bits = level * FAN_BITS, leader = part & ~0U << (bits + FAN_BITS);
            const unsigned members = min((last - leader) >> bits, 31U) + 1;
            if (!arrive(slot(part), sum, slot(leader), level, members)) {
                return false;
            }
            sum = neutral;
#pragma unroll 4
            for (unsigned k = lane() & -team; k < min((lane() & -team) + team, members); k++) {
                sum = op(sum, load(slot(leader + (k << bits))));
            }
#pragma unroll 1
            for (unsigned distance = team; distance < 32; distance *= 2) {
                sum = op(sum, from_lane(sum, lane() + distance));
            }
            part = leader;
        }
        return true;
    }

    // Ends a walk, whose first team holds these two. Calls finish(segment, sum) on that team.
    template <class Op, class Finish>
    GC_DEVICE void close(const share_walk &walk, State head, State tail, Op op,
                         Finish finish) const {
#pragma unroll 1
        for (int is_tail = !walk.has_head; is_tail <= walk.has_tail && !walk.fault; is_tail++) {
            const uint64_t segment = is_tail ? walk.segments.end : walk.segments.begin;
            State sum = is_tail ? tail : head;
            if (join(segment, walk.number, sum, op) && lane() < team) {
                finish(segment, sum);
            }
        }
    }
};

// Calls start(plan, grid), which launches a kernel that calls `tidy` of the plan's arrivals.
template <class Start>
void with_parts(gc_task *task, share_plan plan, size_t part_bytes, Start start) {
    const bool are_short = plan.segments.each && plan.segments.each <= plan.size;
    const uint64_t slots = are_short || plan.warps == plan.chunks ? 0 : 2 * plan.warps;
    plan.parts = slots ? scratch<uint32_t>(task, slots * part_bytes / sizeof(uint32_t)) : nullptr;
    with_zeros(task, slots / 2, [&](zeros arrivals) {
        plan.arrivals = arrivals;
        start(plan, shape{gc_div_up(plan.warps, SHARE_WARPS), 32 * SHARE_WARPS});
    });
}

} // namespace gc
