// The first kernel of a radix sort, which counts every digit of the keys in one read.
#pragma once

#include "common/tile.cuh"
#include "passes.cuh"

namespace gc {

// A block's counts. The whole block calls each function.
template <class Key> struct surveyor {
    static constexpr int N = tuning::sort_survey_bytes / sizeof(Key);
    static constexpr unsigned TILE = THREADS * N;
    static_assert(THREADS == DIGITS);

    uint32_t counts[sizeof(Key)][DIGITS];
    uint64_t warp_totals[WARPS];

    // Returns whether this thread met a key that `tied` changes.
    GC_DEVICE bool count_tile(const sort_plan &plan, uint64_t base, unsigned valid,
                              gc_faults faults) {
        tile_keys<Key, THREADS, N> keys;
        gc_report(faults, keys.template load<true>(plan.from, base, valid));
        uint32_t ties = 0;
        if (plan.from.folds) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                const Key key = tied(keys.key[k], (Key)plan.infinity);
                ties |= (key != keys.key[k]) << k;
                keys.key[k] = key;
            }
        }
        const bool full = keys.kept == keys.ALL;
#pragma unroll 1
        for (unsigned pass = 0; pass < plan.passes; pass++) {
            const digit_rule digit_of = plan.digit[pass];
            const auto count = [&](auto is_kept) {
#pragma unroll
                for (int k = 0; k < N; k++) {
                    if (is_kept(k)) {
                        atomicAdd(&counts[pass][digit_of(keys.key[k])], 1);
                    }
                }
            };
            full ? count([](int) { return true; })
                 : count([&](int k) { return keys.kept >> k & 1; });
        }
        return ties & keys.kept;
    }

    // Adds the tiles that start every `step` keys in a range to the survey.
    GC_DEVICE void count(const sort_plan &plan, gc_range range, uint64_t step, sort_survey *survey,
                         gc_faults faults) {
#pragma unroll
        for (unsigned pass = 0; pass < sizeof(Key); pass++) {
            counts[pass][threadIdx.x] = 0;
        }
        __syncthreads();
        bool has_ties = false;
        for (uint64_t base = range.begin; base < range.end; base += step) {
            has_ties |= count_tile(plan, base, (unsigned)gc_min(range.end - base, TILE), faults);
        }
        if (__syncthreads_or(has_ties) && threadIdx.x == 0) {
            survey->has_ties = 1;
        }
        for (unsigned pass = 0; pass < plan.passes; pass++) {
            if (const uint32_t count = counts[pass][threadIdx.x]) {
                gpucoll_detail_add64(&survey->starts[pass][threadIdx.x], count);
            }
        }
    }

    // Turns each pass's counts into the places where its digits start, and lists the passes to
    // make.
    GC_DEVICE void close(const sort_plan &plan, sort_survey *survey) {
        uint64_t totals[sizeof(Key)];
#pragma unroll
        for (unsigned pass = 0; pass < sizeof(Key); pass++) {
            totals[pass] = pass < plan.passes ? __ldcg(&survey->starts[pass][threadIdx.x]) : 0;
        }
        const uint64_t origin = survey->origin;
        uint64_t needed = 0;
        uint64_t kept = 0;
#pragma unroll
        for (unsigned pass = 0; pass < sizeof(Key); pass++) {
            if (pass < plan.passes) {
                const prefix_sum<uint64_t> place = block_scan(warp_totals, totals[pass]);
                survey->starts[pass][threadIdx.x] = origin + place.before;
                kept = place.total;
                needed |= (uint64_t)!__syncthreads_or(totals[pass] == kept) << pass;
            }
        }
        if (threadIdx.x == 0) {
            survey->needed = gc_max(needed, 1);
            survey->kept = kept;
            atomicOr(reinterpret_cast<unsigned long long *>(&plan.survey()->needed),
                     survey->needed);
            if (plan.to.count) {
                *plan.to.count = kept;
            }
        }
    }
};

// Clears the first pass's look-back. The whole grid calls.
GC_DEVICE void clear_states(const sort_plan &plan, uint64_t quads) {
    for (uint64_t i = blockIdx.x * THREADS + threadIdx.x; i < quads; i += gridDim.x * THREADS) {
        static_cast<uint4 *>(plan.states[0])[i] = {};
    }
}

// The passes have tiles of `tile` keys, each with `state_quads` of look-back.
template <class Key>
__global__ __launch_bounds__(THREADS, COMPILED.sort_survey_blocks) void survey_kernel(
    GC_PARAMETER sort_plan plan, unsigned tile, unsigned state_quads, gc_faults faults) {
    await_earlier_work();
    __shared__ surveyor<Key> self;
    const uint64_t n = gc_length_now(&plan.length);
    plan.memory.tidy();
    clear_states(plan, gc_div_up(n, tile) * state_quads);
    self.count(plan, {(uint64_t)blockIdx.x * self.TILE, n}, (uint64_t)gridDim.x * self.TILE,
               plan.survey(), faults);
    if (is_last_block(&plan.survey()->ended, gridDim.x)) {
        self.close(plan, plan.survey());
    }
}

// Likewise for listed segments. A block takes consecutive tiles, and notes their owners.
template <class Key>
__global__ __launch_bounds__(THREADS, COMPILED.sort_survey_blocks) void survey_segments_kernel(
    GC_PARAMETER sort_plan plan, unsigned tile, unsigned state_quads, gc_faults faults) {
    await_earlier_work();
    __shared__ surveyor<Key> self;
    const segment_list &list = plan.list;
    const uint64_t tiles = list.counts->has_bad_offsets ? 0 : list.tiles();
    const uint64_t end = tiles * (blockIdx.x + 1) / gridDim.x;
    uint64_t first = tiles * blockIdx.x / gridDim.x;
    clear_states(plan, tiles * state_quads);
    uint64_t segment =
        warp_search(first < end ? list.segments() : 0,
                    [&](uint64_t s) { return list.survey(s)->first_tile <= first; }) -
        1;
    for (; first < end; segment++) {
        sort_survey *survey = list.survey(segment);
        const uint64_t origin = survey->origin;
        const uint64_t length = survey->kept;
        const uint64_t skipped = first - survey->first_tile;
        const uint64_t its_tiles = gc_div_up(length, tile);
        const uint64_t mine = gc_min(its_tiles - skipped, end - first);
        for (uint64_t i = threadIdx.x; i < mine; i += THREADS) {
            list.owners[first + i] = (uint32_t)segment;
        }
        self.count(plan,
                   {origin + skipped * tile, origin + gc_min((skipped + mine) * tile, length)},
                   self.TILE, survey, faults);
        if (is_last_block(&survey->ended, its_tiles, mine)) {
            self.close(plan, survey);
        }
        first += mine;
    }
}

} // namespace gc
