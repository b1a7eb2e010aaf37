// Sorts short segments in shared memory, and lists the long ones for the passes.
#include "common/tile.cuh"
#include "sort.cuh"
#include "window_sorter.cuh"

namespace gc {
namespace {

// Without `firsts`, the grid also checks the offsets.
template <class Key, unsigned Threads>
__global__ __launch_bounds__(Threads, Threads == THREADS
                                          ? COMPILED.sort_window_blocks
                                          : 1) void window_kernel(GC_PARAMETER gc_sort_job job,
                                                                  gc_key_rule rule,
                                                                  GC_PARAMETER segment_list list,
                                                                  const uint64_t *firsts,
                                                                  zeros memory, gc_faults faults) {
    await_earlier_work();
    using sorter = window_sorter<Key, Threads>;
    extern __shared__ uint4 room[];
    const border_index index = {job.segments, firsts, gc_length_now(&job.length)};
    memory.tidy();
    for_tiles<sorter::WINDOW>(index.n, [&](uint64_t base, unsigned) GC_IN_LINE {
        reinterpret_cast<sorter *>(room)->sort(job, rule, list, index, base);
    });
    if (!firsts) {
        check_offsets(job.segments, index.n, faults, list.bad_offsets());
    }
}

struct window_variant {
    void (*kernel)(gc_sort_job, gc_key_rule, segment_list, const uint64_t *, zeros, gc_faults);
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

uint64_t most_long_segments(const gc_task *task, const gc_sort_job &job) {
    const unsigned window = pick_window(task, job).keys();
    return job.segments.each && job.segments.each <= window
               ? 0
               : gc_min(gc_most_segments(&job.segments), job.length.bound / (window + 1));
}

void sort_short_segments(gc_task *task, const gc_sort_job &job, const segment_list &list,
                         zeros memory) {
    const window_variant window = pick_window(task, job);
    const uint64_t windows = gc_div_up(job.length.bound, window.keys());
    const uint64_t checking =
        job.segments.each
            ? 0
            : job.segments.length.bound / (tuning::offsets_at_once * window.threads) + 1;
    const uint64_t blocks = gc_max(windows, checking);
    const bool is_short = blocks_at_most(task, blocks, tuned(task).sort_window_blocks) == blocks;
    const uint64_t *firsts =
        is_short || job.segments.each
            ? nullptr
            : find_borders(task, job.segments, job.length, window.keys(), list.bad_offsets());
    launch(task, window.kernel,
           {firsts ? blocks_for(task, gc_max(windows, 1), gc_is_live(&job.length)) : blocks,
            window.threads, window.bytes},
           job, gc_ordered_rule(job.keys.type, job.descending), list, firsts, memory, task->faults);
}

} // namespace gc
