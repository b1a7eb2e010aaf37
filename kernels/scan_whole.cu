// The scan of one run. It is a module of its own, so that the first scan loads little code.
#include "scan.cuh"
#include "scan_short.cuh"
#include "scan_waves.cuh"

namespace gc {
namespace {

template <class U> void scan_as(gc_run *run, const gc_scan_job &job, uint64_t *spare) {
    const scan_plan<U> plan(run, job);
    const unsigned workers = workers_for<false>(run);
    const uint64_t strips = gc_max(gc_div_up(job.length.bound, strip<U>::SIZE), 1);
    // Waves add tiles one by one only as far as one lane folds them.
    const uint64_t in_order = workers * blocks_at_most(run, wave_ring<U>::PER_LANE, 1);
    if (strips <= gc_min(gc_min(strips_held(run), MAX_SHORT_STRIPS), in_order)) {
        launch(run, is_plain_sum(job) ? short_scan_kernel<U, true> : short_scan_kernel<U, false>,
               {1, (unsigned)strips * 32, strips * STRIP_BYTES}, plan, workers);
    } else {
        launch_scan<U, false>(run, plan, spare);
    }
}

} // namespace

void scan_whole(gc_run *run, const gc_scan_job &job, uint64_t *spare) {
    gc_size(job.in.type) == 4 ? scan_as<uint32_t>(run, job, spare)
                              : scan_as<uint64_t>(run, job, spare);
}

void sum_counts(gc_run *run, const uint64_t *counts, uint64_t *sums, gc_length length,
                uint64_t *total, uint64_t *spare) {
    gc_scan_job job = {};
    job.in = gc_array_input(GPUCOLL_U64, counts);
    job.length = length;
    job.op = GPUCOLL_OP_ADD;
    job.exclusive = true;
    job.out = sums;
    job.totals = total;
    scan_whole(run, job, spare);
}

} // namespace gc
