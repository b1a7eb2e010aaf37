// Reductions, in two launches: each block folds the tiles that it strides over, and one block then
// folds the blocks' totals. A thread holds a few quads of a tile, at fixed positions whatever their
// address, so floats repeat.
#include "common/monoid.cuh"
#include "common/tile.cuh"
#include "scan.cuh"

namespace gc {
namespace {

template <class U> struct reduction {
    static constexpr unsigned PER_QUAD = 16 / sizeof(U);
    static constexpr unsigned PER_THREAD = tuning::reduce_quads * PER_QUAD;
    static constexpr unsigned TILE = THREADS * PER_THREAD;

    gc_input in;
    gc_length length;
    monoid<U> math;
    U *out; // one for each block
    // For the last launch only.
    bool last;
    gc_length whole;
    const U *init;
};

template <class U, int N> GC_DEVICE U fold(const monoid<U> &math, U value, const U (&x)[N]) {
    math.with([&](auto op) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            value = op(value, x[k]);
        }
    });
    return value;
}

template <class U>
GC_DEVICE U fold_tile(const reduction<U> &job, uint64_t base, unsigned valid, U value,
                      gc_fault &fault) {
    constexpr unsigned PER_QUAD = reduction<U>::PER_QUAD;
    constexpr int N = reduction<U>::PER_THREAD;
    if (gc_is_plain(&job.in) && valid == reduction<U>::TILE) {
        const U *from = static_cast<const U *>(job.in.data) + base;
        U x[N];
        if (is_aligned(from)) {
#pragma unroll
            for (int k = 0; k < N / (int)PER_QUAD; k++) {
                load_quads<16>(x + k * PER_QUAD, from + striped<PER_QUAD>(k * PER_QUAD));
            }
        } else {
#pragma unroll
            for (int k = 0; k < N; k++) {
                x[k] = from[striped<PER_QUAD>(k)];
            }
        }
        return fold(job.math, value, x);
    }
    constexpr int AT_ONCE = tuning::evaluated_at_once;
#pragma unroll 1
    for (unsigned first = 0; first < valid; first += AT_ONCE * THREADS) {
        uint64_t v[AT_ONCE];
        U x[AT_ONCE];
        fault |= evaluate(job.in, base + first, valid - first, striped<PER_QUAD>, v);
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            x[k] = first + striped<PER_QUAD>(k) < valid ? (U)v[k] : job.math.neutral;
        }
        value = fold(job.math, value, x);
    }
    return value;
}

template <class U>
__global__
__launch_bounds__(THREADS, COMPILED.reduce_blocks) void reduce_kernel(GC_PARAMETER reduction<U> job,
                                                                      gc_faults faults) {
    __shared__ U sums[WARPS];
    U value = job.math.neutral;
    gc_fault fault = 0;
    for_tiles<reduction<U>::TILE>(gc_length_now(&job.length), [&](uint64_t base, unsigned valid) {
        value = fold_tile(job, base, valid, value, fault);
    });
    gc_report(faults, fault);
    job.math.with([&](auto op) { value = warp_scan(op, value); });
    if (lane() == 31) {
        sums[warp()] = value;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        value = fold(job.math, job.math.neutral, sums);
        if (job.last && job.init) {
            value = fold(job.math, *job.init, {value});
        } else if (job.last && !gc_length_now(&job.whole)) {
            value = job.math.identity;
        }
        job.out[blockIdx.x] = value;
    }
}

template <class U> void reduce(gc_task *task, const gc_scan_job &job) {
    reduction<U> plan = {job.in, job.length, monoid<U>(job.op, job.in.type),  nullptr,
                         false,  job.length, static_cast<const U *>(job.init)};
    const uint64_t blocks = blocks_at_most(task, gc_div_up(job.length.bound, reduction<U>::TILE),
                                           tuned(task).reduce_blocks);
    if (blocks > 1) {
        plan.out = scratch<U>(task, blocks);
        launch(task, reduce_kernel<U>, {blocks}, plan, task->faults);
        plan.in = gc_array_input(job.in.type, plan.out);
        plan.length = gc_fixed(blocks);
    }
    plan.out = static_cast<U *>(job.totals);
    plan.last = true;
    launch(task, reduce_kernel<U>, {1}, plan, task->faults);
}

} // namespace

void cuda_reduce(gc_task *task, const gc_scan_job *job) {
    gc_size(job->in.type) == 4 ? reduce<uint32_t>(task, *job) : reduce<uint64_t>(task, *job);
}

} // namespace gc
