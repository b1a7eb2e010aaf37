/* A vecarray's life, and the calls that read it. */
#include "vecarray.h"

#include "core/across.h"
#include "core/recipe.h"
#include "ops/jobs/vectors.h"

enum { SLOTS, SIZES };

gpucoll_vecarray_view gc_vecarray_view(const gc_vectors *self) {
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
    return array ? gc_vecarray_view(gc_vectors_lent(&array->self)) : (gpucoll_vecarray_view){0};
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
    if (gc_begin_container(&call, __func__, array, "array", true) && gc_start(&call)) {
        gc_vectors_clear(&call, &array->self);
    }
    return gc_finish(&call);
}

/* Gives `self` a new store of this shape, with the vectors of `old` and no refusals. */
static void rebuild(gc_call *call, const gc_call *source, gc_vectors *self, const gc_vectors *old,
                    uint64_t vectors, uint64_t capacity) {
    const gpucoll_vecarray_view from = gc_vecarray_view(old);
    gpucoll_detail_vecarray_state state = {0};
    gc_transfer_across(call, source, &state, from.state, sizeof state);
    const uint64_t used = gc_arena_used(&state, from.capacity);
    (void)GC_REQUIRE(call, capacity >= used,
                     "`capacity` is %" PRIu64 ", but %" PRIu64 " elements are in use", capacity,
                     used);
    gc_vectors fresh = gc_vectors_shape(old->type, vectors, capacity, capacity);
    gc_vectors_allocate(call, &fresh);
    if (gc_ok(call)) {
        const gpucoll_vecarray_view to = gc_vecarray_view(&fresh);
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
        GC_DO(&call, vectors->vecarray_usage,
              &(gc_vecarray_usage_job){GC_ONE_ITEM, gc_vecarray_view(&array->self), out});
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_vecarray_expand(const gpucoll_vecarray *array, gpucoll_span ids,
                                       gpucoll_span values, gpucoll_span owners,
                                       gpucoll_span offsets, uint64_t *count) {
    gc_call call;
    if (gc_begin_container(&call, __func__, array, "array", false)) {
        const gpucoll_vecarray_view view = gc_vecarray_view(&array->self);
        return gc_vectors_expand(&call, &array->self, view.sizes, view.slots, &ids, &values,
                                 &owners, &offsets, count);
    }
    return gc_finish(&call);
}

gpucoll_span gpucoll_vecarray_slots(const gpucoll_vecarray *array) {
    return array ? gc_span_read_only(GPUCOLL_U64,
                                     gc_vecarray_view(gc_vectors_lent(&array->self)).slots,
                                     array->self.vectors)
                 : gc_span_refuse("%s was given NULL", __func__);
}

gpucoll_span gpucoll_vecarray_sizes(const gpucoll_vecarray *array) {
    return array ? gc_span_read_only(GPUCOLL_U64,
                                     gc_vecarray_view(gc_vectors_lent(&array->self)).sizes,
                                     array->self.vectors)
                 : gc_span_refuse("%s was given NULL", __func__);
}

gpucoll_span gpucoll_vecarray_arena(const gpucoll_vecarray *array) {
    return array ? gpucoll_array(array->self.type,
                                 gc_vecarray_view(gc_vectors_lent(&array->self)).arena,
                                 array->self.elements)
                 : gc_span_refuse("%s was given NULL", __func__);
}
