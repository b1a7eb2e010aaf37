#include "vectors.h"

/* An empty vector whose slot the contract leaves open. */
#define ANY_SLOT UINT64_MAX

static gpucoll_vecarray *arrays[2];
static struct vectors models[2];
static struct vectors *const model = &models[0];

static void clear_model(struct vectors *m) {
    m->usage.used = m->usage.demand = m->usage.refused = 0;
    for (uint64_t id = 0; id < m->usage.vectors; id++) {
        m->slots[id] = ANY_SLOT;
        m->sizes[id] = 0;
    }
}

/* Gives `to` this shape, and what remains in it of `from`, if there is one. */
static void reshape_model(struct vectors *to, const struct vectors *from, gpucoll_type type,
                          uint64_t vectors, uint64_t capacity) {
    struct vectors made = new_vectors(type, vectors, capacity, capacity);
    clear_model(&made);
    if (from) {
        uint64_t kept = smaller(vectors, from->usage.vectors);
        move_elements(GPUCOLL_U64, made.slots, 0, from->slots, 0, kept);
        move_elements(GPUCOLL_U64, made.sizes, 0, from->sizes, 0, kept);
        move_elements(type, made.arena, 0, from->arena, 0, from->usage.used);
        made.usage.used = made.usage.demand = from->usage.used;
    }
    free_vectors(to);
    *to = made;
}

/* The slot of a request, or NO_INDEX if it is refused. */
static uint64_t take_room(uint64_t size) {
    gpucoll_usage *usage = &model->usage;
    usage->demand = saturating_add(usage->demand, size);
    if (usage->demand > usage->capacity) {
        usage->refused++;
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
        return NO_INDEX;
    }
    usage->used += size;
    return usage->used - size;
}

struct requests {
    struct length length;
    struct input ids, sizes;
};

static struct requests pick_requests(uint64_t n, uint64_t total, bool flawless) {
    uint64_t vectors = model->usage.vectors;
    bool has_ids = !flawless && !one_in(3);
    if (!has_ids && (flawless || !one_in(4))) {
        n = smaller(n, vectors);
    }
    struct requests r = {.length = flawless ? fixed_length(n) : pick_length(n, 1 + has_ids)};
    r.ids = has_ids ? index_input("ids", &r.length, vectors) : absent_input(r.length.count, 0, 1);
    uint64_t *lengths = temporary(r.length.count, sizeof *lengths);
    move_elements(GPUCOLL_U64, lengths, 0, draw_lengths(r.length.live, total), 0, r.length.live);
    for (uint64_t i = r.length.live; i < r.length.count; i++) {
        lengths[i] = 3;
    }
    gpucoll_type type = pick_index_type();
    void *sizes = draw_sizes(type, lengths, r.length.count, flawless);
    /* The contract does not say which fault a request with two flaws has. */
    for (uint64_t i = 0; i < r.length.count; i++) {
        if (value_at(&r.ids, i) >= vectors) {
            store(type, sizes, i, lengths[i]);
        }
    }
    r.sizes = input_of("sizes", type, sizes, &r.length);
    return r;
}

static uint64_t draw_total(void) {
    uint64_t room = model->usage.capacity - model->usage.used;
    return DRAW_FROM(room, room, room + 1, draw(room), draw(room), draw(room), room / 8, 2 * room);
}

/* Writes each request's slot to `slots`. Of an id's requests, the one that the library kept wins.
 */
static void expect_allocations(const struct requests *r, struct array *slots) {
    uint64_t vectors = model->usage.vectors;
    const uint64_t *stored_slots = read_span(gpucoll_vecarray_slots(arrays[0]));
    const uint64_t *stored_sizes = read_span(gpucoll_vecarray_sizes(arrays[0]));
    bool *seen = temporary(vectors, sizeof *seen);
    for (uint64_t i = 0; i < r->length.live; i++) {
        uint64_t id = index_at(&r->ids, i, vectors), size;
        bool valid = size_at(&r->sizes, i, &size) && id != NO_INDEX;
        uint64_t slot = valid ? take_room(size) : NO_INDEX;
        put(slots, i, slot);
        if (!valid) {
            continue;
        }
        bool kept = slot == NO_INDEX
                        ? stored_sizes[id] == 0 && stored_slots[id] >= model->usage.used
                        : stored_sizes[id] == size && stored_slots[id] == slot;
        if (!seen[id] || kept) {
            /* A refused vector that the library did not keep must fail the next check. */
            model->slots[id] = slot != NO_INDEX ? slot : kept ? ANY_SLOT : model->usage.used;
            model->sizes[id] = slot != NO_INDEX ? size : 0;
        }
        seen[id] = true;
    }
}

