#include "vectors.h"

#include <stdlib.h>
#include <string.h>

/* The keys by id, and a chained table of them. Links are an id plus 1. */
struct set {
    gpucoll_type type;
    gpucoll_usage usage;
    unsigned char *keys;
    uint32_t *heads, *links;
};

static gpucoll_hashset *sets[2];
static struct set models[2];
static struct set *const model = &models[0];

static uint32_t *head_of(const struct set *m, const unsigned char *key) {
    uint64_t hash = 0;
    for (size_t k = 0; k < width_of(m->type); k++) {
        hash = (hash + key[k] + 1) * 0x100000001B3;
    }
    return &m->heads[hash % (m->usage.capacity + 1)];
}

static uint64_t id_of(const struct set *m, const unsigned char *key) {
    uint64_t link = *head_of(m, key);
    while (link && memcmp(key, m->keys + (link - 1) * width_of(m->type), width_of(m->type)) != 0) {
        link = m->links[link - 1];
    }
    return link - 1;
}

static void add(struct set *m, const unsigned char *key) {
    move_elements(m->type, m->keys, m->usage.used, key, 0, 1);
    m->links[m->usage.used] = *head_of(m, key);
    *head_of(m, key) = (uint32_t)++m->usage.used;
    m->usage.demand = larger(m->usage.demand, m->usage.used);
}

static void free_model(struct set *m) {
    free(m->keys);
    free(m->heads);
    free(m->links);
    *m = (struct set){0};
}

/* Gives the model this shape, the first `used` of these keys, and no refusals. */
static void remake_model(gpucoll_type type, uint64_t capacity, const unsigned char *keys,
                         uint64_t used) {
    struct set made = {type,
                       {.vectors = 1, .capacity = capacity},
                       calloc(capacity + 1, width_of(type)),
                       calloc(capacity + 1, sizeof *made.heads),
                       calloc(capacity + 1, sizeof *made.links)};
    for (uint64_t id = 0; id < used; id++) {
        add(&made, keys + id * width_of(type));
    }
    free_model(model);
    *model = made;
}

/* Keys that the set holds, among new ones: few, or about as many as fit, or too many. New ones
 * count from any value, 0 and all ones too, in their first bytes, their last, or their highest
 * bits. */
static void *draw_keys(uint64_t count) {
    const size_t width = width_of(model->type), part = smaller(width, 8);
    const uint64_t used = model->usage.used, room = model->usage.capacity - used;
    const uint64_t kinds =
        larger(1, DRAW_FROM(1, 5, room / 30, room / 3, room / 2, room, room, room + 1, count));
    const uint64_t origin = DRAW_FROM(0, UINT64_MAX - 1, draw(UINT64_MAX)),
                   old = used ? draw(4) : 0;
    const uint64_t step =
        DRAW_FROM(1, 1, (uint64_t)1 << (part > 3 ? 8 * part - 24 : 0), 0x9E3779B97F4A7C15);
    const uint64_t burst = DRAW_FROM(0, 0, 1, 1, 3, 700);
    const size_t offset = draw(2) ? 0 : width - part;
    unsigned char *keys = temporary(count, width);
    memset(keys, (int)DRAW_FROM(0, 0xFF), count * width);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t value = origin + step * (burst ? i / burst % kinds : draw(kinds));
        memcpy(keys + i * width + offset, &value, part);
        if (old && draw(3) < old) {
            move_elements(model->type, keys, i, model->keys, draw(used), 1);
        }
    }
    return keys;
}

static struct input pick_keys(struct length *length) {
    return one_in(6) ? any_input("keys", model->type, length, true)
                     : input_of("keys", model->type, draw_keys(length->count), length);
}

static const unsigned char *key_at(const struct input *keys, uint64_t i) {
    return (const unsigned char *)keys->values + i * width_of(keys->type);
}

