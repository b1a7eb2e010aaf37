#include "api/shared/compose.h"
#include "api/shared/segments.h"
#include "core/message.h"
#include "ops/jobs/sort.h"
#include <gpucoll/order.h>

/* The arguments of a sort or a top, which are the same but for k. */
typedef struct order_call {
    gc_call call;
    gc_top_job job;
    gc_input keys;
    gc_input offsets;
    gc_extent each_segment;
} order_call;

static void begin_order(order_call *self, const char *name, gpucoll_context *ctx,
                        const gpucoll_span *keys, const gpucoll_span *offsets,
                        gpucoll_order order) {
    gc_call *call = &self->call;
    gc_top_job *job = &self->job;
    *job = (gc_top_job){.length = GC_ANY_LENGTH, .descending = order == GPUCOLL_DESCENDING};
    gc_begin(call, name, ctx, "ctx");
    gc_take_input(call, "keys", keys, GC_NUMBERS, &job->length, &self->keys);
    self->each_segment =
        gc_take_offsets(call, offsets, GC_OPTIONAL, &job->segments, &self->offsets);
    gc_require_enum(call, "order", (int)order, GPUCOLL_DESCENDING, "gpucoll_order");
}

/* Takes the outputs, starts the call, and returns whether there is anything to write. */
static bool start_order(order_call *self, const char *values_name, const gpucoll_span *values,
                        const char *places_name, const gpucoll_span *places, gc_extent extent) {
    gc_call *call = &self->call;
    gc_top_job *job = &self->job;
    gc_take_output(call, values_name, values, GC_OPTIONAL, extent, &job->values);
    gc_require_type(call, values_name, values->type, self->keys.type);
    gc_take_output(call, places_name, places, GC_OPTIONAL | GC_INDICES, extent, &job->places);
    gc_require_reach(call, places_name, places->type, job->length.bound);
    if (!gc_start(call) || !(job->values.type || job->places.type)) {
        return false;
    }
    job->keys = gc_plain(call, &self->keys, job->length);
    gc_open_segments(call, &job->segments, &self->offsets, job->length);
    gc_clear_staged(call, &job->segments, job->values, values, extent);
    gc_clear_staged(call, &job->segments, job->places, places, extent);
    return true;
}

static void sort(order_call *self, gc_array sorted, gc_array places) {
    const gc_top_job *job = &self->job;
    const gc_sort_job sorting = {
        .keys = job->keys,
        .length = job->length,
        .drops_keys = !sorted.type,
        .descending = job->descending,
        .segments = job->segments,
        .sorted =
            sorted.type ? sorted : gc_scratch_array(&self->call, job->keys.type, job->length.bound),
        .moved = places};
    GC_DO(&self->call, sort->sort, &sorting);
}

gpucoll_status gpucoll_sort(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span sorted,
                            gpucoll_span order) {
    order_call self;
    begin_order(&self, __func__, ctx, &keys, &GPUCOLL_NONE, GPUCOLL_ASCENDING);
    if (start_order(&self, "sorted", &sorted, "order", &order, gc_one_each(&self.job.length))) {
        sort(&self, self.job.values, self.job.places);
    }
    return gc_finish(&self.call);
}

gpucoll_status gpucoll_sort_segments(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span offsets,
                                     gpucoll_order order, gpucoll_span sorted,
                                     gpucoll_span places) {
    order_call self;
    begin_order(&self, __func__, ctx, &keys, &offsets, order);
    if (start_order(&self, "sorted", &sorted, "places", &places, gc_one_each(&self.job.length))) {
        sort(&self, self.job.values, self.job.places);
    }
    return gc_finish(&self.call);
}

