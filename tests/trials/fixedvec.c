#include "vectors.h"

static gpucoll_fixedvec *vecs[2];
static struct vectors models[2];
static struct vectors *const model = &models[0];

static void set_size(struct vectors *m, uint64_t id, uint64_t size) {
    m->usage.used += size - m->sizes[id];
    m->sizes[id] = size;
    m->usage.demand = larger(m->usage.demand, size + m->refused[id]);
}

/* Gives `to` this shape, and what remains in it of `from`, if there is one. */
static void reshape_model(struct vectors *to, const struct vectors *from, gpucoll_type type,
                          uint64_t vectors, uint64_t capacity) {
    struct vectors made = new_vectors(type, vectors, capacity, vectors * capacity);
    for (uint64_t id = 0; id < vectors; id++) {
        made.slots[id] = id * capacity;
        if (from && id < from->usage.vectors) {
            move_elements(type, made.arena, made.slots[id], from->arena, from->slots[id],
                          from->sizes[id]);
            set_size(&made, id, from->sizes[id]);
        }
    }
    free_vectors(to);
    *to = made;
}

static void clear_model(void) {
    reshape_model(model, NULL, model->type, model->usage.vectors, model->usage.capacity);
}

static uint64_t push(uint64_t id, const struct input *values, uint64_t i) {
    uint64_t size = model->sizes[id];
    if (size == model->usage.capacity) {
        model->refused[id]++;
        model->usage.refused++;
        set_size(model, id, size);
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
        return NO_INDEX;
    }
    read_elements(values, i, 1);
    move_elements(model->type, model->arena, model->slots[id] + size, values->values, i, 1);
    set_size(model, id, size + 1);
    return size;
}

static void try_fixedvec_push(uint64_t n) {
    uint64_t vectors = model->usage.vectors;
    bool has_ids = vectors == 1 ? one_in(3) : !one_in(6), has_flags = one_in(2);
    struct length length = width_of(model->type) > 100
                               ? pick_length_within(smaller(n, 2 * model->arena_count))
                               : pick_length(n, 1 + has_ids + has_flags);
    struct input values = any_input("values", model->type, &length, true);
    struct input ids =
        has_ids ? index_input("ids", &length, vectors) : absent_input(length.count, 0, 0);
    struct input flags =
        has_flags ? flag_input("flags", &length) : absent_input(length.count, 1, 0);
    struct array *positions = optional_output("positions", pick_index_type(), length.count);
    CALL(gpucoll_fixedvec_push_batch(vecs[0], ids.span, values.span, flags.span, positions->span));
    for (uint64_t i = 0; i < length.live; i++) {
        uint64_t id = flag_at(&flags, i) ? index_at(&ids, i, vectors) : NO_INDEX;
        put(positions, i, id == NO_INDEX ? NO_INDEX : push(id, &values, i));
    }
    VERIFY();
}
TRIAL(fixedvec_push, fixedvec, VAST)

static void try_fixedvec_pop(uint64_t n) {
    (void)n;
    uint64_t vectors = model->usage.vectors,
             id = one_in(12) && !style.repeatable ? vectors : pick(vectors), room;
    uint64_t size = id < vectors ? model->sizes[id] : 0;
    note(" id %" PRIu64, id);
    struct array *out = live_output(model->type, pick_room(size), &room),
                 *count = count_output(true);
    if (id == vectors) {
        expect_refusal("");
    }
    CALL(gpucoll_fixedvec_pop_batch(vecs[0], id, out->span, count->span.data));
    uint64_t popped = smaller(room, size);
    for (uint64_t i = 0; i < popped; i++) {
        move_elements(model->type, out->want, i, model->arena, model->slots[id] + size - 1 - i, 1);
    }
    set_size(model, id, size - popped);
    put(count, 0, popped);
    VERIFY();
}
TRIAL(fixedvec_pop, fixedvec, 0)

static void set_sizes(bool flawless) {
    uint64_t vectors = model->usage.vectors, capacity = model->usage.capacity;
    struct length length = flawless ? fixed_length(vectors) : pick_length_within(vectors);
    uint64_t *lengths = draw_lengths(vectors, draw(model->arena_count / (1 + flawless) + 1));
    uint64_t most = capacity + (!flawless && draw(3) == 0);
    for (uint64_t id = 0; id < vectors; id++) {
        lengths[id] = smaller(lengths[id], most);
    }
    gpucoll_type type = pick_index_type();
    struct input sizes =
        input_of("sizes", type, draw_sizes(type, lengths, vectors, flawless), &length);
    CALL(gpucoll_fixedvec_set_sizes(vecs[0], sizes.span));
    const void *zero = temporary(1, width_of(model->type));
    for (uint64_t id = 0, size; id < length.live; id++) {
        if (!size_at(&sizes, id, &size)) {
            continue;
        }
        if (size > capacity) {
            model->usage.refused++;
            model->usage.demand = larger(model->usage.demand, size);
            expect_fault(GPUCOLL_ERROR_OVERFLOW);
            continue;
        }
        for (uint64_t k = model->sizes[id]; k < size; k++) {
            move_elements(model->type, model->arena, model->slots[id] + k, zero, 0, 1);
        }
        set_size(model, id, size);
    }
    VERIFY();
}

static void try_fixedvec_set_sizes(uint64_t n) {
    (void)n;
    set_sizes(false);
}
TRIAL(fixedvec_set_sizes, fixedvec, 0)

