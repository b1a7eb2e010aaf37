// Packs flags into the words of a bitset. A warp turns a page of flags into masks, and copies them.
#include "bitset.cuh"
#include "common/flags.cuh"

namespace gc {
namespace {

constexpr unsigned TILE = WARPS * PAGE_FLAGS;

__global__ __launch_bounds__(THREADS,
                             COMPILED.pack_blocks) void pack_kernel(GC_PARAMETER gc_pack_job job,
                                                                    GC_PARAMETER flag_reader reader,
                                                                    gc_faults faults) {
    __shared__ alignas(uint4) uint32_t pages[WARPS][PAGE_WORDS];
    uint32_t *masks = pages[warp()];
    const uint64_t n = gc_length_now(&job.length);
    for_tiles<TILE>(n, [&](uint64_t tile, unsigned) {
        const uint64_t base = tile + warp() * PAGE_FLAGS;
        gc_report(faults, reader.read<true>(job.flags, base, n, masks));
        for (unsigned i = lane(); i < PAGE_WORDS && base + i * 32 < n; i += 32) {
            const uint32_t kept = ~(uint32_t)gc_low_bits(n - base - i * 32);
            uint32_t *word = job.words + base / 32 + i;
            *word = kept ? (*word & kept) | masks[i] : masks[i];
        }
        __syncwarp();
    });
}

} // namespace

void cuda_pack_bits(gc_task *task, const gc_pack_job *job) {
    flag_reader reader = flag_reader::of(job->flags);
    if (reader.lead) {
        reader = {flag_form::other, 0};
    }
    launch(task, pack_kernel, {blocks_for(task, job->length, TILE)}, *job, reader, task->faults);
}

} // namespace gc
