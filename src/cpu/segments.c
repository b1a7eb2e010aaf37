#include "segments.h"

#include "ops/search.h"
#include "threads.h"

enum { OFFSET_COST = 8 };

typedef struct checking {
    const gc_array *offsets;
    uint64_t *longest;
} checking;

GC_INLINE uint64_t longest_of(uint32_t size, const void *offsets, uint64_t begin, uint64_t end) {
    uint64_t longest = 0;
    for (uint64_t s = begin; s < end; s++) {
        const uint64_t first = gc_load_bits(offsets, size, s);
        const uint64_t next = gc_load_bits(offsets, size, s + 1);
        longest = gc_max(longest, next < first ? UINT64_MAX : next - first);
    }
    return longest;
}

/* A segment that falls counts as longer than any input. */
static gc_fault measure_segments(const void *shared, uint64_t begin, uint64_t end) {
    const checking *self = shared;
    gpucoll_detail_max64(self->longest, GC_IS_WIDE_INDEX(self->offsets->type)
                                            ? longest_of(8, self->offsets->data, begin, end)
                                            : longest_of(4, self->offsets->data, begin, end));
    return 0;
}

bool gc_cpu_check_segments(gc_task *task, const gc_segments *segments, uint64_t n,
                           uint64_t *longest) {
    const uint64_t count = gc_segments_now(segments);
    *longest = segments->offsets.type ? 0 : n;
    if (segments->offsets.type) {
        gc_cpu_spread(task, count, OFFSET_COST, measure_segments,
                      &(checking){&segments->offsets, longest});
    }
    const gc_fault fault = gc_check_offset(segments, 0, n) | gc_check_offset(segments, count, n) |
                           (*longest > n ? GC_BAD_OFFSETS : 0);
    gc_report(task->faults, fault);
    return !fault;
}

uint64_t gc_cpu_segment_at(const gc_segments *segments, uint64_t position) {
    return gc_lower_bound(&segments->offsets, 1, gc_segments_now(segments) + 1, position + 1) - 1;
}

static uint64_t first_of_part(const gc_segments *segments, uint64_t n, uint64_t overhead, int parts,
                              int part) {
    uint64_t low = 0;
    uint64_t high = gc_segments_now(segments);
    const uint64_t share = gc_cpu_share(n + high * overhead, parts, part);
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (gc_index(&segments->offsets, middle) + middle * overhead < share) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

gc_range gc_cpu_share_segments(const gc_segments *segments, uint64_t n, uint64_t overhead,
                               int parts, int part) {
    return (gc_range){first_of_part(segments, n, overhead, parts, part),
                      first_of_part(segments, n, overhead, parts, part + 1)};
}
