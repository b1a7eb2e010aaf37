#include "trials/trials.h"

#include <gpucoll/view.h>
#include <stdlib.h>

#define NONE GPUCOLL_NONE

START_TEST(a_batch_that_overflows_works_after_a_resize) {
    gpucoll_hashset *set = NULL;
    gpucoll_usage usage = {0};
    struct array *ids = blank(GPUCOLL_I32, 5), *fresh = blank(GPUCOLL_U8, 5);
    const gpucoll_span keys = SPAN(I64, 0, 7, -1, 0, 9);
    OK(gpucoll_hashset_create(ctx, GPUCOLL_I64, 3, &set));
    OK(gpucoll_hashset_insert_batch(set, SPAN(I64, 7), NONE, NONE));
    CALL(gpucoll_hashset_insert_batch(set, keys, ids->span, fresh->span));
    WANT(ids, -1, 0, -1, -1, -1);
    WANT(fresh, 0, 0, 0, 0, 0);
    VERIFY_FAULT(OVERFLOW);
    OK(gpucoll_hashset_usage(set, &usage));
    EXPECT_EQ(usage.used, 1);
    EXPECT_EQ(usage.refused, 4);
    EXPECT_EQ(usage.demand, 5);
    OK(gpucoll_hashset_resize(set, 4));
    CALL(gpucoll_hashset_insert_batch(set, keys, ids->span, fresh->span));
    WANT(ids, 1, 0, 2, 1, 3);
    WANT(fresh, 1, 0, 1, 0, 1);
    VERIFY();
    EXPECT_HOLDS(gpucoll_hashset_keys(set), 7, 0, -1, 9);
    gpucoll_hashset_destroy(set);
}
END_TEST

/* Each second word undoes its first in the hash, so the keys have only a few hashes among them. */
START_TEST(long_keys_with_one_hash_stay_apart) {
    enum { KINDS = 300, HASHES = 3 };
    const uint64_t n = scaled(2000, 100000, 100000);
    gpucoll_hashset *set = NULL;
    OK(gpucoll_hashset_create(ctx, GPUCOLL_RECORD(16), KINDS, &set));
    const uint64_t seed = gpucoll_hashset_get_view(set).seed;
    struct array *keys = new_array("keys", GPUCOLL_RECORD(16), n, NULL),
                 *ids = blank(GPUCOLL_U32, n);
    uint64_t *want = temporary(n, sizeof *want), given[KINDS] = {0}, used = 0;
    for (uint64_t i = 0; i < n; i++) {
        const uint64_t kind = draw(1 + (i * KINDS * 2 / n) % KINDS);
        const uint64_t words[] = {kind, gpucoll_detail_mix(seed ^ kind) ^ kind % HASHES};
        move_elements(keys->type, keys->want, i, words, 0, 1);
        given[kind] = given[kind] ? given[kind] : ++used;
        want[i] = given[kind] - 1;
    }
    for (int finds = 0; finds < 2; finds++) {
        CALL(finds ? gpucoll_hashset_find_batch(set, keys->span, ids->span)
                   : gpucoll_hashset_insert_batch(set, keys->span, ids->span, NONE));
        for (uint64_t i = 0; i < n; i++) {
            put(ids, i, want[i]);
        }
        VERIFY();
    }
    CALL(gpucoll_hashset_erase_batch(set, gpucoll_slice(keys->span, 0, n / 4), ids->span));
    uint64_t gone = 0;
    for (uint64_t i = 0; i < n / 4; i++) {
        put(ids, i, want[i] == gone ? gone++ : NO_INDEX);
    }
    VERIFY();
    CALL(gpucoll_hashset_find_batch(set, keys->span, ids->span));
    for (uint64_t i = 0; i < n; i++) {
        put(ids, i, want[i] < gone ? NO_INDEX : want[i]);
    }
    VERIFY();
    gpucoll_hashset_destroy(set);
}
END_TEST

START_TEST(erased_ids_are_given_out_again_lowest_first) {
    gpucoll_hashset *set = NULL;
    struct array *ids = blank(GPUCOLL_I32, 4);
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U16, 5, &set));
    OK(gpucoll_hashset_insert_batch(set, SPAN(U16, 70, 20, 50, 0), NONE, NONE));
    const gpucoll_span gone = SPAN(U16, 0, 9, 20, 0), added = SPAN(U16, 8, 70, 20, 4);
    CALL(gpucoll_hashset_erase_batch(set, gone, ids->span));
    WANT(ids, 3, -1, 1, -1);
    VERIFY();
    EXPECT_HOLDS(gpucoll_hashset_keys(set), 70, 0, 50, 0);
    REFUSED("`capacity` 3 2 4", gpucoll_hashset_resize(set, 3));
    CALL(gpucoll_hashset_insert_batch(set, added, ids->span, NONE));
    WANT(ids, 1, 0, 3, 4);
    VERIFY();
    EXPECT_HOLDS(gpucoll_hashset_keys(set), 70, 8, 50, 20, 4);
    gpucoll_hashset_destroy(set);
}
END_TEST

