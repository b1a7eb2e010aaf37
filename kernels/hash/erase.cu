// Erases a batch by the steps of ops/jobs/hash/erasure.h, with a launch for each. A thread takes
// one key. A long batch goes in stretches, to bound its scratch.
#include "common/block.cuh"
#include "hash.cuh"
#include "ops/jobs/hash/erasure.h"

namespace gc {
namespace {

struct erase_plan {
    gc_hash_job job;
    gc_erasure notes;
    uint64_t size; // of a stretch

    // Calls body(i, is_key) on whole warps.
    template <class Body> GC_DEVICE void for_keys(uint64_t n, Body body) const {
        const uint64_t end = gc_min(n, notes.origin + size);
        for (uint64_t i = notes.origin + (uint64_t)blockIdx.x * THREADS + threadIdx.x;
             i - lane() < end; i += (uint64_t)gridDim.x * THREADS) {
            body(i, i < end);
            __syncwarp();
        }
    }
};

template <uint32_t Form>
__global__ __launch_bounds__(THREADS) void take_slots_kernel(GC_PARAMETER erase_plan plan,
                                                             zeros earlier) {
    await_earlier_work();
    earlier.tidy();
    const formed_job<Form> job(plan.job);
    plan.for_keys(job.length.bound, [&](uint64_t i, bool is_key) {
        const uint32_t lanes = ballot(is_key);
        if (is_key) {
            gpucoll_detail_probe probe = job.probe(i, job.word(i));
            const bool leads = job.leader(__match_any_sync(lanes, probe.word), i) == lane();
            const uint64_t mark = leads ? gc_seek_mark(&job, plan.notes.origin, &probe) : 0;
            __syncwarp(lanes);
            gc_take_slot(&job, &plan.notes, i, &probe, mark);
        }
    });
}

template <uint32_t Form>
__global__ __launch_bounds__(THREADS) void mend_kernel(GC_PARAMETER erase_plan plan) {
    await_earlier_work();
    __shared__ uint32_t warp_totals[WARPS];
    const formed_job<Form> job(plan.job);
    uint32_t freed = 0;
    plan.for_keys(job.length.bound, [&](uint64_t i, bool is_key) {
        freed += is_key && gc_finish_erasing(&job, &plan.notes, i);
    });
    freed = sum_warps(warp_totals, warp_sum(freed)).total;
    if (threadIdx.x == 0 && freed) {
        gpucoll_detail_add64(job.gaps.count, freed);
    }
}

} // namespace

void cuda_erase(gc_task *task, const gc_hash_job *job) {
    const uint64_t n = job->length.bound;
    const uint64_t size = gc_min(n, tuning::hash_erased_keys);
    auto *chores = scratch<uint64_t>(task, size + gc_div_up(size, 2));
    if (!chores) {
        return;
    }
    erase_plan plan = {
        *job, {0, reinterpret_cast<uint32_t *>(chores + size), chores, nullptr}, size};
    const shape grid = {blocks_for(task, gc_div_up(size, THREADS), true)};
    with_zeros(task, job->ids.type ? size : 0, [&](zeros earlier) {
        plan.notes.earlier = earlier.words;
        for (; plan.notes.origin < n; plan.notes.origin += size) {
            launch(task, GC_FOR_FORM(job->view, take_slots_kernel), grid, plan, earlier);
            launch(task, GC_FOR_FORM(job->view, mend_kernel), grid, plan);
        }
    });
}

} // namespace gc
