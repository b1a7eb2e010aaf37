// Shares out segments by merge path. The path takes a step for each element, and one more at the
// end of each segment, so neither long segments nor empty ones unbalance it. Each warp takes a
// share of the steps. A segment that is no longer than a share goes whole to the warp in whose
// share it starts.
#pragma once

#include "common/evaluate.cuh"
#include "launch.cuh"
#include "offsets.cuh"

namespace gc {

constexpr unsigned SHARE_WARPS = tuning::share_warps;

// The size of a share depends on no property of the GPU, so neither do the bits of a sum.
struct share_rule {
    uint32_t least; // steps
    uint32_t grown;
    uint32_t few; // shares
    uint32_t most;

    // Each share is taken by so many warps.
    share_rule(uint32_t least, uint32_t growth, uint64_t warps)
        : least(least), grown(least * growth), few((uint32_t)gc_div_up(tuning::few_shares, warps)),
          most((uint32_t)gc_div_up(tuning::most_shares, warps)) {}

    __host__ __device__ uint64_t size_for(uint64_t steps) const {
        return gc_max(gc_max(least, gc_div_up(steps, most)), gc_min(gc_div_up(steps, few), grown));
    }

    // For a path of up to so many steps.
    uint64_t most_for(uint64_t steps) const {
        return gc_min(gc_div_up(steps, least), gc_max(few, gc_min(most, gc_div_up(steps, grown))));
    }
};

struct share_plan {
    gc_segments segments;
    gc_length length;
    share_rule rule;
    uint32_t chunks; // warps for each share, which take different columns
    uint64_t size;   // of a share; 0 if a length is live
    uint64_t warps;
    zeros arrivals; // these two are for parts.cuh
    uint32_t *parts = nullptr;
    gc_faults faults;

    share_plan(const gc_task *task, const gc_segments &segments, const gc_length &length,
               uint32_t least, uint32_t growth, uint64_t chunks)
        : segments(segments), length(length), rule(least, growth, chunks), chunks((uint32_t)chunks),
          faults(task->faults) {
        const uint64_t steps = length.bound + gc_most_segments(&segments);
        size = gc_is_live(&length) || gc_is_live(&segments.length) ? 0 : rule.size_for(steps);
        warps = gc_max(size ? gc_div_up(steps, size) : rule.most_for(steps), 1) * chunks;
    }

    GC_DEVICE uint64_t size_now() const {
        return size ? size : rule.size_for(gc_length_now(&length) + gc_segments_now(&segments));
    }
};

// A warp's way through its share, a tile of elements at a time. It checks the offsets as it goes,
// and stops at a bad one. The whole warp calls each function.
struct share_walk {
    const share_plan &plan;
    unsigned number;
    gc_range segments; // those that end in this share
    gc_range elements;
    bool has_head; // its first segment started in an earlier share, and ends here
    bool has_tail; // its last goes on in the next
    gc_range tile;
    uint64_t next; // the first segment that does not end before the tile
    gc_fault fault = 0;

    // Half of the warp finds each end.
    GC_DEVICE share_walk(const share_plan &plan, unsigned number) : plan(plan), number(number) {
        const gc_segments &all = plan.segments;
        const uint64_t n = gc_length_now(&plan.length), count = gc_segments_now(&all);
        const uint64_t size = plan.size_now(), step = (number + lane() / 16) * size;
        uint64_t s = all.each ? gc_min(step / (all.each + 1), count)
                              : warp_search<16>(count, [&](uint64_t r) {
                                    return offset_at(all, r + 1) + r < step;
                                });
        s = step < n + count ? s : count;
        const gc_range own =
            s < count ? gc_range{offset_at(all, s), offset_at(all, s + 1)} : gc_range{n, n};
        const uint64_t element = gc_min(gc_max(step - s, own.begin), own.end);
        const bool splits = element > own.begin && element < own.end && own.end - own.begin > size;
        const bool is_past = element > own.begin && !splits;
        const gc_range cut = {s + is_past, is_past ? own.end : element};
        const gc_range from = from_lane(cut, 0), to = from_lane(cut, 16);
        segments = {from.begin, to.begin};
        elements = {from.end, to.end};
        has_head = ballot(splits) & 1 && from.begin < to.begin;
        has_tail = ballot(splits) >> 16;
        tile = {from.end, from.end};
        next = from.begin;
        if (!all.each) {
            prefetch_elements(all.offsets.data, gc_size(all.offsets.type), next, 1024, to.begin);
        }
        if (from.begin > to.begin || to.end > n || to.end - from.end > 2 * size ||
            from.end > to.end ||
            (!number && (gc_check_offset(&all, 0, n) | gc_check_offset(&all, count, n)))) {
            fault = GC_BAD_OFFSETS;
        }
    }

