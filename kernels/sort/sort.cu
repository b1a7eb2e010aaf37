// A stable sort of keys, with a value for each; the first keys of segments; and the search of
// sorted keys.
//
//   sort_tiles.cu     up to tens of thousands of keys: tiles by counting, then a search of each
//   sort_passes.cu    Onesweep: a radix sort, lowest digit first, that reads each key once a pass
//   sort_segments.cu  short segments, in shared memory; it lists the long ones for the passes
//   top.cu            the first keys, in registers or by a tree of minima
//   search.cu         a binary search, or for many queries a tree
//
// With a limit, a sort plans only the passes that the limit needs, drops the keys past it, and can
// count each key's run as it writes.
#include "items.cuh"
#include "passes.cuh"
#include "scan/count_scan_write.cuh"
#include "sort.cuh"
#include <optional>

namespace gc {

void cuda_sort(gc_task *task, const gc_sort_job *job) {
    std::optional<count_scan_write> sums;
    if (job->sizes) {
        sums.emplace(task, 0, job->limit, 0);
    }
    const uint64_t n = job->length.bound;
    if (job->segments.offsets.type && !most_long_segments(task, *job)) {
        sort_short_segments(task, *job, {}, {});
    } else if (!job->segments.offsets.type &&
               n <= blocks_at_most(task, tuning::sort_tiles_most, tuning::sort_tiles_each)) {
        sort_tiles(task, *job);
    } else {
        sort_in_passes(task, *job);
    }
    if (sums) {
        sums->sum(job->sizes, job->starts, gc_fixed(job->limit), nullptr);
    }
}

} // namespace gc

extern "C" const gc_sort_ops gc_cuda_sort_ops = {GC_SORT_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                     GC_SORT_ITEMS(GC_ITEM_ENTRY) gc::can_top};
