#include "ops/jobs/rows.h"
#include "api/shared/compose.h"
#include "api/shared/scatter_rows.h"
#include "api/shared/segments.h"
#include "core/message.h"
#include "ops/jobs/scan.h"
#include <gpucoll/rows.h>

/* The arguments that both calls have. */
typedef struct rows_call {
    gc_call call;
    gc_rows_job job;
    gc_input in;
    gc_length elements; /* of `in` */
} rows_call;

static void require_rows(gc_call *call, const char *name, const gpucoll_span *span,
                         uint64_t width) {
    (void)GC_REQUIRE(call, span->count % width == 0,
                     "`%s` has %" PRIu64 " elements, which are no whole rows of `width` %" PRIu64,
                     name, span->count, width);
}

static void begin_rows(rows_call *self, const char *name, gpucoll_context *ctx,
                       const gpucoll_span *in, uint64_t width, gpucoll_op op) {
    gc_call *call = &self->call;
    self->job = (gc_rows_job){.rows = in->count / gc_max(width, 1),
                              .width = gc_max(width, 1),
                              .length = GC_ANY_LENGTH,
                              .most_terms = in->count / gc_max(width, 1),
                              .op = op};
    self->elements = GC_ANY_LENGTH;
    gc_begin(call, name, ctx, "ctx");
    gc_take_input(call, "in", in, GC_NUMBERS, &self->elements, &self->in);
    (void)GC_REQUIRE(call, gc_size(gc_work_type(in->type)) >= 4,
                     "`in` has the wrong type: %s, not F16, BF16 or a number of 32 or 64 bits",
                     gc_name_type(in->type).text);
    (void)GC_REQUIRE(call, width, "`width` is 0");
    require_rows(call, "in", in, self->job.width);
    gc_require_scan_op(call, op, gc_work_type(in->type));
}

static void take_out(rows_call *self, const gpucoll_span *out, unsigned rules, gc_extent extent) {
    gc_take_output(&self->call, "out", out, rules, extent, &self->job.out);
    gc_require_type(&self->call, "out", out->type, self->in.type);
    require_rows(&self->call, "out", out, self->job.width);
}

/* An input, which may be left out, has an element for each row of `in`. */
static void require_one_for_each_row(rows_call *self, const char *name, const gpucoll_span *span) {
    const uint64_t rows = self->job.rows;
    (void)GC_REQUIRE(&self->call, !span->type || span->count == rows,
                     "`%s` has %" PRIu64 " elements, but must have %" PRIu64
                     ", one for each row of `in`",
                     name, span->count, rows);
}

/* Where each row of `in` is a term, cuts the terms' length to those that are whole. */
static void count_terms(rows_call *self) {
    gc_rows_job *job = &self->job;
    job->length.bound = gc_min(job->length.bound, self->elements.bound / job->width);
    if (gc_is_live(&self->elements)) {
        const gc_count_rows_job count = {GC_ONE_ITEM, self->elements, job->width, job->length,
                                         gc_scratch_words(&self->call, 1)};
        GC_DO(&self->call, rows->count_rows, &count);
        job->length = gc_live(job->length.bound, count.rows);
    }
}

gpucoll_status gpucoll_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                   gpucoll_span indices, gpucoll_span weights, gpucoll_span offsets,
                                   gpucoll_op op, gpucoll_span out) {
    rows_call self;
    gc_call *call = &self.call;
    gc_rows_job *job = &self.job;
    gc_input places;
    gc_input factors;
    gc_input borders;
    begin_rows(&self, __func__, ctx, &in, width, op);
    gc_take_input(call, "indices", &indices, GC_OPTIONAL | GC_INDICES, &job->length, &places);
    gc_take_input(call, "weights", &weights, GC_OPTIONAL | GC_NUMBERS, &job->length, &factors);
    if (places.type) {
        job->most_terms = indices.count;
        (void)GC_REQUIRE(call, !in.live_count, "`in` is live, which it cannot be with `indices`");
    } else {
        require_one_for_each_row(&self, "weights", &weights);
    }
    (void)GC_REQUIRE(call, !factors.type || op == GPUCOLL_OP_ADD,
                     "`op` is %d, but `weights` are only for ADD", (int)op);
    gc_extent rows = gc_take_offsets(call, &offsets, 0, &job->segments, &borders);
    rows.times = width;
    take_out(&self, &out, 0, rows);
    if (!gc_start(call)) {
        return gc_finish(call);
    }
    const bool is_a_scan = width == 1 && !places.type && !factors.type && !gc_is_half(in.type);
    if (is_a_scan) {
        job->length = self.elements;
    } else if (!places.type) {
        count_terms(&self);
    }
    gc_open_segments(call, &job->segments, &borders, job->length);
    gc_clear_staged(call, &job->segments, job->out, &out, rows);
    if (is_a_scan && job->out.data) {
        GC_DO(call, scan->scan,
              &(gc_scan_job){.in = self.in,
                             .length = job->length,
                             .op = op,
                             .segments = job->segments,
                             .totals = job->out.data});
        return gc_finish(call);
    }
    if (places.type) {
        gc_explain_indices(call, "indices", job->rows);
        job->indices = gc_plain(call, &places, job->length);
    }
    if (factors.type) {
        gc_add_cast(&factors, gc_work_type(in.type));
        job->weights = gc_plain(call, &factors, job->length).data;
    }
    job->in = gc_plain(call, &self.in, self.elements);
    GC_DO(call, rows->reduce_rows, job);
    return gc_finish(call);
}

gpucoll_status gpucoll_scatter_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                           gpucoll_span indices, gpucoll_op op, gpucoll_span out) {
    rows_call self;
    gc_call *call = &self.call;
    gc_rows_job *job = &self.job;
    gc_input places;
    begin_rows(&self, __func__, ctx, &in, width, op);
    gc_take_input(call, "indices", &indices, GC_INDICES, &job->length, &places);
    require_one_for_each_row(&self, "indices", &indices);
    take_out(&self, &out, GC_UPDATED, (gc_extent){0});
    if (!gc_start(call)) {
        return gc_finish(call);
    }
    gc_explain_indices(call, "indices", out.count / width);
    count_terms(&self);
    job->targets = gc_plain(call, &places, job->length);
    job->in = gc_plain(call, &self.in, self.elements);
    gc_do_scatter_rows(call, job);
    return gc_finish(call);
}
