// Runs the scanner in the pipeline.
#pragma once

#include "pipeline.cuh"
#include "scanner.cuh"

namespace gc {

// A segment's total is written at the border after it, so segments cover one position more.
__host__ __device__ inline uint64_t scan_positions(const gc_scan_job &job, uint64_t n) {
    return n + (job.segments.offsets.type != 0);
}

template <class U, bool Segmented, bool Sum> struct scan_work {
    using state = U;
    static constexpr bool SEGMENTED = Segmented;
    static constexpr crew CREW = PLAIN_CREW<Segmented>;
    static constexpr unsigned SIZE = warp_tile<U>::SIZE;

    const scan_plan<U> &plan;
    scanner<U, Segmented, Sum> scan;
    border_reader<warp_tile<U>> borders = {};
    gc_fault fault = 0;

    GC_DEVICE U neutral() const { return plan.math.neutral; }
    GC_DEVICE U seed() const { return scan.seed; }

    template <class Body> GC_DEVICE void with_operator(Body body) const {
        plan.math.template with<Sum>(body);
    }

    GC_DEVICE void request(uint4 *stage, uint64_t place) const {
        const warp_tile<U> tile = scan.tile_at(stage, place * SIZE);
        if (tile.valid) {
            tile.template request<Sum>(plan.job.in, plan.form);
        }
    }

    GC_DEVICE uint32_t heads(uint64_t place) const {
        __shared__ tile_marks<SIZE> marks[MAX_WORKERS];
        if (scan.has_segments()) {
            return borders.heads(plan.job.segments, place * SIZE, marks[warp()]);
        }
        return Segmented ? group_heads<U>(plan.job.width, place * SIZE) : 0;
    }

    GC_DEVICE void foresee(uint64_t place) {
        if (scan.has_segments()) {
            borders.advance(scan.borders(), place * SIZE);
        }
    }

    GC_DEVICE lane_sums<U> sum(uint4 *stage, uint64_t place, uint32_t heads) {
        const warp_tile<U> tile = scan.tile_at(stage, place * SIZE);
        fault |= scan.evaluate(tile);
        return scan.sum(tile, heads);
    }

    GC_DEVICE void finish(uint4 *stage, uint64_t place, uint32_t heads, lane_sums<U> sums,
                          U carry) const {
        if (place * SIZE < scan_positions(plan.job, scan.n)) {
            scan.finish(scan.tile_at(stage, place * SIZE), heads, sums, carry);
        }
    }
};

// A short scan checks its own offsets, while its workers would wait for their first ticket.
template <class Work> GC_DEVICE void check_while_drawing(const Work &work) {
    const auto &plan = work.plan;
    if (Work::SEGMENTED && plan.job.segments.offsets.type && !plan.firsts) {
        gc_report(plan.faults,
                  check_segments(gc_segments_of(&plan.job), blockDim.x - 32 * Work::CREW.traders));
    }
}

// The whole grid calls.
template <class Work> GC_DEVICE void run_scan(Work &work, exchange_memory memory) {
    const auto &plan = work.plan;
    work.scan.close_if_empty();
    check_while_drawing(work);
    scan_pipeline<Work>::run(work, memory,
                             gc_div_up(scan_positions(plan.job, work.scan.n), work.SIZE));
    gc_report(plan.faults, work.fault);
}

template <class U, bool Segmented, bool Sum>
__global__ __launch_bounds__(PLAIN_CREW<Segmented>.threads(),
                             1) void scan_kernel(GC_PARAMETER scan_plan<U> plan,
                                                 exchange_memory memory) {
    await_earlier_work();
    scan_work<U, Segmented, Sum> work = {plan, scanner<U, Segmented, Sum>::of(plan)};
    run_scan(work, memory);
}

// How many warp tiles a block's shared memory holds.
inline uint64_t warp_tiles_held(const gc_task *task) {
    return dynamic_shared_bytes(task) / WARP_BYTES;
}

// As much of `most` as shared memory has room for.
inline crew crew_for(const gc_task *task, crew most) {
    return {(unsigned)gc_min(warp_tiles_held(task) / STAGES, most.workers), most.traders};
}

inline uint64_t tiles_for(crew warps, unsigned warp_tile_size, uint64_t positions) {
    return gc_max(gc_div_up(positions, warps.workers * warp_tile_size), 1);
}

// Launches a kernel that runs the pipeline with this work. `spare` is as in gc_cuda_scan_state. In
// a short scan, a launch costs more than each warp's own search for its borders, and the kernel's
// own check of the offsets.
template <class Work, class Plan>
void launch_pipeline(gc_task *task, void (*kernel)(Plan, exchange_memory), Plan plan,
                     uint64_t *spare = nullptr) {
    const gc_scan_job &job = plan.job;
    const tuning figures = tuned(task);
    const crew warps = crew_for(task, Work::CREW);
    const uint64_t tiles = tiles_for(warps, Work::SIZE, scan_positions(job, job.length.bound));
    const bool is_short = blocks_at_most(task, tiles, figures.segment_searched_tiles) == tiles &&
                          job.segments.length.bound <= tiles * figures.segment_checked_offsets;
    if (job.segments.offsets.type && !is_short) {
        plan.firsts = find_borders(task, job.segments, job.length, Work::SIZE);
    }
    const uint64_t blocks = blocks_at_most(task, tiles, 1);
    // Tickets have 32 bits, and no GPU holds the totals of more tiles.
    const gc_scan_state state = gc_cuda_scan_state(
        task,
        tiles <= INT32_MAX ? exchange_memory::words_for<typename Work::state>(tiles) : UINT64_MAX,
        spare);
    launch(task, kernel,
           {blocks, warps.threads(), (tiles > blocks ? STAGES : 1) * warps.workers * WARP_BYTES},
           plan, {state.words, state.epoch});
    if (!task->status && state.last_epoch) {
        *state.last_epoch = state.epoch;
    }
    if (plan.firsts && job.totals && !job.segments.each) {
        check_segments(task, job);
    }
}

template <class U, bool Segmented>
void launch_scan(gc_task *task, const scan_plan<U> &plan, uint64_t *spare) {
    launch_pipeline<scan_work<U, Segmented, true>>(
        task,
        is_plain_sum(plan.job) ? scan_kernel<U, Segmented, true> : scan_kernel<U, Segmented, false>,
        plan, spare);
}

} // namespace gc
