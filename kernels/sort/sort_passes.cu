// A radix sort that reads its keys once to count every digit, and then once for each pass. A pass
// in which all keys have the same digit would move nothing, and returns at once.
#include "common/tile.cuh"
#include "sort.cuh"
#include "tile_sorter.cuh"
#include <algorithm>

namespace gc {
namespace {

template <class Key, class Value> constexpr int large_keys() {
    constexpr size_t BYTES = sizeof(Key) + (std::is_same_v<Value, no_value> ? 0 : sizeof(Value));
    return (int)std::min(tuning::sort_pair_bytes / BYTES,
                         sizeof(Key) == 4 ? tuning::sort_narrow_keys : tuning::sort_wide_keys) /
           2 * 2;
}

// A large tile aligns its runs to a sector of keys, or of values if those are wider.
template <class Key, class Value>
using large_sorter =
    tile_sorter<Key, Value, uint32_t, tuning::sort_threads, large_keys<Key, Value>(),
                SECTOR_BYTES / std::max(sizeof(Key), sizeof(Value))>;
template <class Key, class Value>
using small_sorter = tile_sorter<Key, Value, uint64_t, THREADS, tuning::sort_small_keys, 1>;

// Turns each pass's counts into the places where its digits start, and lists the passes to make.
GC_DEVICE void close_survey(const sort_plan &plan) {
    __shared__ uint64_t warp_totals[WARPS];
    sort_survey *survey = plan.survey();
    uint64_t counts[MAX_PASSES];
#pragma unroll
    for (unsigned pass = 0; pass < MAX_PASSES; pass++) {
        counts[pass] = pass < plan.passes ? __ldcg(&survey->starts[pass][threadIdx.x]) : 0;
    }
    uint64_t needed = 0;
    uint64_t kept = 0;
#pragma unroll
    for (unsigned pass = 0; pass < MAX_PASSES; pass++) {
        if (pass < plan.passes) {
            const uint64_t through = warp_prefix_sum(counts[pass]);
            const warp_place<uint64_t> place = sum_warps(warp_totals, from_lane(through, 31));
            survey->starts[pass][threadIdx.x] = place.before + through - counts[pass];
            kept = place.total;
            needed |= (uint64_t)!__syncthreads_or(counts[pass] == kept) << pass;
        }
    }
    if (threadIdx.x == 0) {
        survey->needed = needed ? needed : 1;
        survey->kept = kept;
        if (plan.to.count) {
            *plan.to.count = kept;
        }
    }
}

// It also clears the first pass's look-back, `state_quads` of it for each tile of `tile` keys.
template <class Key>
__global__ __launch_bounds__(THREADS, COMPILED.sort_survey_blocks) void survey_kernel(
    GC_PARAMETER sort_plan plan, unsigned tile, unsigned state_quads, gc_faults faults) {
    constexpr int N = tuning::sort_survey_bytes / sizeof(Key);
    using keys_type = tile_keys<Key, THREADS, N>;
    static_assert(THREADS == DIGITS);
    __shared__ uint32_t counts[sizeof(Key)][DIGITS];
    const uint64_t n = gc_length_now(&plan.length);
    plan.memory.tidy();
#pragma unroll
    for (unsigned pass = 0; pass < sizeof(Key); pass++) {
        counts[pass][threadIdx.x] = 0;
    }
    for (uint64_t i = blockIdx.x * THREADS + threadIdx.x; i < gc_div_up(n, tile) * state_quads;
         i += gridDim.x * THREADS) {
        static_cast<uint4 *>(plan.states[0])[i] = {};
    }
    __syncthreads();
    for_tiles<keys_type::TILE>(n, [&](uint64_t base, unsigned valid) {
        keys_type keys;
        gc_report(faults, keys.template load<true>(plan.from, base, valid));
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
    });
    __syncthreads();
    for (unsigned pass = 0; pass < plan.passes; pass++) {
        if (const uint32_t count = counts[pass][threadIdx.x]) {
            gpucoll_detail_add64(&plan.survey()->starts[pass][threadIdx.x], count);
        }
    }
    if (is_last_block(&plan.survey()->ended, gridDim.x)) {
        close_survey(plan);
    }
}

template <class Sorter>
__global__
__launch_bounds__(Sorter::THREADS,
                  Sorter::THREADS == THREADS
                      ? COMPILED.sort_small_blocks
                      : COMPILED.sort_blocks) void pass_kernel(GC_PARAMETER sort_plan plan,
                                                               unsigned number) {
    extern __shared__ uint4 memory[];
    if (plan.survey()->needed >> number & 1) {
        reinterpret_cast<Sorter *>(memory)->sort(plan, number);
    }
}

template <class Key, class Value, class Sorter>
void sort_with(gc_task *task, const gc_sort_job &job) {
    const tuning figures = tuned(task);
    const uint64_t n = job.length.bound;
    const uint64_t tiles = gc_div_up(n, Sorter::TILE);
    sort_plan plan = {};
    plan.from = key_filter::of(job);
    plan.length = job.length;
    plan.payload = job.payload;
    plan.to = sort_outputs::of(job);
    unsigned bits = 64 - __builtin_clzll(plan.from.largest | 1);
    plan.passes = (unsigned)gc_div_up(bits, DIGIT_BITS);
    for (unsigned pass = 0, shift = 0; pass < plan.passes; pass++) {
        const unsigned width = (bits - shift) / (plan.passes - pass);
        const bool has_sign = pass + 1 == plan.passes && gc_is_signed(job.sorted.type);
        plan.digit[pass] = {shift, (1U << width) - 1, has_sign ? DIGITS / 2 : 0};
        shift += width;
    }
    // The last pass that writes keys writes them to `sorted`.
    plan.keys[job.drops_keys] = job.sorted.data;
    plan.keys[!job.drops_keys] =
        plan.passes > 1U + job.drops_keys ? scratch<Key>(task, n) : nullptr;
    plan.values[0] = job.moved.data;
    plan.values[1] = plan.passes > 1 && job.moved.type ? scratch<Value>(task, n) : nullptr;
    auto *states = scratch<typename Sorter::place_type>(task, 2 * tiles * DIGITS);
    plan.states[0] = states;
    plan.states[1] = states + tiles * DIGITS;
    with_zeros(task, sort_survey::words_for(plan.passes), [&](zeros memory) {
        plan.memory = memory;
        // A block's counts have 32 bits.
        const uint64_t surveyed = gc_div_up(n, THREADS * tuning::sort_survey_bytes / sizeof(Key));
        const uint64_t blocks =
            gc_max(blocks_at_most(task, surveyed, figures.sort_survey_blocks), (n >> 31) + 1);
        launch(task, survey_kernel<Key>, {blocks}, plan, Sorter::TILE,
               DIGITS * sizeof *states / sizeof(uint4), task->faults);
    });
    if (job.sizes) {
        clear(task, job.sizes, job.limit * sizeof *job.sizes);
    }
    const unsigned each =
        Sorter::THREADS == THREADS ? figures.sort_small_blocks : figures.sort_blocks;
    for (unsigned pass = 0; pass < plan.passes; pass++) {
        launch(task, pass_kernel<Sorter>,
               {blocks_at_most(task, tiles, each), Sorter::THREADS, sizeof(Sorter)}, plan, pass);
    }
}

// Pairs of 16 bytes come only with 2^32 keys or vectors, and are not worth a large tile's code.
template <class Key, class Value> void sort_as(gc_task *task, const gc_sort_job &job) {
    if constexpr (sizeof(Key) + sizeof(Value) < 16) {
        using large = large_sorter<Key, Value>;
        const gc_gpu *gpu = gc_gpu_of(task);
        const uint64_t n = job.length.bound;
        if (sizeof(large) <= gpu->shared_bytes - STATIC_SHARED_BYTES &&
            n <= digit_look_back<uint32_t>::VALUE &&
            n >= (uint64_t)gpu->multiprocessors * tuned(task).sort_large_keys_each) {
            return sort_with<Key, Value, large>(task, job);
        }
    }
    sort_with<Key, Value, small_sorter<Key, Value>>(task, job);
}

// Narrow places are the cheaper to carry through every pass.
template <class Key> void sort_by(gc_task *task, const gc_sort_job &job) {
    if (!job.moved.type) {
        sort_as<Key, no_value>(task, job);
    } else if (gc_size(job.moved.type) == 8 && (job.payload || job.length.bound > UINT32_MAX)) {
        sort_as<Key, uint64_t>(task, job);
    } else {
        sort_as<Key, uint32_t>(task, job);
    }
}

} // namespace

void sort_in_passes(gc_task *task, const gc_sort_job &job) {
    gc_size(job.sorted.type) == 4 ? sort_by<uint32_t>(task, job) : sort_by<uint64_t>(task, job);
}

} // namespace gc
