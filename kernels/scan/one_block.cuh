// The sum of a short array in one block, with a warp for each warp tile. It adds in the order of
// pipeline.cuh, so a live length gives the same floats whatever its bound.
#pragma once

#include "scanner.cuh"

namespace gc {

constexpr unsigned MAX_WARPS = 32;

// `workers` is the number of warp tiles in a tile.
template <class U>
__global__ __launch_bounds__(MAX_WARPS * 32,
                             1) void short_scan_kernel(GC_PARAMETER scan_plan<U> plan,
                                                       unsigned workers) {
    await_earlier_work();
    extern __shared__ uint4 stages[];
    __shared__ U totals[MAX_WARPS];
    const auto scan = scanner<U, false, true>::of(plan);
    const warp_tile<U> tile =
        scan.tile_at(stages + warp() * WARP_QUADS, warp() * warp_tile<U>::SIZE);
    scan.close_if_empty();
    if (tile.valid) {
        tile.template request<true>(plan.job.in, plan.form);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
    const lane_sums<U> sums = scan.sum(tile, 0);
    if (lane() == 31) {
        totals[warp()] = sums.scanned;
    }
    __syncthreads();
    if (!ballot(tile.valid)) {
        return;
    }
    U earlier = plan.math.neutral;
    U carry;
    plan.math.template with<true>([&](auto op) {
#pragma unroll 1
        for (unsigned first = 0; first <= warp(); first += workers) {
            const bool real = lane() < workers && first + lane() <= warp();
            const auto warps =
                lane_sums<U>::of(op, real ? totals[first + lane()] : plan.math.neutral, 0);
            carry = from_lane(warps.before(op, op(scan.seed, earlier)), warp() - first);
            earlier = warps.after(op, earlier);
        }
    });
    scan.finish(tile, 0, sums, carry);
}

} // namespace gc
