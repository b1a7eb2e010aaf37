// Reductions. Each thread folds fixed positions, whatever their address, so floats repeat.
#include "monoid.cuh"
#include "tiles.cuh"

namespace gc {
namespace {

constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 4;

template <class U> struct reduction {
    static constexpr unsigned RUN = 16 / sizeof(U);
    static constexpr unsigned PER_THREAD = 4 * RUN;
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
    math.with([&](auto op) { GC_FOR(N, value = op(value, x[k])) });
    return value;
}

template <class U>
GC_DEVICE U fold_tile(const reduction<U> &job, uint64_t base, unsigned valid, U value,
                      gc_fault &fault) {
    constexpr unsigned RUN = reduction<U>::RUN;
    constexpr int N = reduction<U>::PER_THREAD;
    if (gc_is_plain(&job.in) && valid == reduction<U>::TILE) {
        const U *from = static_cast<const U *>(job.in.data) + base;
        U x[N];
        if (is_aligned(from)) {
            GC_FOR(N / (int)RUN, load_chunks<16>(x + k * RUN, from + dealt<RUN>(k * RUN)))
        } else {
            GC_FOR(N, x[k] = from[dealt<RUN>(k)])
        }
        return fold(job.math, value, x);
    }
    constexpr int BATCH = 8;
#pragma unroll 1
    for (unsigned first = 0; first < valid; first += BATCH * THREADS) {
        uint64_t v[BATCH];
        U x[BATCH];
        fault |= evaluate(job.in, base + first, valid - first, dealt<RUN>, v);
        GC_FOR(BATCH, x[k] = first + dealt<RUN>(k) < valid ? (U)v[k] : job.math.neutral)
        value = fold(job.math, value, x);
    }
    return value;
}

template <class U>
__global__ __launch_bounds__(THREADS, BLOCKS_PER_MULTIPROCESSOR) void reduce_kernel(
    GC_PARAMETER reduction<U> job, gc_faults faults) {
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

template <class U> void reduce(gc_run *run, const gc_scan_job &job) {
    reduction<U> plan = {job.in,
                         job.length,
                         monoid<U>(job),
                         nullptr,
                         false,
                         job.length,
                         static_cast<const U *>(job.init)};
    const uint64_t blocks = blocks_at_most(run, gc_div_up(job.length.bound, reduction<U>::TILE),
                                           BLOCKS_PER_MULTIPROCESSOR);
    if (blocks > 1) {
        plan.out = scratch<U>(run, blocks);
        launch(run, reduce_kernel<U>, {blocks}, plan, run->faults);
        plan.in = gc_array_input(job.in.type, plan.out);
        plan.length = gc_fixed(blocks);
    }
    plan.out = static_cast<U *>(job.totals);
    plan.last = true;
    launch(run, reduce_kernel<U>, {1}, plan, run->faults);
}

} // namespace
} // namespace gc

void gc_cuda_reduce(gc_run *run, const gc_scan_job *job) {
    gc_size(job->in.type) == 4 ? gc::reduce<uint32_t>(run, *job) : gc::reduce<uint64_t>(run, *job);
}