/* Returns how many of the keys are missing. */
static uint64_t expect_found(const struct input *keys, uint64_t n, struct array *ids) {
    uint64_t missing = 0;
    for (uint64_t i = 0; i < n; i++) {
        const uint64_t id = id_of(model, key_at(keys, i));
        put(ids, i, id);
        missing += id == NO_INDEX;
    }
    return missing;
}

static void try_hashset_insert(uint64_t n) {
    struct length length = pick_length(n, 1);
    struct input keys = pick_keys(&length);
    struct array *ids = optional_output("ids", pick_index_type(), length.count);
    struct array *fresh = optional_output("fresh", GPUCOLL_U8, length.count);
    CALL(gpucoll_hashset_insert_batch(sets[0], keys.span, ids->span, fresh->span));
    read_elements(&keys, 0, length.live);
    const gpucoll_usage before = model->usage;
    bool fits = true;
    for (uint64_t i = 0; i < length.live && fits; i++) {
        const bool is_new = id_of(model, key_at(&keys, i)) == NO_INDEX;
        fits = !is_new || model->usage.used < before.capacity;
        put(fresh, i, is_new);
        if (is_new && fits) {
            add(model, key_at(&keys, i));
        }
    }
    if (!fits) {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
        remake_model(model->type, before.capacity, model->keys, before.used);
        memset(fresh->want, 0, length.live);
        model->usage = before;
    }
    const uint64_t refused = expect_found(&keys, length.live, ids);
    model->usage.refused += refused;
    model->usage.demand = larger(model->usage.demand, before.used + refused);
    VERIFY();
}
TRIAL(hashset_insert, hashset, 0)

static void try_hashset_find(uint64_t n) {
    struct length length = pick_length(n, 1);
    struct input keys = pick_keys(&length);
    struct array *ids = output("ids", pick_index_type(), length.count);
    CALL(gpucoll_hashset_find_batch(sets[0], keys.span, ids->span));
    read_elements(&keys, 0, length.live);
    expect_found(&keys, length.live, ids);
    VERIFY();
}
TRIAL(hashset_find, hashset, 0)

static void try_hashset_keys(uint64_t n) {
    (void)n;
    struct array *out = output("out", model->type, model->usage.capacity);
    CALL(gpucoll_copy(ctx, gpucoll_hashset_keys(sets[0]), out->span));
    move_elements(model->type, out->want, 0, model->keys, 0, model->usage.used);
    VERIFY();
}
TRIAL(hashset_keys, hashset, 0)

static void try_hashset_clear(uint64_t n) {
    (void)n;
    CALL(gpucoll_hashset_clear(sets[0]));
    remake_model(model->type, model->usage.capacity, NULL, 0);
    VERIFY();
}
TRIAL(hashset_clear, hashset, 0)

static void try_hashset_usage(uint64_t n) {
    (void)n;
    struct array *out = usage_output();
    CALL(gpucoll_hashset_usage(sets[0], out->span.data));
    *(gpucoll_usage *)out->want = model->usage;
    VERIFY();
}
TRIAL(hashset_usage, hashset, 0)

static void try_hashset_create(uint64_t n) {
    (void)n;
    gpucoll_hashset *made = NULL;
    CALL(gpucoll_hashset_create(ctx, model->type, model->usage.capacity, &made));
    VERIFY();
    gpucoll_hashset_destroy(sets[0]);
    sets[0] = made;
    remake_model(model->type, model->usage.capacity, NULL, 0);
}
TRIAL(hashset_create, hashset, WAITS)

static void try_hashset_resize(uint64_t n) {
    const gpucoll_usage was = model->usage;
    const uint64_t capacity =
        PICK_FROM(was.used, was.capacity, was.demand, was.used + pick(n + 9), pick(was.capacity));
    note(" to %" PRIu64, capacity);
    if (capacity < was.used) {
        expect_refusal("capacity");
    }
    CALL(gpucoll_hashset_resize(sets[0], capacity));
    remake_model(model->type, capacity, model->keys, was.used);
    VERIFY();
}
TRIAL(hashset_resize, hashset, WAITS)

