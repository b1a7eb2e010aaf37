// Reduces a short batch of single numbers by offsets in one launch. Each block checks all the
// offsets for itself, and the last to finish joins the parts. The terms are combined in the order
// that separate launches give.
#pragma once

#include "common/zeros.cuh"
#include "reducer.cuh"

namespace gc {

struct few_segments {
    rows_level levels[2];
    uint64_t *firsts;
    uint64_t empty_cell;

    // Notes where this block's tiles start. The last block also fills the empty segments.
    GC_DEVICE gc_fault open(unsigned n) const {
        const gc_rows_job &job = levels[0].job;
        const auto count = (unsigned)gc_segments_now(&job.segments);
        const auto tiles_before = [](uint64_t term) {
            return (unsigned)gc_div_up(term, MOST_TERMS);
        };
        const unsigned first_tile = blockIdx.x * BLOCK_WARPS;
        gc_fault fault = 0;
        if (threadIdx.x == 0) {
            firsts[tiles_before(n)] = (uint64_t)count - 1;
            fault = gc_check_offset(&job.segments, 0, n) | gc_check_offset(&job.segments, count, n);
        }
        constexpr int N = tuning::offsets_at_once;
#pragma unroll 1
        for (unsigned first = threadIdx.x * N; first < count; first += blockDim.x * N) {
            uint64_t offsets[N + 1];
#pragma unroll
            for (int k = 0; k <= N; k++) {
                offsets[k] = gc_index(&job.segments.offsets, min(first + k, count));
            }
#pragma unroll
            for (int k = 0; k < N; k++) {
                const uint64_t begin = offsets[k], end = offsets[k + 1];
                if (begin > end || end > n) {
                    fault = GC_BAD_OFFSETS;
                } else if (begin < end) {
                    const unsigned stop = min(tiles_before(end), first_tile + BLOCK_WARPS + 1);
                    for (unsigned t = max(tiles_before(begin), first_tile); t < stop; t++) {
                        firsts[t] = first + k;
                    }
                } else if (first + k < count && blockIdx.x == gridDim.x - 1) {
                    gc_store_bits(job.out.data, gc_size(job.out.type), first + k, empty_cell);
                }
            }
        }
        return fault;
    }
};

template <class U>
__global__ __launch_bounds__(32 * BLOCK_WARPS) void few_segments_kernel(
    GC_PARAMETER few_segments plan, GC_PARAMETER monoid<U> math, zeros finished, gc_faults faults) {
    __shared__ tile_terms<U, 1> terms[BLOCK_WARPS];
    finished.tidy();
    auto n = (unsigned)gc_length_now(&plan.levels[0].job.length);
    gc_fault fault = plan.open(n);
    const bool has_bad_offsets = __syncthreads_or((int)fault);
    unsigned tile = blockIdx.x * BLOCK_WARPS + warp();
#pragma unroll 1
    for (int level = 0; !has_bad_offsets; level++) {
        const auto tiles = (unsigned)gc_div_up(n, MOST_TERMS);
        if (tile < tiles) {
            const unsigned valid = min(n - tile * MOST_TERMS, MOST_TERMS);
            fault |= row_reducer<U, 1>{plan.levels[level], math,     terms[warp()], tile, valid,
                                       tiles > 1,          {1, 0, 1}}
                         .run();
        }
        if (tiles <= 1 || !is_last_block(finished.words, gridDim.x)) {
            break;
        }
        n = 2 * tiles;
        tile = warp();
    }
    gc_report(faults, fault);
}

} // namespace gc
