// Scans and totals of float products. They run in the pipeline like any other scan, but what passes
// between lanes, warps and blocks is a scaled number. Each lane then multiplies as a loop would.
#include "common/scaled.cuh"
#include "many_blocks.cuh"

namespace gc {
namespace {

template <class U> using scaled_for = scaled<typename monoid<U>::Float>;

template <class U> GC_DEVICE scaled_for<U> lane_product(const warp_tile<U> &tile) {
    using F = typename monoid<U>::Float;
    constexpr unsigned PER_LANE = warp_tile<U>::PER_LANE;
    U x[PER_LANE];
    tile.read(x);
    const plain_product<F> product(x);
    if (product.is_sound() && (lane() + 1) * PER_LANE <= tile.valid) {
        return scaled<F>::of_normal(product.value);
    }
    scaled<F> total = scaled<F>::one();
#pragma unroll 1
    for (unsigned i = lane() * PER_LANE; i < min((lane() + 1) * PER_LANE, tile.valid); i++) {
        total = total * scaled<F>::of(bits_as<F>(tile[i]));
    }
    return total;
}

template <class U, bool Segmented> struct product_work : scan_work<U, Segmented, false> {
    using base = scan_work<U, Segmented, false>;
    using F = typename monoid<U>::Float;
    using state = scaled<F>;
    using multiply = typename state::multiply;
    using base::plan, base::scan, base::SIZE;
    static constexpr crew CREW = COSTLY_CREW;
    static constexpr unsigned PER_LANE = warp_tile<U>::PER_LANE;

    static GC_DEVICE U multiply_bits(U x, U y) { return bits_as<U>(bits_as<F>(x) * bits_as<F>(y)); }

    GC_DEVICE state neutral() const { return state::one(); }
    GC_DEVICE state seed() const { return state::of(bits_as<F>(scan.seed)); }
    template <class Body> GC_DEVICE void with_operator(Body body) const { body(multiply{}); }

    GC_DEVICE lane_sums<state> sum(uint4 *stage, uint64_t place, uint32_t heads) {
        const warp_tile<U> tile = scan.tile_at(stage, place * SIZE);
        this->fault |= scan.evaluate(tile);
        state own = lane_product(tile);
        if (heads) {
            U x[PER_LANE];
            tile.read(x);
            own = state::of(bits_as<F>(scan.fold(multiply_bits, 0, heads, x)));
        }
        return lane_sums<state>::of(multiply{}, own, Segmented ? ballot(heads) : 0);
    }

    GC_DEVICE void finish(uint4 *stage, uint64_t place, uint32_t heads, lane_sums<state> sums,
                          state carry) const {
        const warp_tile<U> tile = scan.tile_at(stage, place * SIZE);
        const bool may_end = !Segmented || plan.job.width || sums.cuts;
        if (tile.base >= scan_positions(plan.job, scan.n) || !(plan.job.out || may_end)) {
            return;
        }
        const U before = bits_as<U>(sums.before(multiply{}, carry).value());
        U x[PER_LANE];
        tile.read(x);
        scan.fold(multiply_bits, before, heads, x);
        scan.write(tile, heads, x, before, bits_as<U>(carry.value()));
    }
};

template <class U, bool Segmented>
__global__ __launch_bounds__(COSTLY_CREW.threads(),
                             1) void product_kernel(GC_PARAMETER scan_plan<U> plan,
                                                    exchange_memory memory) {
    await_earlier_work();
    product_work<U, Segmented> work = {{plan, scanner<U, Segmented, false>::of(plan)}};
    run_scan(work, memory);
}

template <class U> void scan_products_as(gc_task *task, const gc_scan_job &job) {
    launch_pipeline<product_work<U, true>>(
        task,
        job.width || job.segments.offsets.type ? product_kernel<U, true> : product_kernel<U, false>,
        scan_plan<U>(task, job));
}

// The product of the numbers that the threads have put in `own`, in their order, in every thread.
// The whole block calls.
template <class Scaled> GC_DEVICE Scaled block_product(Scaled *own) {
    const typename Scaled::multiply multiply;
    __syncthreads();
    Scaled total = Scaled::one();
#pragma unroll 1
    for (unsigned k = 0; k < WARPS; k++) {
        total = total * own[lane() * WARPS + k];
    }
    __syncthreads();
    return from_lane(lane_sums<Scaled>::of(multiply, total, 0).scanned, 31);
}

// A total alone. Unlike a sum's, it keeps the order of the input: each of up to `most_blocks` takes
// a stretch, and the last to end multiplies the blocks' totals.
template <class U>
__global__ __launch_bounds__(THREADS, COMPILED.product_blocks) void total_kernel(
    GC_PARAMETER scan_plan<U> plan, unsigned most_blocks, scaled_for<U> *totals, zeros finished) {
    await_earlier_work();
    using Scaled = scaled_for<U>;
    constexpr unsigned SIZE = warp_tile<U>::SIZE, STEP = WARPS * SIZE;
    __shared__ uint4 quads[2][WARPS][WARP_QUADS];
    __shared__ Scaled parts[THREADS];
    const auto scan = scanner<U, false, false>::of(plan);
    const uint64_t steps = gc_div_up(scan.n, most_blocks * STEP);
    const auto tile_of = [&](uint64_t step) {
        return scan.tile_at(quads[step % 2][warp()],
                            (blockIdx.x * steps + step) * STEP + warp() * SIZE);
    };
    const auto request = [&](uint64_t step) {
        __syncwarp();
        if (step < steps && tile_of(step).valid) {
            tile_of(step).template request<false>(plan.job.in, plan.form);
        }
        __pipeline_commit();
    };
    Scaled total = Scaled::one();
    finished.tidy();
    request(0);
#pragma unroll 1
    for (uint64_t first = 0; first < steps; first += 32) {
        parts[lane() * WARPS + warp()] = Scaled::one();
#pragma unroll 1
        for (uint64_t step = first; step < gc_min(first + 32, steps); step++) {
            request(step + 1);
            __pipeline_wait_prior(1);
            const warp_tile<U> tile = tile_of(step);
            gc_report(plan.faults, scan.evaluate(tile));
            const auto sums =
                lane_sums<Scaled>::of(typename Scaled::multiply{}, lane_product(tile), 0);
            if (lane() == 31) {
                parts[step % 32 * WARPS + warp()] = sums.scanned;
            }
        }
        total = total * block_product(parts);
    }
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = total;
    }
    if (!is_last_block(finished.words, gridDim.x)) {
        return;
    }
    total = Scaled::of(bits_as<typename monoid<U>::Float>(scan.seed));
#pragma unroll 1
    for (unsigned first = 0; first < gridDim.x; first += THREADS) {
        const unsigned k = first + threadIdx.x;
        parts[threadIdx.x] = k < gridDim.x ? totals[k] : Scaled::one();
        total = total * block_product(parts);
    }
    if (threadIdx.x == 0) {
        *static_cast<U *>(plan.job.totals) = bits_as<U>(total.value());
    }
}

template <class U> void reduce_product_as(gc_task *task, const gc_scan_job &job) {
    const uint64_t most = blocks_at_most(task, MAX_BLOCKS, tuned(task).product_blocks);
    const uint64_t blocks = gc_min(job.length.bound / (WARPS * warp_tile<U>::SIZE) + 1, most);
    auto *totals = scratch<scaled_for<U>>(task, blocks);
    with_zeros(task, 1, [&](zeros finished) {
        launch(task, total_kernel<U>, {blocks}, {task, job}, most, totals, finished);
    });
}

} // namespace

void reduce_product(gc_task *task, const gc_scan_job &job) {
    job.in.type == GPUCOLL_F32 ? reduce_product_as<uint32_t>(task, job)
                               : reduce_product_as<uint64_t>(task, job);
}

void scan_products(gc_task *task, const gc_scan_job &job) {
    job.in.type == GPUCOLL_F32 ? scan_products_as<uint32_t>(task, job)
                               : scan_products_as<uint64_t>(task, job);
}

} // namespace gc
