// Selects in one pass, with a decoupled look-back. A tile is kept as masks, which lets it be large
// enough to hide the look-back.
#include "common/look_back.cuh"
#include "compact.cuh"
#include "select.cuh"

namespace gc {
namespace {

// `Most` is as in write_values. Short of iterators, flags are bits or bytes.
template <value_form Most>
__global__ __launch_bounds__(
    THREADS, Most == value_form::iterator
                 ? COMPILED.select_iterator_blocks
                 : COMPILED.select_blocks) void select_tiles_kernel(GC_PARAMETER flag_reader reader,
                                                                    unsigned warp_flags,
                                                                    look_back sums,
                                                                    gc_faults faults,
                                                                    GC_PARAMETER select_plan plan) {
    await_earlier_work();
    constexpr bool EVALUATES = Most == value_form::iterator;
    __shared__ alignas(uint4) uint32_t masks[WARPS][TILE_WORDS];
    __shared__ uint16_t lists[WARPS][LIST_ROOM];
    __shared__ uint32_t warp_totals[WARPS];

    const unsigned pages = max(warp_flags / PAGE_FLAGS, 1U);
    const uint64_t end = gc_length_now(&plan.length) + reader.lead;
    const uint64_t tiles = gc_max(gc_div_up(end, WARPS * warp_flags), 1);
    const uint64_t start = plan.range.start();
    const uint64_t room = plan.range.room();
    sums.for_tiles(tiles, [&](uint64_t tile) GC_IN_LINE {
        const uint64_t base = (tile * WARPS + warp()) * warp_flags;
        gc_fault fault = 0;
        uint32_t flagged = 0;
#pragma unroll 1
        for (unsigned page = 0; page < pages; page++) {
            uint32_t *words = masks[warp()] + page * PAGE_WORDS;
            fault |= reader.template read<EVALUATES>(plan.flags, base + page * PAGE_FLAGS,
                                                     gc_min(end, base + warp_flags), words);
            flagged += count_bits(reinterpret_cast<const uint4 *>(words)[lane()]);
        }
        flagged = warp_sum(flagged);
        const prefix_sum<uint32_t> place = sum_warps(warp_totals, flagged);
        const uint64_t before = sums.before(tile, place.total, nullptr, look_back::VALUE);
        if (tile + 1 == tiles && threadIdx.x == 0) {
            fault |= plan.range.close(before + place.total);
        }
        fault |= write_pages<Most>(
            plan, masks[warp()], warp_flags,
            {lists[warp()], flagged, base - reader.lead, start + before + place.before}, room);
        gc_report(faults, fault);
    });
}

} // namespace

void select_tiles(gc_task *task, const select_plan &plan, flag_reader reader, unsigned warp_flags) {
    const uint64_t tiles =
        gc_max(gc_div_up(plan.length.bound + reader.lead, WARPS * warp_flags), 1);
    const auto kernel = plan.values == value_form::iterator || reader.evaluates()
                            ? select_tiles_kernel<value_form::iterator>
                        : plan.values == value_form::records
                            ? select_tiles_kernel<value_form::records>
                            : select_tiles_kernel<value_form::array>;
    with_zeros(task, look_back::words_for(tiles), [&](zeros memory) {
        launch(task, kernel, {blocks_for(task, tiles, gc_is_live(&plan.length))}, reader,
               warp_flags, {memory}, task->faults, plan);
    });
}

} // namespace gc
