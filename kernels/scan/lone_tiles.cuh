// Scans in which a warp needs nothing from other warps: groups that fit a warp tile, and the totals
// of segments without their running results.
//
// For those totals a warp starts from nothing, and leaves the result since its last border as its
// tail. A second kernel then gives each segment that crosses warp tiles the tails that it lacks, or
// for a short input the last block does.
#pragma once

#include "scanner.cuh"

namespace gc {

// For each warp tile.
template <class U> struct tile_ends {
    U *tails;
    uint64_t *first_borders; // the offset that is its first border, or 0
};

// Only with `Borders` may there be offsets.
template <class U, bool Sum, bool Borders>
GC_DEVICE void scan_lone_tile(const scan_plan<U> &plan, tile_ends<U> ends) {
    constexpr unsigned SIZE = warp_tile<U>::SIZE;
    __shared__ uint4 quads[WARPS][WARP_QUADS];
    __shared__ uint32_t marks[WARPS][SIZE / 32];
    const auto scan = scanner<U, true, Sum>::of(plan);
    if (!Borders) {
        __builtin_assume(plan.job.width != 0);
    }
    const bool bordered = Borders && scan.has_segments();
    const uint64_t place = (uint64_t)blockIdx.x * WARPS + from_lane(warp(), 0);
    const warp_tile<U> tile = scan.tile_at(quads[warp()], place * SIZE);
    if (tile.base >= scan.n + bordered) {
        return;
    }
    tile.template request<Sum>(plan.job.in, plan.form);
    __pipeline_commit();
    border_reader<warp_tile<U>> borders;
    if (bordered) {
        borders.advance(scan.borders(), tile.base);
        borders.advance(scan.borders(), GC_NO_INDEX);
    }
    const uint32_t heads = bordered
                               ? borders.heads(plan.job.segments.offsets, tile.base, marks[warp()])
                               : group_heads<U>(plan.job.width, tile.base);
    __pipeline_wait_prior(0);
    gc_report(plan.faults, scan.evaluate(tile));
    const lane_sums<U> sums =
        Sum && bordered && !ballot(heads) ? scan.sum(tile, 0) : scan.sum(tile, heads);
    if (bordered && lane() == 31) {
        ends.tails[place] = sums.scanned;
        ends.first_borders[place] = sums.cuts ? borders.now.begin : 0;
    }
    if (!bordered || sums.cuts) {
        scan.finish(tile, heads, sums, bordered ? plan.math.neutral : scan.seed);
    }
}

template <class U, bool Sum, bool Borders>
__global__
__launch_bounds__(THREADS,
                  Sum ? COMPILED.group_sum_blocks
                      : COMPILED.group_blocks) void lone_tile_kernel(GC_PARAMETER scan_plan<U> plan,
                                                                     tile_ends<U> ends) {
    scan_lone_tile<U, Sum, Borders>(plan, ends);
}

// A thread takes a warp tile from `first` on, and the segment that ends at its first border. It
// folds a few tails itself, and its block folds many together.
template <class U>
GC_DEVICE void join_tails(const gc_segments_job &job, const monoid<U> &math, tile_ends<U> ends,
                          uint64_t first) {
    constexpr unsigned SIZE = warp_tile<U>::SIZE;
    __shared__ uint64_t long_from[THREADS];
    __shared__ uint32_t long_lanes[WARPS];
    __shared__ U sums[WARPS];
    U *totals = static_cast<U *>(job.totals.data);
    const uint64_t place = first + threadIdx.x;
    const uint64_t border =
        place <= gc_length_now(&job.length) / SIZE ? __ldcg(ends.first_borders + place) : 0;
    const uint64_t from =
        border ? gc_min(offset_at(job.segments.offsets, border - 1) / SIZE, place) : place;
    const bool is_long = place - from > tuning::segment_joined_tails;
    long_from[threadIdx.x] = from;
    if (const uint32_t lanes = ballot(is_long); lane() == 0) {
        long_lanes[warp()] = lanes;
    }
    __syncthreads();
    math.with([&](auto op) {
        const auto fold = [&](uint64_t begin, uint64_t end, unsigned step) {
            U value = math.neutral;
#pragma unroll 8
            for (uint64_t i = begin; i < end; i += step) {
                value = op(value, __ldcg(ends.tails + i));
            }
            return value;
        };
        U carry = fold(is_long ? place : from, place, 1);
#pragma unroll 1
        for (unsigned w = 0; w < WARPS; w++) {
            for (uint32_t left = long_lanes[w]; left; left &= left - 1) {
                const unsigned owner = w * 32 + __ffs((int)left) - 1;
                const U value =
                    warp_scan(op, fold(long_from[owner] + threadIdx.x, first + owner, THREADS));
                if (lane() == 31) {
                    sums[warp()] = value;
                }
                __syncthreads();
#pragma unroll 1
                for (unsigned k = 0; threadIdx.x == owner && k < WARPS; k++) {
                    carry = op(carry, sums[k]);
                }
                __syncthreads();
            }
        }
        if (from < place) {
            totals[border - 1] = op(carry, __ldcg(totals + border - 1));
        }
    });
}

// The grid also checks the offsets.
template <class U>
__global__ __launch_bounds__(THREADS) void join_kernel(GC_PARAMETER gc_segments_job job,
                                                       monoid<U> math, tile_ends<U> ends,
                                                       gc_faults faults) {
    join_tails(job, math, ends, (uint64_t)blockIdx.x * THREADS);
    gc_report(faults, check_segments(job));
}

// The work of both kernels, for at most THREADS warp tiles.
template <class U>
__global__ __launch_bounds__(THREADS, 1) void few_totals_kernel(GC_PARAMETER scan_plan<U> plan,
                                                                GC_PARAMETER gc_segments_job job,
                                                                tile_ends<U> ends, zeros finished) {
    finished.tidy();
    scan_lone_tile<U, false, true>(plan, ends);
    gc_report(plan.faults, check_segments(job));
    if (is_last_block(finished.words, gridDim.x)) {
        join_tails(job, plan.math, ends, 0);
    }
}

} // namespace gc
