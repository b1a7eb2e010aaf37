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

START_TEST(partition_lists_each_bin_and_leaves_misses_out) {
    struct array *order = blank(GPUCOLL_U32, 5), *places = blank(GPUCOLL_I64, 5);
    struct array *offsets = blank(GPUCOLL_I32, 4);
    const gpucoll_span bins = SPAN(I32, 2, 0, -1, 2, 1);
    REFUSED("`offsets` needs 1", gpucoll_partition(ctx, bins, order->span, places->span,
                                                   gpucoll_slice(offsets->span, 0, 0)));
    REFUSED("`order` needs 5", gpucoll_partition(ctx, bins, gpucoll_slice(order->span, 0, 4),
                                                 places->span, offsets->span));
    CALL(gpucoll_partition(ctx, bins, order->span, places->span, offsets->span));
    WANT(order, 1, 4, 0, 3);
    WANT(places, 2, 0, -1, 3, 1);
    WANT(offsets, 0, 1, 2, 4);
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

START_TEST(descending_segments_keep_equal_keys_in_order) {
    struct array *sorted = blank(GPUCOLL_F16, 8), *places = blank(GPUCOLL_U32, 8);
    CALL(gpucoll_sort_segments(ctx, SPAN(F16, -0.0, -NAN, 0.0, INFINITY, NAN, 4, -INFINITY, 4),
                               SPAN(I32, 0, 5, 5, 8), GPUCOLL_DESCENDING, sorted->span,
                               places->span));
    WANT(sorted, NAN, NAN, INFINITY, -0.0, 0.0, 4, 4, -INFINITY);
    WANT(places, 1, 4, 3, 0, 2, 5, 7, 6);
    VERIFY();
}
END_TEST

START_TEST(top_pads_short_segments) {
    struct array *values = blank(GPUCOLL_F32, 6), *places = blank(GPUCOLL_I64, 6);
    const gpucoll_span keys = SPAN(F32, NAN, 2, -1, 2, 5), offsets = SPAN(U32, 0, 4, 4, 5);
    CALL(gpucoll_top(ctx, keys, offsets, 0, GPUCOLL_ASCENDING, values->span, places->span));
    VERIFY();
    CALL(gpucoll_top(ctx, keys, offsets, 2, GPUCOLL_ASCENDING, values->span, places->span));
    WANT(values, -1, 2, 0, 0, 5, 0);
    WANT(places, 2, 1, -1, -1, 4, -1);
    VERIFY();
}
END_TEST

START_TEST(a_giant_among_tiny_segments) {
    const uint64_t segments = scaled(3000, 1000000, 100000);
    for (int round = 0; round < 6; round++) {
        start_over();
        uint64_t *offsets = temporary(segments + 1, sizeof *offsets);
        const uint64_t giant = round < 2 ? NO_INDEX : draw(segments);
        for (uint64_t s = 0; s < segments; s++) {
            offsets[s + 1] = offsets[s] + (s == giant ? segments : draw(4));
        }
        const uint64_t n = offsets[segments];
        void *keys = round < 4 ? draw_elements(GPUCOLL_F32, n) : temporary(n, sizeof(float));
        check_order_of(GPUCOLL_F32, keys, offsets, segments, round % 2 ? 3 : 0);
    }
}
END_TEST

/* Around the lengths at which a back end changes its method. */
START_TEST(segments_of_one_length) {
    static const uint64_t lengths[] = {16, 32, 64, 96, 256, 2048, 4096, 8192, 65536};
    for (size_t i = 0; i < COUNT_OF(lengths) - small_sizes; i++) {
        for (uint64_t length = lengths[i] - 1; length <= lengths[i] + 1; length++) {
            for (int sorts = 0; sorts < 2; sorts++) {
                start_over();
                const gpucoll_type type = pick_number_type();
                const uint64_t segments = scaled(3000, 200000, 20000) / length + 2;
                uint64_t *offsets = absent_input(segments + 1, 0, length).values;
                check_order_of(type, draw_elements(type, segments * length), offsets, segments,
                               sorts ? 0 : 1 + pick(40));
            }
        }
    }
}
END_TEST

/* Keys among which a threshold leaves far more than k, in one segment and in several. */
START_TEST(top_of_keys_that_defeat_a_threshold) {
    enum { EQUAL, RISING, FALLING, TWO, NANS, PATTERNS };
    static const uint64_t results[] = {1, 50, 1024, 2049, 4096};
    const uint64_t n = scaled(9000, 600000, 30000);
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        for (size_t r = 0; r < COUNT_OF(results); r++) {
            start_over();
            const gpucoll_type type =
                PICK_FROM(GPUCOLL_F32, GPUCOLL_F32, GPUCOLL_F64, GPUCOLL_BF16);
            void *keys = temporary(n, width_of(type));
            for (uint64_t i = 0; i < n; i++) {
                const double key[] = {7, (double)i, -(double)i, (double)draw(2),
                                      draw(99) ? NAN : 1};
                store(type, keys, i, from_double(type, key[pattern]));
            }
            uint64_t several[] = {0, 5, n / 9, n / 2, n}, one[] = {0, n};
            one_in(2) ? check_order_of(type, keys, several, 4, results[r])
                      : check_order_of(type, keys, one, 1, results[r]);
        }
    }
}
END_TEST

MODULE_SUITE(order, top_of_keys_that_defeat_a_threshold,
             descending_segments_keep_equal_keys_in_order, top_pads_short_segments,
             a_giant_among_tiny_segments, segments_of_one_length, sort_is_stable_and_signed,
             partition_lists_each_bin_and_leaves_misses_out, search_finds_the_first_place,
             bounds_join_the_zeros_and_put_nans_last)
