// Scans of groups and of segments.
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
        firsts[s] = gc_lower_bound(&offsets, 0, 0, count, s * tile_size);
    }
}

// Groups that fit in a warp tile need nothing from other warps.
template <class U, bool Sum>
__global__
__launch_bounds__(THREADS,
                  Sum ? COMPILED.group_sum_blocks
                      : COMPILED.group_blocks) void groups_kernel(GC_PARAMETER scan_plan<U> plan) {
    __shared__ uint4 quads[WARPS][WARP_QUADS];
    const auto scan = scanner<U, true, Sum>::of(plan);
    const warp_tile<U> tile =
        scan.tile_at(quads[warp()], ((uint64_t)blockIdx.x * WARPS + warp()) * warp_tile<U>::SIZE);
    if (!ballot(tile.valid)) {
        return;
    }
    tile.template request<Sum>(plan.job.in);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    gc_report(plan.faults, scan.evaluate(tile));
    const uint32_t heads = group_heads<U>(plan.job.width, tile.base);
    scan.finish(tile, heads, scan.sum(tile, heads), scan.seed);
}

template <class U> void scan_segments_as(gc_task *task, const gc_scan_job &job) {
    scan_plan<U> plan(task, job);
    const uint64_t tiles = gc_div_up(job.length.bound, WARPS * warp_tile<U>::SIZE);
    if (job.width && job.width <= warp_tile<U>::SIZE && tiles <= MAX_BLOCKS) {
        launch(task, is_plain_sum(job) ? groups_kernel<U, true> : groups_kernel<U, false>, {tiles},
               plan);
        return;
    }
    if (!job.width) {
        const uint64_t warp_tiles = job.length.bound / warp_tile<U>::SIZE + 2;
        uint64_t *firsts = scratch<uint64_t>(task, warp_tiles);
        launch(task, partition_kernel,
               {blocks_for(task, gc_div_up(warp_tiles, THREADS), gc_is_live(&job.length))},
               job.offsets, job.offsets_length, job.length, warp_tile<U>::SIZE, firsts);
        plan.firsts = firsts;
    }
    launch_scan<U, true>(task, plan, nullptr);
}

} // namespace

void scan_segments(gc_task *task, const gc_scan_job &job) {
    gc_size(job.in.type) == 4 ? scan_segments_as<uint32_t>(task, job)
                              : scan_segments_as<uint64_t>(task, job);
}

} // namespace gc
