// Packs flags into the words of a bitset, or votes on them. A warp first turns a page into masks.
#include "bitset.cuh"
#include "common/flags.cuh"
#include <algorithm>

namespace gc {
namespace {

// It writes `words` if they are given, and otherwise votes.
__global__ __launch_bounds__(THREADS, COMPILED.pack_blocks) void pack_kernel(
    GC_PARAMETER gc_vote_job job, uint32_t *words, GC_PARAMETER flag_reader reader,
    unsigned warp_flags, gc_faults faults) {
    await_earlier_work();
    __shared__ alignas(uint4) uint32_t pages[WARPS][PAGE_WORDS];
    uint32_t *masks = pages[warp()];
    const uint64_t n = gc_length_now(&job.length);
    for (uint64_t base = ((uint64_t)blockIdx.x * WARPS + warp()) * warp_flags; base < n;
         base += (uint64_t)gridDim.x * WARPS * warp_flags) {
        const auto valid = (unsigned)gc_min(n - base, warp_flags);
        gc_report(faults, reader.read<true>(job.flags, base, base + valid, masks));
        if (words) {
            for (unsigned i = lane(); i * 32 < valid; i += 32) {
                const uint32_t kept = ~(uint32_t)gc_low_bits(valid - i * 32);
                uint32_t *word = words + base / 32 + i;
                *word = kept ? (*word & kept) | masks[i] : masks[i];
            }
        } else {
            const unsigned shift = __ffs((int)job.width) - 1;
#pragma unroll 2
            for (unsigned i = lane(); i << shift < valid; i += 32) {
                job.out[(base >> shift) + i] =
                    gc_vote(masks, i << shift, valid, job.width, job.all);
            }
        }
        __syncwarp();
    }
}

void pack(gc_task *task, const gc_vote_job &job, uint32_t *words) {
    flag_reader reader = flag_reader::of(job.flags);
    if (reader.lead) {
        reader = flag_reader::evaluating(job.flags);
    }
    // A short input is spread over more warps.
    const uint64_t warps = WARPS * blocks_at_most(task, MAX_BLOCKS, tuned(task).pack_blocks);
    unsigned warp_flags = std::max(job.width, tuned(task).pack_least_flags);
    while (warp_flags < PAGE_FLAGS && warps * warp_flags < job.length.bound) {
        warp_flags *= 2;
    }
    launch(task, pack_kernel, {blocks_for(task, job.length, WARPS * warp_flags)}, job, words,
           reader, warp_flags, task->faults);
}

} // namespace

void cuda_pack_bits(gc_task *task, const gc_pack_job *job) {
    pack(task, {job->flags, job->length, 0, false, nullptr}, job->words);
}

void cuda_vote(gc_task *task, const gc_vote_job *job) {
    pack(task, *job, nullptr);
}

} // namespace gc
