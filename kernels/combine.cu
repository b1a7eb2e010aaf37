// Combines and counts whole words of bitsets.
#include "tiles.cuh"

namespace gc {
namespace {

constexpr int PER_THREAD = 4;
constexpr unsigned TILE = THREADS * PER_THREAD;
constexpr uint64_t CHUNK_BITS = 128;

using chunk = ulonglong2;

GC_DEVICE uint64_t combine(gpucoll_op op, uint64_t a, uint64_t b) {
    return op == GPUCOLL_OP_OR    ? GC_OR(a, b)
           : op == GPUCOLL_OP_XOR ? GC_XOR(a, b)
                                  : GC_AND(a, op == GPUCOLL_OP_AND ? b : ~b);
}

__global__ __launch_bounds__(THREADS) void combine_kernel(gc_combine_job job, uint64_t first,
                                                          uint64_t chunks) {
    __shared__ uint64_t sums[WARPS];
    uint64_t count = 0;
    for_tiles<TILE>(chunks, [&](uint64_t base, unsigned valid) {
        const uint64_t at = first + base;
        const auto load = [&](const uint64_t *words, chunk(&x)[PER_THREAD]) {
            GC_FOR(PER_THREAD, x[k] = dealt(k) < valid
                                          ? reinterpret_cast<const chunk *>(words)[at + dealt(k)]
                                          : chunk{})
        };
        chunk a[PER_THREAD];
        load(job.a, a);
        if (job.b) {
            chunk b[PER_THREAD];
            load(job.b, b);
            GC_FOR(PER_THREAD, a[k].x = combine(job.op, a[k].x, b[k].x);
                   a[k].y = combine(job.op, a[k].y, b[k].y))
        } else if (base == 0 || base + valid == chunks) {
            GC_FOR(PER_THREAD, const uint64_t word = (at + dealt(k)) * 2;
                   a[k].x &= gc_range_mask(word, job.begin, job.end);
                   a[k].y &= gc_range_mask(word + 1, job.begin, job.end))
        }
        GC_FOR(
            PER_THREAD, count += gc_popcount(a[k].x) + gc_popcount(a[k].y);
            if (job.dst && dealt(k) < valid) {
                reinterpret_cast<chunk *>(job.dst)[at + dealt(k)] = a[k];
            })
    });
    if (job.count) {
        count = sum_warps(sums, warp_sum(count)).total;
        if (threadIdx.x == 0 && gridDim.x == 1) {
            *job.count = count;
        } else if (threadIdx.x == 0 && count) {
            gpucoll_detail_add64(job.count, count);
        }
    }
}

} // namespace
} // namespace gc

void gc_cuda_combine_bits(gc_run *run, const gc_combine_job *job) {
    const uint64_t first = job->begin / gc::CHUNK_BITS;
    const uint64_t chunks = gc_div_up(job->end, gc::CHUNK_BITS) - first;
    // A block that only counts takes many tiles, for one atomic.
    const uint64_t blocks = gc::blocks_for(run, gc_div_up(chunks, gc::TILE), !job->dst);
    gc_combine_job plan = *job;
    if (job->count && blocks != 1) {
        if (job->count == &run->device->mailbox->count) {
            plan.count = gc::scratch<uint64_t>(run, 1);
        }
        gc::clear(run, plan.count, sizeof *plan.count);
    }
    gc::launch(run, gc::combine_kernel, {blocks}, plan, first, chunks);
    if (plan.count != job->count) {
        gc::transfer(run, job->count, plan.count, sizeof *plan.count);
    }
}
