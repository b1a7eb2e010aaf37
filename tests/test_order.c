#include "trials/trials.h"

#include <math.h>

START_TEST(sort_is_stable_and_signed) {
    struct array *sorted = blank(GPUCOLL_I32, 5), *order = blank(GPUCOLL_U64, 5);
    CALL(gpucoll_sort(ctx, SPAN(I32, 4, -2, 4, -2, 0), sorted->span, order->span));
    WANT(sorted, -2, -2, 0, 4, 4);
    WANT(order, 1, 3, 4, 0, 2);
    VERIFY();
}
END_TEST

START_TEST(search_finds_the_first_place) {
    struct array *out = blank(GPUCOLL_U32, 4);
    CALL(gpucoll_search(ctx, SPAN(I64, -2, -2, 0, 4, 4), SPAN(I64, 4, 1, -2, 5), out->span));
    WANT(out, 3, -1, 0, -1);
    VERIFY();
}
END_TEST

START_TEST(bounds_join_the_zeros_and_put_nans_last) {
    gpucoll_span sorted = SPAN(F32, -INFINITY, 0.0, -0.0, 4, INFINITY, -NAN, NAN);
    gpucoll_span queries = SPAN(F32, -0.0, 5, INFINITY, NAN, -INFINITY);
    struct array *out = blank(GPUCOLL_I32, 5);
    CALL(gpucoll_search_bound(ctx, sorted, queries, GPUCOLL_LEFT, out->span));
    WANT(out, 1, 4, 4, 5, 0);
    VERIFY();
    CALL(gpucoll_search_bound(ctx, sorted, queries, GPUCOLL_RIGHT, out->span));
    WANT(out, 3, 4, 5, 7, 1);
    VERIFY();
}
END_TEST

MODULE_SUITE(order, sort_is_stable_and_signed, search_finds_the_first_place,
             bounds_join_the_zeros_and_put_nans_last)
