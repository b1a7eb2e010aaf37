/* The hash set's view, under contention and in turns with its batch calls. */
#include "race.h"

#include <string.h>

#define EXPECT_SET_USAGE(...) EXPECT_USAGE(gpucoll_hashset_usage, __VA_ARGS__)

static gpucoll_hashset *new_hashset(gpucoll_type type, uint64_t capacity) {
    gpucoll_hashset *set = NULL;
    ck_assert(OK(gpucoll_hashset_create(ctx, type, capacity, &set)));
    views.set = gpucoll_hashset_get_view(set);
    return set;
}

static void finish(gpucoll_hashset *set) {
    gpucoll_hashset_destroy(set);
    end_views_test();
}

/* Key k ends in k's low bytes, so key 0 is all zeros. Every eighth call finds, and others insert.
 */
static void expect_crowd_of_inserts(gpucoll_type type, uint64_t kinds, uint64_t capacity) {
    const uint64_t n = crowd(), size = gpucoll_type_size(type), tail = size < 3 ? size : 3;
    ck_assert(kinds > 0);
    clear_notes();
    note("%" PRIu64 " keys of %" PRIu64 " bytes, capacity %" PRIu64, kinds, size, capacity);
    gpucoll_hashset *set = new_hashset(type, capacity);
    char *keys = host_memory(kinds, size);
    for (uint64_t k = 0; k < kinds; k++)
        memcpy(keys + (k + 1) * size - tail, &k, tail);
    const gpucoll_span all = use_bytes(type, keys, kinds);
    struct view_call *calls = new_calls(n);
    for (uint64_t i = 0; i < n; i++)
        calls[i] =
            (struct view_call){mix(~i) % 8 ? SET_INSERT : SET_FIND, 0, mix(i) % kinds * size, 0};
    race(calls, n);

    uint64_t *ids = host_memory(kinds, sizeof *ids);
    OK(gpucoll_hashset_find_batch(set, all, gpucoll_array(GPUCOLL_U64, ids, kinds)));
    const char *held = download(gpucoll_hashset_keys(set));
    bool *added = host_memory(capacity + 1, sizeof *added);
    uint64_t used = 0;
    uint64_t refused = 0;
    const unsigned before = failures();
    for (uint64_t i = 0; i < n && failures() == before; i++) {
        const struct view_call call = calls[i];
        const uint64_t id = ids[call.arg / size];
        if (call.verb == SET_FIND) {
            EXPECT(call.result == id || call.result == NOTHING);
        } else if (id == NOTHING) {
            refused += EXPECT_EQ(call.result, NOTHING);
        } else if (EXPECT_EQ(call.result & ~FOUND, id) && call.result & FOUND) {
            EXPECT(!added[id] && memcmp(held + id * size, keys + call.arg, size) == 0);
            added[id] = true;
            used++;
        }
    }
    EXPECT(!memchr(added, false, used) && (!refused || used == capacity));
    EXPECT_EQ(one_call(SET_SIZE, 0, 0), used);
    EXPECT_SET_USAGE(set, used, used + refused, refused);
    finish(set);
}

START_TEST(each_key_gets_one_id) {
    const gpucoll_type types[] = {GPUCOLL_U32, GPUCOLL_U64, GPUCOLL_RECORD(7), GPUCOLL_RECORD(20)};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        expect_crowd_of_inserts(types[i], crowd() / 3, crowd() / 3);
        expect_crowd_of_inserts(types[i], 500, 500);
    }
    expect_crowd_of_inserts(GPUCOLL_U8, 1, 1);
}
END_TEST

START_TEST(a_full_set_refuses_only_new_keys) {
    expect_crowd_of_inserts(GPUCOLL_U32, crowd() / 3, crowd() / 10);
    expect_crowd_of_inserts(GPUCOLL_RECORD(64), 9000, 5000);
    expect_crowd_of_inserts(GPUCOLL_I16, 9000, 3000);
}
END_TEST

