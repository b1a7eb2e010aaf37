// Selects by many flags that are bits. These are so quick to read that a look-back would take most
// of the time. So one kernel counts each strip's flags, a scan sums the counts, and another kernel
// writes. The first keeps the places of a strip that has few, which the second then need not read.
#include "listing.cuh"
#include "scan.cuh"

namespace gc {
namespace {

// With its count, a strip's scratch stays below 2% of its flags.
constexpr unsigned FEW = 16;

struct strips_plan {
    value_writer writer;
    flag_reader reader;
    uint64_t *counts; // of each strip, and of one more that is empty
    uint64_t *counts_length;
    uint16_t *kept; // FEW places for each strip

    GC_DEVICE uint64_t end() const { return gc_length_now(&writer.job.length) + reader.lead; }

    // Leaves the strip in `masks`, and returns how many flags this lane saw.
    GC_DEVICE uint32_t read(uint64_t strip, uint64_t end, uint4 *masks) const {
        const gc_input &flags = writer.job.flags;
        const uint64_t at = strip * STRIP_BITS + lane() * LANE_BITS;
        uint32_t flagged = 0;
        if (reader.is_inside(strip * STRIP_BITS, STRIP_BITS, end)) {
            uint4 bits[STRIP_ROWS];
            GC_FOR(STRIP_ROWS, bits[k] = reader.inner_bits_at(flags, at + k * ROW_BITS))
            GC_FOR(STRIP_ROWS, masks[k * 32 + lane()] = bits[k]; flagged += count_bits(bits[k]))
        } else {
#pragma unroll 1
            for (unsigned row = 0; row < STRIP_ROWS; row++) {
                flagged += count_bits(masks[row * 32 + lane()] =
                                          reader.bits_at(flags, at + row * ROW_BITS, end));
            }
        }
        __syncwarp();
        return flagged;
    }
};

GC_DEVICE uint64_t warp_in_grid() {
    return (uint64_t)blockIdx.x * WARPS + from_lane(warp(), 0);
}

__global__ __launch_bounds__(THREADS,
                             resident(6)) void count_kernel(GC_PARAMETER strips_plan plan) {
    __shared__ uint4 masks[WARPS][STRIP_WORDS / 4];
    __shared__ uint16_t lists[WARPS][FEW];
    const uint64_t end = plan.end();
    const uint64_t strips = gc_div_up(end, STRIP_BITS) + 1;
    if (blockIdx.x + threadIdx.x == 0) {
        *plan.counts_length = strips;
    }
    if (warp_in_grid() >= strips) {
        return;
    }
    // Backwards, which leaves the first strips in L2.
    const uint64_t strip = strips - 1 - warp_in_grid();
    const uint32_t flagged = warp_sum(plan.read(strip, end, masks[warp()]));
    if (lane() == 0) {
        plan.counts[strip] = flagged;
    }
    if (flagged && flagged <= FEW) {
        list_sparse(&masks[warp()]->x, STRIP_ROWS, lists[warp()]);
        if (lane() < FEW) {
            plan.kept[strip * FEW + lane()] = lane() < flagged ? lists[warp()][lane()] : 0;
        }
    }
}

__global__ __launch_bounds__(THREADS, resident(5)) void write_kernel(GC_PARAMETER strips_plan plan,
                                                                     gc_faults faults) {
    __shared__ uint4 masks[WARPS][STRIP_WORDS / 4];
    __shared__ uint16_t lists[WARPS][LIST_ROOM];
    const value_writer &writer = plan.writer;
    const uint64_t end = plan.end();
    const uint64_t strips = gc_div_up(end, STRIP_BITS);
    const uint64_t strip = warp_in_grid();
    if (blockIdx.x + threadIdx.x == 0) {
        gc_report(faults, writer.close(plan.counts[strips]));
    }
    if (strip >= strips) {
        return;
    }
    const uint64_t before = plan.counts[strip];
    listing all = {lists[warp()], (unsigned)(plan.counts[strip + 1] - before),
                   strip * STRIP_BITS - plan.reader.lead, writer.start() + before};
    const uint64_t room = writer.room();
    if (all.to >= room) {
        return;
    }
    if (all.count <= FEW) {
        write_values<false>(writer,
                            {plan.kept + strip * FEW, (unsigned)gc_min(all.count, room - all.to),
                             all.origin, all.to});
    } else {
        plan.read(strip, end, masks[warp()]);
        write_rows<false>(writer, &masks[warp()]->x, STRIP_ROWS, all, room);
    }
}

} // namespace

void select_by_bits(gc_run *run, const value_writer &writer) {
    const gc_length &length = writer.job.length;
    const flag_reader reader = flag_reader::of(writer.job.flags);
    const uint64_t strips = gc_div_up(length.bound + reader.lead, STRIP_BITS) + 1;
    uint16_t *kept = scratch<uint16_t>(run, strips * (FEW + 4) + 4);
    if (!kept) {
        return;
    }
    auto *counts = reinterpret_cast<uint64_t *>(kept + strips * FEW);
    const strips_plan plan = {writer, reader, counts, counts + strips, kept};
    const shape grid = {gc_div_up(strips, WARPS)};
    launch(run, count_kernel, grid, plan);
    sum_counts(run, counts, counts, gc_live(strips, plan.counts_length), nullptr, nullptr);
    launch(run, write_kernel, grid, plan, run->faults);
}

} // namespace gc
