/* A fixedvec's life, and the calls that read it. */
#include "fixedvec.h"

#include "core/across.h"
#include "core/recipe.h"
#include "ops/jobs/move.h"
#include "ops/jobs/vectors.h"

enum { SIZES, REFUSED };

gpucoll_fixedvec_view gc_fixedvec_view(const gc_vectors *self) {
    return (gpucoll_fixedvec_view){
        .state = self->store.memory,
        .sizes = gc_vectors_column(self, SIZES),
        .refused = gc_vectors_column(self, REFUSED),
        .arena = gc_vectors_arena(self).data,
        .vectors = self->vectors,
        .capacity = self->capacity,
        .element_size = gc_size(self->type),
    };
}

gpucoll_fixedvec_view gpucoll_fixedvec_get_view(gpucoll_fixedvec *vec) {
    return vec ? gc_fixedvec_view(gc_vectors_lent(&vec->self)) : (gpucoll_fixedvec_view){0};
}

static gc_vectors shape_of(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    return gc_vectors_shape(type, vectors, capacity, gc_saturating(vectors, capacity, 0));
}

gpucoll_status gpucoll_fixedvec_create(gpucoll_context *ctx, gpucoll_type type, uint64_t vectors,
                                       uint64_t capacity, gpucoll_fixedvec **out) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    gpucoll_fixedvec *vec = gc_vectors_create(&call, shape_of(type, vectors, capacity), out);
    if (vec) {
        *out = vec;
    }
    return gc_finish(&call);
}

void gpucoll_fixedvec_destroy(gpucoll_fixedvec *vec) {
    gc_handle_destroy(__func__, vec);
}

gpucoll_status gpucoll_fixedvec_clear(gpucoll_fixedvec *vec) {
    gc_call call;
    if (gc_begin_container(&call, __func__, vec, "vec", true) && gc_start(&call)) {
        gc_vectors_clear(&call, &vec->self);
    }
    return gc_finish(&call);
}

static void resize(gc_call *call, gc_vectors *self, uint64_t vectors, uint64_t capacity) {
    const gpucoll_fixedvec_view from = gc_fixedvec_view(self);
    const uint64_t kept = gc_min(vectors, from.vectors);
    uint64_t longest = 0;
    uint64_t *word = gc_scratch_words(call, 1);
    gc_do_reduce(call, from.sizes, kept, GPUCOLL_OP_MAX, word);
    gc_read(&call->task, &longest, word, sizeof longest);
    (void)GC_REQUIRE(call, capacity >= longest,
                     "`capacity` is %" PRIu64 ", but a vector holds %" PRIu64 " elements", capacity,
                     longest);
    gc_vectors fresh = shape_of(self->type, vectors, capacity);
    gc_vectors_allocate(call, &fresh);
    if (gc_ok(call) && longest) {
        const gpucoll_fixedvec_view to = gc_fixedvec_view(&fresh);
        const uint32_t unit = gc_unit(to.element_size, NULL, NULL);
        const uint64_t pieces = to.element_size / unit;
        GC_DO(call, transfer, to.sizes, from.sizes, kept * sizeof *to.sizes);
        GC_DO(call, vectors->restride,
              &(gc_restride_job){{gc_fixed(kept), longest * pieces, 0},
                                 to.arena,
                                 from.arena,
                                 capacity * pieces,
                                 from.capacity * pieces,
                                 unit});
    }
    gc_vectors_replace(call, self, &fresh);
}

