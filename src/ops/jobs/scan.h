/* The jobs of scans and reductions. */
#ifndef GC_OPS_JOBS_SCAN_H
#define GC_OPS_JOBS_SCAN_H

#include "ops/family.h"
#include "ops/input.h"
#include "ops/operators.h"
#include "ops/segments.h"

/* The work is done in `in.type`, which has 32 or 64 bits. `init`, `out` and `totals` are optional.
 * The scan starts anew every `width` elements if that is not 0, and otherwise in each of the
 * `segments`.
 *
 * A `scan` of the whole input is given `out`. With offsets, it also does the work of
 * `check_segments`. `reduce` takes the whole input,
 * and writes `totals` only. */
typedef struct gc_scan_job {
    gc_input in;
    gc_length length;
    gpucoll_op op;
    bool exclusive;
    uint32_t width;
    gc_segments segments;
    const void *init;
    void *out;
    void *totals;
} gc_scan_job;

/* out[i] = a[i] * out[i - 1] + in[i]. The scan is an inclusive sum with `out`, and has no `width`
 * or `totals`. Both inputs have one type. */
typedef struct gc_affine_job {
    gc_scan_job scan;
    gc_input a;
} gc_affine_job;

/* An item for each offset, and one extra. It also writes the totals of empty segments, so that a
 * crowd of them is spread over all threads. */
typedef struct gc_segments_job {
    gc_items items;
    gc_segments segments;
    gc_length length;
    gc_array totals;
    const void *init;
    uint64_t identity;
} gc_segments_job;

GC_INLINE gc_segments_job gc_segments_of(const gc_scan_job *job) {
    const gc_segments_job check = {{job->segments.length, 1, 1},
                                   job->segments,
                                   job->length,
                                   {job->totals, 0, job->totals ? job->in.type : 0},
                                   job->init,
                                   gc_identity(job->op, job->in.type)};
    return check;
}

GC_INLINE gc_fault gc_check_segments_item(const gc_segments_job *job, uint64_t i, uint64_t n) {
    const gc_array *offsets = &job->segments.offsets;
    if (job->totals.type && !job->segments.each && i + 1 < n &&
        gc_index(offsets, i) == gc_index(offsets, i + 1)) {
        const uint32_t size = gc_size(job->totals.type);
        gc_store_bits(job->totals.data, size, i,
                      job->init ? gc_load_bits(job->init, size, 0) : job->identity);
    }
    return i < gc_max(n, 1) ? gc_check_offset(&job->segments, i, gc_length_now(&job->length)) : 0;
}

#define GC_SCAN_OPERATIONS(X)                                                                      \
    X(scan, gc_scan_job)                                                                           \
    X(reduce, gc_scan_job)                                                                         \
    X(scan_affine, gc_affine_job)
#define GC_SCAN_ITEMS(X) X(check_segments, gc_segments_job)

typedef struct gc_scan_ops {
    GC_SCAN_OPERATIONS(GC_ENTRY)
    GC_SCAN_ITEMS(GC_ENTRY)
} gc_scan_ops;

#endif
