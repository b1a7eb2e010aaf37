// Writes out an iterator of numbers, alone or zipped with an array. A thread evaluates a few
// striped elements of a tile at once, as 64-bit values.
#include "common/tile.cuh"
#include "copy.cuh"
#include "move.cuh"

namespace gc {
namespace {

constexpr int PER_THREAD = tuning::evaluated_at_once;
constexpr unsigned TILE = THREADS * PER_THREAD;

// In place, a thread's repeat of the last element must be read before its owner writes it.
GC_DEVICE void store(void *out, gpucoll_type type, uint64_t base, unsigned valid,
                     const uint64_t (&v)[PER_THREAD]) {
    if (valid < TILE) {
        __syncthreads();
    }
    const auto store_as = [&](uint32_t size, void *to) {
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            if (striped(k) < valid) {
                gc_store_bits(to, size, base + striped(k), v[k]);
            }
        }
    };
    GC_BY_SIZE(store_as, gc_size(type), out);
}

__global__ __launch_bounds__(THREADS,
                             COMPILED.copy_blocks) void copy_kernel(GC_PARAMETER gc_copy_job job,
                                                                    gc_faults faults) {
    for_tiles<TILE>(gc_length_now(&job.length), [&](uint64_t base, unsigned valid) {
        uint64_t v[PER_THREAD];
        gc_report(faults, evaluate(job.in, base, valid, striped<1>, v));
        store(job.out, job.in.type, base, valid, v);
    });
}

__global__ __launch_bounds__(THREADS,
                             COMPILED.zip_blocks) void zip_kernel(GC_PARAMETER gc_zip_job job,
                                                                  gc_faults faults) {
    if (job.single && !gc_length_now(&job.b_length)) {
        return;
    }
    const gpucoll_type type = job.a.type;
    for_tiles<TILE>(gc_length_now(&job.length), [&](uint64_t base, unsigned valid) {
        uint64_t a[PER_THREAD];
        uint64_t b[PER_THREAD];
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            b[k] = job.single ? 0 : base + min(striped(k), valid - 1);
        }
        GC_BY_SIZE(gc_read_array, gc_size(type), job.b, b, PER_THREAD);
        const gc_fault fault = evaluate(job.a, base, valid, striped<1>, a);
        gc_extend(type, b, PER_THREAD);
        gc_report(faults, fault | gc_apply(job.op, type, a, b, 1, PER_THREAD));
        store(job.out, gc_result_type(job.op, type), base, valid, a);
    });
}

} // namespace

void copy_numbers(gc_task *task, const gc_input &in, gc_length length, void *out) {
    launch(task, copy_kernel, {blocks_for(task, length, TILE)}, {in, length, out, false},
           task->faults);
}

void cuda_zip(gc_task *task, const gc_zip_job *job) {
    launch(task, zip_kernel, {blocks_for(task, job->length, TILE)}, *job, task->faults);
}

} // namespace gc
