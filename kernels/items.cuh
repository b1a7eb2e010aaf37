// Runs an item operation (ops/family.h), with a thread for each item.
#pragma once

#include "launch.cuh"
#include "ops/family.h"

#define GC_ITEM_ENTRY(name, job) gc::launch_items<job, gc_##name##_item>,

namespace gc {

template <class Job, gc_fault Item(const Job *, uint64_t, uint64_t)>
__global__ __launch_bounds__(THREADS) void item_kernel(GC_PARAMETER Job job, gc_faults faults) {
    await_earlier_work();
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
template <class Job, gc_fault Item(const Job *, uint64_t, uint64_t)>
void launch_items(gc_task *task, const Job *job) {
    const uint64_t items = gc_item_count(&job->items, job->items.length.bound);
    launch(task, item_kernel<Job, Item>, {blocks_for(task, gc_div_up(items, THREADS), true)}, *job,
           task->faults);
}

} // namespace gc
