// A radix sort that reads its keys once to count every digit, and then once for each pass. A pass
// in which all keys have the same digit would move nothing, and is skipped.
#include "sort.cuh"
#include "survey.cuh"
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

template <class Sorter>
__global__ __launch_bounds__(Sorter::THREADS,
                             COMPILED.sort_threads_each /
                                 Sorter::THREADS) void pass_kernel(GC_PARAMETER sort_plan plan,
                                                                   unsigned number) {
    await_earlier_work();
    extern __shared__ uint4 memory[];
    if (plan.survey()->needed >> number & 1) {
        reinterpret_cast<Sorter *>(memory)->sort(plan, number);
    }
}

// A plan that has no memory yet.
sort_plan plan_digits(const gc_sort_job &job) {
    sort_plan plan = {};
    plan.from = key_filter::of(job);
    plan.length = job.length;
    plan.payload = job.payload;
    plan.to = sort_outputs::of(job);
    const gc_key_rule rule = gc_key_rule_of(job.sorted.type);
    plan.infinity = rule.infinity;
    const unsigned bits = floor_log2(plan.from.largest | 1) + 1;
    plan.passes = (unsigned)gc_div_up(bits, DIGIT_BITS);
    for (unsigned pass = 0, shift = 0; pass < plan.passes; pass++) {
        const unsigned width = (bits - shift) / (plan.passes - pass);
        const unsigned mask = (1U << width) - 1;
        const unsigned sign = (unsigned)(rule.sign >> shift) & mask;
        plan.digit[pass] = {shift, mask, job.descending ? sign ^ mask : sign};
        shift += width;
    }
    return plan;
}

template <class Key, class Value, class Sorter>
void sort_with(gc_task *task, const gc_sort_job &job) {
    const tuning figures = tuned(task);
    const uint64_t n = job.length.bound;
    sort_plan plan = plan_digits(job);
    const uint64_t survey_words = sort_survey::words_for(plan.passes);
    if (job.segments.offsets.type) {
        const uint64_t most = most_long_segments(task, job);
        plan.list = {nullptr,      scratch<uint64_t>(task, most * survey_words),
                     survey_words, most,
                     Sorter::TILE, scratch<uint32_t>(task, n / Sorter::TILE + most)};
    }
    const uint64_t tiles = gc_div_up(n, Sorter::TILE) + plan.list.most;
    // The last pass that writes keys writes them to `sorted`, if they fit there.
    const bool spares_sorted = job.drops_keys && plan.to.key_size == sizeof(Key);
    plan.keys[spares_sorted] = job.sorted.data;
    plan.keys[!spares_sorted] = plan.passes > 1U + spares_sorted ? scratch<Key>(task, n) : nullptr;
    plan.values[0] = job.moved.data;
    plan.growth = job.moved.type ? gc_size(job.moved.type) - sizeof(Value) : 0;
    plan.values[1] = plan.passes > 1 && job.moved.type ? scratch<Value>(task, n) : nullptr;
    auto *states = scratch<typename Sorter::place_type>(task, 2 * tiles * DIGITS);
    plan.states[0] = states;
    plan.states[1] = states + tiles * DIGITS;
    // A block's counts have 32 bits.
    const uint64_t blocks =
        gc_max(blocks_at_most(task, gc_div_up(n, surveyor<Key>::TILE), figures.sort_survey_blocks),
               (n >> 31) + 1);
    const auto survey = [&](auto kernel) {
        launch(task, kernel, {blocks}, plan, Sorter::TILE, DIGITS * sizeof *states / sizeof(uint4),
               task->faults);
    };
    if (job.segments.offsets.type) {
        // The survey of all keys needs no digits, and the list's tally takes their place.
        constexpr uint64_t OWN = offsetof(sort_survey, starts) / sizeof(uint64_t);
        with_zeros(task, OWN + sizeof(segment_list::tally) / sizeof(uint64_t), [&](zeros memory) {
            plan.memory = memory;
            plan.list.counts = reinterpret_cast<segment_list::tally *>(memory.words + OWN);
            sort_short_segments(task, job, plan.list, memory);
        });
        survey(survey_segments_kernel<Key>);
    } else {
        with_zeros(task, survey_words, [&](zeros memory) {
            plan.memory = memory;
            survey(survey_kernel<Key>);
        });
    }
    if (job.sizes) {
        clear(task, job.sizes, job.limit * sizeof *job.sizes);
    }
    const shape grid = {blocks_at_most(task, tiles, figures.sort_threads_each / Sorter::THREADS),
                        Sorter::THREADS, sizeof(Sorter)};
    for (unsigned pass = 0; pass < plan.passes; pass++) {
        launch(task, pass_kernel<Sorter>, grid, plan, pass);
    }
}

// Pairs of 16 bytes come only with 2^32 keys or vectors, and are not worth a large tile's code.
template <class Key, class Value> void sort_as(gc_task *task, const gc_sort_job &job) {
    if constexpr (sizeof(Key) + sizeof(Value) < 16) {
        using large = large_sorter<Key, Value>;
        const gc_gpu *gpu = gc_gpu_of(task);
        const uint64_t n = job.length.bound;
        if (sizeof(large) <= dynamic_shared_bytes(task) && n <= digit_look_back<uint32_t>::VALUE &&
            n >= (uint64_t)gpu->multiprocessors * tuned(task).sort_large_keys_each &&
            n / large::TILE >= (job.segments.offsets.type ? gc_most_segments(&job.segments) : 0)) {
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
    gc_size(job.sorted.type) <= 4 ? sort_by<uint32_t>(task, job) : sort_by<uint64_t>(task, job);
}

} // namespace gc
