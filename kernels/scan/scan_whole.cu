// Scans of the whole input.
#include "count_scan_write.cuh"
#include "many_blocks.cuh"
#include "one_block.cuh"

namespace gc {
namespace {

template <class U> void scan_as(gc_task *task, const gc_scan_job &job, uint64_t *spare) {
    const scan_plan<U> plan(task, job);
    const unsigned workers = crew_for(task, PLAIN_CREW<false>).workers;
    const uint64_t warp_tiles = gc_max(gc_div_up(job.length.bound, warp_tile<U>::SIZE), 1);
    // The pipeline adds tiles one by one only within an octet.
    const uint64_t in_order = workers * OCTET_TILES;
    if (is_plain_sum(job) &&
        warp_tiles <= gc_min(gc_min(warp_tiles_held(task), MAX_WARPS), in_order)) {
        launch(task, short_scan_kernel<U>, {1, (unsigned)warp_tiles * 32, warp_tiles * WARP_BYTES},
               plan, workers);
    } else {
        launch_scan<U, false>(task, plan, spare);
    }
}

} // namespace

void scan_whole(gc_task *task, const gc_scan_job &job, uint64_t *spare) {
    gc_size(job.in.type) == 4 ? scan_as<uint32_t>(task, job, spare)
                              : scan_as<uint64_t>(task, job, spare);
}

uint64_t count_scan_write::state_words(const gc_task *task, uint64_t counts) {
    return exchange_memory::words_for<uint64_t>(
        tiles_for(crew_for(task, PLAIN_CREW<false>), warp_tile<uint64_t>::SIZE, counts));
}

void count_scan_write::sum(const uint64_t *counts, uint64_t *sums, gc_length length,
                           uint64_t *total) const {
    gc_scan_job job = {};
    job.in = gc_array_input(GPUCOLL_U64, counts);
    job.length = length;
    job.op = GPUCOLL_OP_ADD;
    job.exclusive = true;
    job.out = sums;
    job.totals = total;
    scan_whole(task_, job, words_);
}

} // namespace gc
