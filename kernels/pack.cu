// Packs flags into the words of a bitset.
#include "masks.cuh"

namespace gc {
namespace {

constexpr unsigned TILE = WARPS * ROW_BITS;

__global__ __launch_bounds__(THREADS, 3) void pack_kernel(GC_PARAMETER gc_pack_job job,
                                                          GC_PARAMETER flag_reader reader,
                                                          gc_faults faults) {
    __shared__ alignas(uint4) uint32_t rows[WARPS][ROW_WORDS];
    uint32_t *masks = rows[warp()];
    const uint64_t n = gc_length_now(&job.length);
    for_tiles<TILE>(n, [&](uint64_t tile, unsigned) {
        const uint64_t base = tile + warp() * ROW_BITS;
        gc_report(faults, reader.read<true>(job.flags, base, n, masks));
        for (unsigned i = lane(); i < ROW_WORDS && base + i * 32 < n; i += 32) {
            const uint32_t kept = ~(uint32_t)gc_low_bits(n - base - i * 32);
            uint32_t *word = job.words + base / 32 + i;
            *word = kept ? (*word & kept) | masks[i] : masks[i];
        }
        __syncwarp();
    });
}

} // namespace
} // namespace gc

void gc_cuda_pack_bits(gc_run *run, const gc_pack_job *job) {
    gc::flag_reader reader = gc::flag_reader::of(job->flags);
    if (reader.lead) {
        reader = {gc::flag_form::other, 0};
    }
    gc::launch(run, gc::pack_kernel, {gc::blocks_for(run, job->length, gc::TILE)}, *job, reader,
               run->faults);
}
