/* The jobs that reduce rows. */
#ifndef GC_OPS_JOBS_ROWS_H
#define GC_OPS_JOBS_ROWS_H

#include "ops/apply.h"
#include "ops/family.h"
#include "ops/segments.h"

/* Term j is weights[j] * row indices[j] of `in`, where the weights and the indices are optional.
 * The weights have the type of the work.
 *
 * `reduce_rows` writes `op` over each segment's terms to its row of `out`, which the optional
 * `targets` name. They differ, and other rows stay as they were. A term with a bad index counts as
 * the identity.
 *
 * `scatter_rows` takes the jobs that `can_scatter` accepts. It has a target for each term, which
 * may be bad, and no segments, weights or indices. */
typedef struct gc_rows_job {
    gc_array in;
    uint64_t rows; /* of `in` */
    uint64_t width;
    gc_length length; /* of the terms */
    /* What the spans' counts allow. The order of the operations may depend on this, and not on the
     * length's bound, which is cut to a live length only where an argument is on the host. */
    uint64_t most_terms;
    gc_array indices;
    const void *weights;
    gc_segments segments;
    gc_array targets;
    gpucoll_op op;
    bool updates; /* a row of `out` is the first of its own terms, and keeps its bits if it has no
                     others */
    gc_array out;
} gc_rows_job;

/* One item: `*rows` gets the whole rows in `elements`, but no more than `limit`. */
typedef struct gc_count_rows_job {
    gc_items items;
    gc_length elements;
    uint64_t width;
    gc_length limit;
    uint64_t *rows;
} gc_count_rows_job;

GC_INLINE gc_fault gc_count_rows_item(const gc_count_rows_job *job, uint64_t i, uint64_t n) {
    (void)i, (void)n;
    *job->rows = gc_min(gc_length_now(&job->elements) / job->width, gc_length_now(&job->limit));
    return 0;
}

#define GC_ROWS_OPERATIONS(X) X(reduce_rows, gc_rows_job) X(scatter_rows, gc_rows_job)
#define GC_ROWS_ITEMS(X) X(count_rows, gc_count_rows_job)

typedef struct gc_rows_ops {
    GC_ROWS_OPERATIONS(GC_ENTRY)
    GC_ROWS_ITEMS(GC_ENTRY)
    bool (*can_scatter)(const gc_rows_job *job);
} gc_rows_ops;

#endif
