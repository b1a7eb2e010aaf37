// Finds the vectors that an expand reads, and where each starts in the result: a scan of their
// sizes with a decoupled look-back.
#include "common/look_back.cuh"
#include "vectors.cuh"

namespace gc {
namespace {

constexpr int PER_THREAD = tuning::locate_ids;
constexpr unsigned TILE = THREADS * PER_THREAD;

__global__ __launch_bounds__(THREADS) void locate_kernel(GC_PARAMETER gc_locate_job job,
                                                         look_back sums, gc_faults faults) {
    await_earlier_work();
    __shared__ uint64_t warp_totals[WARPS];
    const uint64_t n = gc_length_now(&job.length);
    const uint64_t tiles = gc_max(gc_div_up(n, TILE), 1);
    sums.for_tiles(tiles, [&](uint64_t tile) {
        const uint64_t first = tile * TILE + warp() * PER_THREAD * 32 + lane();
        uint64_t id[PER_THREAD];
        uint64_t size[PER_THREAD];
        uint64_t source[PER_THREAD];
        gc_fault fault = 0;
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            id[k] = first + k * 32 < n ? gc_index(&job.ids, first + k * 32) : GC_NO_INDEX;
        }
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            size[k] = gc_vector_size(&job, id[k]);
            source[k] = gc_vector_source(&job, id[k]);
        }
        uint64_t taken = 0;
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            if (first + k * 32 < n) {
                job.sources[first + k * 32] = source[k];
                fault |= id[k] < job.vectors ? 0 : gc_miss(job.ids.type, id[k]);
            }
            const uint64_t through = warp_prefix_sum(size[k]);
            size[k] = taken + through - size[k];
            taken += from_lane(through, 31);
        }
        const prefix_sum<uint64_t> place = sum_warps(warp_totals, taken);
        const uint64_t before = sums.before(tile, place.total, nullptr, look_back::VALUE);
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            if (first + k * 32 < n) {
                gc_put_begin(&job, first + k * 32, before + place.before + size[k]);
            }
        }
        if (tile + 1 == tiles && threadIdx.x == 0) {
            fault |= gc_put_total(&job, n, before + place.total);
        }
        gc_report(faults, fault);
    });
}

} // namespace

void cuda_locate(gc_task *task, const gc_locate_job *job) {
    const uint64_t tiles = gc_max(gc_div_up(job->length.bound, TILE), 1);
    with_zeros(task, look_back::words_for(tiles), [&](zeros memory) {
        launch(task, locate_kernel, {blocks_for(task, tiles, gc_is_live(&job->length))}, *job,
               {memory}, task->faults);
    });
}

} // namespace gc
