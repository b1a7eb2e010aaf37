// A stable sort of integer keys, with a value for each, and the search of sorted keys.
//
//   sort_short.cu   a few thousand keys, by counting those before each
//   sort_passes.cu  a radix sort from the lowest digit up, with one read of the keys for each pass
//   search.cu       a binary search, or for many queries a tree
//
// With a limit, a sort plans only the passes that the limit needs, drops the keys past it, and can
// count each key's run as it writes.
#include "scan/count_scan_write.cuh"
#include "sort.cuh"
#include <optional>

namespace gc {

void cuda_sort(gc_task *task, const gc_sort_job *job) {
    std::optional<count_scan_write> sums;
    if (job->sizes) {
        sums.emplace(task, 0, job->limit, 0);
    }
    const uint64_t most_short = tuned(task).sort_short_bytes / gc_size(job->keys.type);
    job->length.bound <= most_short ? sort_short(task, *job) : sort_in_passes(task, *job);
    if (sums) {
        sums->sum(job->sizes, job->starts, gc_fixed(job->limit), nullptr);
    }
}

} // namespace gc

extern "C" const gc_sort_ops gc_cuda_sort_ops = {GC_SORT_OPERATIONS(GC_LAUNCHER_ENTRY)};