START_TEST(views_and_batches_take_turns) {
    const uint32_t keys[] = {70, 0, 50, 20};
    uint32_t ids[4] = {0};
    gpucoll_hashset *set = new_hashset(GPUCOLL_U32, 4);
    const gpucoll_span all = use_bytes(GPUCOLL_U32, keys, 4);
    EXPECT_EQ(one_call(SET_INSERT, 0, 8), FOUND + 0);
    OK(gpucoll_hashset_insert_batch(set, gpucoll_slice(all, 0, 3), GPUCOLL_NONE, GPUCOLL_NONE));
    EXPECT_EQ(one_call(SET_FIND, 0, 12), NOTHING);
    EXPECT_EQ(one_call(SET_INSERT, 0, 4), 2);
    EXPECT_EQ(one_call(SET_INSERT, 0, 12), FOUND + 3);
    OK(gpucoll_hashset_insert_batch(set, all, gpucoll_array(GPUCOLL_U32, ids, 4), GPUCOLL_NONE));
    ck_assert_mem_eq(ids, ((const uint32_t[]){1, 2, 0, 3}), sizeof ids);
    OK(gpucoll_hashset_clear(set));
    EXPECT_EQ(one_call(SET_FIND, 0, 4), NOTHING);
    EXPECT_EQ(one_call(SET_INSERT, 0, 12), FOUND + 0);
    finish(set);
}
END_TEST

/* Erasing moves keys, and a view must still find each. Its inserts leave the free ids alone. */
START_TEST(views_work_after_an_erase) {
    const uint64_t n = crowd() / 8 * 2;
    const gpucoll_type types[] = {GPUCOLL_U32, GPUCOLL_U64, GPUCOLL_RECORD(13)};
    for (size_t k = 0; k < COUNT_OF(types); k++) {
        const uint64_t size = gpucoll_type_size(types[k]);
        gpucoll_hashset *set = new_hashset(types[k], n + n / 2);
        char *keys = host_memory(n, size);
        for (uint64_t i = 0; i < n; i++)
            memcpy(keys + i * size, &i, 4);
        const gpucoll_span all = use_bytes(types[k], keys, n);
        OK(gpucoll_hashset_insert_batch(set, all, GPUCOLL_NONE, GPUCOLL_NONE));
        OK(gpucoll_hashset_erase_batch(set, gpucoll_strided(types[k], all.data, n / 2, 2 * size),
                                       GPUCOLL_NONE));
        OK(gpucoll_context_sync(ctx));
        struct view_call *calls = new_calls(n);
        for (int inserts = 0; inserts < 2; inserts++) {
            for (uint64_t i = 0; i < n; i++)
                calls[i] = (struct view_call){inserts ? SET_INSERT : SET_FIND, 0, i * size, 0};
            race(calls, n);
            for (uint64_t i = 0; i < n && !failures(); i++) {
                const uint64_t result = calls[i].result;
                EXPECT(i % 2     ? result == i
                       : inserts ? result - FOUND - n < n / 2
                                 : result == NOTHING);
            }
        }
        EXPECT_EQ(one_call(SET_SIZE, 0, 0), n + n / 2);
        EXPECT_SET_USAGE(set, n, n + n / 2, 0);
        finish(set);
    }
}
END_TEST

START_TEST(a_set_without_room_and_the_view_of_null_hold_nothing) {
    gpucoll_hashset *set = new_hashset(GPUCOLL_U32, 0);
    use_bytes(GPUCOLL_U32, (const uint32_t[]){0, 5}, 2);
    for (int round = 0; round < 2; round++) {
        for (uint64_t at = 0; at < 8; at += 4) {
            EXPECT_EQ(one_call(SET_INSERT, 0, at), NOTHING);
            EXPECT_EQ(one_call(SET_FIND, 0, at), NOTHING);
        }
        EXPECT_EQ(one_call(SET_SIZE, 0, 0), 0);
        views.set = gpucoll_hashset_get_view(NULL);
    }
    EXPECT_SET_USAGE(set, 0, 2, 2);
    finish(set);
}
END_TEST

SUITE(EACH_BACKEND, each_key_gets_one_id, a_full_set_refuses_only_new_keys,
      views_and_batches_take_turns, views_work_after_an_erase,
      a_set_without_room_and_the_view_of_null_hold_nothing)
