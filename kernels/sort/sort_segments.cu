// Sorts short segments in shared memory, and lists the long ones for the passes.
#include "common/segments.cuh"
#include "passes.cuh"
#include "sort.cuh"
#include "window_sorter.cuh"

namespace gc {
namespace {

// A warp's offsets ascend, so lanes that share a word are neighbours, and one of them writes it.
// Only the words of its first lane and its last can be another warp's too.
GC_DEVICE void mark_heads(uint32_t *heads, uint64_t offset, bool marks) {
    const uint64_t word = marks ? offset / 32 : GC_NO_INDEX;
    const uint32_t cuts = ballot(word != from_below(word, 1));
    const uint32_t bits =
        warp_scan([](uint32_t x, uint32_t y) { return x | y; }, 1U << offset % 32, cuts);
    if (marks && cuts >> lane() & 2 && cuts & (2 * lanes_below() + 1)) {
        heads[word] = bits;
    } else if (marks && (lane() == 31 || cuts >> lane() & 2)) {
        atomicOr(heads + word, bits);
    }
}

GC_DEVICE void list_long(const segment_list &list, gc_range range, unsigned tile) {
    const uint64_t length = range.end - range.begin;
    const uint64_t before =
        gpucoll_detail_add64(&list.counts->listed, 1ULL << 32 | gc_div_up(length, tile));
    // Only bad offsets make more.
    if (before >> 32 < list.most) {
        sort_survey *survey = list.survey(before >> 32);
        survey->origin = range.begin;
        survey->kept = length;
        survey->first_tile = (uint32_t)before;
    }
}

// Zeroes the rest of the listed segments' surveys. The whole grid calls.
GC_DEVICE void clear_surveys(const segment_list &list) {
    constexpr unsigned FIRST = offsetof(sort_survey, ended) / sizeof(uint64_t);
    for (uint64_t s = blockIdx.x; s < list.segments(); s += gridDim.x) {
        for (unsigned i = FIRST + threadIdx.x; i < list.survey_words; i += blockDim.x) {
            reinterpret_cast<uint64_t *>(list.survey(s))[i] = 0;
        }
    }
}

__global__ __launch_bounds__(THREADS) void list_kernel(GC_PARAMETER gc_segments segments,
                                                       gc_length length,
                                                       GC_PARAMETER segment_list list,
                                                       unsigned tile, gc_faults faults) {
    const uint64_t count = gc_segments_now(&segments);
    const gc_fault fault =
        for_segments(segments, gc_length_now(&length), [&](uint64_t s, gc_range range) {
            mark_heads(list.heads, range.begin, s <= count);
            if (range.end - range.begin > list.window) {
                list_long(list, range, tile);
            }
        });
    if (fault) {
        list.counts->has_bad_offsets = 1;
    }
    gc_report(faults, fault);
}

template <class Key, unsigned Threads>
__global__ __launch_bounds__(Threads, Threads == THREADS
                                          ? COMPILED.sort_window_blocks
                                          : 1) void window_kernel(GC_PARAMETER gc_sort_job job,
                                                                  gc_key_rule rule,
                                                                  segment_list list) {
    using sorter = window_sorter<Key, Threads>;
    extern __shared__ uint4 memory[];
    if (list.counts->has_bad_offsets) {
        return;
    }
    clear_surveys(list);
    for_tiles<sorter::WINDOW>(gc_length_now(&job.length), [&](uint64_t base, unsigned) GC_IN_LINE {
        reinterpret_cast<sorter *>(memory)->sort(job, rule, list.heads, base);
    });
}

struct window_variant {
    void (*kernel)(gc_sort_job, gc_key_rule, segment_list);
    unsigned threads;
    size_t bytes;

    unsigned keys() const { return threads * tuning::sort_window_keys; }
};

template <class Key, unsigned Threads> window_variant variant_of() {
    return {window_kernel<Key, Threads>, Threads, sizeof(window_sorter<Key, Threads>)};
}

// The large window is the slower, so it serves only where it spares many segments the passes.
template <class Key> window_variant pick_window_for(const gc_task *task, const gc_sort_job &job) {
    const window_variant small = variant_of<Key, THREADS>();
    const window_variant large = variant_of<Key, tuning::sort_large_window_threads>();
    const uint64_t mean = job.length.bound / gc_max(gc_most_segments(&job.segments), 1);
    return mean > small.keys() && mean <= large.keys() && large.bytes <= dynamic_shared_bytes(task)
               ? large
               : small;
}

window_variant pick_window(const gc_task *task, const gc_sort_job &job) {
    return gc_size(job.keys.type) == 8 ? pick_window_for<uint64_t>(task, job)
                                       : pick_window_for<uint32_t>(task, job);
}

} // namespace

segment_list list_segments(gc_task *task, const gc_sort_job &job, unsigned tile,
                           uint64_t survey_words) {
    const uint64_t n = job.length.bound;
    const uint64_t offsets = gc_most_segments(&job.segments) + 1;
    segment_list list = {};
    list.survey_words = survey_words;
    list.window = pick_window(task, job).keys();
    list.most = gc_min(offsets, n / (list.window + 1));
    constexpr uint64_t TALLY_WORDS = sizeof *list.counts / sizeof(uint64_t);
    const uint64_t head_words = (n + 2 * list.window) / 64 + 1;
    const uint64_t cleared = TALLY_WORDS + head_words + survey_words;
    const uint64_t owner_words = list.most ? (n / tile + list.most) / 2 + 1 : 0;
    uint64_t *words = scratch<uint64_t>(task, cleared + list.most * survey_words + owner_words);
    if (words) {
        list.counts = reinterpret_cast<segment_list::tally *>(words);
        list.heads = reinterpret_cast<uint32_t *>(words + TALLY_WORDS);
        list.surveys = words + cleared;
        list.owners = reinterpret_cast<uint32_t *>(list.surveys + list.most * survey_words);
    }
    clear(task, words, cleared * sizeof *words);
    launch(task, list_kernel, {blocks_for(task, gc_div_up(offsets, OFFSETS_TILE), true)},
           job.segments, job.length, list, tile, task->faults);
    return list;
}

void sort_short_segments(gc_task *task, const gc_sort_job &job, const segment_list &list) {
    const window_variant window = pick_window(task, job);
    launch(task, window.kernel,
           {blocks_for(task, job.length, window.keys()), window.threads, window.bytes}, job,
           gc_ordered_rule(job.keys.type, job.descending), list);
}

} // namespace gc
