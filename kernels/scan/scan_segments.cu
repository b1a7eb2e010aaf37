// Scans of groups and of segments, and the totals of segments.
#include "items.cuh"
#include "many_blocks.cuh"
#include "segments/totals.cuh"

namespace gc {
namespace {

// Groups that fit a warp tile, for which a warp needs nothing from other warps.
template <class U, bool Sum>
__global__
__launch_bounds__(THREADS,
                  Sum ? COMPILED.group_sum_blocks
                      : COMPILED.group_blocks) void groups_kernel(GC_PARAMETER scan_plan<U> plan) {
    await_earlier_work();
    __shared__ uint4 quads[WARPS][WARP_QUADS];
    const auto scan = scanner<U, true, Sum>::of(plan);
    __builtin_assume(plan.job.width != 0);
    const uint64_t place = (uint64_t)blockIdx.x * WARPS + from_lane(warp(), 0);
    const warp_tile<U> tile = scan.tile_at(quads[warp()], place * warp_tile<U>::SIZE);
    if (tile.base >= scan.n) {
        return;
    }
    tile.template request<Sum>(plan.job.in, plan.form);
    __pipeline_commit();
    const uint32_t heads = group_heads<U>(plan.job.width, tile.base);
    __pipeline_wait_prior(0);
    gc_report(plan.faults, scan.evaluate(tile));
    scan.finish(tile, heads, scan.sum(tile, heads), scan.seed);
}

template <class U> struct total_work {
    using tile = warp_tile<U>;
    static constexpr unsigned SHORT = 0;

    const scan_plan<U> &plan;
    scanner<U, true, false> scan = scan.of(plan);

    GC_DEVICE void prefetch(uint64_t first, unsigned count) const {
        prefetch_elements(plan.job.in.data, plan.form.width, first, count);
    }

    GC_DEVICE bool request(const tile &to) const {
        to.template request<false>(plan.job.in, plan.form);
        __pipeline_commit();
        return true;
    }

    GC_DEVICE gc_fault receive(const tile &to, bool, U (&x)[tile::PER_LANE]) const {
        __pipeline_wait_prior(0);
        const gc_fault fault = scan.evaluate(to);
        to.read(x);
        return fault;
    }

    GC_DEVICE U &total_of(uint64_t segment) const {
        return static_cast<U *>(plan.job.totals)[segment];
    }
    GC_DEVICE void finish(uint64_t segment, U total) const {
        total_of(segment) = plan.job.init ? plan.math(scan.seed, total) : total;
    }
    GC_DEVICE void fill(uint64_t segment) const { total_of(segment) = scan.start; }
};

template <class U>
__global__ __launch_bounds__(32 * SHARE_WARPS, COMPILED.totals_blocks) void totals_kernel(
    GC_PARAMETER share_plan shares, GC_PARAMETER scan_plan<U> plan) {
    await_earlier_work();
    total_segments(shares, plan.math, total_work<U>{plan});
}

template <class U> void scan_segments_as(gc_task *task, const gc_scan_job &job) {
    scan_plan<U> plan(task, job);
    const uint64_t blocks = gc_div_up(job.length.bound, WARPS * warp_tile<U>::SIZE);
    if (job.width && job.width <= warp_tile<U>::SIZE && blocks < MAX_BLOCKS) {
        launch(task, is_plain_sum(job) ? groups_kernel<U, true> : groups_kernel<U, false>, {blocks},
               plan);
    } else if (!job.width && !job.out) {
        plan_totals<warp_tile<U>>(task, job.segments, job.length, tuning::totals_share_growth,
                                  [&](const share_plan &shares, shape grid) {
                                      launch(task, totals_kernel<U>, grid, shares, plan);
                                  });
    } else {
        launch_scan<U, true>(task, plan, nullptr);
    }
}

} // namespace

void check_segments(gc_task *task, const gc_scan_job &job) {
    const gc_segments_job check = gc_segments_of(&job);
    launch_items<gc_segments_job, gc_check_segments_item>(task, &check);
}

void scan_segments(gc_task *task, const gc_scan_job &job) {
    gc_size(job.in.type) == 4 ? scan_segments_as<uint32_t>(task, job)
                              : scan_segments_as<uint64_t>(task, job);
}

} // namespace gc
