// Selects, and so lists bits and appends. A tile is kept as bit masks, which makes it large enough
// to hide its look-back.
#include "chain.cuh"
#include "copy.cuh"
#include "listing.cuh"

namespace gc {
namespace {

// A warp would take too long over a row of records this large.
constexpr uint32_t LARGE_RECORD_BYTES = 512;

constexpr unsigned MIN_STRETCH = 256;
// Up to this stretch, one tile is quicker than a chain.
constexpr unsigned SOLO_STRETCH = 2048;

struct select_plan {
    value_writer writer;
    flag_reader reader;
    unsigned stretch; // the flags of each warp, a power of two
    chain sums;
};

// Without `General`, flags are bits or bytes, and values are positions or an array.
template <bool General>
__global__ __launch_bounds__(THREADS, resident(General ? 2 : 5)) void select_kernel(
    GC_PARAMETER select_plan plan, gc_faults faults) {
    __shared__ alignas(uint4) uint32_t masks[WARPS][STRIP_WORDS];
    __shared__ uint16_t lists[WARPS][LIST_ROOM];
    __shared__ uint32_t warp_totals[WARPS];
    const value_writer &writer = plan.writer;
    const unsigned stretch = plan.stretch;
    const unsigned rows = max(stretch / ROW_BITS, 1U);
    const uint64_t end = gc_length_now(&writer.job.length) + plan.reader.lead;
    const uint64_t tiles = gc_max(gc_div_up(end, WARPS * stretch), 1);
    const uint64_t start = writer.start();
    const uint64_t room = writer.room();
    plan.sums.for_tiles(tiles, [&](uint64_t tile) {
        const uint64_t base = (tile * WARPS + warp()) * stretch;
        gc_fault fault = 0;
        uint32_t flagged = 0;
#pragma unroll 1
        for (unsigned row = 0; row < rows; row++) {
            uint32_t *words = masks[warp()] + row * ROW_WORDS;
            fault |= plan.reader.template read<General>(writer.job.flags, base + row * ROW_BITS,
                                                        gc_min(end, base + stretch), words);
            flagged += count_bits(reinterpret_cast<const uint4 *>(words)[lane()]);
        }
        flagged = warp_sum(flagged);
        const warp_place<uint32_t> place = sum_warps(warp_totals, flagged);
        const uint64_t before = plan.sums.before(tile, place.total, nullptr, chain::VALUE);
        if (tile + 1 == tiles && threadIdx.x == 0) {
            fault |= writer.close(before + place.total);
        }
        fault |= write_rows<General>(
            writer, masks[warp()], rows,
            {lists[warp()], flagged, base - plan.reader.lead, start + before + place.before}, room);
        gc_report(faults, fault);
    });
}

value_form form_of(const gc_input &in) {
    if (gc_is_record(in.type)) {
        return value_form::records;
    }
    if (in.steps || gc_size(in.type) < 4) {
        return value_form::iterator;
    }
    if (in.source == GC_SOURCE_COUNTING && !gc_is_float(in.type)) {
        return value_form::positions;
    }
    return in.source == GC_SOURCE_ARRAY ? value_form::array : value_form::iterator;
}

// Tiles grow while there are enough of them to keep the device busy.
unsigned stretch_for(const gc_run *run, uint64_t flags) {
    const bool solo = flags <= WARPS * SOLO_STRETCH;
    for (unsigned stretch = MIN_STRETCH;; stretch *= 2) {
        const uint64_t tiles = gc_div_up(flags, WARPS * stretch);
        const uint64_t most = solo ? 1 : blocks_at_most(run, tiles, stretch < ROW_BITS ? 3 : 8);
        if (tiles <= most || stretch == STRIP_BITS) {
            return stretch;
        }
    }
}

void select(gc_run *run, const gc_select_job &job, bool compact) {
    const value_form values = form_of(job.in);
    const uint32_t unit = values == value_form::records ? record_unit(job.in, job.out) : 0;
    const auto lead = (uint32_t)(reinterpret_cast<uintptr_t>(job.out) / gc_size(job.in.type) % 32);
    const output_range range = {job.room, job.base, job.count, job.quiet, compact};
    select_plan plan = {{range, job, values, unit, lead}, flag_reader::of(job.flags), 0, {}};
    const uint64_t flags = job.length.bound + plan.reader.lead;
    plan.stretch = stretch_for(run, flags);
    const bool general = plan.reader.form == flag_form::other || values > value_form::array;
    if (job.length.bound <= SHORT_FLAGS && !general) {
        select_short(run, plan.writer);
        return;
    }
    if (plan.stretch == STRIP_BITS && plan.reader.form == flag_form::bits && !general) {
        select_by_bits(run, plan.writer);
        return;
    }
    const uint64_t tiles = gc_max(gc_div_up(flags, WARPS * plan.stretch), 1);
    plan.sums = chain::create(run, tiles);
    launch(run, general ? select_kernel<true> : select_kernel<false>,
           {blocks_for(run, tiles, gc_is_live(&job.length))}, plan, run->faults);
}

// Lists where the records are, and then shares out their pieces.
void select_large_records(gc_run *run, const gc_select_job &job) {
    gc_select_job places = job;
    uint64_t *positions = scratch<uint64_t>(run, gc_min(job.length.bound, job.room.bound) + 1);
    if (!positions) {
        return;
    }
    places.in = gc_counting_input(GPUCOLL_U64);
    places.out = positions + 1;
    places.count = positions;
    select(run, places, true);
    copy_records(run,
                 {job.in, gc_live(job.room.bound, places.count), job.out, positions + 1, job.base});
    if (job.count) {
        transfer(run, job.count, positions, sizeof *job.count);
    }
}

} // namespace
} // namespace gc

void gc_cuda_select(gc_run *run, const gc_select_job *job) {
    gc_size(job->in.type) >= gc::LARGE_RECORD_BYTES ? gc::select_large_records(run, *job)
                                                    : gc::select(run, *job, false);
}
