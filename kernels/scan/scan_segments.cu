// Scans of groups and of segments.
#include "items.cuh"
#include "lone_tiles.cuh"
#include "many_blocks.cuh"
#include "ops/search.h"

namespace gc {
namespace {

// firsts[s] is the first offset that is not below s * tile_size.
__global__ void partition_kernel(gc_array offsets, gc_length offsets_length, gc_length length,
                                 uint64_t tile_size, uint64_t *firsts) {
    const uint64_t count = gc_length_now(&offsets_length);
    const uint64_t warp_tiles = gc_length_now(&length) / tile_size + 2;
    for (uint64_t s = (uint64_t)blockIdx.x * THREADS + threadIdx.x; s < warp_tiles;
         s += (uint64_t)gridDim.x * THREADS) {
        firsts[s] = gc_lower_bound(&offsets, 0, count, s * tile_size);
    }
}

template <class U>
void total_segments(gc_task *task, const scan_plan<U> &plan, uint64_t warp_tiles) {
    uint64_t *words =
        scratch<uint64_t>(task, warp_tiles + gc_div_up(warp_tiles * sizeof(U), sizeof *words));
    const tile_ends<U> ends = {reinterpret_cast<U *>(words + warp_tiles), words};
    const uint64_t blocks = gc_div_up(warp_tiles, WARPS);
    const uint64_t checking =
        blocks_for(task, gc_div_up(plan.job.segments.length.bound, THREADS), true);
    if (warp_tiles <= THREADS && checking == blocks_at_most(task, checking, 1)) {
        with_zeros(task, 1, [&](zeros finished) {
            launch(task, few_totals_kernel<U>, {gc_max(blocks, checking)}, plan,
                   gc_segments_of(&plan.job), ends, finished);
        });
        return;
    }
    launch(task,
           is_plain_sum(plan.job) ? lone_tile_kernel<U, true, true>
                                  : lone_tile_kernel<U, false, true>,
           {blocks}, plan, ends);
    launch(task, join_kernel<U>, {gc_max(gc_div_up(warp_tiles, THREADS), checking)},
           gc_segments_of(&plan.job), plan.math, ends, task->faults);
}

template <class U> void scan_segments_as(gc_task *task, const gc_scan_job &job) {
    scan_plan<U> plan(task, job);
    const uint64_t warp_tiles =
        gc_div_up(scan_positions(job, job.length.bound), warp_tile<U>::SIZE);
    const bool fits_a_grid = warp_tiles / WARPS < MAX_BLOCKS;
    plan.firsts =
        job.width ? nullptr
                  : partition(task, job, warp_tile<U>::SIZE,
                              tiles_for<U>(crew_for(task, PLAIN_CREW<true>), job.length.bound + 1));
    if (job.width && job.width <= warp_tile<U>::SIZE && fits_a_grid) {
        launch(task,
               is_plain_sum(job) ? lone_tile_kernel<U, true, false>
                                 : lone_tile_kernel<U, false, true>,
               {gc_div_up(warp_tiles, WARPS)}, plan, {});
    } else if (!job.width && !job.out && fits_a_grid) {
        total_segments(task, plan, warp_tiles);
    } else {
        launch_scan<U, true>(task, plan, nullptr);
        check_partitioned(task, job, plan.firsts);
    }
}

} // namespace

const uint64_t *partition(gc_task *task, const gc_scan_job &job, unsigned warp_tile_size,
                          uint64_t tiles) {
    const tuning figures = tuned(task);
    if (blocks_at_most(task, tiles, figures.segment_searched_tiles) == tiles &&
        job.segments.length.bound <= tiles * figures.segment_checked_offsets) {
        return nullptr;
    }
    const uint64_t warp_tiles = job.length.bound / warp_tile_size + 2;
    uint64_t *firsts = scratch<uint64_t>(task, warp_tiles);
    launch(task, partition_kernel,
           {blocks_for(task, gc_div_up(warp_tiles, THREADS), gc_is_live(&job.length))},
           job.segments.offsets, job.segments.length, job.length, warp_tile_size, firsts);
    return firsts;
}

void check_partitioned(gc_task *task, const gc_scan_job &job, const uint64_t *firsts) {
    if (firsts) {
        const gc_segments_job check = gc_segments_of(&job);
        launch_items<gc_segments_job, gc_check_segments_item>(task, &check);
    }
}

void scan_segments(gc_task *task, const gc_scan_job &job) {
    gc_size(job.in.type) == 4 ? scan_segments_as<uint32_t>(task, job)
                              : scan_segments_as<uint64_t>(task, job);
}

} // namespace gc
