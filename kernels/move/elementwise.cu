// Writes out an iterator of numbers, or zips two arrays. A warp evaluates a batch at a
// time, whose groups fill quads of a wide output.
#include "common/evaluate.cuh"
#include "common/tile.cuh"
#include "copy.cuh"
#include "move.cuh"

namespace gc {
namespace {

template <bool Wide> struct arrangement {
    static constexpr int N = Wide ? WIDE : NARROW;
    using held = values<N, Wide>;
    using batch = warp_batch<N, Wide ? 2 : 4>;
    static constexpr unsigned TILE = WARPS * batch::SIZE;

    // Calls body(batch) for this warp's. They start on the lines of `out`, but for a short first.
    template <class Body>
    static GC_DEVICE void for_batches(uint64_t n, const void *out, unsigned size, Body body) {
        const unsigned past = reinterpret_cast<uintptr_t>(out) % LINE_BYTES >> (__ffs(size) - 1);
        for (uint64_t at = ((uint64_t)blockIdx.x * WARPS + warp()) * batch::SIZE;
             n && at < n + past; at += (uint64_t)gridDim.x * TILE) {
            const uint64_t base = at ? at - past : 0;
            body(batch{base, (unsigned)(gc_min(n, at + batch::SIZE - past) - base)});
        }
    }

    static GC_DEVICE void store(const batch &at, const held &v, void *out, unsigned size) {
        with_number<Wide>(size,
                          [&](auto unit) { at.store(v, static_cast<decltype(unit) *>(out)); });
    }

    static shape grid(const gc_task *task, gc_length length) {
        length.bound += length.bound ? LINE_BYTES : 0;
        return {blocks_for(task, length, TILE)};
    }
};

// A batch of single bytes has too little in flight to cover the memory's latency, so each
// fetches a later one's into L2.
template <class Batch>
GC_DEVICE void fetch_ahead(const void *data, const Batch &at, uint64_t n, unsigned ahead) {
    if (ahead) {
        prefetch_elements(data, 1, at.base + ahead, at.SIZE, n);
    }
}

template <bool Wide>
__global__ __launch_bounds__(THREADS,
                             COMPILED.copy_blocks) void copy_kernel(GC_PARAMETER gc_copy_job job,
                                                                    unsigned ahead,
                                                                    gc_faults faults) {
    await_earlier_work();
    using tiles = arrangement<Wide>;
    const uint64_t n = gc_length_now(&job.length);
    const unsigned size = gc_size(job.in.type);
    tiles::for_batches(n, job.out, size, [&](const typename tiles::batch &at) {
        typename tiles::held v;
        fetch_ahead(job.in.data, at, n, ahead);
        gc_report(faults, evaluate(job.in, at, v));
        tiles::store(at, v, job.out, size);
    });
}

// Elements have 8 bytes if `Wide`.
template <bool Wide>
__global__
__launch_bounds__(THREADS, COMPILED.zip_blocks) void zip_kernel(GC_PARAMETER gc_zip_job job,
                                                                unsigned ahead, gc_faults faults) {
    await_earlier_work();
    using tiles = arrangement<Wide>;
    if (job.single && !gc_length_now(&job.b_length)) {
        return;
    }
    const uint64_t n = gc_length_now(&job.length);
    const gpucoll_type type = job.type;
    const unsigned size = gc_size(gc_result_type(job.op, type));
    tiles::for_batches(n, job.out, size, [&](const typename tiles::batch &at) {
        typename tiles::held a;
        typename tiles::held b;
        fetch_ahead(job.a, at, n, ahead);
        with_number<Wide>(Wide ? 8 : gc_size(type), [&](auto unit) {
            using T = decltype(unit);
            const T *operands = static_cast<const T *>(job.b);
            if (job.single) {
                b.fill([&](int) { return *operands; });
            } else {
                fetch_ahead(operands, at, n, sizeof(T) == 1 ? ahead : 0);
                at.load(operands, b);
            }
            at.load(static_cast<const T *>(job.a), a);
        });
        if (!Wide && gc_is_signed(type)) {
            a.wrap(type);
            b.wrap(type);
        }
        constexpr unsigned SIZE = Wide ? 8 : 0;
        gc_report(faults, apply<SIZE>(job.op, type, a, b));
        tiles::store(at, a, job.out, size);
    });
}

// Turns bits into bytes, a quad at a time.
__global__ __launch_bounds__(THREADS) void unpack_kernel(const uint32_t *words, unsigned first,
                                                         uint32_t flip, gc_length length,
                                                         uint8_t *out) {
    await_earlier_work();
    constexpr int N = tuning::unpack_quads;
    const uint64_t n = gc_length_now(&length);
    const uint64_t head = gc_min(n, (0 - reinterpret_cast<uintptr_t>(out)) % 16);
    const uint64_t quads = (n - head) / 16;
    for_tiles<N * THREADS>(quads, [&](uint64_t base, unsigned valid) {
        uint32_t bits[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint64_t bit = first + head + (base + min(striped(k), valid - 1)) * 16;
            bits[k] = __funnelshift_r(words[bit / 32], words[(bit + 15) / 32], bit % 32) ^ flip;
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            const auto bytes = [&](int j) {
                return (bits[k] >> 4 * j & 0xF) * 0x204081 & 0x1010101;
            };
            if (striped(k) < valid) {
                reinterpret_cast<uint4 *>(out + head)[base + striped(k)] = {bytes(0), bytes(1),
                                                                            bytes(2), bytes(3)};
            }
        }
    });
    const uint64_t i = threadIdx.x < head ? threadIdx.x : quads * 16 + threadIdx.x;
    if (blockIdx.x == 0 && i < n) {
        out[i] = (words[(first + i) / 32] ^ flip) >> (first + i) % 32 & 1;
    }
}

// How many elements ahead a batch fetches, or 0.
unsigned distance_ahead(const gc_task *task, const gc_input &in) {
    return in.source == GC_SOURCE_ARRAY && gc_size(in.source_type) == 1 ? tuned(task).bytes_ahead
                                                                        : 0;
}

template <bool Wide> void copy_as(gc_task *task, const gc_copy_job &job) {
    launch(task, copy_kernel<Wide>, arrangement<Wide>::grid(task, job.length), job,
           distance_ahead(task, job.in), task->faults);
}

template <bool Wide> void zip_as(gc_task *task, const gc_zip_job &job) {
    launch(task, zip_kernel<Wide>, arrangement<Wide>::grid(task, job.length), job,
           gc_size(job.type) == 1 ? tuned(task).bytes_ahead : 0, task->faults);
}

} // namespace

void copy_numbers(gc_task *task, const gc_input &in, gc_length length, void *out) {
    if (in.source == GC_SOURCE_BITS && !in.steps) {
        launch(task, unpack_kernel, {blocks_for(task, length, 16 * tuning::unpack_quads * THREADS)},
               static_cast<const uint32_t *>(in.data), (unsigned)in.first,
               in.value[0] & 1 ? UINT32_MAX : 0, length, static_cast<uint8_t *>(out));
    } else if (!is_narrow(in)) {
        copy_as<true>(task, {in, length, out, false});
    } else {
        copy_as<false>(task, {in, length, out, false});
    }
}

void cuda_zip(gc_task *task, const gc_zip_job *job) {
    gc_size(job->type) == 8 ? zip_as<true>(task, *job) : zip_as<false>(task, *job);
}

} // namespace gc
