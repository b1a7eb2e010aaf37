// One warp's reduction of a share of the terms, in up to 32 * V of their columns.
//
// A team of lanes holds a row, and goes through its own run of a tile's terms one by one. A scan of
// what each team has left then completes the first segment that the next ones ended.
#pragma once

#include "common/warp_tile.cuh"
#include "segments/parts.cuh"
#include "terms.cuh"

namespace gc {

// It lives in shared memory, and the whole warp calls each function.
template <class Math> struct alignas(uint4) row_reducer {
    using U = typename Math::U;
    using row = typename Math::row;
    static constexpr unsigned TILE = TERM_TILE;
    // Targets that stand for the two `open` rows.
    static constexpr uint64_t TAIL = ~0ULL, HEAD = ~1ULL;

    group<U, BATCH> weights[32];
    group<uint64_t, BATCH> starts[32]; // of the terms' rows, in cells
    uint64_t targets[TILE]; // the row of `out` of each term that ends a segment, or the tile
    tile_marks<TILE> ends;  // those terms
    uint8_t missed[32];
    row open[2][32];

    GC_DEVICE gc_fault look_up(const gc_rows_job &job, uint64_t base, unsigned valid) {
        const auto terms = lane_terms<U>::of_tile(job, base, valid);
        gc_fault fault = 0;
        missed[lane()] = (uint8_t)terms.missed(job, fault);
        group<uint64_t, BATCH> cells;
        group<U, BATCH> factors;
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            cells.at[k] = terms.rows[k] * job.width;
            factors.at[k] = terms.weights[k];
        }
        starts[lane()] = cells;
        weights[lane()] = factors;
        ends.clear();
        if (lane() == 0 && valid) {
            ends.set(valid - 1);
            targets[valid - 1] = TAIL;
        }
        __syncwarp();
        return fault;
    }

    GC_DEVICE void mark(const row_columns<Math> &mine, unsigned team, share_walk::ending at) {
        if (at.is_filled) {
            targets[at.last] = at.is_head ? HEAD : gc_index(&mine.job.targets, at.segment);
            ends.set(at.last);
        }
        const uint32_t empty = ballot(at.is_empty);
#pragma unroll 1
        for (unsigned k = lane() / team; k < 32 && empty >> k; k += 32 / team) {
            if (empty >> k & 1) {
                mine.fill(at.segment - lane() + k);
            }
        }
    }

    // Of the segment that ends at this place.
    GC_DEVICE void finish(const row_columns<Math> &mine, unsigned team, unsigned place, row sum) {
        if (const uint64_t target = targets[place]; target >= HEAD) {
            open[~target][lane() & (team - 1)] = sum;
        } else {
            mine.finish(target, sum);
        }
    }

    GC_DEVICE void prefetch_targets(const row_columns<Math> &mine, unsigned first,
                                    uint32_t left) const {
        const gc_array &out = mine.job.out;
        for (left = mine.job.updates && mine.at.count ? left : 0; left; left &= left - 1) {
            if (const uint64_t target = targets[first + __ffs((int)left) - 1]; target < HEAD) {
                prefetch_line(static_cast<const char *>(out.data) +
                              (target * mine.at.width + mine.at.first) * gc_size(out.type));
            }
        }
    }

    // A warp that holds a row of halves has too few bytes in flight, so it asks L2 for the batch
    // from `first` on, a line for each lane.
    GC_DEVICE void prefetch_terms(const row_columns<Math> &mine, unsigned first,
                                  unsigned valid) const {
        const gc_array &in = mine.job.in;
        const unsigned k = lane() % BATCH;
        if (first + k < valid && mine.at.count && !(missed[first / BATCH] >> k & 1)) {
            prefetch_line(static_cast<const char *>(in.data) +
                          (starts[first / BATCH].at[k] + mine.at.first) * gc_size(in.type));
        }
    }

    // What the teams below this one have left since the last of them that ended a segment.
    static GC_DEVICE row carry(const row_columns<Math> &mine, unsigned team, row rest,
                               uint32_t enders) {
        const unsigned reach = lanes_since(enders);
#pragma unroll 1
        for (unsigned distance = team; distance < 32; distance *= 2) {
            const row longer = mine(from_below(rest, distance), rest);
            rest = distance <= reach ? longer : rest;
        }
        rest = from_below(rest, team % 32);
        return lane() < team ? mine.neutral() : rest;
    }

