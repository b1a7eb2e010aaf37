// One kernel for each item operation, with a thread for each item.
#include "launch.cuh"

namespace gc {
namespace {

template <class Job, gc_fault Item(const Job *, uint64_t, uint64_t)>
__global__ __launch_bounds__(THREADS) void item_kernel(GC_PARAMETER Job job, gc_faults faults) {
    const uint64_t n = gc_length_now(&job.items.length);
    const uint64_t count = gc_item_count(&job.items, n);
    gc_fault fault = 0;
    for (uint64_t i = (uint64_t)blockIdx.x * THREADS + threadIdx.x; i < count;
         i += (uint64_t)gridDim.x * THREADS) {
        fault |= Item(&job, i, n);
    }
    gc_report(faults, fault);
}

// Items are small, so a block takes many rather than start and end for each.
shape item_grid(const gc_run *run, const gc_items &items) {
    return {blocks_for(run, gc_div_up(gc_item_count(&items, items.length.bound), THREADS), true)};
}

} // namespace
} // namespace gc

#define GC_ITEM_LAUNCHER(name, Job)                                                                \
    void gc_cuda_##name(gc_run *run, const Job *job) {                                             \
        gc::launch(run, gc::item_kernel<Job, gc_##name##_item>, gc::item_grid(run, job->items),    \
                   *job, run->faults);                                                             \
    }
GC_ITEM_OPERATIONS(GC_ITEM_LAUNCHER)