static void run_life(gpucoll_type type, uint64_t capacity, uint64_t calls) {
    static const char *const common[] = {"hashset_insert", "hashset_erase", "hashset_insert",
                                         "hashset_find"};
    static const char *const rare[] = {"hashset_resize", "hashset_copy", "hashset_restore",
                                       "hashset_insert_growing"};
    prepare_hashsets(type, capacity);
    for (uint64_t call = 0; call < calls && !failures(); call++) {
        check_trial(trial_named((one_in(25) ? rare : common)[pick(4)]), pick(capacity + 2));
    }
    hashset_family.release();
}

START_TEST(long_lives_match_the_model) {
    const gpucoll_type types[] = {GPUCOLL_U8, GPUCOLL_U32, GPUCOLL_I64, GPUCOLL_RECORD(11)};
    const uint64_t capacities[] = {3, 40, 1500};
    for (size_t i = 0; i < COUNT_OF(types) * COUNT_OF(capacities); i++) {
        run_life(types[i % COUNT_OF(types)], capacities[i / COUNT_OF(types)],
                 place == ON_CPU && !small_sizes ? 1000 : scaled(10, 100, 20));
    }
}
END_TEST

static gpucoll_span numbers_from(uint64_t first, uint64_t count) {
    const uint64_t step = 0x9E3779B97F4A7C15;
    return gpucoll_map(gpucoll_counting(GPUCOLL_U64, &first, NULL, count), GPUCOLL_OP_MUL, &step);
}

/* The oldest keys give their ids to the newest, so key k always has the id k % capacity. */
START_TEST(a_set_that_is_exactly_full_turns_over) {
    for (uint64_t batch = 1; batch < scaled(2000, 200000, 200000); batch *= 41) {
        const uint64_t capacity = 3 * batch, rounds = batch > 100 ? 6 : scaled(6, 150, 150);
        gpucoll_hashset *set = NULL;
        gpucoll_span ids = NONE;
        OK(gpucoll_hashset_create(ctx, GPUCOLL_U64, capacity, &set));
        OK(gpucoll_array_create(ctx, GPUCOLL_U64, capacity, &ids));
        OK(gpucoll_hashset_insert_batch(set, numbers_from(0, capacity), NONE, NONE));
        for (uint64_t first = 0; first < rounds * batch; first += batch) {
            OK(gpucoll_hashset_erase_batch(set, numbers_from(first, batch), NONE));
            OK(gpucoll_hashset_insert_batch(set, numbers_from(first + capacity, batch), NONE,
                                            NONE));
        }
        OK(gpucoll_hashset_find_batch(set, numbers_from(rounds * batch, capacity), ids));
        EXPECT_SAME(ids, gpucoll_counting(GPUCOLL_U64, NULL, NULL, capacity));
        gpucoll_array_destroy(ids);
        gpucoll_hashset_destroy(set);
    }
}
END_TEST

/* Key i is kind i / run % kinds, after `calm` that are all of kind 0. */
START_TEST(growth_follows_the_distinct_keys) {
    const uint64_t n = scaled(70001, 3000001, 700001);
    const uint64_t shapes[][3] = {{1, n, 0}, {1, 100, 0}, {1, n / 7, 0}, {50, n, 0}, {1, n, n / 2}};
    for (size_t k = 0; k < COUNT_OF(shapes); k++) {
        const uint64_t run = shapes[k][0], kinds = shapes[k][1], calm = shapes[k][2];
        const gpucoll_span late = gpucoll_map_int(
            gpucoll_counting(GPUCOLL_I64, &(int64_t){-(int64_t)calm}, NULL, n), GPUCOLL_OP_MAX, 0);
        const gpucoll_span want = gpucoll_map_int(
            gpucoll_map_int(late, GPUCOLL_OP_DIV, (int64_t)run), GPUCOLL_OP_MOD, (int64_t)kinds);
        gpucoll_hashset *set = NULL;
        gpucoll_span ids = NONE;
        gpucoll_usage usage = {0};
        OK(gpucoll_hashset_create(ctx, GPUCOLL_I64, k % 2, &set));
        OK(gpucoll_array_create(ctx, GPUCOLL_I64, n, &ids));
        OK(gpucoll_hashset_insert_growing(set, gpucoll_map_int(want, GPUCOLL_OP_MUL, -77), ids,
                                          NONE));
        EXPECT_SAME(ids, want);
        OK(gpucoll_hashset_usage(set, &usage));
        EXPECT_EQ(usage.used, smaller(kinds, (n - 1 - calm) / run + 1));
        EXPECT(usage.capacity <= larger(4 * usage.used, 1024) && !usage.refused);
        gpucoll_array_destroy(ids);
        gpucoll_hashset_destroy(set);
    }
}
END_TEST

