// Combines and counts whole words of bitsets. A thread holds a few striped quads of each set, and a
// block adds its count to the total with one atomic.
#include "bitset.cuh"
#include "common/block.cuh"
#include "common/tile.cuh"
#include "ops/operators.h"

namespace gc {
namespace {

constexpr int PER_THREAD = tuning::combine_quads;
constexpr unsigned TILE = THREADS * PER_THREAD;
constexpr uint64_t QUAD_BITS = 128;
constexpr unsigned BLOCK_BITS = 20; // which leaves room to count 2 TiB of bits

using quad = ulonglong2;

GC_DEVICE uint64_t combine(gpucoll_op op, uint64_t a, uint64_t b) {
    return op == GPUCOLL_OP_OR    ? GC_OR(a, b)
           : op == GPUCOLL_OP_XOR ? GC_XOR(a, b)
                                  : GC_AND(a, op == GPUCOLL_OP_AND ? b : ~b);
}

__global__ __launch_bounds__(THREADS) void combine_kernel(gc_combine_job job, uint64_t first,
                                                          uint64_t quads, zeros memory) {
    await_earlier_work();
    __shared__ uint64_t sums[WARPS];
    memory.tidy();
    uint64_t count = 0;
    for_tiles<TILE>(quads, [&](uint64_t base, unsigned valid) {
        const uint64_t at = first + base;
        const auto load = [&](const uint64_t *words, quad(&x)[PER_THREAD]) {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                x[k] = striped(k) < valid ? reinterpret_cast<const quad *>(words)[at + striped(k)]
                                          : quad{};
            }
        };
        quad a[PER_THREAD];
        load(job.a, a);
        if (job.b) {
            quad b[PER_THREAD];
            load(job.b, b);
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                a[k].x = combine(job.op, a[k].x, b[k].x);
                a[k].y = combine(job.op, a[k].y, b[k].y);
            }
        } else if (base == 0 || base + valid == quads) {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                const uint64_t word = (at + striped(k)) * 2;
                a[k].x &= gc_range_mask(word, job.begin, job.end);
                a[k].y &= gc_range_mask(word + 1, job.begin, job.end);
            }
        }
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            count += gc_popcount(a[k].x) + gc_popcount(a[k].y);
            if (job.dst && striped(k) < valid) {
                reinterpret_cast<quad *>(job.dst)[at + striped(k)] = a[k];
            }
        }
    });
    if (job.count) {
        count = sum_warps(sums, warp_sum(count)).total;
        // One word holds the count so far, above the number of blocks that have added to it.
        if (threadIdx.x == 0 && gridDim.x > 1) {
            const uint64_t mine = count << BLOCK_BITS | 1;
            const uint64_t all = gpucoll_detail_add64(memory.words, mine) + mine;
            if ((all & gc_low_bits(BLOCK_BITS)) == gridDim.x) {
                *job.count = all >> BLOCK_BITS;
            }
        } else if (threadIdx.x == 0) {
            *job.count = count;
        }
    }
}

} // namespace

void cuda_combine_bits(gc_task *task, const gc_combine_job *job) {
    const uint64_t first = job->begin / QUAD_BITS;
    const uint64_t quads = gc_div_up(job->end, QUAD_BITS) - first;
    // A block that only counts takes many tiles, for one atomic.
    const uint64_t blocks = gc_min(blocks_for(task, gc_max(gc_div_up(quads, TILE), 1), !job->dst),
                                   gc_low_bits(BLOCK_BITS));
    with_zeros(task, job->count && blocks > 1, [&](zeros memory) {
        launch(task, combine_kernel, {blocks}, *job, first, quads, memory);
    });
}

} // namespace gc
