#include "vectors.h"

#include <stdlib.h>

struct vectors new_vectors(gpucoll_type type, uint64_t count, uint64_t capacity,
                           uint64_t arena_count) {
    return (struct vectors){.type = type,
                            .usage = {.vectors = count, .capacity = capacity},
                            .slots = calloc(count + 1, sizeof(uint64_t)),
                            .sizes = calloc(count + 1, sizeof(uint64_t)),
                            .refused = calloc(count + 1, sizeof(uint64_t)),
                            .arena = calloc(arena_count + 1, width_of(type)),
                            .arena_count = arena_count};
}

void free_vectors(struct vectors *model) {
    free(model->slots);
    free(model->sizes);
    free(model->refused);
    free(model->arena);
    *model = (struct vectors){0};
}

gpucoll_usage usage_of(const struct vectors *model) {
    gpucoll_usage usage = model->usage;
    if (usage.demand >> 44) {
        usage.demand = UINT64_MAX;
    }
    return usage;
}

struct array *usage_output(void) {
    return new_array("usage", GPUCOLL_U64, sizeof(gpucoll_usage) / sizeof(uint64_t), NULL);
}

void check_vectors(const struct vectors *model, gpucoll_usage usage, gpucoll_span sizes,
                   gpucoll_span arena) {
    gpucoll_usage want = usage_of(model);
    note(" in %" PRIu64 " vectors of %s%zu, capacity %" PRIu64, want.vectors,
         type_name(model->type), width_of(model->type), want.capacity);
    if (!EXPECT_ELEMENTS("{vectors, capacity, used, demand, refused}", GPUCOLL_U64, &usage, &want,
                         8) ||
        !EXPECT_EQ(sizes.type, GPUCOLL_U64) || !EXPECT_EQ(sizes.count, want.vectors) ||
        !EXPECT_EQ(arena.type, model->type) || !EXPECT_EQ(arena.count, model->arena_count) ||
        !EXPECT_ELEMENTS("sizes", GPUCOLL_U64, read_span(sizes), model->sizes, want.vectors)) {
        return;
    }
    /* Only what the vectors hold is defined. */
    void *held = read_span(arena), *expected = temporary(arena.count, width_of(arena.type));
    move_elements(arena.type, expected, 0, held, 0, arena.count);
    for (uint64_t id = 0; id < want.vectors; id++) {
        move_elements(arena.type, expected, model->slots[id], model->arena, model->slots[id],
                      model->sizes[id]);
    }
    EXPECT_ELEMENTS("arena", arena.type, held, expected, arena.count);
}

uint64_t pick_vector_count(uint64_t n) {
    uint64_t crowd = smaller(20 * n + 300, larger(n, 300000));
    uint64_t digits = smaller(((uint64_t)1 << pick(18)) + pick(2), crowd);
    return PICK_FROM(1, pick(9), digits, digits, n / 30 + 1, n / 3 + 1, n, crowd);
}

void *draw_sizes(gpucoll_type type, const uint64_t *lengths, uint64_t count, bool flawless) {
    void *sizes = temporary(count, width_of(type));
    for (uint64_t i = 0; i < count; i++) {
        store(type, sizes, i, lengths[i]);
    }
    uint64_t flaws = flawless || count == 0 || draw(4) ? 0 : 1 + draw(3);
    for (uint64_t i = 0; i < flaws; i++) {
        uint64_t half = (uint64_t)1 << (8 * width_of(type) - 1);
        store(type, sizes, draw(count),
              DRAW_FROM(NO_INDEX, NO_INDEX - 1, half, half - 1, (uint64_t)1 << 32,
                        (uint64_t)1 << 44));
    }
    return sizes;
}

bool size_at(const struct input *sizes, uint64_t i, uint64_t *size) {
    *size = value_at(sizes, i);
    if (is_negative(sizes->type, *size) && *size != NO_INDEX) {
        expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
    }
    return !is_negative(sizes->type, *size);
}

static uint64_t size_of(const struct vectors *model, uint64_t id) {
    return id < model->usage.vectors ? model->sizes[id] : 0;
}

/* One long vector, asked for over and over, would be too much to hold. */
static struct input affordable_ids(const struct vectors *model, struct length *length) {
    gpucoll_type type = pick_index_type();
    void *ids = draw_indices(type, length->count, model->usage.vectors);
    uint64_t budget = 2 * model->arena_count + (width_of(model->type) <= 16 ? length->count : 0);
    for (uint64_t i = 0; i < length->count; i++) {
        uint64_t size = size_of(model, load(type, ids, i));
        if (size > budget) {
            store(type, ids, i, NO_INDEX);
        } else {
            budget -= size;
        }
    }
    return input_of("ids", type, ids, length);
}

struct expansion pick_expansion(const struct vectors *model, uint64_t n) {
    struct expansion e;
    if (one_in(3)) {
        e.length = fixed_length(model->usage.vectors);
        e.ids = absent_input(e.length.count, 0, 1);
    } else {
        e.length = pick_length(n, 1);
        e.ids = affordable_ids(model, &e.length);
    }
    uint64_t total = 0;
    for (uint64_t i = 0; i < e.length.live; i++) {
        total += size_of(model, value_at(&e.ids, i));
    }
    uint64_t room = pick_room(total);
    e.values = one_in(4) ? absent_array(model->type, 0) : exact_output("values", model->type, room);
    room = one_in(3) ? pick_room(total) : room;
    e.owners =
        one_in(2) ? absent_array(GPUCOLL_U64, 0) : exact_output("owners", pick_index_type(), room);
    e.offsets = optional_output("offsets", pick_index_type(), e.length.count + 1);
    e.count = count_output(is_given(e.values) || is_given(e.offsets));
    return e;
}

void expect_expansion(const struct vectors *model, const struct expansion *e) {
    uint64_t total = 0;
    for (uint64_t i = 0; i < e->length.live; i++) {
        uint64_t id = index_at(&e->ids, i, model->usage.vectors);
        put(e->offsets, i, total);
        for (uint64_t k = 0; k < size_of(model, id); k++, total++) {
            if (total < e->values->count) {
                move_elements(model->type, e->values->want, total, model->arena,
                              model->slots[id] + k, 1);
            }
            if (total < e->owners->count) {
                put(e->owners, total, i);
            }
        }
    }
    put(e->offsets, e->length.live, total);
    put(e->count, 0, total);
    if ((is_given(e->values) && total > e->values->count) ||
        (is_given(e->owners) && total > e->owners->count)) {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
    }
}