/* A GPU with a small L2 takes such batches by slices. They start with new keys, and may go on with
 * repeats, with one key alone, or with too many. */
static void check_new_keys(gpucoll_type type, uint64_t capacity, uint64_t n, uint64_t repeats,
                           uint64_t erased) {
    start_over();
    note("%s, %" PRIu64 " keys, repeats %" PRIu64 ", erased %" PRIu64, type_name(type), n, repeats,
         erased);
    const uint64_t old = capacity / 8;
    struct array *keys = new_array("keys", type, n, NULL);
    struct array *ids = blank(GPUCOLL_I32, n), *fresh = blank(GPUCOLL_U8, n);
    uint64_t *kinds = temporary(n, sizeof *kinds), *given = temporary(old + n, sizeof *given);
    for (uint64_t i = 0; i < n; i++) {
        const bool is_common = repeats == 1 && i > n / 2;
        kinds[i] = is_common ? 0 : repeats > 1 && !draw(repeats) ? draw(old + i) : old + i;
        put(keys, i, kinds[i]);
    }
    gpucoll_hashset *set = NULL;
    OK(gpucoll_hashset_create(ctx, type, capacity, &set));
    OK(gpucoll_hashset_insert_batch(set, gpucoll_counting(type, NULL, NULL, old), NONE, NONE));
    OK(gpucoll_hashset_erase_batch(set, gpucoll_counting(type, NULL, NULL, erased), NONE));
    CALL(gpucoll_hashset_insert_batch(set, keys->span, ids->span, fresh->span));
    uint64_t added = 0;
    for (uint64_t i = 0; i < n; i++) {
        const bool is_old = kinds[i] >= erased && kinds[i] < old;
        const bool is_first = !is_old && !given[kinds[i]];
        added += is_first;
        given[kinds[i]] = is_first ? added + (added > erased ? old - erased : 0) : given[kinds[i]];
        put(ids, i, is_old ? kinds[i] : given[kinds[i]] - 1);
        put(fresh, i, is_first);
    }
    for (uint64_t i = 0; i < n && old - erased + added > capacity; i++) {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
        put(ids, i, given[kinds[i]] ? NO_INDEX : kinds[i]);
        put(fresh, i, false);
    }
    VERIFY();
    CALL(gpucoll_hashset_find_batch(set, keys->span, ids->span));
    VERIFY();
    gpucoll_hashset_destroy(set);
}

START_TEST(batches_of_new_keys_into_a_large_table) {
    setenv("GPUCOLL_L2_CACHE", "65536", true);
    gpucoll_context *usual = ctx;
    ctx = new_context();
    unsetenv("GPUCOLL_L2_CACHE");
    const uint64_t capacity = scaled(16000, 150000, 60000);
    for (uint64_t k = 0; k < 8; k++) {
        const gpucoll_type type = k % 2 ? GPUCOLL_U32 : GPUCOLL_U64;
        check_new_keys(type, capacity, k < 6 ? capacity * 7 / 8 : capacity * 3 / 2,
                       (const uint64_t[]){0, 1, 10, 10}[k / 2], k % 3 ? capacity / 16 : 0);
    }
    start_over();
    gpucoll_context_destroy(ctx);
    ctx = usual;
}
END_TEST

/* Long batches make blocks and threads race for the same slots, and fill small tables. */
START_TEST(long_batches_into_sets_of_every_form) {
    const uint64_t n = scaled(5003, 1500007, 200003);
    const gpucoll_type types[] = {GPUCOLL_U32, GPUCOLL_I64, GPUCOLL_RECORD(12)};
    const uint64_t capacities[] = {1000, n / 8, n};
    for (size_t i = 0; i < COUNT_OF(types) * COUNT_OF(capacities); i++) {
        prepare_hashsets(types[i % COUNT_OF(types)], capacities[i / COUNT_OF(types)]);
        check_trial(trial_named("hashset_insert"), n);
        check_trial(trial_named("hashset_erase"), n);
        check_trial(trial_named("hashset_insert"), n);
    }
    hashset_family.release();
}
END_TEST

MODULE_SUITE(hashset, a_batch_that_overflows_works_after_a_resize,
             long_keys_with_one_hash_stay_apart, erased_ids_are_given_out_again_lowest_first,
             long_lives_match_the_model, a_set_that_is_exactly_full_turns_over,
             growth_follows_the_distinct_keys, batches_of_new_keys_into_a_large_table,
             long_batches_into_sets_of_every_form)