gpucoll_status gpucoll_top(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span offsets,
                           uint64_t k, gpucoll_order order, gpucoll_span values,
                           gpucoll_span places) {
    order_call self;
    gc_length nothing = gc_fixed(0);
    begin_order(&self, __func__, ctx, &keys, &offsets, order);
    self.job.k = self.each_segment.times = k;
    if (!start_order(&self, "values", &values, "places", &places,
                     k ? self.each_segment : gc_one_each(&nothing)) ||
        !k) {
        return gc_finish(&self.call);
    }
    if (self.call.task.backend->sort->can_top(&self.call.task, &self.job)) {
        GC_DO(&self.call, sort->top, &self.job);
    } else {
        const uint64_t n = self.job.length.bound;
        const bool has_segments = gc_most_segments(&self.job.segments);
        const gc_take_job take = {{self.job.segments.length, has_segments ? k : 0, 0},
                                  self.job,
                                  gc_scratch_array(&self.call, gc_position_type(n), n)};
        sort(&self, (gc_array){0}, take.order);
        GC_DO(&self.call, sort->take_first, &take);
    }
    return gc_finish(&self.call);
}

static void require_rows(gc_call *call, const char *name, const gpucoll_span *span, uint64_t rows) {
    (void)GC_REQUIRE(call, rows ? span->count % rows == 0 : !span->count,
                     "`%s` has %" PRIu64 " elements, which are not `rows` %" PRIu64
                     " times a whole number",
                     name, span->count, rows);
}

/* `side` is NULL for the first place, and `rows` for a search of all the keys. */
static gpucoll_status search(const char *name, gpucoll_context *ctx, const gpucoll_span *sorted,
                             const gpucoll_span *queries, const uint64_t *rows,
                             const gpucoll_side *side, const gpucoll_span *out) {
    gc_call call;
    gc_search_job job = {.answer = !side                   ? GC_FIRST_PLACE
                                   : *side == GPUCOLL_LEFT ? GC_KEYS_BELOW
                                                           : GC_KEYS_NOT_ABOVE,
                         .length = GC_ANY_LENGTH,
                         .sorted_length = GC_ANY_LENGTH};
    const uint64_t parts = rows ? gc_max(*rows, 1) : 1;
    const uint64_t width = sorted->count / parts;
    gc_input keys;
    gc_input asked;
    gc_begin(&call, name, ctx, "ctx");
    gc_take_input(&call, "sorted", sorted, GC_NUMBERS, &job.sorted_length, &keys);
    gc_take_input(&call, "queries", queries, 0, &job.length, &asked);
    gc_require_type(&call, "queries", queries->type, sorted->type);
    if (rows) {
        require_rows(&call, "sorted", sorted, *rows);
        require_rows(&call, "queries", queries, *rows);
        (void)GC_REQUIRE(&call, !sorted->live_count, "`sorted` is live, which rows cannot be");
    }
    gc_take_output(&call, "out", out, GC_INDICES, gc_one_each(&job.length), &job.out);
    if (side) {
        gc_require_enum(&call, "side", (int)*side, GPUCOLL_RIGHT, "gpucoll_side");
        (void)GC_REQUIRE(&call, width <= gc_largest_number(out->type),
                         "`out` is %s, which cannot count the %" PRIu64 " keys of `sorted`",
                         gc_name_type(out->type).text, width);
    } else {
        gc_require_reach(&call, "out", out->type, width);
    }
    if (gc_start(&call)) {
        job.sorted = gc_plain(&call, &keys, job.sorted_length);
        job.queries = gc_plain(&call, &asked, job.length);
        parts == 1
            ? GC_DO(&call, sort->search, &job)
            : GC_DO(&call, sort->search_row,
                    &(gc_row_search_job){gc_each(job.length), job, gc_key_rule_of(sorted->type),
                                         width, queries->count / parts});
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_search(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                              gpucoll_span out) {
    return search(__func__, ctx, &sorted, &queries, NULL, NULL, &out);
}

gpucoll_status gpucoll_search_bound(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                                    gpucoll_side side, gpucoll_span out) {
    return search(__func__, ctx, &sorted, &queries, NULL, &side, &out);
}

gpucoll_status gpucoll_search_rows(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                                   uint64_t rows, gpucoll_span out) {
    return search(__func__, ctx, &sorted, &queries, &rows, NULL, &out);
}

gpucoll_status gpucoll_search_bound_rows(gpucoll_context *ctx, gpucoll_span sorted,
                                         gpucoll_span queries, uint64_t rows, gpucoll_side side,
                                         gpucoll_span out) {
    return search(__func__, ctx, &sorted, &queries, &rows, &side, &out);
}
