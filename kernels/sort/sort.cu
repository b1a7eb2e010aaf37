// A stable sort of unsigned keys, with a value for each: a radix sort from the lowest digit up.
//
//   cub.cuh         CUB's onesweep, for a fixed length, all keys kept, and 32-bit places as values
//   sort_passes.cu  ours, for a live length, a limit on the keys, a payload, or 2^31 keys and more
//
// With a limit, ours makes only the passes that the limit needs, drops the keys past it, and can
// count each key's run as it writes. The search is an item operation.
#include "items.cuh"
#include "sort.cuh"

namespace gc {

void cuda_sort(gc_task *task, const gc_sort_job *job) {
    if (job->bounded || job->payload || gc_is_live(&job->length) || job->length.bound > INT32_MAX ||
        gc_size(job->moved.type) == 8) {
        sort_in_passes(task, *job);
    } else if (job->length.bound) {
        job->sorted.type == GPUCOLL_U32 ? sort_with_cub<uint32_t>(task, *job)
                                        : sort_with_cub<uint64_t>(task, *job);
    }
}

} // namespace gc

extern "C" const gc_sort_ops gc_cuda_sort_ops = {GC_SORT_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                     GC_SORT_ITEMS(GC_ITEM_ENTRY)};
