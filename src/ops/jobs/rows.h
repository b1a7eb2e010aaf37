/* The jobs that work on rows of numbers. */
#ifndef GC_OPS_JOBS_ROWS_H
#define GC_OPS_JOBS_ROWS_H

#include "ops/apply.h"
#include "ops/family.h"
#include "ops/segments.h"

/* Term j is weights[j] * row indices[j] of `in`, where the weights and the indices are optional.
 * The weights have the type of the work. With several `heads`, a term has one for each such part of
 * its row.
 *
 * `reduce_rows` writes `op` over each segment's terms to its row of `out`, which the optional
 * `targets` name. They differ, and other rows stay as they were. A term with a bad index counts as
 * the identity.
 *
 * `arg_rows` is that under MIN or MAX, with no weights, targets or updates. It writes the first
 * term that has each result to `places`, and its `out` is optional.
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
    uint64_t heads;
    gc_segments segments;
    gc_array targets;
    gpucoll_op op;
    bool updates; /* a row of `out` is the first of its own terms, and keeps its bits if it has no
                     others */
    gc_array out;
    gc_array places;
} gc_rows_job;

/* One side of the dot products. */
typedef struct gc_dot_side {
    gc_array in;
    uint64_t rows;
    gc_array indices; /* optional */
    gc_fault bad;     /* the fault for a bad one */
} gc_dot_side;

GC_INLINE bool gc_has_row(const gc_dot_side *side, uint64_t row, gc_fault *fault) {
    if (__builtin_expect(row < side->rows, 1)) {
        return true;
    }
    *fault |= gc_miss(side->indices.type, row) ? side->bad : 0;
    return false;
}

enum { GC_DOT_PIECE = 4096, GC_DOT_FAN = 64 };

/* A head's part of a row is cut into `pieces` of GC_DOT_PIECE cells, of which the last may be
 * short. `out` gets a dot product for each term, head and piece. */
typedef struct gc_dot_job {
    gc_dot_side sides[2];
    gc_length length; /* of the terms */
    uint64_t width;
    uint64_t heads;
    uint64_t part;
    uint64_t pieces;
    gc_array out;
} gc_dot_job;

/* Each term and head has `pieces` in `in`, of the type of the work. An item adds up GC_DOT_FAN of
 * them, or the last few. */
typedef struct gc_join_dots_job {
    gc_items items;
    gc_array in;
    uint64_t pieces;
    gc_array out;
} gc_join_dots_job;

GC_INLINE gc_fault gc_join_dots_item(const gc_join_dots_job *job, uint64_t i, uint64_t n) {
    (void)n;
    double sum = 0;
    const uint64_t groups = gc_div_up(job->pieces, GC_DOT_FAN);
    const uint64_t first = i / groups * job->pieces + i % groups * GC_DOT_FAN;
    for (uint64_t k = first; k < gc_min(first + GC_DOT_FAN, (i / groups + 1) * job->pieces); k++) {
        sum += job->in.type == GPUCOLL_F32 ? ((const float *)job->in.data)[k]
                                           : ((const double *)job->in.data)[k];
    }
    gc_store_bits(job->out.data, gc_size(job->out.type), i,
                  gc_convert(GPUCOLL_F64, job->out.type, gc_of_f64(sum)));
    return 0;
}

/* Row t of `out` is a[t] * out[t - 1] + b[t] in each segment, or if it is `reversed`, with t + 1.
 * The optional `init` has the type of the work. A step is the cells from one row to the next:
 * `width`, or 0 where one row serves for all. */
typedef struct gc_affine_rows_job {
    gc_array a;
    uint64_t a_step;
    gc_array b;
    uint64_t width;
    gc_length length;   /* in rows */
    uint64_t most_rows; /* as a reduction's `most_terms` */
    gc_segments segments;
    const void *init;
    uint64_t init_step;
    bool reversed;
    gc_array out;
} gc_affine_rows_job;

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

#define GC_ROWS_OPERATIONS(X)                                                                      \
    X(reduce_rows, gc_rows_job)                                                                    \
    X(arg_rows, gc_rows_job)                                                                       \
    X(scatter_rows, gc_rows_job)                                                                   \
    X(dot_rows, gc_dot_job)                                                                        \
    X(affine_rows, gc_affine_rows_job)
#define GC_ROWS_ITEMS(X) X(count_rows, gc_count_rows_job) X(join_dots, gc_join_dots_job)

typedef struct gc_rows_ops {
    GC_ROWS_OPERATIONS(GC_ENTRY)
    GC_ROWS_ITEMS(GC_ENTRY)
    bool (*can_scatter)(const gc_rows_job *job);
} gc_rows_ops;

#endif