static void try_fixedvec_items(uint64_t n) {
    (void)n;
    uint64_t id = pick(model->usage.vectors);
    struct array *out = output("out", model->type, model->usage.capacity);
    CALL(gpucoll_copy(ctx, gpucoll_fixedvec_items(vecs[0], id), out->span));
    move_elements(model->type, out->want, 0, model->arena, model->slots[id], model->sizes[id]);
    VERIFY();
}
TRIAL(fixedvec_items, fixedvec, 0)

static void try_fixedvec_expand(uint64_t n) {
    struct expansion e = pick_expansion(model, n);
    CALL(gpucoll_fixedvec_expand(vecs[0], e.ids.span, e.values->span, e.owners->span,
                                 e.offsets->span, e.count->span.data));
    expect_expansion(model, &e);
    VERIFY();
}
TRIAL(fixedvec_expand, fixedvec, 0)

static void try_fixedvec_clear(uint64_t n) {
    (void)n;
    CALL(gpucoll_fixedvec_clear(vecs[0]));
    clear_model();
    VERIFY();
}
TRIAL(fixedvec_clear, fixedvec, 0)

static void try_fixedvec_usage(uint64_t n) {
    (void)n;
    struct array *out = usage_output();
    CALL(gpucoll_fixedvec_usage(vecs[0], out->span.data));
    *(gpucoll_usage *)out->want = usage_of(model);
    VERIFY();
}
TRIAL(fixedvec_usage, fixedvec, 0)

static void try_fixedvec_create(uint64_t n) {
    (void)n;
    gpucoll_fixedvec *made = NULL;
    CALL(gpucoll_fixedvec_create(ctx, model->type, model->usage.vectors, model->usage.capacity,
                                 &made));
    VERIFY();
    gpucoll_fixedvec_destroy(vecs[0]);
    vecs[0] = made;
    clear_model();
}
TRIAL(fixedvec_create, fixedvec, WAITS)

static void try_fixedvec_resize(uint64_t n) {
    (void)n;
    gpucoll_usage was = model->usage;
    uint64_t vectors =
        PICK_FROM(was.vectors, was.vectors, pick(was.vectors) + 1, was.vectors + pick(3));
    uint64_t longest = 0;
    for (uint64_t id = 0; id < smaller(vectors, was.vectors); id++) {
        longest = larger(longest, model->sizes[id]);
    }
    uint64_t capacity = PICK_FROM(longest, was.capacity, was.capacity + pick(4),
                                  longest + pick(was.capacity), longest - (longest > 0));
    note(" to %" PRIu64 ", %" PRIu64, vectors, capacity);
    if (capacity < longest) {
        expect_refusal("capacity");
    }
    CALL(gpucoll_fixedvec_resize(vecs[0], vectors, capacity));
    reshape_model(model, model, model->type, vectors, capacity);
    VERIFY();
}
TRIAL(fixedvec_resize, fixedvec, WAITS)

static void swap_vecs(void) {
    gpucoll_fixedvec *vec = vecs[0];
    struct vectors first = models[0];
    vecs[0] = vecs[1];
    vecs[1] = vec;
    models[0] = models[1];
    models[1] = first;
}

static void try_fixedvec_copy(uint64_t n) {
    (void)n;
    if (one_in(2)) {
        swap_vecs();
    }
    gpucoll_fixedvec *source = vecs[1], *detour = NULL;
    gpucoll_context *other = pick_other_context();
    if (other) {
        OK(gpucoll_fixedvec_create(other, model->type, 2, 3, &detour));
        OK(gpucoll_fixedvec_copy(detour, source));
        gpucoll_context_destroy(other);
        source = detour;
    }
    CALL(gpucoll_fixedvec_copy(vecs[0], source));
    gpucoll_fixedvec_destroy(detour);
    reshape_model(model, &models[1], model->type, models[1].usage.vectors,
                  models[1].usage.capacity);
    VERIFY();
}
TRIAL(fixedvec_copy, fixedvec, WAITS)

static void release(void) {
    for (int i = 0; i < 2; i++) {
        gpucoll_fixedvec_destroy(vecs[i]);
        vecs[i] = NULL;
        free_vectors(&models[i]);
    }
}

/* The whole arena gets random elements, so that what lies past a vector's end is not zero. */
static void create_filled(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    start_over();
    note("preparing %" PRIu64 " vectors, capacity %" PRIu64 ":", vectors, capacity);
    OK(gpucoll_fixedvec_create(ctx, type, vectors, capacity, &vecs[0]));
    reshape_model(model, NULL, type, vectors, capacity);
    set_sizes(true);
    move_elements(type, model->arena, 0, draw_elements(type, model->arena_count), 0,
                  model->arena_count);
    write_span(gpucoll_fixedvec_arena(vecs[0]), model->arena);
}

void prepare_fixedvecs(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    release();
    create_filled(type, 1 + pick(smaller(vectors, 50)), pick(smaller(capacity, 50) + 2));
    swap_vecs();
    create_filled(type, vectors, capacity);
}

static void prepare(uint64_t n) {
    uint64_t vectors = one_in(4) ? 1 : larger(1, pick_vector_count(n)), share = n / vectors;
    uint64_t capacity =
        n >> 21 ? share + 1 : PICK_FROM(share, share + 1, 2 * share + 2, 3 * share + 7);
    prepare_fixedvecs(pick_type(larger(vectors * capacity, n)), vectors, capacity);
}

static void check(void) {
    gpucoll_usage usage;
    OK(gpucoll_fixedvec_usage(vecs[0], &usage));
    check_vectors(model, usage, gpucoll_fixedvec_sizes(vecs[0]), gpucoll_fixedvec_arena(vecs[0]));
}

const struct family fixedvec_family = {prepare, check, release, vecs};
