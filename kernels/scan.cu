// Scans of groups and of segments.
#include "scan.cuh"
#include "scan_waves.cuh"

namespace gc {
namespace {

// firsts[s] is the first offset that is not below s * strip_size.
__global__ void partition_kernel(gc_array offsets, gc_length offsets_length, gc_length length,
                                 uint64_t strip_size, uint64_t *firsts) {
    const uint64_t count = gc_length_now(&offsets_length);
    const uint64_t strips = gc_length_now(&length) / strip_size + 2;
    for (uint64_t s = (uint64_t)blockIdx.x * THREADS + threadIdx.x; s < strips;
         s += (uint64_t)gridDim.x * THREADS) {
        firsts[s] = gc_lower_bound(&offsets, 0, 0, count, s * strip_size);
    }
}

// Groups that fit in a strip need nothing from other warps.
template <class U, bool Sum>
__global__ __launch_bounds__(THREADS,
                             Sum ? 4 : 3) void groups_kernel(GC_PARAMETER scan_plan<U> plan) {
    __shared__ uint4 chunks[WARPS][STRIP_CHUNKS];
    const auto scan = scanner<U, true, Sum>::of(plan);
    const strip<U> tile =
        scan.strip_at(chunks[warp()], ((uint64_t)blockIdx.x * WARPS + warp()) * strip<U>::SIZE);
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

template <class U> void scan_runs(gc_run *run, const gc_scan_job &job) {
    scan_plan<U> plan(run, job);
    const uint64_t tiles = gc_div_up(job.length.bound, WARPS * strip<U>::SIZE);
    if (job.width && job.width <= strip<U>::SIZE && tiles <= MAX_BLOCKS) {
        launch(run, is_plain_sum(job) ? groups_kernel<U, true> : groups_kernel<U, false>, {tiles},
               plan);
        return;
    }
    if (!job.width) {
        const uint64_t strips = job.length.bound / strip<U>::SIZE + 2;
        uint64_t *firsts = scratch<uint64_t>(run, strips);
        launch(run, partition_kernel,
               {blocks_for(run, gc_div_up(strips, THREADS), gc_is_live(&job.length))}, job.offsets,
               job.offsets_length, job.length, strip<U>::SIZE, firsts);
        plan.firsts = firsts;
    }
    launch_scan<U, true>(run, plan, nullptr);
}

} // namespace
} // namespace gc

void gc_cuda_scan(gc_run *run, const gc_scan_job *job) {
    if (!job->width && !job->offsets.type) {
        gc::scan_whole(run, *job, nullptr);
    } else if (gc_size(job->in.type) == 4) {
        gc::scan_runs<uint32_t>(run, *job);
    } else {
        gc::scan_runs<uint64_t>(run, *job);
    }
}