    GC_DEVICE void reduce_tile(const row_columns<Math> &mine, unsigned team, uint64_t base,
                               unsigned valid) {
        const unsigned length = (valid * team + TILE - 1) / TILE * BATCH;
        const unsigned begin = (lane() >> top_bit(team)) * length;
        row rest = open[~TAIL][lane()], head = mine.neutral();
        open[~TAIL][lane()] = head;
        unsigned head_end = TILE;
        const bool has_halves = IS_LAYER<Math> && team == 32 && mine.has_whole_halves();
        __syncwarp();
#pragma unroll 1
        for (unsigned first = begin; first < min(begin + length, valid); first += BATCH) {
            const uint32_t own_ends = ends.of_lane(first / BATCH);
            prefetch_targets(mine, first, own_ends);
            if (has_halves) {
                prefetch_terms(mine, first + BATCH, valid);
            }
            const unsigned count = min(valid - first, BATCH);
            const uint32_t skipped = missed[first / BATCH];
            const auto factors = IS_LAYER<Math> && mine.job.heads > 1
                                     ? mine.head_weights(base + first, count)
                                     : weights[first / BATCH];
            if constexpr (IS_LAYER<Math>) {
                // The first end and the tile's last may belong to longer segments.
                if (has_halves && !skipped && first + BATCH < valid &&
                    (!own_ends || head_end < TILE)) {
                    const uint64_t *rows = starts[first / BATCH].at, *to = targets + first;
                    rest = !mine.at.count ? rest
                           : mine.job.in.type == GPUCOLL_F16
                               ? mine.template add_halves<GPUCOLL_F16>(rest, rows, factors.at,
                                                                       own_ends, to)
                               : mine.template add_halves<GPUCOLL_BF16>(rest, rows, factors.at,
                                                                        own_ends, to);
                    continue;
                }
            }
            const auto terms = mine.terms(starts[first / BATCH].at, factors.at, count, skipped);
            row sums[BATCH];
            mine.math.with_rows([&](auto op) {
#pragma unroll
                for (int k = 0; k < BATCH; k++) {
                    sums[k] = op(rest, Math::of(terms.row_at(k),
                                                skipped >> k & 1 ? GC_NO_INDEX : base + first + k));
                    rest = choose(own_ends >> k & 1, mine.neutral(), sums[k]);
                }
            });
#pragma unroll 1
            for (uint32_t left = own_ends; left; left &= left - 1) {
                const unsigned end = __ffs((int)left) - 1;
                row sum = sums[0];
#pragma unroll
                for (int k = 1; k < BATCH; k++) {
                    sum = choose(k == end, sums[k], sum);
                }
                if (head_end == TILE) {
                    head = sum;
                    head_end = first + end;
                } else {
                    finish(mine, team, first + end, sum);
                }
            }
        }
        const bool has_head = head_end < TILE;
        head = mine(carry(mine, team, rest, ballot(has_head && !(lane() & (team - 1)))), head);
        if (has_head) {
            finish(mine, team, head_end, head);
        }
    }

    GC_DEVICE gc_fault run(share_walk &walk, const row_columns<Math> &mine, unsigned chunk,
                           unsigned team) {
        gc_fault fault = 0;
        open[~TAIL][lane()] = open[~HEAD][lane()] = mine.neutral();
        walk.for_tiles<TILE>([] { return false; },
                             [&]() GC_IN_LINE {
                                 __syncwarp();
                                 lane_terms<U>::prefetch(mine.job, walk.tile.end, walk.ahead(TILE));
                                 fault |= look_up(mine.job, walk.tile.begin, walk.valid());
                                 const uint64_t next = walk.visit_ends(
                                     [&](share_walk::ending at) { mark(mine, team, at); });
                                 reduce_tile(mine, team, walk.tile.begin, walk.valid());
                                 return next;
                             });
        __syncwarp();
        part_joiner<row>{walk.plan, chunk, team, mine.neutral()}.close(
            walk, open[~HEAD][lane()], open[~TAIL][lane()], mine, [&](uint64_t segment, row sum) {
                mine.finish(gc_index(&mine.job.targets, segment), sum);
            });
        return fault | walk.fault;
    }
};

template <class Math>
__global__
__launch_bounds__(32 * SHARE_WARPS,
                  HAS_PLACES<Math>
                      ? COMPILED.arg_rows_blocks
                      : COMPILED.rows_blocks) void rows_kernel(GC_PARAMETER share_plan plan,
                                                               GC_PARAMETER Math math,
                                                               GC_PARAMETER gc_rows_job job,
                                                               unsigned team) {
    await_earlier_work();
    __shared__ row_reducer<Math> reducers[SHARE_WARPS];
    plan.arrivals.tidy();
    const unsigned unit = blockIdx.x * SHARE_WARPS + warp(), chunk = unit % plan.chunks;
    share_walk walk(plan, unit / plan.chunks);
    const columns mine = columns::of_heads<Math::V>(job.width, IS_LAYER<Math> ? job.heads : 1,
                                                    chunk * 32ULL + (lane() & (team - 1)));
    gc_report(plan.faults, reducers[warp()].run(walk, {job, math, mine}, chunk, team));
}

template <class Math> void reduce_rows_by(gc_task *task, const gc_rows_job &job) {
    const uint64_t heads = gc_max(job.heads, 1);
    const uint64_t lanes = heads * gc_div_up(job.width / heads, Math::V);
    const auto team = (unsigned)gc_min(gc_power_above(lanes), 32);
    const auto least = (uint32_t)gc_max(TERM_TILE / team, tuning::rows_least_share);
    with_parts(
        task,
        {task, job.segments, job.length, least, tuning::rows_share_growth, gc_div_up(lanes, 32)},
        team * sizeof(typename Math::row), [&](const share_plan &plan, shape grid) {
            launch(task, rows_kernel<Math>, grid, plan, Math(job.op, gc_work_type(job.in.type)),
                   job, team);
        });
}

} // namespace gc
