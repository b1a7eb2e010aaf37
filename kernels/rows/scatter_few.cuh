// Scatters a few rows in one launch, with no sort. Each term has a block for each chunk of columns,
// which reads all the targets. That of a target's first term combines all of its terms, in an order
// that depends only on their positions.
#pragma once

#include "arithmetic.cuh"

namespace gc {

template <class U> struct few_rows {
    static constexpr int V = sizeof(uint4) / sizeof(U);
    static constexpr int STRIPES = tuning::rows_few_terms / THREADS;
    using row = lane_cells<U, V, 1>;

    static uint64_t chunks(uint64_t width) { return gc_div_up(width, 32 * V); }

    const gc_rows_job &job;
    const monoid<U> &math;
    const columns at;

    // `terms` has a bit for each of the 32 from `first` on.
    GC_DEVICE void add_terms(row &sum, unsigned first, uint32_t terms) const {
#pragma unroll 1
        while (terms) {
            uint64_t starts[BATCH];
            uint32_t wanted = 0;
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                starts[k] = (first + __ffs((int)terms) - 1) * at.width;
                wanted |= (terms != 0) << k;
                terms &= terms - 1;
            }
            lane_cells<U, V, BATCH> batch;
            batch.load(job.in, at, starts, wanted);
            math.with([&](auto op) {
                batch.for_each([&](int k, int c) {
                    sum.x[0][c] = op(sum.x[0][c], wanted >> k & 1 ? batch.x[k][c] : math.neutral);
                });
            });
        }
    }

    // The whole block calls.
    GC_DEVICE void scatter(unsigned term, unsigned n, uint64_t target) const {
        __shared__ uint32_t matches[WARPS][STRIPES];
        __shared__ row sums[WARPS][32];
        const unsigned first = warp() * STRIPES * 32;
        bool is_later = false;
#pragma unroll
        for (int k = 0; k < STRIPES; k++) {
            const unsigned i = first + k * 32 + lane();
            const bool match = i < n && gc_index(&job.targets, i) == target;
            is_later |= match && i < term;
            if (const uint32_t word = ballot(match); lane() == 0) {
                matches[warp()][k] = word;
            }
        }
        if (__syncthreads_or(is_later)) {
            return;
        }
        row sum = row::filled(math.neutral);
#pragma unroll 1
        for (int k = 0; k < STRIPES; k++) {
            add_terms(sum, first + k * 32, matches[warp()][k]);
        }
        sums[warp()][lane()] = sum;
        __syncthreads();
        if (warp() == 0) {
            const uint64_t start = target * at.width;
            sum.load(job.out, at, &start, 1);
#pragma unroll 1
            for (const auto &parts : sums) {
                row part = parts[lane()];
                part.follow(math, sum);
                sum = part;
            }
            sum.store(job.out, at, &start, 1);
        }
    }
};

template <class U>
__global__ __launch_bounds__(THREADS) void few_rows_kernel(GC_PARAMETER gc_rows_job job,
                                                           GC_PARAMETER monoid<U> math,
                                                           unsigned chunks, uint64_t out_rows,
                                                           gc_faults faults) {
    await_earlier_work();
    constexpr int V = few_rows<U>::V;
    const auto n = (unsigned)gc_length_now(&job.length);
    const unsigned term = blockIdx.x / chunks;
    if (term >= n) {
        return;
    }
    const uint64_t target = gc_index(&job.targets, term);
    if (target >= out_rows) {
        gc_report(faults, threadIdx.x ? 0 : gc_miss(job.targets.type, target));
        return;
    }
    const columns mine = columns::of<V>(job.width, blockIdx.x % chunks * 32 + lane());
    few_rows<U>{job, math, mine}.scatter(term, n, target);
}

} // namespace gc
