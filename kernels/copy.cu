// Writes out an iterator of numbers, alone or zipped with an array.
#include "copy.cuh"
#include "tiles.cuh"

namespace gc {
namespace {

constexpr int PER_THREAD = 8;
constexpr unsigned TILE = THREADS * PER_THREAD;

// In place, a thread's repeat of the last element must be read before its owner writes it.
GC_DEVICE void store(void *out, gpucoll_type type, uint64_t base, unsigned valid,
                     const uint64_t (&v)[PER_THREAD]) {
    if (valid < TILE) {
        __syncthreads();
    }
    GC_BY_SIZE(gc_size(type), GC_FOR(
                                  PER_THREAD, if (dealt(k) < valid) {
                                      gc_store_bits(out, size, base + dealt(k), v[k]);
                                  }))
}

__global__ __launch_bounds__(THREADS, 3) void copy_kernel(GC_PARAMETER gc_copy_job job,
                                                          gc_faults faults) {
    for_tiles<TILE>(gc_length_now(&job.length), [&](uint64_t base, unsigned valid) {
        uint64_t v[PER_THREAD];
        gc_report(faults, evaluate(job.in, base, valid, dealt<1>, v));
        store(job.out, job.in.type, base, valid, v);
    });
}

__global__ __launch_bounds__(THREADS, 2) void zip_kernel(GC_PARAMETER gc_zip_job job,
                                                         gc_faults faults) {
    if (job.single && !gc_length_now(&job.b_length)) {
        return;
    }
    const gpucoll_type type = job.a.type;
    for_tiles<TILE>(gc_length_now(&job.length), [&](uint64_t base, unsigned valid) {
        uint64_t a[PER_THREAD];
        uint64_t b[PER_THREAD];
        GC_FOR(PER_THREAD, b[k] = job.single ? 0 : base + min(dealt(k), valid - 1))
        GC_BY_SIZE(gc_size(type), GC_FOR(PER_THREAD, b[k] = gc_load_bits(job.b, size, b[k])))
        const gc_fault fault = evaluate(job.a, base, valid, dealt<1>, a);
        gc_extend(type, b, PER_THREAD);
        gc_report(faults, fault | gc_apply(job.op, type, a, b, 1, PER_THREAD));
        store(job.out, gc_result_type(job.op, type), base, valid, a);
    });
}

} // namespace
} // namespace gc

void gc_cuda_copy(gc_run *run, const gc_copy_job *job) {
    if (gc_is_record(job->in.type)) {
        gc::copy_records(run, {job->in, job->length, job->out, nullptr, nullptr});
    } else if (gc_is_gather(&job->in) && gc_size(job->in.type) >= 4) {
        gc::gather(run, *job);
    } else {
        gc::launch(run, gc::copy_kernel, {gc::blocks_for(run, job->length, gc::TILE)}, *job,
                   run->faults);
    }
}

void gc_cuda_zip(gc_run *run, const gc_zip_job *job) {
    gc::launch(run, gc::zip_kernel, {gc::blocks_for(run, job->length, gc::TILE)}, *job,
               run->faults);
}
