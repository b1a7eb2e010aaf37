/* The reductions of rows. */
#include "api/shared/scatter_rows.h"
#include "api/shared/segments.h"
#include "core/message.h"
#include "ops/jobs/rows.h"
#include "ops/jobs/scan.h"
#include "rows.h"
#include <gpucoll/rows.h>

/* The arguments that these calls have. */
typedef struct rows_call {
    gc_call call;
    gc_rows_job job;
    gc_rows_input in;
    gc_input indices;
    gc_input offsets;
    gc_extent results; /* a row for each segment */
} rows_call;

static void begin_rows(rows_call *self, const char *name, gpucoll_context *ctx,
                       const gpucoll_span *in, uint64_t width, gpucoll_op op) {
    gc_call *call = &self->call;
    gc_begin(call, name, ctx, "ctx");
    gc_take_rows(call, "in", in, 0, width, &self->in);
    self->job = (gc_rows_job){.rows = self->in.count,
                              .width = self->in.width,
                              .length = GC_ANY_LENGTH,
                              .most_terms = self->in.count,
                              .op = op};
    (void)GC_REQUIRE(call, gc_size(gc_work_type(in->type)) >= 4,
                     "`in` has the wrong type: %s, not F16, BF16 or a number of 32 or 64 bits",
                     gc_name_type(in->type).text);
    gc_require_scan_op(call, op, gc_work_type(in->type));
}

static void take_out(rows_call *self, const gpucoll_span *out, unsigned rules, gc_extent extent) {
    gc_take_output(&self->call, "out", out, rules, extent, &self->job.out);
    gc_require_type(&self->call, "out", out->type, self->in.in.type);
    gc_require_rows(&self->call, "out", out, self->job.width);
}

/* The optional indices of the terms, and their segments. */
static void take_terms(rows_call *self, const gpucoll_span *in, const gpucoll_span *indices,
                       const gpucoll_span *offsets) {
    gc_call *call = &self->call;
    gc_rows_job *job = &self->job;
    gc_take_input(call, "indices", indices, GC_OPTIONAL | GC_INDICES, &job->length, &self->indices);
    if (self->indices.type) {
        job->most_terms = indices->count;
        (void)GC_REQUIRE(call, !in->live_count, "`in` is live, which it cannot be with `indices`");
    }
    self->results = gc_take_offsets(call, offsets, 0, &job->segments, &self->offsets);
    self->results.times = job->width;
}

/* One for each term joins the terms' length, and more are rows of their own. */
static void take_weights(rows_call *self, const gpucoll_span *span, gc_rows_input *weights) {
    gc_call *call = &self->call;
    gc_rows_job *job = &self->job;
    const uint64_t terms = job->most_terms;
    job->heads = gc_max(span->count / gc_max(terms, 1), 1);
    (void)GC_REQUIRE(
        call, !span->type || (span->count == terms * job->heads && job->width % job->heads == 0),
        "`weights` has %" PRIu64 " elements, but must have %" PRIu64
        ", one for each term, or a multiple of that by a divisor of `width` %" PRIu64,
        span->count, terms, job->width);
    if (job->heads > 1) {
        gc_take_rows(call, "weights", span, 0, job->heads, weights);
    } else {
        gc_take_input(call, "weights", span, GC_OPTIONAL | GC_NUMBERS, &job->length, &weights->in);
    }
    (void)GC_REQUIRE(call, !weights->in.type || job->op == GPUCOLL_OP_ADD,
                     "`op` is %d, but `weights` are only for ADD", (int)job->op);
}

/* After gc_start, and once nothing else cuts the terms' length. */
static void open_terms(rows_call *self) {
    gc_call *call = &self->call;
    gc_rows_job *job = &self->job;
    if (self->indices.type) {
        gc_explain_indices(call, "indices", job->rows);
        job->indices = gc_plain(call, &self->indices, job->length);
    } else {
        gc_count_terms(call, &self->in, &job->length);
    }
    gc_open_segments(call, &job->segments, &self->offsets, job->length);
    job->in = gc_plain_rows(call, &self->in);
}