    // Calls body(), which returns what `visit_ends` does, for each tile of up to `Size` elements,
    // unless shortcut() goes on by `pass_short`. A tile may be empty, and else ends on a line.
    template <unsigned Size, class Shortcut, class Body>
    GC_DEVICE void for_tiles(Shortcut shortcut, Body body) {
#pragma unroll 1
        while (!fault && (tile.end < elements.end || next < segments.end)) {
            if (shortcut()) {
                continue;
            }
            tile = {tile.end,
                    elements.end - tile.end <= Size ? elements.end : tile.end / 32 * 32 + Size};
            const uint64_t passed = body();
            fault |= valid() || passed > next ? 0 : GC_BAD_OFFSETS;
            next = passed;
        }
    }

    // How many of the share's elements lie past the tile, up to `most`.
    GC_DEVICE unsigned ahead(unsigned most) const {
        return (unsigned)gc_min(elements.end - tile.end, most);
    }

    GC_DEVICE unsigned valid() const {
        return (unsigned)(tile.end - tile.begin);
    }

    // Whether a segment ends in the tile.
    GC_DEVICE bool has_ends() const {
        return next < segments.end && offset_at(plan.segments, next + 1) - tile.begin <= valid();
    }

    // What a lane learns of a segment.
    struct ending {
        uint64_t segment;
        bool is_empty;
        bool is_filled; // and ends in the tile
        bool is_head;
        unsigned last; // the place of its last element in the tile
    };

    // If the next 32 segments, or all that are left, have up to `Most` elements each, it makes a
    // tile of them, and calls visit(ending, length) with one for each lane.
    template <unsigned Most, class Visit> GC_DEVICE bool pass_short(Visit visit) {
        const auto count = (unsigned)gc_min(segments.end - next, 32);
        if (!count) {
            return false;
        }
        const uint64_t far = offset_at(plan.segments, next + min(lane() + 1, count)) - tile.end;
        const unsigned end = (unsigned)far, below = from_below(end, 1);
        const unsigned length = end - (lane() ? below : 0);
        if (ballot(far > ahead(32 * Most) || length > Most)) {
            return false;
        }
        tile = {tile.end, tile.end + from_lane(end, 31)};
        visit(ending{next + lane(), lane() < count && !length, length > 0,
                     has_head && next == segments.begin && !lane(), end - 1},
              length);
        next += count;
        return true;
    }

    // Calls visit(ending) for the segments that end in the tile, 32 at a time. Returns the next.
    template <class Visit> GC_DEVICE uint64_t visit_ends(Visit visit) {
        const auto count = (unsigned)gc_min(segments.end - next, INT32_MAX);
        const bool has_started = has_head && next == segments.begin;
#pragma unroll 1
        for (unsigned i = lane(), before = 0;; i += 32) {
            const uint64_t end =
                i < count ? offset_at(plan.segments, next + i + 1) - tile.begin : ~0ULL;
            const uint32_t later = ballot(end > valid());
            const bool ends = !(later << (31 - lane()));
            const unsigned below = from_below((unsigned)end, 1), begin = lane() ? below : before;
            fault |= ballot(ends && begin > (unsigned)end) ? GC_BAD_OFFSETS : 0;
            visit(ending{next + i, ends && begin == (unsigned)end, ends && begin < (unsigned)end,
                         has_started && !i, (unsigned)end - 1});
            if (later) {
                return next + (i - lane() + __ffs((int)later) - 1);
            }
            before = from_lane((unsigned)end, 31);
        }
    }
};

} // namespace gc
