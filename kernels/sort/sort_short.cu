// Sorts a few thousand keys in one launch, by counting. That compares every pair, which at this
// size the whole GPU does sooner than it launches a pass.
#include "counted_places.cuh"
#include "plan.cuh"
#include "shared_keys.cuh"
#include "sort.cuh"

namespace gc {
namespace {

struct short_plan {
    key_filter from;
    gc_length length;
    gc_key_rule rule;
    const void *payload;
    sort_outputs to;
};

template <class Raw>
__global__ __launch_bounds__(THREADS) void short_kernel(GC_PARAMETER short_plan plan,
                                                        gc_faults faults) {
    await_earlier_work();
    const auto n = (unsigned)gc_length_now(&plan.length);
    extern __shared__ uint4 memory[];
    Raw *keys = reinterpret_cast<Raw *>(memory);
    const auto is_kept = [&](Raw key) {
        return key <= (Raw)plan.from.largest && !plan.from.drops_all;
    };
    const unsigned first = (blockIdx.x * WARPS + warp()) * COUNTED_PER_WARP;
    share_keys<THREADS>(plan.from.keys, plan.from.size, plan.rule, 0, n, keys);
    __syncthreads();
    if (first && first >= n) {
        return;
    }
    const unsigned after = min(first + COUNTED_PER_WARP, n);
    const unsigned i = first + lane();
    const uint64_t bits = i < after ? gc_load_bits(plan.from.keys, plan.from.size, i) : 0;
    // A dropped key is larger than every kept one.
    uint32_t kept = 0;
    const unsigned place = counted_place(keys, n, first, [&](Raw key) { kept += is_kept(key); });
    kept = warp_sum(kept);
    if (plan.to.count && i == 0) {
        *plan.to.count = kept;
    }
    if (i >= after) {
        return;
    }
    const Raw key = keys[i];
    if (!is_kept(key)) {
        gc_report(faults, key == ~Raw{0} ? 0 : GC_BAD_INDEX);
        return;
    }
    if (plan.to.sorted) {
        gc_store_bits(plan.to.sorted, plan.to.key_size, place, bits);
    }
    if (plan.to.sizes) {
        gpucoll_detail_add64(plan.to.sizes + key, 1);
    }
    if (const uint32_t size = gc_size(plan.to.moved.type)) {
        gc_store_bits(plan.to.values_for(kept), size, place,
                      plan.payload ? gc_load_bits(plan.payload, size, i) : i);
    }
}

} // namespace

void sort_short(gc_task *task, const gc_sort_job &job) {
    if (job.sizes) {
        clear(task, job.sizes, job.limit * sizeof *job.sizes);
    }
    const bool wide = gc_size(job.keys.type) == 8;
    launch(task, wide ? short_kernel<uint64_t> : short_kernel<uint32_t>,
           {gc_max(gc_div_up(job.length.bound, WARPS * COUNTED_PER_WARP), 1), THREADS,
            job.length.bound * (wide ? 8 : 4)},
           {key_filter::of(job), job.length, gc_ordered_rule(job.sorted.type, job.descending),
            job.payload, sort_outputs::of(job)},
           task->faults);
}

} // namespace gc
