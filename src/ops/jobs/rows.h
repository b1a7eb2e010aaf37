/* The jobs that reduce rows. */
#ifndef GC_OPS_JOBS_ROWS_H
#define GC_OPS_JOBS_ROWS_H

#include "ops/apply.h"
#include "ops/family.h"
#include "ops/segments.h"

/* Term j is weights[j] * row indices[j] of `in`, where the weights and the indices are optional.
 * The weights have the type of the work.
 *
 * With offsets, `reduce_rows` writes `op` over each segment's terms to its row of `out`. Without
 * them, `targets` name a row of `out` for each term, in ascending order, and other rows stay as
 * they were. A term with a bad index counts as the identity.
 *
 * `scatter_rows` takes the jobs that `can_scatter` accepts. Its targets come in any order and may
 * be bad, and it has no weights or indices. */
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
    bool updates; /* a row of `out` is the first of its own terms */
    gc_array out;
} gc_rows_job;

/* Both back ends cut the terms into pieces. A piece leaves the results of its first and its last
 * segment, which may go on in other pieces, as two rows of `parts` in the type of the work. This is
 * the job that finishes those. */
GC_INLINE gc_rows_job gc_join_parts(const gc_rows_job *job, void *parts, uint64_t *targets,
                                    gc_length length) {
    gc_rows_job join;
    memset(&join, 0, sizeof join);
    join.in.data = parts;
    join.rows = length.bound;
    join.in.type = gc_work_type(job->in.type);
    join.width = job->width;
    join.length = length;
    join.targets.data = targets;
    join.targets.type = GPUCOLL_U64;
    join.op = job->op;
    join.updates = job->updates;
    join.out = job->out;
    return join;
}

/* What an empty segment gives, in the type of `out`. */
GC_INLINE uint64_t gc_empty_cell(const gc_rows_job *job) {
    return gc_convert(gc_work_type(job->out.type), job->out.type,
                      gc_identity(job->op, gc_work_type(job->out.type)));
}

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