static void swap_sets(void) {
    gpucoll_hashset *set = sets[0];
    struct set first = models[0];
    sets[0] = sets[1];
    sets[1] = set;
    models[0] = models[1];
    models[1] = first;
}

static void try_hashset_copy(uint64_t n) {
    (void)n;
    if (one_in(2)) {
        swap_sets();
    }
    gpucoll_hashset *source = sets[1], *detour = NULL;
    gpucoll_context *other = pick_other_context();
    if (other) {
        OK(gpucoll_hashset_create(other, model->type, 1, &detour));
        OK(gpucoll_hashset_copy(detour, source));
        gpucoll_context_destroy(other);
        source = detour;
    }
    CALL(gpucoll_hashset_copy(sets[0], source));
    gpucoll_hashset_destroy(detour);
    remake_model(model->type, models[1].usage.capacity, models[1].keys, models[1].usage.used);
    VERIFY();
}
TRIAL(hashset_copy, hashset, WAITS)

static void release(void) {
    for (int i = 0; i < 2; i++) {
        gpucoll_hashset_destroy(sets[i]);
        sets[i] = NULL;
        free_model(&models[i]);
    }
}

static void create_filled(gpucoll_type type, uint64_t capacity) {
    start_over();
    note("preparing a set of capacity %" PRIu64 ":", capacity);
    OK(gpucoll_hashset_create(ctx, type, capacity, &sets[0]));
    remake_model(type, capacity, NULL, 0);
    const uint64_t count = PICK_FROM(0, capacity / 3, capacity / 2, capacity);
    const struct input keys = {.type = type, .values = draw_keys(count)};
    OK(gpucoll_hashset_insert_batch(sets[0], gpucoll_array(type, keys.values, count), GPUCOLL_NONE,
                                    GPUCOLL_NONE));
    for (uint64_t i = 0; i < count; i++) {
        if (id_of(model, key_at(&keys, i)) == NO_INDEX) {
            add(model, key_at(&keys, i));
        }
    }
}

void prepare_hashsets(gpucoll_type type, uint64_t capacity) {
    release();
    create_filled(type, pick(smaller(capacity, 2000) + 3));
    swap_sets();
    create_filled(type, capacity);
}

static void prepare(uint64_t n) {
    const uint64_t bytes =
        n > 100000 ? PICK_FROM(3, 6, 12, 16) : PICK_FROM(3, 4, 6, 8, 9, 12, 16, 33, 64);
    const gpucoll_type integer = GPUCOLL_U8 + (gpucoll_type)pick(GPUCOLL_I64);
    prepare_hashsets((gpucoll_type)PICK_FROM(integer, pick_index_type(), GPUCOLL_RECORD(bytes)),
                     PICK_FROM(n, n, 2 * n + 5, n / 2, n / 50));
}

/* Every key is in its place, and the table leads to it. */
static void check(void) {
    const gpucoll_span keys = gpucoll_hashset_keys(sets[0]);
    const uint64_t used = model->usage.used;
    gpucoll_usage usage;
    OK(gpucoll_hashset_usage(sets[0], &usage));
    note(" in a set of %s%zu", type_name(model->type), width_of(model->type));
    if (!EXPECT_ELEMENTS("{vectors, capacity, used, demand, refused}", GPUCOLL_U64, &usage,
                         &model->usage, 8) ||
        !EXPECT_EQ(keys.type, model->type) || !EXPECT_EQ(keys.count, usage.capacity)) {
        return;
    }
    EXPECT_ELEMENTS("keys", keys.type, read_span(keys), model->keys, used);
    uint32_t *found = temporary(used, sizeof *found), *ids = temporary(used, sizeof *ids);
    for (uint32_t id = 0; id < used; id++) {
        ids[id] = id;
    }
    OK(gpucoll_hashset_find_batch(sets[0], gpucoll_array(keys.type, model->keys, used),
                                  gpucoll_array(GPUCOLL_U32, found, used)));
    EXPECT_ELEMENTS("the keys' ids", GPUCOLL_U32, found, ids, used);
}

const struct family hashset_family = {prepare, check, release, sets};
