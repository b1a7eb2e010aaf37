/* The fixedvec's calls that change its vectors' sizes. */
#include "fixedvec.h"
#include "ops/jobs/move.h"
#include "ops/jobs/select.h"
#include "ops/jobs/sort.h"
#include "ops/jobs/vectors.h"

typedef struct pushes {
    gc_length length;
    gc_input ids;
    gc_input values;
    gc_input flags;
    gc_array positions;
} pushes;

static gc_input all_ones(gpucoll_type type) {
    return (gc_input){.type = type,
                      .source_type = type,
                      .source = GC_SOURCE_CONSTANT,
                      .value = {gc_wrap(type, UINT64_MAX)}};
}

static void fill_with_no_index(gc_call *call, gc_array out, gc_length length) {
    if (out.type) {
        const gc_input no_index = all_ones(out.type);
        gc_do_copy(call, &no_index, length, out.data);
    }
}

/* To one vector, a push is a select that starts at its size. */
static void append(gc_call *call, gpucoll_fixedvec_view view, const pushes *batch) {
    gc_select_job select = {
        .in = batch->values,
        .flags = batch->flags.type ? batch->flags : all_ones(GPUCOLL_U8),
        .length = batch->length,
        .room = gc_fixed(view.capacity),
        .base = view.sizes,
        .out = view.arena,
        .count = gc_scratch_words(call, 1),
    };
    gc_do_select(call, &select);
    GC_DO(call, vectors->close_pushes,
          &(gc_push_job){.items = GC_ONE_ITEM, .view = view, .count = select.count});
}

/* Each value's id, or no index for one that is not pushed. */
static gc_array ids_to_push(gc_call *call, uint64_t vectors, const pushes *batch) {
    const gc_length length = batch->length;
    gc_mask_job mask = {
        .items = gc_each(length), .ids = gc_plain(call, &batch->ids, length), .vectors = vectors};
    if (batch->ids.type && !batch->flags.type) {
        return mask.ids;
    }
    mask.flags = gc_plain(call, &batch->flags, length);
    mask.out = gc_scratch_array(call, gc_position_type(vectors), length.bound);
    GC_DO(call, vectors->mask_ids, &mask);
    return mask.out;
}

/* Reads the values that find room a second time, for their faults alone. */
static void report_value_faults(gc_call *call, gc_push_job job, const pushes *batch) {
    gc_select_job select = {
        .in = batch->values,
        .flags = gc_array_input(job.targets.type, job.targets.data),
        .length = batch->length,
        .room = gc_fixed(batch->length.bound),
        .out = gc_scratch_array(call, batch->values.type, batch->length.bound).data,
    };
    gc_add_map(&select.flags, GPUCOLL_OP_NE,
               job.targets.type == GPUCOLL_U32 ? UINT32_MAX : GC_NO_INDEX);
    job.positions = (gc_array){0};
    GC_DO(call, vectors->place_pushes, &job);
    gc_do_select(call, &select);
}

/* A stable sort by id gives each value its rank among those of its vector, with no atomics. */
static void distribute(gc_call *call, const gc_vectors *self, const pushes *batch) {
    const gc_length length = batch->length;
    const uint64_t n = length.bound;
    const gc_array ids = ids_to_push(call, self->vectors, batch);
    const gc_array values = gc_plain_quietly(call, &batch->values, length);
    const bool checks_values = gc_may_fault(&batch->values);
    const bool rides = !checks_values && !batch->positions.type && gc_can_ride(values, NULL);
    uint64_t *count = gc_scratch_words(call, 1);
    gc_push_job job = {
        .view = gc_fixedvec_view(self),
        .sorted = gc_scratch_array(call, gc_position_type(self->vectors), n),
        .count = count,
        .starts = self->vectors <= n ? gc_scratch_words(call, self->vectors + 1) : NULL,
        .moved = gc_scratch_array(
            call, rides ? gc_unsigned(gc_size(self->type)) : gc_position_type(n), n),
        .targets =
            rides ? (gc_array){0} : gc_scratch_array(call, gc_position_type(self->elements), n),
        .positions = batch->positions,
    };
    GC_DO(call, sort->sort,
          &(gc_sort_job){.keys = ids,
                         .length = length,
                         .bounded = true,
                         .limit = self->vectors,
                         .payload = rides ? values.data : NULL,
                         .sorted = job.sorted,
                         .moved = job.moved,
                         .count = count});
    if (job.starts) {
        job.items = gc_each(gc_fixed(self->vectors + 1));
        GC_DO(call, vectors->find_pushes, &job);
    }
    fill_with_no_index(call, job.targets, length);
    job.items = gc_each(gc_live(n, count));
    if (checks_values) {
        report_value_faults(call, job, batch);
    }
    fill_with_no_index(call, job.positions, length);
    GC_DO(call, vectors->place_pushes, &job);
    if (!rides) {
        GC_DO(call, move->scatter,
              &(gc_scatter_job){.length = length,
                                .in = values.data,
                                .indices = job.targets,
                                .out = gc_vectors_arena(self)});
    }
    if (job.starts) {
        job.items = gc_each(gc_fixed(self->vectors));
    }
    GC_DO(call, vectors->close_pushes, &job);
}

