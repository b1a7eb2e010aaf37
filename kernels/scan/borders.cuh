// Where a scan's segments start and end within a warp tile. The whole warp calls each function.
#pragma once

#include "ops/length.h"
#include "warp_tile.cuh"

namespace gc {

// The offsets that fall in one warp tile.
struct border_range {
    uint64_t begin;
    uint64_t end;
};

// An offset that is negative reads as some other bad one.
GC_DEVICE uint64_t offset_at(const gc_array &offsets, uint64_t j) {
    return GC_IS_WIDE_INDEX(offsets.type) ? static_cast<const uint64_t *>(offsets.data)[j]
                                          : static_cast<const uint32_t *>(offsets.data)[j];
}

// Calls visit(j, i) where offset j is element i of the warp tile at `base`. Of equal offsets it
// visits at least the first. A crowd of empty segments is searched instead of read.
template <unsigned Size, class Visit>
GC_DEVICE void visit_borders(const gc_array &offsets, border_range range, uint64_t base,
                             Visit visit) {
    constexpr int N = 4;
    const bool crowded = range.end > range.begin + 4 * Size;
    const uint64_t items = crowded ? Size : range.end - gc_min(range.begin, range.end);
#pragma unroll 1
    for (unsigned first = lane(); first < items; first += N * 32) {
        uint64_t j[N];
        uint64_t at[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            j[k] = range.begin + (crowded ? 0 : first + k * 32);
        }
        for (uint64_t left = crowded ? range.end - range.begin : 1; left > 1; left -= left / 2) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                j[k] +=
                    offset_at(offsets, j[k] + left / 2 - 1) < base + first + k * 32 ? left / 2 : 0;
            }
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            at[k] = j[k] < range.end ? offset_at(offsets, j[k]) - base : Size;
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (at[k] < Size) {
                visit(j[k], (unsigned)at[k]);
            }
        }
    }
}

// The offsets in [base, base + size). Half of the warp searches for each end, 16 ways at a time.
static __device__ __noinline__ border_range search_borders(const gc_array &offsets,
                                                           const gc_length &count, uint64_t base,
                                                           unsigned size) {
    const uint64_t wanted = base + lane() / 16 * size;
    uint64_t low = 0;
    for (uint64_t high = gc_length_now(&count); ballot(low < high);) {
        const uint64_t gap = (high - low) / 16 + 1;
        const uint64_t j = low + (lane() % 16 + 1) * gap - 1;
        const unsigned passed =
            __popc(ballot(j < high && offset_at(offsets, j) < wanted) >> (lane() & 16) & 0xFFFF);
        high = gc_min(high, low + (passed + 1) * gap - 1);
        low = gc_min(high, low + passed * gap);
    }
    return {from_lane(low, 0), from_lane(low, 16)};
}

// A scan's offsets, and which of them fall in each warp tile.
struct border_index {
    const gc_array &offsets;
    const gc_length &count;
    // firsts[s] is the first offset that is not below warp tile s, for the warp tiles up to
    // position n. Without them, each warp searches.
    const uint64_t *firsts;
    uint64_t n;

    template <unsigned Size> GC_DEVICE border_range range_of(uint64_t base) const {
        return base > n ? border_range{}
               : firsts ? border_range{firsts[base / Size], firsts[base / Size + 1]}
                        : search_borders(offsets, count, base, Size);
    }
};

// Reads a warp's borders ahead of its warp tiles: the range two warp tiles early, and the first 32
// offsets one warp tile early.
template <class Tile> struct border_reader {
    static constexpr unsigned SIZE = Tile::SIZE;
    static constexpr unsigned PER_LANE = Tile::PER_LANE;

    border_range next = {};
    border_range now = {};
    uint64_t offset = 0;

    GC_DEVICE void advance(const border_index &index, uint64_t base) {
        now = next;
        offset = now.begin + lane() < now.end ? offset_at(index.offsets, now.begin + lane())
                                              : GC_NO_INDEX;
        next = index.range_of<SIZE>(base);
    }

    // Bit k says whether a segment starts at this lane's element k. `marks` is the warp's own.
    GC_DEVICE uint32_t heads(const gc_array &offsets, uint64_t base, uint32_t *marks) const {
        if (now.begin == now.end) {
            return 0;
        }
        const auto mark = [=](uint64_t, unsigned i) { atomicOr(marks + i / 32, 1U << i % 32); };
        if (lane() < SIZE / 32) {
            marks[lane()] = 0;
        }
        __syncwarp();
        if (offset - base < SIZE) {
            mark(0, (unsigned)(offset - base));
        }
        visit_borders<SIZE>(offsets, {now.begin + 32, now.end}, base, mark);
        __syncwarp();
        return marks[lane() * PER_LANE / 32] >> lane() * PER_LANE % 32 & ((1U << PER_LANE) - 1);
    }
};

template <class U> GC_DEVICE uint32_t group_heads(uint32_t width, uint64_t base) {
    constexpr unsigned PER_LANE = warp_tile<U>::PER_LANE;
    if (width >= PER_LANE) {
        return (((unsigned)base + lane() * PER_LANE) & (width - 1)) == 0;
    }
    const uint32_t pattern = width == 1   ? 0xFFFF
                             : width == 2 ? 0x5555
                             : width == 4 ? 0x1111
                                          : 0x0101;
    return pattern & ((1U << PER_LANE) - 1);
}

// The totals of the groups that end in a warp tile of inclusive results.
template <class U>
GC_DEVICE void write_group_totals(const warp_tile<U> &scanned, uint32_t width, uint64_t n,
                                  U *totals) {
    const int shift = __ffs((int)width) - 1;
    const uint64_t end = scanned.base + scanned.valid;
    for (uint64_t group = (scanned.base >> shift) + lane(); group << shift < end; group += 32) {
        const uint64_t stop = gc_min((group + 1) << shift, n);
        if (stop <= end) {
            totals[group] = scanned[(unsigned)(stop - 1 - scanned.base)];
        }
    }
}

// The totals of the segments that end just before one of the warp tile's positions. `carry` is the
// result before its first.
template <class U>
GC_DEVICE void write_segment_totals(const warp_tile<U> &scanned, const gc_array &offsets,
                                    border_range range, U carry, U *totals) {
    visit_borders<warp_tile<U>::SIZE>(offsets, range, scanned.base, [&](uint64_t j, unsigned i) {
        if (j && offset_at(offsets, j - 1) != scanned.base + i) {
            totals[j - 1] = i ? scanned[i - 1] : carry;
        }
    });
}

} // namespace gc
