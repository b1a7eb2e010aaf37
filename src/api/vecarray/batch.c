/* The vecarray's calls that allocate vectors. */
#include "vecarray.h"

#include "ops/jobs/sort.h"
#include "ops/jobs/vectors.h"

/* The arguments that alloc_batch and assign_batch share. */
typedef struct requests {
    gc_allocate_job job;
    gc_input ids;
    gc_input sizes;
} requests;

static void take_requests(gc_call *call, const gpucoll_vecarray *array, const gpucoll_span *ids,
                          const gpucoll_span *sizes, requests *batch) {
    batch->job = (gc_allocate_job){.view = gc_vecarray_view(&array->self), .length = GC_ANY_LENGTH};
    gc_take_input(call, "ids", ids, GC_OPTIONAL | GC_INDICES, &batch->job.length, &batch->ids);
    gc_take_input(call, "sizes", sizes, GC_INDICES, &batch->job.length, &batch->sizes);
    if (!batch->ids.type) {
        gc_explain(call, GC_BAD_INDEX, "sizes", "has more elements than the number of vectors,",
                   array->self.vectors);
    }
    gc_vectors_explain(call, &array->self, "array", batch->ids.type ? "ids" : NULL);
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
    GC_DO(call, vectors->allocate, job);
    if (job->ids.type) {
        GC_DO(call, vectors->commit_requests, &(gc_commit_job){gc_each(job->length), *job});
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
    uint64_t *sources = gc_scratch_words(call, n + 3);
    if (!gc_ok(call)) {
        return;
    }
    uint64_t *needed = sources + n;
    uint64_t *used = needed + 1;
    uint64_t *segments = needed + 2;
    /* Negative sizes take no values, and a size past all the values need be no larger than that. */
    gc_input taken = gc_array_input(job->sizes.type, job->sizes.data);
    gc_add_map(&taken, GPUCOLL_OP_MAX, 0);
    gc_add_cast(&taken, GPUCOLL_U64);
    gc_add_map(&taken, GPUCOLL_OP_MIN, value_count.bound + 1);
    gc_do_sums(call, taken, job->length, sources, needed);
    allocate(call, job);
    GC_DO(call, vectors->close_assign,
          &(gc_assign_job){GC_ONE_ITEM, job->view, needed, value_count, job->length, job->starts,
                           used, segments});
    GC_DO(call, vectors->ragged,
          &(gc_ragged_job){.begins = job->starts,
                           .sources = sources,
                           .segments = gc_live(n, segments),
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
        gc_explain(&call, GC_TOO_FEW_VALUES, "values",
                   "has fewer elements than `sizes` adds up to: at most", value_count.bound);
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
    const gpucoll_vecarray_view view = gc_vecarray_view(self);
    const gc_array home = rides ? (gc_array){arena.data, arena.count, moved} : (gc_array){0};
    uint64_t *counts = gc_scratch_words(call, 2);
    const gc_sort_job sort = {
        .keys = keys,
        .length = length,
        .bounded = true,
        .drops_keys = true,
        .limit = self->vectors,
        .payload = rides ? values.data : NULL,
        .sorted = gc_scratch_array(call, gc_position_type(self->vectors), length.bound),
        .moved = fits ? home : gc_scratch_array(call, moved, length.bound),
        .count = counts,
        .starts = view.slots,
        .sizes = view.sizes,
        .home = home,
    };
    GC_DO(call, sort->sort, &sort);
    GC_DO(call, vectors->close_group, &(gc_group_job){GC_ONE_ITEM, view, counts, counts + 1});
    if (length.bound > self->capacity) {
        GC_DO(call, vectors->refuse_group,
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
        gc_vectors_explain(&call, &array->self, "array", "keys");
        const gc_array plain_ids = gc_plain(&call, &ids, length);
        group(&call, &array->self, plain_ids, gc_plain(&call, &source, length), length);
    }
    return gc_finish(&call);
}
