/* Finds the vectors of either container, and moves their elements. */
#ifndef GC_OPS_JOBS_VECTORS_EXPAND_H
#define GC_OPS_JOBS_VECTORS_EXPAND_H

#include "ops/family.h"

/* Writes each id's slot to `sources`, and the sum of the sizes before it to `begins` and the
 * optional `offsets`. `*total` and one more offset get the whole sum. An id that is not below
 * `vectors` stands for an empty vector, and has the fault that gc_miss gives. */
typedef struct gc_locate_job {
    gc_length length;
    gc_array ids;
    uint64_t vectors;
    const uint64_t *sizes;
    const uint64_t *slots; /* or NULL for slots `stride` apart */
    uint64_t stride;
    uint64_t *begins;
    uint64_t *sources;
    uint64_t *total;
    gc_array offsets;
    uint64_t room; /* of the shortest output of elements */
} gc_locate_job;

GC_INLINE uint64_t gc_vector_size(const gc_locate_job *job, uint64_t id) {
    return id < job->vectors ? job->sizes[id] : 0;
}

GC_INLINE uint64_t gc_vector_source(const gc_locate_job *job, uint64_t id) {
    return id >= job->vectors ? 0 : job->slots ? job->slots[id] : id * job->stride;
}

GC_INLINE void gc_put_begin(const gc_locate_job *job, uint64_t i, uint64_t begin) {
    job->begins[i] = begin;
    gc_put_index(&job->offsets, i, begin);
}

GC_INLINE gc_fault gc_put_total(const gc_locate_job *job, uint64_t n, uint64_t total) {
    *job->total = total;
    gc_put_index(&job->offsets, n, total);
    const bool cut = job->offsets.type && gc_wrap(job->offsets.type, total) != total;
    return (cut ? GC_TOO_NARROW : 0) | (total > job->room ? GC_NO_ROOM : 0);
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
