// Reductions, in one launch: each block folds the tiles that it strides over, and the last to end
// folds the blocks' totals. A thread holds a few quads of a tile, at fixed positions whatever their
// address, so floats repeat.
#include "common/block.cuh"
#include "common/evaluate.cuh"
#include "common/monoid.cuh"
#include "scan.cuh"

namespace gc {
namespace {

constexpr int QUADS = tuning::reduce_quads;

template <class U> struct reduction {
    static constexpr int PER_QUAD = 16 / sizeof(U);
    static constexpr int N = QUADS * PER_QUAD;
    using batch = warp_batch<N, PER_QUAD>;
    static constexpr unsigned TILE = WARPS * batch::SIZE;

    gc_length length;
    monoid<U> math;
    const U *init;
    U *total;
    zeros memory; // a count of the blocks that have ended, and then their totals
    bool narrow;
    gc_input in;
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

// `Plain` promises an array.
template <bool Plain, class U>
GC_DEVICE U fold_input(const reduction<U> &job, uint64_t end, gc_faults faults) {
    U value = job.math.neutral;
    gc_fault fault = 0;
    using batch = typename reduction<U>::batch;
    constexpr int N = reduction<U>::N;
    const unsigned stride = gridDim.x * reduction<U>::TILE;
#pragma unroll 1
    for (uint64_t base = ((uint64_t)blockIdx.x * WARPS + warp()) * batch::SIZE; base < end;
         base += stride) {
        const batch at = {base, (unsigned)gc_min(end - base, batch::SIZE)};
        U x[N] = {};
        // A batch of narrow elements has too little in flight.
        if (!Plain && gc_size(job.in.source_type) < 4) {
            prefetch_source(job.in, base + stride, at.SIZE, end);
        }
        if constexpr (!Plain && sizeof(U) == 4) {
            fault |= evaluate_words(job.in, job.narrow, at, x,
                                    [](const auto &v, int k) { return v.low[k]; });
        } else {
            values<N> v;
            if constexpr (Plain) {
                at.load(static_cast<const U *>(job.in.data), v);
            } else {
                fault |= evaluate(job.in, at, v);
            }
#pragma unroll
            for (int k = 0; k < N; k++) {
                x[k] = v.template get<U>(k);
            }
        }
        if (at.valid < at.SIZE) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                x[k] = at.place(k) < at.valid ? x[k] : job.math.neutral;
            }
        }
        value = fold(job.math, value, x);
    }
    gc_report(faults, fault);
    return value;
}

// Integers may be folded in any order, so these are read as whole quads, a part of each word at a
// time.
template <class U, class Op>
GC_DEVICE U fold_packed(Op op, U value, gpucoll_type type, const uint4 *quads, uint64_t count) {
    const bool extends = sizeof(U) == 8 && gc_is_signed(type);
    const unsigned parts = 4 >> (__ffs((int)gc_size(type)) - 1);
    const auto fold_words = [&](const auto &words) {
#pragma unroll 1
        for (unsigned part = 0; part < parts; part++) {
            const uint32_t selector = part_selector(type, part);
#pragma unroll
            for (const uint32_t word : words) {
                const uint32_t bits = permute(word, selector);
                value = op(value, extends ? (U)(int32_t)bits : bits);
            }
        }
    };
    const unsigned threads = gridDim.x * THREADS;
    uint64_t i = blockIdx.x * THREADS + threadIdx.x;
#pragma unroll 1
    for (; i + (QUADS - 1) * threads < count; i += QUADS * threads) {
        uint32_t words[4 * QUADS];
#pragma unroll
        for (int k = 0; k < QUADS; k++) {
            load_quads<16>(words + 4 * k, quads + i + k * threads);
        }
        fold_words(words);
    }
#pragma unroll 1
    for (unsigned k = 1; i + k * threads < count; k++) {
        prefetch_line(quads + i + k * threads);
    }
#pragma unroll 1
    for (; i < count; i += threads) {
        uint32_t words[4];
        load_quads<16>(words, quads + i);
        fold_words(words);
    }
    return value;
}

// Folds the whole quads, and then the few elements at either end.
template <class U> GC_DEVICE U fold_narrower(const reduction<U> &job, uint64_t n) {
    const gpucoll_type type = job.in.source_type;
    const unsigned shift = __ffs((int)gc_size(type)) - 1;
    const auto *bytes = static_cast<const char *>(job.in.data);
    const uint64_t head = gc_min(n, (0 - reinterpret_cast<uintptr_t>(bytes)) % 16 >> shift);
    const uint64_t quads = (n - head) << shift >> 4;
    const uint64_t i = threadIdx.x < head ? threadIdx.x : (quads << 4 >> shift) + threadIdx.x;
    U value = blockIdx.x == 0 && i < n ? (U)gc_wrap(type, gc_load_bits(bytes, gc_size(type), i))
                                       : job.math.neutral;
    job.math.with_integers([&](auto op) {
        value = fold_packed(op, value, type,
                            reinterpret_cast<const uint4 *>(bytes + (head << shift)), quads);
    });
    return value;
}

// A narrower input is an array of integers that is cast to a wider integer type.
enum class input_form { array, narrower, iterator };

template <class U, input_form Form>
__global__
__launch_bounds__(THREADS, COMPILED.reduce_blocks) void reduce_kernel(GC_PARAMETER reduction<U> job,
                                                                      gc_faults faults) {
    await_earlier_work();
    __shared__ U sums[WARPS];
    const uint64_t n = gc_length_now(&job.length);
    job.memory.tidy();
    U value;
    if constexpr (Form == input_form::narrower) {
        value = fold_narrower(job, n);
    } else {
        value = fold_input<Form == input_form::array>(job, n, faults);
    }
#pragma unroll 1
    for (bool shares = gridDim.x > 1;; shares = false) {
        job.math.with([&](auto op) { value = block_reduce(sums, value, op); });
        if (!shares) {
            break;
        }
        uint64_t *totals = job.memory.words + 1;
        if (threadIdx.x == 0) {
            totals[blockIdx.x] = value;
        }
        if (!is_last_block(job.memory.words, gridDim.x)) {
            return;
        }
        U x[tuning::reduce_totals];
#pragma unroll
        for (int k = 0; k < tuning::reduce_totals; k++) {
            const unsigned block = k * THREADS + threadIdx.x;
            x[k] = block < gridDim.x ? (U)load_relaxed(totals + block) : job.math.neutral;
        }
        value = fold(job.math, job.math.neutral, x);
    }
    if (threadIdx.x == 0) {
        *job.total = job.init ? job.math(*job.init, value) : n ? value : job.math.identity;
    }
}

bool is_narrower(const gc_input &in) {
    return in.source == GC_SOURCE_ARRAY && in.steps == 1 && in.step[0].kind == GC_STEP_CAST &&
           !gc_is_float(in.source_type) && !gc_is_float(in.type) &&
           gc_size(in.source_type) < gc_size(in.type);
}

template <class U> void reduce(gc_task *task, const gc_scan_job &job) {
    const tuning figures = tuned(task);
    const auto kernel = gc_is_plain(&job.in)  ? reduce_kernel<U, input_form::array>
                        : is_narrower(job.in) ? reduce_kernel<U, input_form::narrower>
                                              : reduce_kernel<U, input_form::iterator>;
    const uint64_t tiles = gc_max(gc_div_up(job.length.bound, reduction<U>::TILE), 1);
    const uint64_t blocks =
        gc_min(blocks_at_most(task, tiles, figures.reduce_blocks), tuning::reduce_totals * THREADS);
    with_zeros(task, blocks > 1 ? blocks + 1 : 0, [&](zeros memory) {
        launch(task, kernel, {blocks},
               {job.length, monoid<U>(job.op, job.in.type), static_cast<const U *>(job.init),
                static_cast<U *>(job.totals), memory, is_narrow(job.in), job.in},
               task->faults);
    });
}

} // namespace

void cuda_reduce(gc_task *task, const gc_scan_job *job) {
    if (gc_is_float_product(job->op, job->in.type)) {
        reduce_product(task, *job);
    } else {
        gc_size(job->in.type) == 4 ? reduce<uint32_t>(task, *job) : reduce<uint64_t>(task, *job);
    }
}

} // namespace gc
