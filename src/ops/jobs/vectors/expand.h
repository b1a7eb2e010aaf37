/* Finds the vectors of either container, and moves their elements. */
#ifndef GC_OPS_JOBS_VECTORS_EXPAND_H
#define GC_OPS_JOBS_VECTORS_EXPAND_H

#include "ops/family.h"

/* `find_vectors` has an item for each id, and writes its size to `begins` and its slot to
 * `sources`. Once `begins` holds the exclusive sums and `*total` the sum, `close_expand` has an
 * item for each offset that is wanted, and one extra. */
typedef struct gc_expand_job {
    gc_items items;
    gc_array ids;
    uint64_t vectors;
    const uint64_t *sizes;
    const uint64_t *slots; /* or NULL for slots `stride` apart */
    uint64_t stride;
    uint64_t *begins;
    uint64_t *sources;
    const uint64_t *total;
    gc_array offsets;
    uint64_t room; /* of the shortest output of elements */
} gc_expand_job;

GC_INLINE gc_fault gc_find_vectors_item(const gc_expand_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t id = gc_index(&job->ids, i);
    const bool known = id < job->vectors;
    const uint64_t size = known ? job->sizes[id] : 0;
    job->sources[i] = !known ? 0 : job->slots ? job->slots[id] : id * job->stride;
    job->begins[i] = size;
    return known ? 0 : gc_miss(job->ids.type, id);
}

GC_INLINE gc_fault gc_close_expand_item(const gc_expand_job *job, uint64_t i, uint64_t n) {
    const uint64_t offset = i < n ? job->begins[i] : *job->total;
    gc_put_index(&job->offsets, i, offset);
    const bool cut = job->offsets.type && gc_wrap(job->offsets.type, offset) != offset;
    return (cut ? GC_NARROW_OFFSETS : 0) | (offset > job->room ? GC_NO_ROOM : 0);
}

/* Visits the places from begins[0] up to `end`. Place e belongs to the last segment r with
 * begins[r] <= e, and its source is element s = sources[r] + e - begins[r] of `from`. `begins`
 * never falls, and may pass `end`. Where e is below its count, each optional output is written:
 * values[e] = from[s], or zero if s is not below `from_length`, and owners[e] = r.
 * If `erase`, from[s] is zeroed instead. It takes no scratch. */
typedef struct gc_ragged_job {
    const uint64_t *begins;
    const uint64_t *sources;
    gc_length segments;
    gc_length end;
    gc_array from;
    gc_length from_length;
    gc_array values;
    gc_array owners;
    bool erase;
} gc_ragged_job;

#endif
