#include "borders.cuh"
#include "ops/search.h"

namespace gc {
namespace {

__global__ void borders_kernel(GC_PARAMETER gc_segments segments, gc_length length,
                               uint64_t tile_size, uint64_t *firsts, gc_faults faults,
                               uint64_t *bad) {
    await_earlier_work();
    const uint64_t count = gc_length_now(&segments.length);
    const uint64_t n = gc_length_now(&length), tiles = n / tile_size + 2;
    for (uint64_t t = (uint64_t)blockIdx.x * THREADS + threadIdx.x; t < tiles;
         t += (uint64_t)gridDim.x * THREADS) {
        firsts[t] = segments.each ? gc_min(gc_div_up(t * tile_size, segments.each), count)
                                  : gc_lower_bound(&segments.offsets, 0, count, t * tile_size);
    }
    check_offsets(segments, n, faults, bad);
}

} // namespace

const uint64_t *find_borders(gc_task *task, const gc_segments &segments, const gc_length &length,
                             unsigned tile_size, uint64_t *bad) {
    const uint64_t tiles = length.bound / tile_size + 2;
    uint64_t *firsts = scratch<uint64_t>(task, tiles);
    const uint64_t threads =
        gc_max(tiles, segments.each ? 0 : segments.length.bound / tuning::offsets_at_once);
    launch(task, borders_kernel, {blocks_for(task, gc_div_up(threads, THREADS), true)}, segments,
           length, tile_size, firsts, task->faults, bad);
    return firsts;
}

} // namespace gc
