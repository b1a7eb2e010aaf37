#include "trials/vectors.h"

static gpucoll_vecarray *new_vecarray(uint64_t vectors, uint64_t capacity) {
    gpucoll_vecarray *array = NULL;
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_I32, vectors, capacity, &array));
    return array;
}

static gpucoll_usage usage(const gpucoll_vecarray *array) {
    gpucoll_usage out = {0};
    OK(gpucoll_vecarray_usage(array, &out));
    return out;
}

START_TEST(exact_fit_succeeds) {
    gpucoll_vecarray *array = new_vecarray(3, 10);
    struct array *slots = blank(GPUCOLL_U64, 3);
    CALL(gpucoll_vecarray_alloc_batch(array, GPUCOLL_NONE, SPAN(U32, 4, 6, 1), slots->span));
    WANT(slots, 0, 4, -1);
    VERIFY_FAULT(OVERFLOW);
    EXPECT_HOLDS(gpucoll_vecarray_sizes(array), 4, 6, 0);
    EXPECT_EQ(usage(array).demand, 11);
    gpucoll_vecarray_destroy(array);
}
END_TEST

START_TEST(sum_of_sizes_does_not_wrap) {
    gpucoll_vecarray *array = new_vecarray(3, 10);
    struct array *slots = blank(GPUCOLL_U32, 3);
    CALL(gpucoll_vecarray_alloc_batch(array, GPUCOLL_NONE, SPAN(U32, 4, 4294967294, 3),
                                      slots->span));
    WANT(slots, 0, -1, -1);
    VERIFY_FAULT(OVERFLOW);
    CALL(gpucoll_vecarray_alloc_batch(array, SPAN(U32, 2), SPAN(U32, 1), slots->span));
    WANT(slots, -1);
    VERIFY_FAULT(OVERFLOW);
    EXPECT_HOLDS(gpucoll_vecarray_sizes(array), 4, 0, 0);
    gpucoll_vecarray_destroy(array);
}
END_TEST

START_TEST(retry_after_overflow_loses_nothing) {
    gpucoll_vecarray *array = new_vecarray(3, 4);
    gpucoll_span sizes = SPAN(U32, 2, 3, 1), values = SPAN(I32, 1, 2, 3, 4, 5, 6);
    CALL(gpucoll_vecarray_assign_batch(array, GPUCOLL_NONE, sizes, values));
    VERIFY_FAULT(OVERFLOW);
    EXPECT_EQ(usage(array).refused, 2);
    OK(gpucoll_vecarray_resize(array, 3, usage(array).demand));
    CALL(gpucoll_vecarray_assign_batch(array, SPAN(U32, 1, 2), gpucoll_slice(sizes, 1, 2),
                                       gpucoll_slice(values, 2, 4)));
    VERIFY();
    struct array *all = blank(GPUCOLL_I32, 6);
    CALL(gpucoll_vecarray_expand(array, GPUCOLL_NONE, all->span, GPUCOLL_NONE, GPUCOLL_NONE, NULL));
    WANT(all, 1, 2, 3, 4, 5, 6);
    VERIFY();
    gpucoll_vecarray_destroy(array);
}
END_TEST

START_TEST(footprint_saturates) {
    EXPECT_EQ(gpucoll_vecarray_footprint(GPUCOLL_U64, 1, UINT64_MAX / 4), UINT64_MAX);
    EXPECT_EQ(gpucoll_vecarray_footprint(GPUCOLL_U8, UINT64_MAX / 4, 1), UINT64_MAX);
}
END_TEST

/* Around every number of passes that a sort by key can take. */
START_TEST(groups_have_any_number_of_keys) {
    for (uint64_t vectors = 1; vectors <= scaled(1 << 9, 1 << 22, 1 << 18); vectors *= 2) {
        uint64_t n = scaled(vectors < 256 ? 5003 : 35003, 150001, 40009);
        prepare_vecarrays(pick_wide_type(), vectors + pick(2), 2 * n);
        check_trial(trial_named("vecarray_group"), n);
        check_trial(trial_named("vecarray_expand"), n / 4);
    }
    vecarray_family.release();
}
END_TEST

MODULE_SUITE(vecarray, exact_fit_succeeds, sum_of_sizes_does_not_wrap,
             retry_after_overflow_loses_nothing, footprint_saturates,
             groups_have_any_number_of_keys)