static void try_vecarray_alloc(uint64_t n) {
    struct requests r = pick_requests(n, draw_total(), false);
    struct array *slots = optional_output("slots", pick_index_type(), r.length.count);
    CALL(gpucoll_vecarray_alloc_batch(arrays[0], r.ids.span, r.sizes.span, slots->span));
    uint64_t before = model->usage.used;
    expect_allocations(&r, slots);
    VERIFY();
    uint64_t taken = model->usage.used - before;
    const void *elements = draw_elements(model->type, taken);
    move_elements(model->type, model->arena, before, elements, 0, taken);
    write_span(gpucoll_slice(gpucoll_vecarray_arena(arrays[0]), before, taken), elements);
}
TRIAL(vecarray_alloc, vecarray, 0)

static void assign(uint64_t n, uint64_t total, bool flawless) {
    struct requests r = pick_requests(n, total, flawless);
    struct length length = flawless ? fixed_length(total) : pick_length(pick_room(total), 1);
    if (width_of(model->type) > 100) {
        length.count = smaller(length.count, 4 * model->usage.capacity);
    }
    length.live = smaller(length.live, length.count);
    struct input values = any_input("values", model->type, &length, false);
    CALL(gpucoll_vecarray_assign_batch(arrays[0], r.ids.span, r.sizes.span, values.span));
    struct array *slots = absent_array(GPUCOLL_U64, r.length.count);
    expect_allocations(&r, slots);
    const void *zero = temporary(1, width_of(model->type));
    uint64_t consumed = 0;
    for (uint64_t i = 0; i < r.length.live; i++) {
        uint64_t slot = load(GPUCOLL_U64, slots->want, i), size;
        if (!size_at(&r.sizes, i, &size)) {
            continue;
        }
        for (uint64_t k = 0; slot != NO_INDEX && k < size; k++) {
            bool present = consumed + k < length.live;
            move_elements(model->type, model->arena, slot + k, present ? values.values : zero,
                          present ? consumed + k : 0, 1);
        }
        consumed = saturating_add(consumed, size);
    }
    if (consumed > length.live) {
        expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
    }
    VERIFY();
}

static void try_vecarray_assign(uint64_t n) {
    assign(n, draw_total(), false);
}
TRIAL(vecarray_assign, vecarray, 0)

static void try_vecarray_group(uint64_t n) {
    uint64_t vectors = model->usage.vectors, capacity = model->usage.capacity;
    n = width_of(model->type) > 100 || one_in(8) ? pick_room(capacity) : n;
    struct length length = width_of(model->type) > 100 ? pick_length_within(n) : pick_length(n, 2);
    struct input keys = index_input("keys", &length, vectors);
    struct input values = any_input("values", model->type, &length, false);
    CALL(gpucoll_vecarray_group(arrays[0], keys.span, values.span));
    clear_model(model);
    uint64_t *counts = temporary(vectors, sizeof *counts);
    for (uint64_t i = 0; i < length.live; i++) {
        if (index_at(&keys, i, vectors) != NO_INDEX) {
            counts[value_at(&keys, i)]++;
        }
    }
    for (uint64_t id = 0; id < vectors; id++) {
        uint64_t slot = take_room(counts[id]);
        model->slots[id] = slot == NO_INDEX ? model->usage.used : slot;
        counts[id] = slot == NO_INDEX ? 0 : counts[id];
    }
    for (uint64_t i = 0; i < length.live; i++) {
        uint64_t id = value_at(&keys, i);
        if (id < vectors && counts[id]) {
            move_elements(model->type, model->arena, model->slots[id] + model->sizes[id]++,
                          values.values, i, 1);
        }
    }
    VERIFY();
}
TRIAL(vecarray_group, vecarray, VAST)

static void try_vecarray_expand(uint64_t n) {
    struct expansion e = pick_expansion(model, n);
    CALL(gpucoll_vecarray_expand(arrays[0], e.ids.span, e.values->span, e.owners->span,
                                 e.offsets->span, e.count->span.data));
    expect_expansion(model, &e);
    VERIFY();
}
TRIAL(vecarray_expand, vecarray, 0)

static void try_vecarray_clear(uint64_t n) {
    (void)n;
    CALL(gpucoll_vecarray_clear(arrays[0]));
    clear_model(model);
    VERIFY();
}
TRIAL(vecarray_clear, vecarray, 0)

static void try_vecarray_usage(uint64_t n) {
    (void)n;
    struct array *out = usage_output();
    CALL(gpucoll_vecarray_usage(arrays[0], out->span.data));
    *(gpucoll_usage *)out->want = usage_of(model);
    VERIFY();
}
TRIAL(vecarray_usage, vecarray, 0)

