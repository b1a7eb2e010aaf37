#include "trials/trials.h"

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

MODULE_SUITE(order, sort_is_stable_and_signed, search_finds_the_first_place)
