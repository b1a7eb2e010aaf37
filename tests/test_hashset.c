#include "trials/trials.h"

#include <gpucoll/view.h>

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
    gpucoll_hashset_destroy(set);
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
        check_trial(trial_named("hashset_insert"), n);
    }
    hashset_family.release();
}
END_TEST

MODULE_SUITE(hashset, a_batch_that_overflows_works_after_a_resize,
             long_keys_with_one_hash_stay_apart, long_batches_into_sets_of_every_form)
