#include "vectors.h"

#include "ops/jobs/vectors.h"
#include "ops/operators.h"

enum { STATE_BYTES = GC_ALIGNMENT };

gc_vectors gc_vectors_shape(gpucoll_type type, uint64_t vectors, uint64_t capacity,
                            uint64_t elements) {
    return (gc_vectors){
        .type = type, .vectors = vectors, .capacity = capacity, .elements = elements};
}

/* Where a column starts; the arena counts as column 2. */
static uint64_t column_offset(const gc_vectors *self, int column) {
    return gc_saturating(gc_div_up(self->vectors, GC_ALIGNMENT / sizeof(uint64_t)),
                         (uint64_t)column * GC_ALIGNMENT, STATE_BYTES);
}

uint64_t gc_vectors_bytes(const gc_vectors *shape) {
    return gc_saturating(shape->elements, gpucoll_type_size(shape->type), column_offset(shape, 2));
}

/* The counters need a capacity below the demand limit, and no machine has that much memory. */
static uint64_t bytes_to_ask(const gc_vectors *shape) {
    return shape->elements < GPUCOLL_DETAIL_DEMAND_LIMIT ? gc_vectors_bytes(shape) : UINT64_MAX;
}

void *gc_vectors_create(gc_call *call, gc_vectors shape, const void *out) {
    (void)GC_REQUIRE(call, gpucoll_type_size(shape.type),
                     "`type` is %" PRIu32 ", which is no gpucoll_type", shape.type);
    gc_vectors *self =
        gc_handle_create(call, out, sizeof *self, bytes_to_ask(&shape), GC_FOR_CONTAINER);
    if (self) {
        shape.store = self->store;
        *self = shape;
    }
    return self;
}

void gc_vectors_allocate(gc_call *call, gc_vectors *shape) {
    shape->store = gc_store_create(call, bytes_to_ask(shape));
}

void gc_vectors_replace(gc_call *call, gc_vectors *self, const gc_vectors *fresh) {
    if (gc_store_replace(call, &self->store, fresh->store)) {
        *self = *fresh;
    }
}

const gc_vectors *gc_vectors_lent(const gc_vectors *self) {
    gc_store_lend(&self->store);
    return self;
}

uint64_t *gc_vectors_column(const gc_vectors *self, int column) {
    return (uint64_t *)((char *)self->store.memory + column_offset(self, column));
}

gc_array gc_vectors_arena(const gc_vectors *self) {
    return (gc_array){gc_vectors_column(self, 2), self->elements, self->type};
}

void gc_vectors_clear(gc_call *call, const gc_vectors *self) {
    GC_DO(call, clear, self->store.memory, column_offset(self, 2));
}

void gc_vectors_explain(gc_call *call, const gc_vectors *self, const char *name, const char *ids) {
    if (ids) {
        gc_explain_indices(call, ids, self->vectors);
    }
    gc_explain(call, GC_BAD_SIZE, "sizes", "holds a size below", 0);
    gc_explain(call, GC_NO_ROOM, name, "has refused what does not fit its capacity of",
               self->capacity);
}

/* Sums the vectors' sizes, and then shares out their elements. */
static void expand(gc_call *call, const gc_vectors *self, gc_locate_job *lookup,
                   gc_ragged_job *copy, uint64_t *count) {
    const gc_length length = lookup->length;
    lookup->begins = gc_scratch_words(call, 2 * length.bound);
    if (!gc_ok(call)) {
        return;
    }
    lookup->sources = lookup->begins + length.bound;
    lookup->total = count;
    lookup->room = gc_min(copy->values.type ? copy->values.count : UINT64_MAX,
                          copy->owners.type ? copy->owners.count : UINT64_MAX);
    gc_explain_indices(call, "ids", self->vectors);
    gc_explain_room(call,
                    copy->values.type && copy->values.count == lookup->room ? "values" : "owners",
                    lookup->room);
    gc_explain_narrow(call, "offsets", lookup->offsets.type);
    GC_DO(call, vectors->locate, lookup);

    copy->begins = lookup->begins;
    copy->sources = lookup->sources;
    copy->segments = length;
    copy->end = gc_live(gc_max(copy->values.count, copy->owners.count), count);
    copy->from = gc_vectors_arena(self);
    copy->from_length = gc_fixed(self->elements);
    if (copy->end.bound) {
        GC_DO(call, vectors->ragged, copy);
    }
}

gpucoll_status gc_vectors_expand(gc_call *call, const gc_vectors *self, const uint64_t *sizes,
                                 const uint64_t *slots, const gpucoll_span *ids,
                                 const gpucoll_span *values, const gpucoll_span *owners,
                                 const gpucoll_span *offsets, uint64_t *count) {
    gc_locate_job lookup = {.length = GC_ANY_LENGTH,
                            .vectors = self->vectors,
                            .sizes = sizes,
                            .slots = slots,
                            .stride = self->capacity};
    gc_length *length = &lookup.length;
    gc_ragged_job copy = {0};
    gc_input chosen;
    gc_take_input(call, "ids", ids, GC_OPTIONAL | GC_INDICES, length, &chosen);
    if (!chosen.type) {
        *length = gc_fixed(self->vectors);
    }
    gc_take_output(call, "values", values, GC_OPTIONAL | GC_COUNTED, (gc_extent){0}, &copy.values);
    gc_require_type(call, "values", values->type, self->type);
    gc_take_output(call, "owners", owners, GC_OPTIONAL | GC_COUNTED | GC_INDICES, (gc_extent){0},
                   &copy.owners);
    gc_require_reach(call, "owners", owners->type, length->bound);
    gc_take_output(call, "offsets", offsets, GC_OPTIONAL | GC_INDICES,
                   (gc_extent){.length = length, .extra = 1}, &lookup.offsets);
    if (copy.values.type || copy.owners.type) {
        gc_take_result(call, "count", &count, sizeof *count);
    } else {
        gc_take_stored_count(call, "count", &count);
    }
    if (gc_start(call)) {
        lookup.ids = gc_plain(call, &chosen, *length);
        expand(call, self, &lookup, &copy, gc_count_word(call, count, true));
    }
    return gc_finish(call);
}