gpucoll_status gpucoll_fixedvec_resize(gpucoll_fixedvec *vec, uint64_t vectors, uint64_t capacity) {
    gc_call call;
    if (gc_begin_container(&call, __func__, vec, "vec", true) && gc_start_waiting(&call)) {
        resize(&call, &vec->self, vectors, capacity);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_fixedvec_copy(gpucoll_fixedvec *dst, const gpucoll_fixedvec *src) {
    gc_call source;
    gc_call call;
    if (!gc_begin_copy(&call, &source, __func__, dst, src)) {
        return gc_finish(&call);
    }
    gc_require_type(&call, "src", src->self.type, dst->self.type);
    gc_vectors fresh = shape_of(src->self.type, src->self.vectors, src->self.capacity);
    gc_vectors_allocate(&call, &fresh);
    if (gc_ok(&call)) {
        const gpucoll_fixedvec_view from = gc_fixedvec_view(&src->self);
        const gpucoll_fixedvec_view to = gc_fixedvec_view(&fresh);
        gc_transfer_across(&call, &source, to.sizes, from.sizes, to.vectors * sizeof *to.sizes);
        gc_transfer_across(&call, &source, to.arena, from.arena, fresh.elements * to.element_size);
    }
    gc_vectors_replace(&call, &dst->self, &fresh);
    return gc_finish(&call);
}

static void measure(gc_call *call, gpucoll_fixedvec_view view, gpucoll_usage *out) {
    uint64_t *demands = gc_scratch_words(call, view.vectors + 3);
    if (!gc_ok(call)) {
        return;
    }
    uint64_t *sums = demands + view.vectors;
    GC_DO(call, move->zip,
          &(gc_zip_job){.type = GPUCOLL_U64,
                        .a = view.sizes,
                        .b = view.refused,
                        .length = gc_fixed(view.vectors),
                        .op = GPUCOLL_OP_ADD,
                        .out = demands});
    gc_do_reduce(call, view.sizes, view.vectors, GPUCOLL_OP_ADD, &sums[0]);
    gc_do_reduce(call, view.refused, view.vectors, GPUCOLL_OP_ADD, &sums[1]);
    gc_do_reduce(call, demands, view.vectors, GPUCOLL_OP_MAX, &sums[2]);
    GC_DO(call, vectors->fixedvec_usage,
          &(gc_fixedvec_usage_job){GC_ONE_ITEM, view, &sums[0], &sums[1], &sums[2], out});
}

gpucoll_status gpucoll_fixedvec_usage(const gpucoll_fixedvec *vec, gpucoll_usage *out) {
    gc_call call;
    gc_begin_container(&call, __func__, vec, "vec", false);
    (void)GC_REQUIRE(&call, out, "`out` is NULL");
    gc_take_result(&call, "out", &out, sizeof *out);
    if (gc_start(&call)) {
        measure(&call, gc_fixedvec_view(&vec->self), out);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_fixedvec_expand(const gpucoll_fixedvec *vec, gpucoll_span ids,
                                       gpucoll_span values, gpucoll_span owners,
                                       gpucoll_span offsets, uint64_t *count) {
    gc_call call;
    if (gc_begin_container(&call, __func__, vec, "vec", false)) {
        return gc_vectors_expand(&call, &vec->self, gc_vectors_column(&vec->self, SIZES), NULL,
                                 &ids, &values, &owners, &offsets, count);
    }
    return gc_finish(&call);
}

gpucoll_span gpucoll_fixedvec_sizes(const gpucoll_fixedvec *vec) {
    return vec ? gc_span_read_only(GPUCOLL_U64,
                                   gc_vectors_column(gc_vectors_lent(&vec->self), SIZES),
                                   vec->self.vectors)
               : gc_span_refuse("%s was given NULL", __func__);
}

gpucoll_span gpucoll_fixedvec_arena(const gpucoll_fixedvec *vec) {
    return vec ? gpucoll_array(vec->self.type, gc_vectors_arena(gc_vectors_lent(&vec->self)).data,
                               vec->self.elements)
               : gc_span_refuse("%s was given NULL", __func__);
}

gpucoll_span gpucoll_fixedvec_items(const gpucoll_fixedvec *vec, uint64_t id) {
    if (!vec) {
        return gc_span_refuse("%s was given NULL", __func__);
    }
    const gc_vectors *self = &vec->self;
    if (id >= self->vectors) {
        return gc_span_refuse("%s was given id %" PRIu64 " of %" PRIu64 " vectors", __func__, id,
                              self->vectors);
    }
    return gpucoll_live(
        gpucoll_slice(gpucoll_fixedvec_arena(vec), id * self->capacity, self->capacity),
        gc_vectors_column(self, SIZES) + id);
}
