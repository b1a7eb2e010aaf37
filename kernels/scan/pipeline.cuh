// A scan in one pass with no look-back. One block stays on each multiprocessor, and the
// blocks take tiles in waves. Each worker warp keeps its warp tile of a tile in shared memory from
// its request, through its sum AHEAD steps later, to its scan LAG steps after that. Meanwhile one
// more warp trades totals with the other blocks. The order of operations depends on positions
// alone, so floats repeat bit for bit.
#pragma once

#include "scanner.cuh"
#include <cuda/barrier>
#include <cuda/ptx>

namespace gc {

constexpr unsigned AHEAD = tuning::scan_ahead;
constexpr unsigned LAG = tuning::scan_lag;
constexpr unsigned STAGES = AHEAD + LAG + 1;
constexpr unsigned MAX_WORKERS = tuning::scan_workers;
template <bool Segmented>
constexpr unsigned WORKERS = Segmented ? tuning::segment_workers : MAX_WORKERS;
static_assert(RING_WAVES >= 2 * LAG);

// A segment's total is written at the border after it, so segments cover one position more.
__host__ __device__ inline uint64_t scan_positions(const gc_scan_job &job, uint64_t n) {
    return n + (job.offsets.type != 0);
}

// Where a block's workers and its trader meet, once for each wave. No worker waits for another.
template <class U> struct meeting_point {
    static constexpr unsigned SLOTS = LAG + 1;
    using barrier = cuda::barrier<cuda::thread_scope_block>;

    barrier summed[SLOTS];
    barrier carried[SLOTS];
    U value[SLOTS][MAX_WORKERS]; // a worker's total, and later the result before that worker
    bool cut[SLOTS][MAX_WORKERS];

    GC_DEVICE void open(unsigned slot, unsigned workers) {
        init(summed + slot, workers * 32);
        init(carried + slot, 32);
    }

    static GC_DEVICE void arrive(barrier (&barriers)[SLOTS], unsigned wave) {
        (void)barriers[wave % SLOTS].arrive();
    }

    static GC_DEVICE void wait(barrier (&barriers)[SLOTS], unsigned wave) {
#if __CUDA_ARCH__ >= 900
        while (!cuda::ptx::mbarrier_try_wait_parity(
            cuda::device::barrier_native_handle(barriers[wave % SLOTS]), wave / SLOTS % 2)) {
        }
#else
        barriers[wave % SLOTS].wait_parity(wave / SLOTS % 2);
#endif
    }
};

// What all warps of a block know.
template <class U, bool Segmented, bool Sum> struct scan_block {
    const scan_plan<U> &plan;
    scanner<U, Segmented, Sum> scan;
    meeting_point<U> &meeting;
    unsigned workers;
    unsigned waves;

    GC_DEVICE warp_tile<U> tile_of(unsigned wave) const {
        extern __shared__ uint4 stages[];
        const uint64_t place =
            (uint64_t)wave * (gridDim.x * workers) + (blockIdx.x * workers + warp());
        return scan.tile_at(stages + (wave % STAGES * workers + warp()) * WARP_QUADS,
                            place * warp_tile<U>::SIZE);
    }

    GC_DEVICE void request(unsigned wave) const {
        const warp_tile<U> tile = tile_of(wave);
        if (tile.valid) {
            tile.template request<Sum>(plan.job.in);
        }
        __pipeline_commit();
    }

    // The first AHEAD warp tiles have been requested.
    GC_DEVICE void work() const {
        __shared__ uint32_t marks[MAX_WORKERS][warp_tile<U>::SIZE / 32];
        const gc_scan_job &job = plan.job;
        const uint64_t n = scan.n;
        border_reader<U> borders;
        for (unsigned wave = 0; wave < 2 && scan.has_segments(); wave++) {
            borders.advance(job.offsets, plan.firsts, tile_of(wave).base, n);
        }
        // Entry k belongs to the wave of k steps ago.
        lane_sums<U> sums[LAG + 1] = {};
        uint32_t heads[LAG + 1] = {};
        gc_fault fault = 0;
#pragma unroll 1
        for (unsigned step = 0; step < waves + LAG; step++) {
#pragma unroll
            for (int k = 0; k < (int)LAG; k++) {
                sums[LAG - k] = sums[LAG - k - 1];
                heads[LAG - k] = heads[LAG - k - 1];
            }
            if (step < waves) {
                const warp_tile<U> tile = tile_of(step);
                __syncwarp();
                request(step + AHEAD);
                if (scan.has_segments()) {
                    heads[0] = borders.heads(job.offsets, tile.base, marks[warp()]);
                    borders.advance(job.offsets, plan.firsts, tile_of(step + 2).base, n);
                } else if (Segmented) {
                    heads[0] = group_heads<U>(job.width, tile.base);
                }
                __pipeline_wait_prior(AHEAD);
                fault |= scan.evaluate(tile);
                sums[0] = scan.sum(tile, heads[0]);
                if (lane() == 31) {
                    meeting.value[step % meeting.SLOTS][warp()] = sums[0].scanned;
                    meeting.cut[step % meeting.SLOTS][warp()] = sums[0].cuts;
                }
                meeting.arrive(meeting.summed, step);
            }
            const unsigned wave = step - LAG;
            if (step >= LAG && tile_of(wave).base < scan_positions(job, n)) {
                meeting.wait(meeting.carried, wave);
                scan.finish(tile_of(wave), heads[LAG], sums[LAG],
                            meeting.value[wave % meeting.SLOTS][warp()]);
            }
        }
        gc_report(plan.faults, fault);
    }

    // Scans the workers' totals of a wave.
    GC_DEVICE lane_sums<U> take_totals(unsigned wave) const {
        meeting.wait(meeting.summed, wave);
        const bool real = lane() < workers;
        const U total = real ? meeting.value[wave % meeting.SLOTS][lane()] : plan.math.neutral;
        const uint32_t cuts =
            Segmented ? ballot(real && meeting.cut[wave % meeting.SLOTS][lane()]) : 0;
        lane_sums<U> sums;
        plan.math.template with<Sum>([&](auto op) { sums = lane_sums<U>::of(op, total, cuts); });
        return sums;
    }

    GC_DEVICE void trade() const {
        constexpr unsigned DELAY = LAG - 1;
        wave_ring<U> ring = {plan.ring, {}};
        lane_sums<U> sums[LAG] = {};
        U running = scan.seed;
#pragma unroll 1
        for (unsigned step = 0; step < waves + DELAY; step++) {
#pragma unroll
            for (int k = 0; k < (int)DELAY; k++) {
                sums[DELAY - k] = sums[DELAY - k - 1];
            }
            if (step < waves) {
                sums[0] = take_totals(step);
                ring.publish(step, sums[0]);
            }
            const unsigned wave = step - DELAY;
            if (step >= DELAY) {
                ring.await(wave, plan.math.neutral);
                U carry;
                plan.math.template with<Sum>([&](auto op) {
                    carry = sums[DELAY].before(
                        op, ring.template resolve<Segmented>(op, plan.math.neutral, running));
                });
                if (lane() < workers) {
                    meeting.value[wave % meeting.SLOTS][lane()] = carry;
                }
                meeting.arrive(meeting.carried, wave);
            }
            if (wave + 1 < waves) {
                ring.poll(wave + 1, plan.math.neutral);
            }
        }
    }
};

template <class U, bool Segmented, bool Sum>
__global__ __launch_bounds__((WORKERS<Segmented> + 1) * 32,
                             1) void scan_kernel(GC_PARAMETER scan_plan<U> plan) {
    __shared__ alignas(meeting_point<U>) char meeting_bytes[sizeof(meeting_point<U>)];
    meeting_point<U> &meeting = *reinterpret_cast<meeting_point<U> *>(meeting_bytes);
    const gc_scan_job &job = plan.job;
    const unsigned workers = blockDim.x / 32 - 1;
    const auto scan = scanner<U, Segmented, Sum>::of(plan);
    const uint64_t warp_tiles = gc_div_up(scan_positions(job, scan.n), warp_tile<U>::SIZE);
    const scan_block<U, Segmented, Sum> block = {
        plan, scan, meeting, workers, (unsigned)gc_div_up(warp_tiles, gridDim.x * workers)};
    if (!warp_tiles) {
        scan.close_if_empty();
        return;
    }
    if (warp() < workers) {
#pragma unroll 1
        for (unsigned wave = 0; wave < AHEAD; wave++) {
            block.request(wave);
        }
    } else if (lane() < meeting.SLOTS) {
        meeting.open(lane(), workers);
    }
    __syncthreads();
    warp() < workers ? block.work() : block.trade();
}

// How many warp tiles a block's shared memory holds.
inline uint64_t warp_tiles_held(const gc_task *task) {
    return (gc_gpu_of(task)->shared_bytes - STATIC_SHARED_BYTES) / WARP_BYTES;
}

template <bool Segmented> unsigned workers_for(const gc_task *task) {
    return (unsigned)gc_min(warp_tiles_held(task) / STAGES, WORKERS<Segmented>);
}

// `spare` is as in gc_cuda_ring.
template <class U, bool Segmented>
void launch_scan(gc_task *task, scan_plan<U> plan, uint64_t *spare) {
    const unsigned workers = workers_for<Segmented>(task);
    const uint64_t tiles = gc_max(
        gc_div_up(scan_positions(plan.job, plan.job.length.bound), workers * warp_tile<U>::SIZE),
        1);
    const uint64_t blocks = gc_min(blocks_at_most(task, tiles, 1), MAX_SCAN_BLOCKS);
    const uint64_t waves = gc_div_up(tiles, blocks);
    plan.ring = gc_cuda_ring(task, waves, spare);
    launch(task,
           is_plain_sum(plan.job) ? scan_kernel<U, Segmented, true>
                                  : scan_kernel<U, Segmented, false>,
           {blocks, (workers + 1) * 32, gc_min(waves, STAGES) * workers * WARP_BYTES, blocks > 1},
           plan);
}

} // namespace gc
