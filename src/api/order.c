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
    if (k <= GC_TOP_MOST) {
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

/* Finishes a call that has begun. */
static gpucoll_status search(gc_call *call, const gpucoll_span *sorted, const gpucoll_span *queries,
                             gc_answer answer, const gpucoll_span *out) {
    gc_search_job job = {.answer = answer, .length = GC_ANY_LENGTH, .sorted_length = GC_ANY_LENGTH};
    gc_input keys;
    gc_input asked;
    gc_take_input(call, "sorted", sorted, GC_NUMBERS, &job.sorted_length, &keys);
    gc_take_input(call, "queries", queries, 0, &job.length, &asked);
    gc_require_type(call, "queries", queries->type, sorted->type);
    gc_take_output(call, "out", out, GC_INDICES, gc_one_each(&job.length), &job.out);
    if (answer == GC_FIRST_PLACE) {
        gc_require_reach(call, "out", out->type, sorted->count);
    } else {
        (void)GC_REQUIRE(call, sorted->count <= gc_largest_number(out->type),
                         "`out` is %s, which cannot count the %" PRIu64 " keys of `sorted`",
                         gc_name_type(out->type).text, sorted->count);
    }
    if (gc_start(call)) {
        job.sorted = gc_plain(call, &keys, job.sorted_length);
        job.queries = gc_plain(call, &asked, job.length);
        GC_DO(call, sort->search, &job);
    }
    return gc_finish(call);
}

gpucoll_status gpucoll_search(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                              gpucoll_span out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    return search(&call, &sorted, &queries, GC_FIRST_PLACE, &out);
}

gpucoll_status gpucoll_search_bound(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                                    gpucoll_side side, gpucoll_span out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_require_enum(&call, "side", (int)side, GPUCOLL_RIGHT, "gpucoll_side");
    return search(&call, &sorted, &queries,
                  side == GPUCOLL_LEFT ? GC_KEYS_BELOW : GC_KEYS_NOT_ABOVE, &out);
}
