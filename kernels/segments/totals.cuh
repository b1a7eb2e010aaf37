// The total of each segment of numbers. A warp scans its share a tile at a time, starting anew
// after each segment's last element, and reads the totals from those places. Where segments are
// very short, each lane takes one instead.
//
// It takes a `Work`, whose functions whole warps call, but for the last two:
//
//     tile                     a warp_tile
//     prefetch(first, count)   starts to bring those numbers into L2
//     request(tile)            starts to fetch its numbers
//     receive(tile, asked, x)  given what that returned, gives each lane its own; returns a fault
//     SHORT                    the longest segment that a lane totals by itself, or 0
//     sum(from, first, count, fault)  that total
//     finish(segment, total)   writes a total
//     fill(segment)            writes that of an empty segment
#pragma once

#include "common/lane_sums.cuh"
#include "common/monoid.cuh"
#include "common/warp_tile.cuh"
#include "parts.cuh"

namespace gc {

// Scans the tile from `carry` on, and returns what goes on past its end. `ends` has a bit for each
// of the lane's elements.
template <class U, class Tile>
GC_DEVICE U scan_to_ends(const monoid<U> &math, const Tile &tile, uint32_t ends, U carry,
                         U (&x)[Tile::PER_LANE]) {
    const uint32_t cuts = ballot(ends);
    const bool is_within = !cuts && tile.valid == tile.SIZE;
    math.with([&](auto op) {
        const auto fold = [&](U value, auto put) {
#pragma unroll
            for (int k = 0; k < Tile::PER_LANE; k++) {
                value = op(value, x[k]);
                put(x[k], value);
                value = ends >> k & 1 ? math.neutral : value;
            }
            return value;
        };
        const auto sums = lane_sums<U>::of(op, fold(math.neutral, [](U &, U) {}), cuts);
        if (is_within) {
            carry = sums.after(op, carry);
        } else {
            fold(sums.before(op, carry), [](U &element, U value) { element = value; });
        }
    });
    if (is_within) {
        return carry;
    }
    tile.write(x);
    const unsigned last = tile.valid - 1;
    return from_lane(ends, last / Tile::PER_LANE) >> last % Tile::PER_LANE & 1 ? math.neutral
                                                                               : tile[last];
}

// The whole grid calls.
template <class U, class Work>
GC_DEVICE void total_segments(const share_plan &plan, const monoid<U> &math, const Work &work) {
    using Tile = typename Work::tile;
    __shared__ uint4 quads[SHARE_WARPS][Tile::STRIPES * 32];
    __shared__ tile_marks<Tile::SIZE> marks[SHARE_WARPS];
    plan.arrivals.tidy();
    share_walk walk(plan, blockIdx.x * SHARE_WARPS + warp());
    U head = math.neutral, carry = math.neutral;
    gc_fault fault = 0;
    const auto finish = [&](share_walk::ending at, U total) {
        at.is_head ? (void)(head = total) : work.finish(at.segment, total);
    };
    const auto by_lanes = [&]() GC_IN_LINE {
        if constexpr (Work::SHORT > 0) {
            return walk.pass_short<Work::SHORT>([&](share_walk::ending at, unsigned length) {
                work.prefetch(walk.tile.end, walk.ahead(Tile::SIZE));
                const U total = work.sum(lane() ? math.neutral : carry,
                                         walk.tile.begin + (at.last + 1 - length), length, fault);
                carry = math.neutral;
                if (at.is_filled) {
                    finish(at, total);
                } else if (at.is_empty) {
                    work.fill(at.segment);
                }
            });
        } else {
            return false;
        }
    };
    walk.for_tiles<Tile::SIZE>(by_lanes, [&]() GC_IN_LINE {
        const Tile tile = {quads[warp()], walk.tile.begin, walk.valid()};
        __syncwarp();
        auto asked = work.request(tile);
        work.prefetch(walk.tile.end, walk.ahead(Tile::SIZE));
        uint64_t next = walk.next;
        if (walk.has_ends()) {
            marks[warp()].clear();
            next = walk.visit_ends([&](share_walk::ending at) {
                if (at.is_filled) {
                    marks[warp()].set(at.last);
                } else if (at.is_empty) {
                    work.fill(at.segment);
                }
            });
        }
        if (!tile.valid) {
            return next;
        }
        U x[Tile::PER_LANE];
        fault |= work.receive(tile, asked, x);
        __syncwarp();
        carry = scan_to_ends(math, tile, next > walk.next ? marks[warp()].of_lane(lane()) : 0,
                             carry, x);
        if (next > walk.next) {
            walk.visit_ends([&](share_walk::ending at) {
                if (at.is_filled) {
                    finish(at, tile[at.last]);
                }
            });
        }
        return next;
    });
    part_joiner<U>{plan, 0, 1, math.neutral}.close(
        walk, head, carry, math, [&](uint64_t segment, U total) { work.finish(segment, total); });
    gc_report(plan.faults, fault | walk.fault);
}

// Calls start(plan, grid).
template <class Tile, class Start>
void plan_totals(gc_task *task, const gc_segments &segments, const gc_length &length,
                 uint32_t growth, Start start) {
    // Most of the smallest shares are then one tile.
    with_parts(task, {task, segments, length, Tile::SIZE - 32, growth, 1}, sizeof(uint64_t), start);
}

} // namespace gc
