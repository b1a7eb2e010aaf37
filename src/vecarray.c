#include "recipe.h"
#include "vectors.h"
#include <gpucoll/view.h>

struct gpucoll_vecarray {
    gc_vectors self;
};

enum { SLOTS, SIZES };

static gpucoll_vecarray_view view_of(const gc_vectors *self) {
    return (gpucoll_vecarray_view){
        .state = self->store.memory,
        .slots = gc_vectors_column(self, SLOTS),
        .sizes = gc_vectors_column(self, SIZES),
        .arena = gc_vectors_arena(self).data,
        .vectors = self->vectors,
        .capacity = self->capacity,
        .element_size = gc_size(self->type),
    };
}

gpucoll_vecarray_view gpucoll_vecarray_get_view(gpucoll_vecarray *array) {
    return array ? view_of(&array->self) : (gpucoll_vecarray_view){0};
}

uint64_t gpucoll_vecarray_footprint(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    const gc_vectors shape = gc_vectors_shape(type, vectors, capacity, capacity);
    return gc_vectors_bytes(&shape);
}

gpucoll_status gpucoll_vecarray_create(gpucoll_context *ctx, gpucoll_type type, uint64_t vectors,
                                       uint64_t capacity, gpucoll_vecarray **out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    gpucoll_vecarray *array =
        gc_vectors_create(&call, gc_vectors_shape(type, vectors, capacity, capacity), out);
    if (array) {
        *out = array;
    }
    return gc_finish(&call);
}

void gpucoll_vecarray_destroy(gpucoll_vecarray *array) {
    gc_handle_destroy(__func__, array);
}

gpucoll_status gpucoll_vecarray_clear(gpucoll_vecarray *array) {
    gc_call call;
    if (gc_begin_container(&call, __func__, array, "array", true)) {
        gc_vectors_clear(&call, &array->self);
    }
    return gc_finish(&call);
}

/* Gives `self` a new store of this shape, with the vectors of `old` and no refusals. */
static void rebuild(gc_call *call, const gc_call *source, gc_vectors *self, const gc_vectors *old,
                    uint64_t vectors, uint64_t capacity) {
    const gpucoll_vecarray_view from = view_of(old);
    gpucoll_detail_vecarray_state state = {0};
    gc_transfer_across(call, source, &state, from.state, sizeof state);
    const uint64_t used = gc_arena_used(&state, from.capacity);
    (void)GC_REQUIRE(call, capacity >= used,
                     "`capacity` is %" PRIu64 ", but %" PRIu64 " elements are in use", capacity,
                     used);
    gc_vectors fresh = gc_vectors_shape(old->type, vectors, capacity, capacity);
    gc_vectors_allocate(call, &fresh);
    if (gc_ok(call)) {
        const gpucoll_vecarray_view to = view_of(&fresh);
        const uint64_t kept = gc_min(vectors, from.vectors);
        GC_DO(call, transfer, &to.state->cursor, &used, sizeof used);
        gc_transfer_across(call, source, to.slots, from.slots, kept * sizeof *to.slots);
        gc_transfer_across(call, source, to.sizes, from.sizes, kept * sizeof *to.sizes);
        gc_transfer_across(call, source, to.arena, from.arena, used * to.element_size);
        if (capacity < from.capacity) {
            /* A refused vector's slot may be the old capacity. */
            gc_input slots = gc_array_input(GPUCOLL_U64, to.slots);
            gc_add_map(&slots, GPUCOLL_OP_MIN, capacity);
            gc_do_copy(call, &slots, gc_fixed(kept), to.slots);
        }
    }
    gc_vectors_replace(call, self, &fresh);
}