gpucoll_status gpucoll_fixedvec_push_batch(gpucoll_fixedvec *vec, gpucoll_span ids,
                                           gpucoll_span values, gpucoll_span flags,
                                           gpucoll_span positions) {
    gc_call call;
    pushes batch = {.length = GC_ANY_LENGTH};
    if (!gc_begin_container(&call, __func__, vec, "vec", true)) {
        return gc_finish(&call);
    }
    const gc_vectors *self = &vec->self;
    gc_take_input(&call, "ids", &ids, GC_OPTIONAL | GC_INDICES, &batch.length, &batch.ids);
    gc_take_input(&call, "values", &values, 0, &batch.length, &batch.values);
    gc_require_type(&call, "values", values.type, self->type);
    gc_take_input(&call, "flags", &flags, GC_OPTIONAL | GC_NUMBERS, &batch.length, &batch.flags);
    gc_take_output(&call, "positions", &positions, GC_OPTIONAL | GC_INDICES,
                   gc_one_each(&batch.length), &batch.positions);
    gc_require_reach(&call, "positions", positions.type, self->capacity);
    if (gc_start(&call) && batch.length.bound) {
        gc_vectors_explain(&call, self, "vec", "ids");
        if (!ids.type && !positions.type && self->vectors) {
            append(&call, gc_fixedvec_view(self), &batch);
        } else {
            distribute(&call, self, &batch);
        }
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_fixedvec_pop_batch(gpucoll_fixedvec *vec, uint64_t id, gpucoll_span out,
                                          uint64_t *count) {
    gc_call call;
    gc_pop_job job = {.items = GC_ONE_ITEM, .id = id};
    gc_array target;
    if (!gc_begin_container(&call, __func__, vec, "vec", true)) {
        return gc_finish(&call);
    }
    job.view = gc_fixedvec_view(&vec->self);
    (void)GC_REQUIRE(&call, id < job.view.vectors,
                     "`id` is %" PRIu64 ", but there are %" PRIu64 " vectors", id,
                     job.view.vectors);
    gc_take_live_output(&call, "out", &out, 0, &job.room, &target);
    gc_require_type(&call, "out", out.type, vec->self.type);
    gc_take_result(&call, "count", &count, sizeof *count);
    if (gc_start(&call)) {
        job.count = gc_count_word(&call, count, true);
        job.out = target.data;
        job.unit = gc_unit(job.view.element_size, job.out, NULL);
        GC_DO(&call, vectors->open_pop, &job);
        job.items = (gc_items){gc_live(gc_min(job.room.bound, job.view.capacity), job.count),
                               job.view.element_size / job.unit, 0};
        GC_DO(&call, vectors->move_popped, &job);
    }
    return gc_finish(&call);
}

static void set_sizes(gc_call *call, const gc_vectors *self, gc_sizes_job job) {
    if (self->capacity <= GC_SHORT_VECTOR_BYTES / job.view.element_size) {
        GC_DO(call, vectors->resize_short, &job);
        return;
    }
    const gc_length length = job.items.length;
    job.gains = gc_scratch_words(call, length.bound);
    job.sources = gc_scratch_words(call, length.bound);
    uint64_t *total = gc_scratch_words(call, 1);
    GC_DO(call, vectors->list_gains, &job);
    gc_do_sums(call, gc_array_input(GPUCOLL_U64, job.gains), length, job.gains, total);
    GC_DO(call, vectors->ragged,
          &(gc_ragged_job){.begins = job.gains,
                           .sources = job.sources,
                           .segments = length,
                           .end = gc_live(self->elements, total),
                           .from = gc_vectors_arena(self),
                           .from_length = gc_fixed(self->elements),
                           .erase = true});
    GC_DO(call, vectors->set_sizes, &job);
}

gpucoll_status gpucoll_fixedvec_set_sizes(gpucoll_fixedvec *vec, gpucoll_span sizes) {
    gc_call call;
    gc_input source;
    if (!gc_begin_container(&call, __func__, vec, "vec", true)) {
        return gc_finish(&call);
    }
    const gc_vectors *self = &vec->self;
    gc_sizes_job job = {.items = gc_each(gc_fixed(self->vectors)), .view = gc_fixedvec_view(self)};
    gc_length *length = &job.items.length;
    gc_take_input(&call, "sizes", &sizes, GC_INDICES, length, &source);
    if (gc_start(&call)) {
        gc_vectors_explain(&call, self, "vec", NULL);
        job.sizes = gc_plain(&call, &source, *length);
        set_sizes(&call, self, job);
    }
    return gc_finish(&call);
}
