// The arithmetic of a scan on one warp tile. The whole warp calls each function.
#pragma once

#include "common/lane_sums.cuh"
#include "common/monoid.cuh"
#include "scan.cuh"
#include "segments/borders.cuh"

namespace gc {

template <class U> struct scan_plan {
    monoid<U> math;

    const uint64_t *firsts = nullptr; // for segments; see border_index
    input_form form;
    gc_faults faults;
    gc_scan_job job;

    scan_plan(const gc_task *task, const gc_scan_job &job)
        : math(job.op, job.in.type), form(job.in), faults(task->faults), job(job) {}
};

inline bool is_plain_sum(const gc_scan_job &job) {
    return job.op == GPUCOLL_OP_ADD && gc_is_plain(&job.in);
}

// The items of check_segments, within another kernel. The whole grid calls, and each block's first
// `threads` take part.
GC_DEVICE gc_fault check_segments(const gc_segments_job &job, unsigned threads) {
    const uint64_t n = gc_length_now(&job.items.length);
    gc_fault fault = 0;
    const bool takes_part = threadIdx.x < threads && !job.segments.each;
    for (uint64_t i = (uint64_t)blockIdx.x * threads + threadIdx.x; i <= n && takes_part;
         i += (uint64_t)gridDim.x * threads) {
        fault |= gc_check_segments_item(&job, i, n);
    }
    return fault;
}

template <class U> GC_DEVICE uint32_t group_heads(uint32_t width, uint64_t base) {
    constexpr unsigned PER_LANE = warp_tile<U>::PER_LANE;
    if (width >= PER_LANE) {
        return (((unsigned)base + lane() * PER_LANE) & (width - 1)) == 0;
    }
    const uint32_t pattern = width == 1   ? 0xFFFF
                             : width == 2 ? 0x5555
                             : width == 4 ? 0x1111
                                          : 0x0101;
    return pattern & ((1U << PER_LANE) - 1);
}

// `Segmented` is false where the whole input is one segment. `Sum` is true for sums of a plain
// array, the common case, which so gets short code of its own.
template <class U, bool Segmented, bool Sum> struct scanner {
    static constexpr unsigned PER_LANE = warp_tile<U>::PER_LANE;

    const scan_plan<U> &plan;
    uint64_t n;
    U seed;  // what comes before each segment
    U start; // what an exclusive scan writes there

    static GC_DEVICE scanner of(const scan_plan<U> &plan) {
        const U *init = static_cast<const U *>(plan.job.init);
        return {plan, gc_length_now(&plan.job.length), init ? *init : plan.math.neutral,
                init ? *init : plan.math.identity};
    }

    GC_DEVICE bool has_segments() const { return Segmented && !plan.job.width; }

    GC_DEVICE border_index borders() const { return {plan.job.segments, plan.firsts, n}; }

    // With no element, no warp tile writes the total.
    GC_DEVICE void close_if_empty() const {
        if (!Segmented && !n && plan.job.totals && blockIdx.x + threadIdx.x == 0) {
            *static_cast<U *>(plan.job.totals) = start;
        }
    }

    GC_DEVICE warp_tile<U> tile_at(uint4 *quads, uint64_t base) const {
        return warp_tile<U>::at(quads, base, n);
    }

    // Once the warp tile's request has arrived.
    GC_DEVICE gc_fault evaluate(const warp_tile<U> &tile) const {
        __syncwarp();
        return Sum || gc_is_plain(&plan.job.in) ? 0 : tile.evaluate(plan.job.in, plan.form);
    }

    template <class Op> GC_DEVICE U fold(Op op, U value, uint32_t heads, U (&x)[PER_LANE]) const {
#pragma unroll
        for (int k = 0; k < PER_LANE; k++) {
            x[k] = value = op(Segmented && heads >> k & 1 ? seed : value, x[k]);
        }
        return value;
    }

    GC_DEVICE lane_sums<U> sum(const warp_tile<U> &tile, uint32_t heads) const {
        U x[PER_LANE];
        tile.read(x);
        lane_sums<U> sums;
        plan.math.template with<Sum>([&](auto op) {
            sums = lane_sums<U>::of(op, fold(op, plan.math.neutral, heads, x),
                                    Segmented ? ballot(heads) : 0);
        });
        return sums;
    }

    // From a tile of inclusive results. A segment's is written at the border after it, for which
    // `carry` is the result before the tile.
    GC_DEVICE void write_totals(const warp_tile<U> &tile, U carry) const {
        constexpr unsigned SIZE = warp_tile<U>::SIZE;
        const gc_scan_job &job = plan.job;
        U *totals = static_cast<U *>(job.totals);
        if (has_segments()) {
            visit_borders<SIZE>(job.segments, borders().template range_of<SIZE>(tile.base),
                                tile.base, [&](uint64_t j, unsigned i) {
                                    if (j && offset_at(job.segments, j - 1) != tile.base + i) {
                                        totals[j - 1] = i ? tile[i - 1] : carry;
                                    }
                                });
        } else if (Segmented) {
            const int shift = __ffs((int)job.width) - 1;
            const uint64_t end = tile.base + tile.valid;
            for (uint64_t g = (tile.base >> shift) + lane(); g << shift < end; g += 32) {
                if (const uint64_t stop = gc_min((g + 1) << shift, n); stop <= end) {
                    totals[g] = tile[(unsigned)(stop - 1 - tile.base)];
                }
            }
        } else if (lane() == 0) {
            *totals = tile[tile.valid - 1];
        }
        __syncwarp();
    }

    GC_DEVICE void finish(const warp_tile<U> &tile, uint32_t heads, lane_sums<U> sums,
                          U carry) const {
        U x[PER_LANE];
        U before;
        tile.read(x);
        plan.math.template with<Sum>([&](auto op) {
            before = sums.before(op, carry);
            fold(op, before, heads, x);
        });
        write(tile, heads, x, before, carry);
    }

    // Writes the outputs, given the lane's inclusive results, and those before the lane and the
    // tile.
    GC_DEVICE void write(const warp_tile<U> &tile, uint32_t heads, U (&x)[PER_LANE], U before,
                         U carry) const {
        const gc_scan_job &job = plan.job;
        if (job.totals && (Segmented || tile.base + tile.valid == n)) {
            tile.write(x);
            write_totals(tile, carry);
        }
        if (!job.out) {
            return;
        }
        if (job.exclusive) {
            heads = Segmented ? heads : tile.base + lane() == 0;
#pragma unroll
            for (int k = PER_LANE - 1; k >= 0; k--) {
                x[k] = heads >> k & 1 ? start : k ? x[k ? k - 1 : 0] : before;
            }
        }
        tile.write(x);
        tile.store(static_cast<U *>(job.out));
    }
};

} // namespace gc