gpucoll_status gpucoll_vecarray_resize(gpucoll_vecarray *array, uint64_t vectors,
                                       uint64_t capacity) {
    gc_call call;
    if (gc_begin_container(&call, __func__, array, "array", true) && gc_start_waiting(&call)) {
        rebuild(&call, &call, &array->self, &array->self, vectors, capacity);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_vecarray_copy(gpucoll_vecarray *dst, const gpucoll_vecarray *src) {
    gc_call source;
    gc_call call;
    if (gc_begin_copy(&call, &source, __func__, dst, src)) {
        gc_require_type(&call, "src", src->self.type, dst->self.type);
        rebuild(&call, &source, &dst->self, &src->self, src->self.vectors, src->self.capacity);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_vecarray_usage(const gpucoll_vecarray *array, gpucoll_usage *out) {
    gc_call call;
    gc_begin_container(&call, __func__, array, "array", false);
    (void)GC_REQUIRE(&call, out, "`out` is NULL");
    gc_take_result(&call, "out", &out, sizeof *out);
    if (gc_start(&call)) {
        GC_DO(&call, vecarray_usage,
              &(gc_vecarray_usage_job){GC_ONE_ITEM, view_of(&array->self), out});
    }
    return gc_finish(&call);
}

/* The arguments that alloc_batch and assign_batch share. */
typedef struct requests {
    gc_allocate_job job;
    gc_input ids;
    gc_input sizes;
} requests;

static void take_requests(gc_call *call, const gpucoll_vecarray *array, const gpucoll_span *ids,
                          const gpucoll_span *sizes, requests *batch) {
    batch->job = (gc_allocate_job){.view = view_of(&array->self), .length = GC_ANY_LENGTH};
    gc_take_input(call, "ids", ids, GC_OPTIONAL | GC_INDICES, &batch->job.length, &batch->ids);
    gc_take_input(call, "sizes", sizes, GC_INDICES, &batch->job.length, &batch->sizes);
}

static void prepare_requests(gc_call *call, requests *batch, bool keep_starts) {
    gc_allocate_job *job = &batch->job;
    job->ids = gc_plain(call, &batch->ids, job->length);
    job->sizes = gc_plain(call, &batch->sizes, job->length);
    if (keep_starts || job->ids.type) {
        job->starts = gc_scratch_words(call, job->length.bound);
    }
}

static void allocate(gc_call *call, const gc_allocate_job *job) {
    GC_DO(call, allocate, job);
    if (job->ids.type) {
        GC_DO(call, commit_requests, &(gc_commit_job){gc_each(job->length), *job});
    }
}

gpucoll_status gpucoll_vecarray_alloc_batch(gpucoll_vecarray *array, gpucoll_span ids,
                                            gpucoll_span sizes, gpucoll_span slots) {
    gc_call call;
    requests batch;
    if (!gc_begin_container(&call, __func__, array, "array", true)) {
        return gc_finish(&call);
    }
    take_requests(&call, array, &ids, &sizes, &batch);
    gc_take_output(&call, "slots", &slots, GC_OPTIONAL | GC_INDICES, gc_one_each(&batch.job.length),
                   &batch.job.slots);
    gc_require_reach(&call, "slots", slots.type, array->self.capacity + 1);
    if (gc_start(&call)) {
        prepare_requests(&call, &batch, false);
        allocate(&call, &batch.job);
    }
    return gc_finish(&call);
}

static void assign(gc_call *call, const gc_vectors *self, const gc_allocate_job *job,
                   gc_array values, gc_length value_count) {
    const uint64_t n = job->length.bound;
    uint64_t *sources = gc_scratch_words(call, n + 2);
    if (!gc_ok(call)) {
        return;
    }
    uint64_t *needed = sources + n;
    uint64_t *used = needed + 1;
    /* Negative sizes take no values, and a size past all the values need be no larger than that. */
    gc_input taken = gc_array_input(job->sizes.type, job->sizes.data);
    gc_add_map(&taken, GPUCOLL_OP_MAX, 0);
    gc_add_cast(&taken, GPUCOLL_U64);
    gc_add_map(&taken, GPUCOLL_OP_MIN, value_count.bound + 1);
    gc_do_sums(call, taken, job->length, sources, needed);
    allocate(call, job);
    GC_DO(call, close_assign, &(gc_assign_job){GC_ONE_ITEM, job->view, needed, value_count, used});
    GC_DO(call, ragged,
          &(gc_ragged_job){.begins = job->starts,
                           .sources = sources,
                           .runs = job->length,
                           .end = gc_live(self->capacity, used),
                           .from = values,
                           .from_length = value_count,
                           .values = gc_vectors_arena(self)});
}

gpucoll_status gpucoll_vecarray_assign_batch(gpucoll_vecarray *array, gpucoll_span ids,
                                             gpucoll_span sizes, gpucoll_span values) {
    gc_call call;
    requests batch;
    gc_length value_count = GC_ANY_LENGTH;
    gc_input source;
    if (!gc_begin_container(&call, __func__, array, "array", true)) {
        return gc_finish(&call);
    }
    take_requests(&call, array, &ids, &sizes, &batch);
    gc_take_input(&call, "values", &values, 0, &value_count, &source);
    gc_require_type(&call, "values", values.type, array->self.type);
    if (gc_start(&call)) {
        prepare_requests(&call, &batch, true);
        assign(&call, &array->self, &batch.job, gc_plain(&call, &source, value_count), value_count);
    }
    return gc_finish(&call);
}

static void group(gc_call *call, const gc_vectors *self, gc_array keys, gc_array values,
                  gc_length length) {
    const gc_array arena = gc_vectors_arena(self);
    const bool rides = gc_can_ride(values, arena.data);
    const bool fits = rides && length.bound <= self->capacity;
    const gpucoll_type moved =
        rides ? gc_unsigned(gc_size(arena.type)) : gc_position_type(length.bound);
    const gpucoll_vecarray_view view = view_of(self);
    const gc_array home = rides ? (gc_array){arena.data, arena.count, moved} : (gc_array){0};
    uint64_t *counts = gc_scratch_words(call, 2);
    const gc_sort_job sort = {
        .keys = keys,
        .length = length,
        .bounded = true,
        .limit = self->vectors,
        .payload = rides ? values.data : NULL,
        .sorted = gc_scratch_array(call, gc_position_type(self->vectors), length.bound),
        .moved = fits ? home : gc_scratch_array(call, moved, length.bound),
        .count = counts,
        .starts = view.slots,
        .sizes = view.sizes,
        .home = home,
    };
    GC_DO(call, sort, &sort);
    GC_DO(call, close_group, &(gc_group_job){GC_ONE_ITEM, view, counts, counts + 1});
    if (length.bound > self->capacity) {
        GC_DO(call, refuse_group,
              &(gc_group_job){gc_each(gc_live(self->vectors, &view.state->refused)), view, NULL,
                              NULL});
    }
    if (!fits && gc_ok(call)) {
        gc_input ordered = gc_array_input(moved, sort.moved.data);
        if (!rides) {
            gc_add_lookup(&ordered, values.type,
                          (gc_table){.data = values.data, .count = values.count},
                          GPUCOLL_BOUNDS_ZERO);
        }
        const uint64_t *left = rides ? counts + 1 : &view.state->stopped_at;
        gc_do_copy(call, &ordered, gc_live(gc_min(length.bound, self->capacity), left), arena.data);
    }
}

gpucoll_status gpucoll_vecarray_group(gpucoll_vecarray *array, gpucoll_span keys,
                                      gpucoll_span values) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_input ids;
    gc_input source;
    if (!gc_begin_container(&call, __func__, array, "array", true)) {
        return gc_finish(&call);
    }
    gc_take_input(&call, "keys", &keys, GC_INDICES, &length, &ids);
    gc_take_input(&call, "values", &values, 0, &length, &source);
    gc_require_type(&call, "values", values.type, array->self.type);
    if (gc_start(&call)) {
        const gc_array plain_ids = gc_plain(&call, &ids, length);
        group(&call, &array->self, plain_ids, gc_plain(&call, &source, length), length);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_vecarray_expand(const gpucoll_vecarray *array, gpucoll_span ids,
                                       gpucoll_span values, gpucoll_span owners,
                                       gpucoll_span offsets, uint64_t *count) {
    gc_call call;
    if (gc_begin_container(&call, __func__, array, "array", false)) {
        const gpucoll_vecarray_view view = view_of(&array->self);
        return gc_vectors_expand(&call, &array->self, view.sizes, view.slots, &ids, &values,
                                 &owners, &offsets, count);
    }
    return gc_finish(&call);
}

gpucoll_span gpucoll_vecarray_slots(const gpucoll_vecarray *array) {
    return array ? gc_span_read_only(GPUCOLL_U64, view_of(&array->self).slots, array->self.vectors)
                 : gc_span_refuse("%s was given NULL", __func__);
}

gpucoll_span gpucoll_vecarray_sizes(const gpucoll_vecarray *array) {
    return array ? gc_span_read_only(GPUCOLL_U64, view_of(&array->self).sizes, array->self.vectors)
                 : gc_span_refuse("%s was given NULL", __func__);
}

gpucoll_span gpucoll_vecarray_arena(const gpucoll_vecarray *array) {
    return array
               ? gpucoll_array(array->self.type, view_of(&array->self).arena, array->self.elements)
               : gc_span_refuse("%s was given NULL", __func__);
}
