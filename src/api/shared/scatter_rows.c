#include "scatter_rows.h"

#include "compose.h"
#include "ops/jobs/rows.h"
#include "ops/jobs/runs.h"
#include "ops/jobs/sort.h"

/* A stable sort of the targets fixes the order in which each row gets its terms. Rows of one number
 * ride with them, and others stay where they are. The optional `offsets` get where the terms of
 * each row of the output start, and then where they end. */
static void sort_targets(gc_call *call, gc_rows_job *job, uint64_t *offsets) {
    const uint64_t n = job->length.bound;
    const uint64_t rows = job->out.count / job->width;
    const bool rides = job->width == 1 && gc_can_ride(job->in, NULL);
    const gc_sort_job sort = {
        .keys = job->targets,
        .length = job->length,
        .bounded = true,
        .drops_keys = offsets,
        .limit = rows,
        .payload = rides ? job->in.data : NULL,
        .sorted = gc_scratch_array(call, gc_position_type(rows), n),
        .moved = gc_scratch_array(call, rides ? job->in.type : gc_position_type(n), n),
        .count = offsets ? offsets + rows : gc_scratch_words(call, 1),
        .starts = offsets,
        .sizes = offsets ? gc_scratch_words(call, rows) : NULL};
    GC_DO(call, sort->sort, &sort);
    *(rides ? &job->in : &job->indices) = sort.moved;
    job->targets = offsets ? (gc_array){0} : sort.sorted;
    job->length = gc_live(n, sort.count);
}

/* Each run of the sorted targets is a segment. */
static void find_segments(gc_call *call, gc_rows_job *job) {
    const uint64_t n = job->length.bound;
    const uint64_t most = gc_min(n, job->out.count / job->width);
    const gc_runs_job runs = {.in = gc_array_input(job->targets.type, job->targets.data),
                              .length = job->length,
                              .heads = gc_scratch_array(call, job->targets.type, most),
                              .offsets = gc_scratch_array(call, gc_position_type(n), most + 1),
                              .count = gc_scratch_words(call, 1)};
    GC_DO(call, runs->runs, &runs);
    job->targets = runs.heads;
    job->segments =
        (gc_segments){.offsets = runs.offsets, .length = {most + 1, {{runs.count, -1}}}};
}

void gc_do_scatter_rows(gc_call *call, gc_rows_job *job) {
    /* With this many terms for each row, counting them in the sort is quicker than finding runs. */
    enum { DENSE_TERMS = 4 };
    const uint64_t rows = job->out.count / job->width;
    job->updates = true;
    if (gc_ok(call) && call->task.backend->rows->can_scatter(job)) {
        GC_DO(call, rows->scatter_rows, job);
        return;
    }
    if (rows && rows <= job->most_terms / DENSE_TERMS) {
        uint64_t *offsets = gc_scratch_words(call, rows + 1);
        sort_targets(call, job, offsets);
        job->segments = (gc_segments){.offsets = {offsets, rows + 1, GPUCOLL_U64},
                                      .length = gc_fixed(rows + 1)};
    } else {
        sort_targets(call, job, NULL);
        find_segments(call, job);
    }
    GC_DO(call, rows->reduce_rows, job);
}
