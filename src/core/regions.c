#include "regions.h"

#include "memory.h"
#include <inttypes.h>

uint64_t gc_extent_count(gc_extent extent) {
    const uint64_t bound = extent.length->bound;
    const uint64_t count = extent.per > 1 ? gc_div_up(bound, extent.per) : bound;
    return gc_saturating(count || extent.extra > 0 ? count + (uint64_t)extent.extra : 0,
                         gc_max(extent.times, 1), 0);
}

gc_region *gc_add_region(gc_task *task, gc_regions *regions, const char *name, gc_role role,
                         void *data, uint64_t count, uint32_t size) {
    const bool fits = GC_TASK_REQUIRE(task, regions->count < GC_MAX_REGIONS,
                                      "with `%s`, the arguments read or write more than %d arrays",
                                      name, GC_MAX_REGIONS);
    gc_region *added = &regions->at[fits ? regions->count++ : GC_MAX_REGIONS];
    *added = (gc_region){.name = name, .role = role, .data = data, .count = count, .size = size};
    return added;
}

/* From its first byte to its last. */
static uint64_t bytes_of(const gc_region *region) {
    return (region->count - 1) * gc_max(region->stride, region->size) + region->size;
}

/* Whether all of `b` lies between the elements of `a`, as far as one stride tells. */
static bool fits_gaps(const gc_region *a, const gc_region *b) {
    if (!a->stride) {
        return false;
    }
    const uint64_t width = b->stride == a->stride ? b->size : bytes_of(b);
    const uintptr_t a_first = (uintptr_t)a->data;
    const uintptr_t b_first = (uintptr_t)b->data;
    const uint64_t distance = gc_max(a_first, b_first) - gc_min(a_first, b_first);
    const uint64_t within = distance < a->stride ? distance : distance % a->stride;
    const uint64_t offset = b_first < a_first && within ? a->stride - within : within;
    return offset >= a->size && offset + width <= a->stride;
}

/* For two whose extents meet. */
static bool overlap(const gc_region *a, const gc_region *b) {
    const uintptr_t a_first = (uintptr_t)a->data;
    const uintptr_t b_first = (uintptr_t)b->data;
    const bool coincide = a->in_place && b->in_place && a_first == b_first && a->size == b->size &&
                          a->stride == b->stride;
    return a->count && b->count && !coincide && !fits_gaps(a, b) && !fits_gaps(b, a);
}

void gc_check_overlaps(gc_task *task, const gc_regions *regions) {
    uint64_t bytes[GC_MAX_REGIONS];
    for (int k = 0; k < regions->count; k++) {
        bytes[k] = bytes_of(&regions->at[k]);
    }
    for (int j = 0; j < regions->count; j++) {
        const gc_region *a = &regions->at[j];
        for (int k = 0; a->role >= GC_ROLE_CHANGED && k < regions->count; k++) {
            const gc_region *b = &regions->at[k];
            const uint64_t ahead = (uintptr_t)b->data - (uintptr_t)a->data;
            if ((ahead < bytes[j] || -ahead < bytes[k]) && j != k && overlap(a, b)) {
                gc_fail(task, GPUCOLL_ERROR_INVALID_ARGUMENT,
                        "`%s` (%" PRIu64 " bytes at %p) is written, and overlaps %s`%s` (%" PRIu64
                        " bytes at %p)",
                        a->name, bytes_of(a), a->data,
                        b->role == GC_ROLE_LIVE ? "the live count of " : "", b->name, bytes_of(b),
                        b->data);
            }
        }
    }
}
