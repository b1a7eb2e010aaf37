#include "trials/vectors.h"

START_TEST(size_stays_within_the_capacity) {
    gpucoll_fixedvec *vec = NULL;
    gpucoll_usage usage = {0};
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_I32, 1, 5, &vec));
    CALL(gpucoll_fixedvec_push_batch(vec, GPUCOLL_NONE, SPAN(I32, 10, 11, 12, 13, 14, 15, 16, 17),
                                     GPUCOLL_NONE, GPUCOLL_NONE));
    VERIFY_FAULT(OVERFLOW);
    EXPECT_HOLDS(gpucoll_fixedvec_arena(vec), 10, 11, 12, 13, 14);
    EXPECT_HOLDS(gpucoll_fixedvec_sizes(vec), 5);
    OK(gpucoll_fixedvec_usage(vec, &usage));
    EXPECT_EQ(usage.refused, 3);
    EXPECT_EQ(usage.demand, 8);
    gpucoll_fixedvec_destroy(vec);
}
END_TEST

START_TEST(no_vectors_take_no_pushes) {
    gpucoll_fixedvec *vec = NULL;
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_I32, 0, 5, &vec));
    CALL(gpucoll_fixedvec_push_batch(vec, GPUCOLL_NONE, SPAN(I32, 10), GPUCOLL_NONE, GPUCOLL_NONE));
    VERIFY_FAULT(OUT_OF_RANGE);
    gpucoll_fixedvec_destroy(vec);
}
END_TEST

START_TEST(one_huge_vector_and_many_tiny_ones) {
    uint64_t n = scaled(5003, 2000003, 200003);
    for (int tiny = 0; tiny < 2; tiny++) {
        prepare_fixedvecs(tiny ? GPUCOLL_RECORD(6) : GPUCOLL_U32, tiny ? n : 1, tiny ? 2 : 2 * n);
        static const char *const names[] = {"fixedvec_usage", "fixedvec_push",
                                            "fixedvec_pop",   "fixedvec_set_sizes",
                                            "fixedvec_items", "fixedvec_expand"};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            check_trial(trial_named(names[i]), n);
        }
    }
    fixedvec_family.release();
}
END_TEST

MODULE_SUITE(fixedvec, size_stays_within_the_capacity, no_vectors_take_no_pushes,
             one_huge_vector_and_many_tiny_ones)
