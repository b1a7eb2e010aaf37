#include "trials/trials.h"

#include <math.h>

#define NONE GPUCOLL_NONE

START_TEST(zeros_are_one_run_and_so_are_nans) {
    struct array *heads = blank(GPUCOLL_F64, 4), *offsets = blank(GPUCOLL_I32, 5);
    struct array *owners = blank(GPUCOLL_U64, 6), *count = blank(GPUCOLL_U64, 1);
    CALL(gpucoll_runs(ctx, SPAN(F64, -0.0, 0.0, NAN, -NAN, INFINITY, 0.0), heads->span,
                      offsets->span, owners->span, count->span.data));
    WANT(heads, -0.0, NAN, INFINITY, 0.0);
    WANT(offsets, 0, 2, 4, 5, 6);
    WANT(owners, 0, 0, 1, 1, 2, 3);
    WANT(count, 4);
    VERIFY();
}
END_TEST

START_TEST(live_offsets_follow_the_count_of_runs) {
    struct array *offsets = blank(GPUCOLL_U32, 6), *count = blank(GPUCOLL_U64, 1);
    struct array *totals = blank(GPUCOLL_I32, 5), *tail = blank(GPUCOLL_U32, 4);
    const gpucoll_span in = SPAN(I32, 7, 7, 2, 7, 7), sums = ROOM(I32, 5);
    CALL(gpucoll_runs(ctx, in, NONE, offsets->span, NONE, count->span.data));
    WANT(offsets, 0, 2, 3, 5);
    WANT(count, 3);
    VERIFY();
    const gpucoll_span live = gpucoll_live_offsets(offsets->span, count->span.data);
    CALL(gpucoll_copy(ctx, gpucoll_slice(live, 2, 4), tail->span));
    WANT(tail, 3, 5);
    VERIFY();
    OK(gpucoll_scan_segments(ctx, in, live, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, NONE, sums,
                             totals->span));
    EXPECT_HOLDS(totals->span, 14, 2, 14);
}
END_TEST

START_TEST(a_count_of_repeats_is_exact_until_it_saturates) {
    struct array *owners = blank(GPUCOLL_U32, 3), *count = blank(GPUCOLL_U64, 1);
    const uint64_t size = ((uint64_t)1 << 44) + 1, most = UINT64_MAX / size;
    for (uint64_t n = most; n <= most + 1; n++) {
        CALL(gpucoll_repeat(ctx, gpucoll_constant(GPUCOLL_U64, &size, n), owners->span, NONE,
                            count->span.data));
        WANT(owners, 0, 0, 0);
        put(count, 0, n == most ? n * size : UINT64_MAX);
        VERIFY_FAULT(OVERFLOW);
    }
}
END_TEST

MODULE_SUITE(runs, zeros_are_one_run_and_so_are_nans, live_offsets_follow_the_count_of_runs,
             a_count_of_repeats_is_exact_until_it_saturates)
