#include "set_model.h"
#include "vectors.h"

#include <string.h>

static gpucoll_hashset *sets[2];
static struct set models[2];
static struct set *const model = &models[0];

static void empty_model(void) {
    replace_set(model, empty_set(model->type, model->usage.capacity));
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
            move_elements(model->type, keys, i, model->keys, draw(model->length), 1);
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
        const uint64_t id = set_find(model, key_at(keys, i));
        put(ids, i, id);
        missing += id == NO_INDEX;
    }
    return missing;
}

/* Adds the keys to a copy of the model, as far as they fit that capacity. Returns whether all did.
 */
static bool add_all(struct set *grown, uint64_t capacity, const struct input *keys, uint64_t n,
                    struct array *fresh) {
    *grown = resized_set(model, capacity);
    for (uint64_t i = 0; i < n; i++) {
        const bool is_new = set_find(grown, key_at(keys, i)) == NO_INDEX;
        if (is_new && grown->usage.used == capacity) {
            return false;
        }
        put(fresh, i, is_new);
        if (is_new) {
            set_add(grown, key_at(keys, i));
        }
    }
    return true;
}

static void keep_refusals(struct set *grown) {
    grown->usage.refused = model->usage.refused;
    grown->usage.demand = larger(grown->usage.demand, model->usage.demand);
}

static void try_hashset_insert(uint64_t n) {
    struct length length = pick_length(n, 1);
    struct input keys = pick_keys(&length);
    struct array *ids = optional_output("ids", pick_index_type(), length.count);
    struct array *fresh = optional_output("fresh", GPUCOLL_U8, length.count);
    CALL(gpucoll_hashset_insert_batch(sets[0], keys.span, ids->span, fresh->span));
    read_elements(&keys, 0, length.live);
    struct set grown;
    if (add_all(&grown, model->usage.capacity, &keys, length.live, fresh)) {
        keep_refusals(&grown);
        replace_set(model, grown);
    } else {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
        replace_set(&grown, (struct set){0});
        memset(fresh->want, 0, length.live);
    }
    const uint64_t refused = expect_found(&keys, length.live, ids);
    model->usage.refused += refused;
    model->usage.demand = larger(model->usage.demand, model->usage.used + refused);
    VERIFY();
}
TRIAL(hashset_insert, hashset, 0)

static void try_hashset_insert_growing(uint64_t n) {
    struct length length = pick_length(n, 1);
    struct input keys = pick_keys(&length);
    struct array *ids = optional_output("ids", pick_index_type(), length.count);
    struct array *fresh = optional_output("fresh", GPUCOLL_U8, length.count);
    CALL(gpucoll_hashset_insert_growing(sets[0], keys.span, ids->span, fresh->span));
    read_elements(&keys, 0, length.live);
    const uint64_t before = model->usage.capacity, capacity = gpucoll_hashset_keys(sets[0]).count;
    struct set grown;
    EXPECT(add_all(&grown, capacity, &keys, length.live, fresh));
    if (grown.usage.used <= before) {
        EXPECT_EQ(capacity, before);
        keep_refusals(&grown);
    } else {
        EXPECT(capacity <= larger(4 * grown.usage.used, 1024));
    }
    replace_set(model, grown);
    expect_found(&keys, length.live, ids);
    VERIFY();
}
TRIAL(hashset_insert_growing, hashset, WAITS)

static void try_hashset_erase(uint64_t n) {
    struct length length = pick_length(n, 1);
    struct input keys = pick_keys(&length);
    struct array *ids = optional_output("ids", pick_index_type(), length.count);
    CALL(gpucoll_hashset_erase_batch(sets[0], keys.span, ids->span));
    read_elements(&keys, 0, length.live);
    for (uint64_t i = 0; i < length.live; i++) {
        put(ids, i, set_erase(model, key_at(&keys, i)));
    }
    VERIFY();
}
TRIAL(hashset_erase, hashset, 0)

static void try_hashset_keys_batch(uint64_t n) {
    struct length length = pick_length(n, 1);
    const struct input ids = index_input("ids", &length, model->usage.capacity);
    struct array *keys = optional_output("keys", model->type, length.count);
    struct array *held = optional_output("held", GPUCOLL_U8, length.count);
    CALL(gpucoll_hashset_keys_batch(sets[0], ids.span, keys->span, held->span));
    read_elements(&ids, 0, length.live);
    for (uint64_t i = 0; i < length.live; i++) {
        /* The model has one id more than its capacity, which is always free. */
        const uint64_t id = smaller(value_at(&ids, i), model->usage.capacity);
        move_elements(model->type, keys->want, i, model->keys, id, 1);
        put(held, i, model->held[id]);
    }
    VERIFY();
}
TRIAL(hashset_keys_batch, hashset, 0)

static void try_hashset_assign(uint64_t n) {
    const bool has_flags = !one_in(3);
    struct length length = pick_length_within(smaller(n, model->usage.capacity));
    const struct input keys = pick_keys(&length);
    const struct input held =
        has_flags ? flag_input("held", &length) : absent_input(length.count, 1, 0);
    CALL(gpucoll_hashset_assign(sets[0], keys.span, held.span));
    read_elements(&held, 0, length.live);
    empty_model();
    for (uint64_t id = 0; id < length.live; id++) {
        const bool repeats = set_find(model, key_at(&keys, id)) != NO_INDEX;
        read_elements(&keys, id, flag_at(&held, id));
        if (flag_at(&held, id) && repeats) {
            expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
        }
        set_append(model, flag_at(&held, id) && !repeats ? key_at(&keys, id) : NULL);
    }
    VERIFY();
}
TRIAL(hashset_assign, hashset, 0)