static void try_vecarray_create(uint64_t n) {
    (void)n;
    uint64_t vectors = model->usage.vectors, capacity = model->usage.capacity;
    gpucoll_vecarray *made = NULL;
    CALL(gpucoll_vecarray_create(ctx, model->type, vectors, capacity, &made));
    VERIFY();
    gpucoll_vecarray_destroy(arrays[0]);
    arrays[0] = made;
    clear_model(model);
}
TRIAL(vecarray_create, vecarray, WAITS)

static void try_vecarray_resize(uint64_t n) {
    gpucoll_usage was = model->usage;
    uint64_t vectors =
        PICK_FROM(was.vectors, was.vectors, pick(was.vectors + 1), pick_vector_count(n));
    uint64_t capacity = PICK_FROM(was.used, was.capacity, was.capacity + pick(9),
                                  was.used + pick(was.capacity), pick(was.capacity));
    note(" to %" PRIu64 ", %" PRIu64, vectors, capacity);
    if (capacity < was.used) {
        expect_refusal("capacity");
    }
    CALL(gpucoll_vecarray_resize(arrays[0], vectors, capacity));
    reshape_model(model, model, model->type, vectors, capacity);
    VERIFY();
}
TRIAL(vecarray_resize, vecarray, WAITS)

static void swap_arrays(void) {
    gpucoll_vecarray *array = arrays[0];
    struct vectors first = models[0];
    arrays[0] = arrays[1];
    arrays[1] = array;
    models[0] = models[1];
    models[1] = first;
}

static void try_vecarray_copy(uint64_t n) {
    (void)n;
    if (one_in(2)) {
        swap_arrays();
    }
    gpucoll_vecarray *source = arrays[1], *detour = NULL;
    gpucoll_context *other = pick_other_context();
    if (other) {
        OK(gpucoll_vecarray_create(other, model->type, 1, 1, &detour));
        OK(gpucoll_vecarray_copy(detour, source));
        gpucoll_context_destroy(other);
        source = detour;
    }
    CALL(gpucoll_vecarray_copy(arrays[0], source));
    gpucoll_vecarray_destroy(detour);
    reshape_model(model, &models[1], model->type, models[1].usage.vectors,
                  models[1].usage.capacity);
    VERIFY();
}
TRIAL(vecarray_copy, vecarray, WAITS)

static void release(void) {
    for (int i = 0; i < 2; i++) {
        gpucoll_vecarray_destroy(arrays[i]);
        arrays[i] = NULL;
        free_vectors(&models[i]);
    }
}

static void create_filled(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    start_over();
    note("preparing %" PRIu64 " vectors, capacity %" PRIu64 ":", vectors, capacity);
    OK(gpucoll_vecarray_create(ctx, type, vectors, capacity, &arrays[0]));
    reshape_model(model, NULL, type, vectors, capacity);
    assign(vectors, vectors ? PICK_FROM(0, capacity / 3, capacity / 2, capacity / 2, capacity) : 0,
           true);
}

void prepare_vecarrays(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    release();
    create_filled(type, pick(smaller(vectors, 500) + 3), pick(smaller(capacity, 2000) + 3));
    swap_arrays();
    create_filled(type, vectors, capacity);
}

static void prepare(uint64_t n) {
    uint64_t capacity = n >> 21 ? n : PICK_FROM(n, n, 2 * n, 3 * n + 50, n / 2);
    gpucoll_type type = pick_type(larger(capacity, n));
    prepare_vecarrays(type, pick_vector_count(n), capacity);
}

static void check(void) {
    gpucoll_usage usage;
    OK(gpucoll_vecarray_usage(arrays[0], &usage));
    check_vectors(model, usage, gpucoll_vecarray_sizes(arrays[0]),
                  gpucoll_vecarray_arena(arrays[0]));
    gpucoll_span slots = gpucoll_vecarray_slots(arrays[0]);
    if (!EXPECT_EQ(slots.type, GPUCOLL_U64) || !EXPECT_EQ(slots.count, model->usage.vectors)) {
        return;
    }
    const uint64_t *stored = read_span(slots);
    uint64_t *expected = temporary(slots.count, sizeof *expected);
    for (uint64_t id = 0; id < slots.count; id++) {
        expected[id] = model->slots[id] == ANY_SLOT ? smaller(stored[id], model->usage.capacity)
                                                    : model->slots[id];
    }
    EXPECT_ELEMENTS("the stored slots", GPUCOLL_U64, stored, expected, slots.count);
}

const struct family vecarray_family = {prepare, check, release, arrays};