/* Rows of one plain number are the totals of a scan. */
static void total_numbers(rows_call *self, const gpucoll_span *out) {
    gc_call *call = &self->call;
    gc_scan_job scan = {.in = self->in.in,
                        .length = self->in.elements,
                        .op = self->job.op,
                        .segments = self->job.segments,
                        .totals = self->job.out.data};
    gc_open_segments(call, &scan.segments, &self->offsets, scan.length);
    gc_clear_staged(call, &scan.segments, self->job.out, out, self->results);
    GC_DO(call, scan->scan, &scan);
}

gpucoll_status gpucoll_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                   gpucoll_span indices, gpucoll_span weights, gpucoll_span offsets,
                                   gpucoll_op op, gpucoll_span out) {
    rows_call self;
    gc_call *call = &self.call;
    gc_rows_job *job = &self.job;
    gc_rows_input factors;
    begin_rows(&self, __func__, ctx, &in, width, op);
    take_terms(&self, &in, &indices, &offsets);
    take_weights(&self, &weights, &factors);
    take_out(&self, &out, 0, self.results);
    if (!gc_start(call)) {
        return gc_finish(call);
    }
    if (width == 1 && !indices.type && !weights.type && !gc_is_half(in.type) && job->out.data) {
        total_numbers(&self, &out);
        return gc_finish(call);
    }
    if (job->heads > 1) {
        gc_count_terms(call, &factors, &job->length);
    }
    open_terms(&self);
    if (weights.type) {
        gc_add_cast(&factors.in, gc_work_type(in.type));
        job->weights =
            gc_plain(call, &factors.in, job->heads > 1 ? factors.elements : job->length).data;
    }
    gc_clear_staged(call, &job->segments, job->out, &out, self.results);
    GC_DO(call, rows->reduce_rows, job);
    return gc_finish(call);
}

gpucoll_status gpucoll_arg_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                gpucoll_span indices, gpucoll_span offsets, gpucoll_op op,
                                gpucoll_span out, gpucoll_span places) {
    rows_call self;
    gc_call *call = &self.call;
    gc_rows_job *job = &self.job;
    begin_rows(&self, __func__, ctx, &in, width, op);
    (void)GC_REQUIRE(call, op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX,
                     "`op` is %d, not MIN or MAX", (int)op);
    take_terms(&self, &in, &indices, &offsets);
    take_out(&self, &out, GC_OPTIONAL, self.results);
    gc_take_output(call, "places", &places, GC_INDICES, self.results, &job->places);
    gc_require_rows(call, "places", &places, job->width);
    gc_require_reach(call, "places", places.type, job->most_terms);
    if (gc_start(call)) {
        open_terms(&self);
        gc_clear_staged(call, &job->segments, job->out, &out, self.results);
        gc_clear_staged(call, &job->segments, job->places, &places, self.results);
        GC_DO(call, rows->arg_rows, job);
    }
    return gc_finish(call);
}

gpucoll_status gpucoll_scatter_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                           gpucoll_span indices, gpucoll_op op, gpucoll_span out) {
    rows_call self;
    gc_call *call = &self.call;
    gc_rows_job *job = &self.job;
    begin_rows(&self, __func__, ctx, &in, width, op);
    gc_take_input(call, "indices", &indices, GC_INDICES, &job->length, &self.indices);
    (void)GC_REQUIRE(call, indices.count == job->rows,
                     "`indices` has %" PRIu64 " elements, but must have %" PRIu64
                     ", one for each row of `in`",
                     indices.count, job->rows);
    take_out(&self, &out, GC_UPDATED, (gc_extent){0});
    if (gc_start(call)) {
        gc_explain_indices(call, "indices", out.count / width);
        gc_count_terms(call, &self.in, &job->length);
        job->targets = gc_plain(call, &self.indices, job->length);
        job->in = gc_plain_rows(call, &self.in);
        gc_do_scatter_rows(call, job);
    }
    return gc_finish(call);
}
