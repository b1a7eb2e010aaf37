// Which offsets fall in each tile of elements. Those are the tile's borders.
#pragma once

#include "common/warp_tile.cuh"
#include "launch.cuh"
#include "offsets.cuh"

namespace gc {

// Launches the search for the `firsts` of a border_index, and `check_offsets`. That pays unless the
// tiles are few.
const uint64_t *find_borders(gc_task *task, const gc_segments &segments, const gc_length &length,
                             unsigned tile_size, uint64_t *bad = nullptr);

// The offsets in [base, base + size). The whole warp calls.
static __device__ __noinline__ gc_range search_borders(const gc_segments &segments, uint64_t base,
                                                       unsigned size) {
    const uint64_t wanted = base + lane() / 16 * size, count = gc_length_now(&segments.length);
    const uint64_t first =
        segments.each
            ? gc_min(gc_div_up(wanted, segments.each), count)
            : warp_search<16>(count, [&](uint64_t j) { return offset_at(segments, j) < wanted; });
    return {from_lane(first, 0), from_lane(first, 16)};
}

struct border_index {
    const gc_segments &segments;
    // firsts[t] is the first offset that is not below tile t, for the tiles up to position n.
    // Without them, each warp searches.
    const uint64_t *firsts;
    uint64_t n;

    template <unsigned Size> GC_DEVICE gc_range range_of(uint64_t base) const {
        return base > n ? gc_range{}
               : firsts ? gc_range{firsts[base / Size], firsts[base / Size + 1]}
                        : search_borders(segments, base, Size);
    }
};

// Calls visit(j, i) where offset j is element i of the tile at `base`. Of equal offsets it visits
// at least the first. A crowd of empty segments is searched instead of read. A warp or a block of
// `Threads` calls.
template <unsigned Size, unsigned Threads = 32, class Visit>
GC_DEVICE void visit_borders(const gc_segments &segments, gc_range range, uint64_t base,
                             Visit visit) {
    constexpr int N = tuning::offsets_at_once;
    const bool crowded = range.end > range.begin + 4 * Size;
    const uint64_t items = crowded ? Size : range.end - gc_min(range.begin, range.end);
#pragma unroll 1
    for (unsigned first = threadIdx.x % Threads; first < items; first += N * Threads) {
        uint64_t j[N];
        uint64_t at[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            j[k] = range.begin + (crowded ? 0 : first + k * Threads);
        }
        for (uint64_t left = crowded ? range.end - range.begin : 1; left > 1; left -= left / 2) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                const uint64_t middle = offset_at(segments, j[k] + left / 2 - 1);
                j[k] += middle < base + first + k * Threads ? left / 2 : 0;
            }
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            at[k] = j[k] < range.end ? offset_at(segments, j[k]) - base : Size;
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (at[k] < Size) {
                visit(j[k], (unsigned)at[k]);
            }
        }
    }
}

// Reads a warp's borders ahead of its warp tiles: the range two warp tiles early, and the first 32
// offsets one warp tile early. The whole warp calls.
template <class Tile> struct border_reader {
    static constexpr unsigned SIZE = Tile::SIZE;

    gc_range next = {};
    gc_range now = {};
    uint64_t offset = 0;

    GC_DEVICE void advance(const border_index &index, uint64_t base) {
        now = next;
        offset = now.begin + lane() < now.end ? offset_at(index.segments, now.begin + lane())
                                              : GC_NO_INDEX;
        next = index.range_of<SIZE>(base);
    }

    // Bit k says whether a segment starts at this lane's element k.
    GC_DEVICE uint32_t heads(const gc_segments &segments, uint64_t base,
                             tile_marks<SIZE> &marks) const {
        if (now.begin == now.end) {
            return 0;
        }
        marks.clear();
        if (offset - base < SIZE) {
            marks.set((unsigned)(offset - base));
        }
        visit_borders<SIZE>(segments, {now.begin + 32, now.end}, base,
                            [&](uint64_t, unsigned i) { marks.set(i); });
        __syncwarp();
        return marks.of_lane(lane());
    }
};

} // namespace gc
