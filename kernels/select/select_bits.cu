// Selects by many flags that are bits, by count, scan and write, with a count for each warp tile.
// The count keeps the places of a warp tile that has few, which the write then need not read.
#include "compact.cuh"
#include "scan/count_scan_write.cuh"
#include "select.cuh"

namespace gc {
namespace {

constexpr unsigned KEPT = tuning::select_kept_places;

struct bits_plan {
    select_plan select;
    flag_reader reader;
    tile_counts counts; // of each warp tile, and of one more that is empty
    uint16_t *kept;     // KEPT places for each warp tile

    GC_DEVICE uint64_t end() const { return gc_length_now(&select.length) + reader.lead; }

    // Leaves the warp tile in `masks`, and returns how many flags this lane saw.
    GC_DEVICE uint32_t read(uint64_t tile, uint64_t end, uint4 *masks) const {
        const gc_input &flags = select.flags;
        const uint64_t at = tile * TILE_FLAGS + lane() * LANE_FLAGS;
        uint32_t flagged = 0;
        if (reader.is_inside(tile * TILE_FLAGS, TILE_FLAGS, end)) {
            uint4 bits[TILE_PAGES];
#pragma unroll
            for (int k = 0; k < TILE_PAGES; k++) {
                bits[k] = reader.inner_bits_at(flags, at + k * PAGE_FLAGS);
            }
#pragma unroll
            for (int k = 0; k < TILE_PAGES; k++) {
                masks[k * 32 + lane()] = bits[k];
                flagged += count_bits(bits[k]);
            }
        } else {
#pragma unroll 1
            for (unsigned page = 0; page < TILE_PAGES; page++) {
                flagged += count_bits(masks[page * 32 + lane()] =
                                          reader.bits_at(flags, at + page * PAGE_FLAGS, end));
            }
        }
        __syncwarp();
        return flagged;
    }
};

GC_DEVICE uint64_t warp_in_grid() {
    return (uint64_t)blockIdx.x * WARPS + from_lane(warp(), 0);
}

__global__
__launch_bounds__(THREADS,
                  COMPILED.select_count_blocks) void count_kernel(GC_PARAMETER bits_plan plan) {
    await_earlier_work();
    __shared__ uint4 masks[WARPS][TILE_WORDS / 4];
    __shared__ uint16_t lists[WARPS][KEPT];
    const uint64_t end = plan.end();
    const uint64_t tiles = gc_div_up(end, TILE_FLAGS) + 1;
    plan.counts.announce(tiles);
    if (warp_in_grid() >= tiles) {
        return;
    }
    // Backwards, which leaves the first warp tiles in L2.
    const uint64_t tile = tiles - 1 - warp_in_grid();
    const uint32_t flagged = warp_sum(plan.read(tile, end, masks[warp()]));
    if (lane() == 0) {
        plan.counts.at[tile] = flagged;
    }
    if (flagged && flagged <= KEPT) {
        list_sparse(&masks[warp()]->x, TILE_PAGES, lists[warp()]);
        if (lane() < KEPT) {
            plan.kept[tile * KEPT + lane()] = lane() < flagged ? lists[warp()][lane()] : 0;
        }
    }
}

__global__ __launch_bounds__(THREADS,
                             COMPILED.select_blocks) void write_kernel(GC_PARAMETER bits_plan plan,
                                                                       gc_faults faults) {
    await_earlier_work();
    __shared__ uint4 masks[WARPS][TILE_WORDS / 4];
    __shared__ uint16_t lists[WARPS][LIST_ROOM];
    const select_plan &select = plan.select;
    const uint64_t end = plan.end();
    const uint64_t tiles = gc_div_up(end, TILE_FLAGS);
    const uint64_t tile = warp_in_grid();
    if (blockIdx.x + threadIdx.x == 0) {
        gc_report(faults, select.range.close(plan.counts.at[tiles]));
    }
    if (tile >= tiles) {
        return;
    }
    const uint64_t before = plan.counts.at[tile];
    place_list all = {lists[warp()], (unsigned)(plan.counts.at[tile + 1] - before),
                      tile * TILE_FLAGS - plan.reader.lead, select.range.start() + before};
    const uint64_t room = select.range.room();
    if (all.to >= room) {
        return;
    }
    if (all.count <= KEPT) {
        write_values<value_form::array>(select, {plan.kept + tile * KEPT,
                                                 (unsigned)gc_min(all.count, room - all.to),
                                                 all.origin, all.to});
    } else {
        plan.read(tile, end, masks[warp()]);
        write_pages<value_form::array>(select, &masks[warp()]->x, TILE_FLAGS, all, room);
    }
}

} // namespace

void select_by_bits(gc_task *task, const select_plan &select, flag_reader reader) {
    const uint64_t tiles = gc_div_up(select.length.bound + reader.lead, TILE_FLAGS) + 1;
    const count_scan_write steps(task, tiles, 0,
                                 tiles * KEPT * sizeof(uint16_t) / sizeof(uint64_t));
    if (task->status) {
        return;
    }
    const bits_plan plan = {select, reader, steps.counts(),
                            reinterpret_cast<uint16_t *>(steps.extra())};
    const shape grid = {gc_div_up(tiles, WARPS)};
    steps([&] { launch(task, count_kernel, grid, plan); }, nullptr,
          [&] { launch(task, write_kernel, grid, plan, task->faults); });
}

} // namespace gc