/* Saves the set as plain arrays, and restores it from them. */
static void try_hashset_restore(uint64_t n) {
    (void)n;
    const uint64_t length = model->length;
    const gpucoll_span keys =
        gpucoll_array(model->type, temporary(length, width_of(model->type)), length);
    const gpucoll_span held = gpucoll_array(GPUCOLL_U8, temporary(length, 1), length);
    OK(gpucoll_hashset_keys_batch(sets[0], gpucoll_counting(GPUCOLL_U32, NULL, NULL, length), keys,
                                  held));
    CALL(gpucoll_hashset_assign(sets[0], keys, held));
    replace_set(model, resized_set(model, model->usage.capacity));
    VERIFY();
}
TRIAL(hashset_restore, hashset, WAITS)

static void try_hashset_length(uint64_t n) {
    (void)n;
    struct array *length = count_output(false);
    CALL(gpucoll_hashset_length(sets[0], length->span.data));
    put(length, 0, model->length);
    VERIFY();
}
TRIAL(hashset_length, hashset, 0)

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
    move_elements(model->type, out->want, 0, model->keys, 0, model->length);
    VERIFY();
}
TRIAL(hashset_keys, hashset, 0)

static void try_hashset_clear(uint64_t n) {
    (void)n;
    CALL(gpucoll_hashset_clear(sets[0]));
    empty_model();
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
    empty_model();
}
TRIAL(hashset_create, hashset, WAITS)

static void try_hashset_resize(uint64_t n) {
    const gpucoll_usage was = model->usage;
    const uint64_t capacity = PICK_FROM(was.used, model->length, was.capacity, was.demand,
                                        model->length + pick(n + 9), pick(was.capacity));
    note(" to %" PRIu64, capacity);
    if (capacity < model->length) {
        expect_refusal("capacity");
    }
    CALL(gpucoll_hashset_resize(sets[0], capacity));
    replace_set(model, resized_set(model, capacity));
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
    replace_set(model, resized_set(&models[1], models[1].usage.capacity));
    VERIFY();
}
TRIAL(hashset_copy, hashset, WAITS)

static void release(void) {
    for (int i = 0; i < 2; i++) {
        gpucoll_hashset_destroy(sets[i]);
        sets[i] = NULL;
        replace_set(&models[i], (struct set){0});
    }
}

static void create_filled(gpucoll_type type, uint64_t capacity) {
    start_over();
    note("preparing a set of capacity %" PRIu64 ":", capacity);
    OK(gpucoll_hashset_create(ctx, type, capacity, &sets[0]));
    replace_set(model, empty_set(type, capacity));
    const uint64_t count = PICK_FROM(0, capacity / 3, capacity / 2, capacity);
    const struct input keys = {.type = type, .values = draw_keys(count)};
    OK(gpucoll_hashset_insert_batch(sets[0], gpucoll_array(type, keys.values, count), GPUCOLL_NONE,
                                    GPUCOLL_NONE));
    for (uint64_t i = 0; i < count; i++) {
        if (set_find(model, key_at(&keys, i)) == NO_INDEX) {
            set_add(model, key_at(&keys, i));
        }
    }
    const uint64_t step = PICK_FROM(0, 0, 1, 2, 7), erased = step ? pick(count / step + 1) : 0;
    if (erased) {
        OK(gpucoll_hashset_erase_batch(
            sets[0], gpucoll_strided(type, keys.values, erased, step * width_of(type)),
            GPUCOLL_NONE));
    }
    for (uint64_t i = 0; i < erased; i++) {
        set_erase(model, key_at(&keys, i * step));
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
    const uint64_t length = model->length;
    gpucoll_usage usage;
    OK(gpucoll_hashset_usage(sets[0], &usage));
    note(" in a set of %s%zu", type_name(model->type), width_of(model->type));
    if (!EXPECT_ELEMENTS("{vectors, capacity, used, demand, refused}", GPUCOLL_U64, &usage,
                         &model->usage, 8) ||
        !EXPECT_EQ(keys.type, model->type) || !EXPECT_EQ(keys.count, usage.capacity)) {
        return;
    }
    EXPECT_ELEMENTS("keys", keys.type, read_span(keys), model->keys, length);
    uint32_t *found = temporary(length, sizeof *found), *ids = temporary(length, sizeof *ids);
    for (uint32_t id = 0; id < length; id++) {
        ids[id] = model->held[id] ? id : (uint32_t)set_find(model, set_key(model, id));
    }
    OK(gpucoll_hashset_find_batch(sets[0], gpucoll_array(keys.type, model->keys, length),
                                  gpucoll_array(GPUCOLL_U32, found, length)));
    EXPECT_ELEMENTS("the keys' ids", GPUCOLL_U32, found, ids, length);
}

const struct family hashset_family = {prepare, check, release, sets};
