#include "regions.h"

#include "memory.h"
#include <inttypes.h>

uint64_t gc_extent_count(gc_extent extent) {
    const uint64_t bound = extent.length->bound;
    const uint64_t count = extent.per > 1 ? gc_div_up(bound, extent.per) : bound;
    return gc_saturating(count || extent.extra > 0 ? count + (uint64_t)extent.extra : 0,
                         gc_max(extent.times, 1), 0);
}

gc_region *gc_add_region(gc_task *task, gc_regions *regions, gc_region region) {
    const bool fits = GC_TASK_REQUIRE(task, regions->count < GC_MAX_REGIONS,
                                      "with `%s`, the arguments read or write more than %d arrays",
                                      region.name, GC_MAX_REGIONS);
    gc_region *added = &regions->at[fits ? regions->count++ : GC_MAX_REGIONS];
    *added = region;
    return added;
}

static bool overlap(const gc_region *a, const gc_region *b) {
    const uintptr_t a_first = (uintptr_t)a->data;
    const uintptr_t b_first = (uintptr_t)b->data;
    if (!a->count || !b->count ||
        (a->in_place && b->in_place && a_first == b_first && a->size == b->size)) {
        return false;
    }
    return a_first <= b_first ? b_first - a_first < a->count * a->size
                              : a_first - b_first < b->count * b->size;
}

void gc_check_overlaps(gc_task *task, const gc_regions *regions) {
    for (const gc_region *a = regions->at; a < regions->at + regions->count; a++) {
        for (const gc_region *b = regions->at;
             a->role >= GC_ROLE_CHANGED && b < regions->at + regions->count; b++) {
            if (a != b && overlap(a, b)) {
                gc_fail(task, GPUCOLL_ERROR_INVALID_ARGUMENT,
                        "`%s` (%" PRIu64 " bytes at %p) is written, and overlaps %s`%s` (%" PRIu64
                        " bytes at %p)",
                        a->name, a->count * a->size, a->data,
                        b->role == GC_ROLE_LIVE ? "the live count of " : "", b->name,
                        b->count * b->size, b->data);
            }
        }
    }
}
