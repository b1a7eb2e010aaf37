#include "trials/trials.h"

#include <math.h>
#include <omp.h>

START_TEST(scans_have_every_operator_and_type) {
    for_each_operator(GPUCOLL_U32, GPUCOLL_OP_XOR, check_scan);
    for_each_operator(GPUCOLL_U32, GPUCOLL_OP_XOR, check_groups);
    for_each_operator(GPUCOLL_U32, GPUCOLL_OP_XOR, check_segments);
    for_each_operator(GPUCOLL_U32, GPUCOLL_OP_XOR, check_reduce);
}
END_TEST

START_TEST(groups_have_every_width) {
    for (uint32_t width = 1; width <= 1024; width *= 2) {
        for (gpucoll_type type = GPUCOLL_U32; type <= GPUCOLL_F64; type++) {
            start_over();
            check_width(width, type, GPUCOLL_OP_ADD, pick(scaled(3000, 40000, 20000)));
        }
    }
}
END_TEST

/* Every scan and the reduction, one after another in `out`. */
static void *float_results(gpucoll_type type, const void *values, uint64_t n) {
    gpucoll_span in = new_array("in", type, n, values)->span;
    struct array *out = new_array("out", type, 3 * n + 1, NULL);
    gpucoll_span offsets = SPAN(U64, 0, 7, 7, (double)(n >> 2), (double)n);
    upload_arrays();
    OK(gpucoll_scan(ctx, in, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                    gpucoll_slice(out->span, 0, n), GPUCOLL_NONE));
    OK(gpucoll_scan_groups(ctx, in, 256, GPUCOLL_OP_ADD, GPUCOLL_EXCLUSIVE, GPUCOLL_NONE,
                           gpucoll_slice(out->span, n, n), GPUCOLL_NONE));
    OK(gpucoll_scan_segments(ctx, in, offsets, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                             gpucoll_slice(out->span, 2 * n, n), GPUCOLL_NONE));
    OK(gpucoll_reduce(ctx, in, GPUCOLL_OP_ADD, gpucoll_slice(out->span, 3 * n, 1)));
    OK(gpucoll_context_sync(ctx));
    return read_span(out->span);
}

START_TEST(float_sums_have_the_same_bits_anywhere) {
    int threads = omp_get_max_threads();
    uint64_t n = scaled(20011, 1300021, 300007);
    for (gpucoll_type type = GPUCOLL_F32; type <= GPUCOLL_F64; type++) {
        start_over();
        void *values = temporary(n, width_of(type));
        double sum = 0;
        for (uint64_t i = 0; i < n; i++) {
            store(type, values, i, from_double(type, (double)draw(1 << 30) / 1e9));
            sum += to_double(type, load(type, values, i));
        }
        style.plain = true;
        const void *first = float_results(type, values, n);
        style.plain = false;
        EXPECT(fabs(to_double(type, load(type, first, n - 1)) / sum - 1) < 1e-4);
        EXPECT(fabs(to_double(type, load(type, first, 3 * n)) / sum - 1) < 1e-4);
        for (int run = 1; run <= 3; run++) {
            omp_set_num_threads(2 * run - 1);
            EXPECT_ELEMENTS("another run", type, float_results(type, values, n), first, 3 * n + 1);
        }
    }
    omp_set_num_threads(threads);
}
END_TEST

/* A GPU scans a short array with another kernel than a long one. */
START_TEST(float_sums_ignore_unused_room) {
    enum { LONGEST = 40000 };
    for (gpucoll_type type = GPUCOLL_F32; type <= GPUCOLL_F64; type++) {
        for (uint64_t n = 1000; n < LONGEST / 2; n += 3001) {
            start_over();
            void *values = temporary(LONGEST, width_of(type));
            for (uint64_t i = 0; i < LONGEST; i++) {
                store(type, values, i, from_double(type, (double)draw(1 << 30) / 1e9));
            }
            gpucoll_span in = new_array("in", type, LONGEST, values)->span;
            gpucoll_span exact = new_array("exact", type, n, NULL)->span;
            gpucoll_span roomy = new_array("roomy", type, LONGEST, NULL)->span;
            gpucoll_span count = SPAN(U64, (double)n);
            upload_arrays();
            OK(gpucoll_scan(ctx, gpucoll_slice(in, 0, n), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE,
                            GPUCOLL_NONE, exact, GPUCOLL_NONE));
            OK(gpucoll_scan(ctx, gpucoll_live(in, count.data), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE,
                            GPUCOLL_NONE, roomy, GPUCOLL_NONE));
            OK(gpucoll_context_sync(ctx));
            EXPECT_ELEMENTS("roomy", type, read_span(roomy), read_span(exact), n);
        }
    }
}
END_TEST

static void scan_gives(gpucoll_span in, gpucoll_op op, gpucoll_type type, const double *values,
                       uint64_t count) {
    struct array *out = blank(type, count);
    CALL(gpucoll_scan(ctx, in, op, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, out->span, GPUCOLL_NONE));
    put_all(out, values, count);
    VERIFY();
}

START_TEST(maximum_keeps_nan) {
    scan_gives(SPAN(F32, 2, NAN, 8, -1), GPUCOLL_OP_MAX, GPUCOLL_F32, DOUBLES(2, NAN, NAN, NAN));
}
END_TEST

START_TEST(maximum_keeps_infinity) {
    scan_gives(SPAN(F64, -INFINITY, -INFINITY, 6), GPUCOLL_OP_MAX, GPUCOLL_F64,
               DOUBLES(-INFINITY, -INFINITY, 6));
}
END_TEST

START_TEST(zero_keeps_its_sign) {
    scan_gives(SPAN(F32, -0.0, -0.0, 2.5), GPUCOLL_OP_ADD, GPUCOLL_F32, DOUBLES(-0.0, -0.0, 2.5));
    const double zero = -0.0;
    gpucoll_span zeros = gpucoll_constant(GPUCOLL_F64, &zero, 70001);
    struct array *out = blank(GPUCOLL_F64, zeros.count), *total = blank(GPUCOLL_F64, 1);
    CALL(gpucoll_reduce(ctx, zeros, GPUCOLL_OP_ADD, total->span));
    WANT(total, -0.0);
    VERIFY();
    CALL(gpucoll_scan(ctx, zeros, GPUCOLL_OP_ADD, GPUCOLL_EXCLUSIVE, GPUCOLL_NONE, out->span,
                      total->span));
    for (uint64_t i = 0; i < zeros.count; i++) {
        put(out, i, from_double(GPUCOLL_F64, i ? -0.0 : 0.0));
    }
    VERIFY();
}
END_TEST

START_TEST(sum_is_kept_in_the_output_type) {
    scan_gives(SPAN(U8, 200, 90, 30), GPUCOLL_OP_ADD, GPUCOLL_U32, DOUBLES(200, 290, 320));
}
END_TEST

START_TEST(empty_sum_is_written) {
    struct array *total = ARRAY(I32, 777);
    CALL(gpucoll_reduce(ctx, ROOM(I32, 0), GPUCOLL_OP_ADD, total->span));
    WANT(total, 0);
    VERIFY();
}
END_TEST

START_TEST(scan_without_outputs_succeeds) {
    CALL(gpucoll_scan(ctx, SPAN(F32, 1, 2), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                      GPUCOLL_NONE, GPUCOLL_NONE));
    VERIFY();
}
END_TEST

START_TEST(empty_segments_keep_their_places) {
    struct array *totals = blank(GPUCOLL_U32, 5);
    CALL(gpucoll_scan_segments(ctx, SPAN(U32, 4, 1, 6, 2, 9), SPAN(U32, 0, 0, 2, 2, 5, 5),
                               GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, GPUCOLL_NONE,
                               totals->span));
    WANT(totals, 0, 5, 0, 17, 0);
    VERIFY();
}
END_TEST

START_TEST(partly_filled_group_ends) {
    const uint32_t one = 1;
    struct array *out = blank(GPUCOLL_U32, 35);
    CALL(gpucoll_scan_groups(ctx, gpucoll_constant(GPUCOLL_U32, &one, 35), 32, GPUCOLL_OP_ADD,
                             GPUCOLL_INCLUSIVE, GPUCOLL_NONE, out->span, GPUCOLL_NONE));
    for (uint64_t i = 0; i < 35; i++) {
        put(out, i, i % 32 + 1);
    }
    VERIFY();
}
END_TEST

START_TEST(recurrence_starts_anew_in_each_segment) {
    struct array *out = blank(GPUCOLL_F64, 5);
    CALL(gpucoll_scan_affine(ctx, SPAN(F32, 2, NAN, 2, 0.5, 0), SPAN(I8, 1, 0, 5, -1, 4),
                             SPAN(U32, 0, 2, 2, 5), SPAN(U8, 3), out->span));
    WANT(out, 7, NAN, 11, 4.5, 4);
    VERIFY();
}
END_TEST

static void *recurrence_of(gpucoll_type type, const void *a, const void *b, uint64_t n) {
    const gpucoll_span factors = new_array("a", type, n, a)->span;
    const gpucoll_span terms = new_array("b", type, n, b)->span;
    const gpucoll_span out = new_array("out", type, n, NULL)->span;
    upload_arrays();
    OK(gpucoll_scan_affine(ctx, factors, terms, GPUCOLL_NONE, GPUCOLL_NONE, out));
    OK(gpucoll_context_sync(ctx));
    return read_span(out);
}

/* The factors forget quickly in one stretch, and slowly in the next. */
START_TEST(recurrences_are_close_and_repeat) {
    const int threads = omp_get_max_threads();
    const uint64_t n = scaled(20011, 1300021, 300007);
    for (gpucoll_type type = GPUCOLL_F32; type <= GPUCOLL_F64; type++) {
        start_over();
        void *a = temporary(n, width_of(type)), *b = temporary(n, width_of(type));
        for (uint64_t i = 0; i < n; i++) {
            store(type, a, i,
                  from_double(type, 1 - (double)draw(1000) / (i / 9000 % 2 ? 1e6 : 500)));
            store(type, b, i, from_double(type, (double)draw(1 << 30) / 1e9 - 0.5));
        }
        const void *first = recurrence_of(type, a, b, n);
        long double x = 0, size = 0;
        uint64_t far = 0;
        for (uint64_t i = 0; i < n; i++) {
            const long double factor = to_double(type, load(type, a, i));
            const long double term = to_double(type, load(type, b, i));
            x = factor * x + term;
            size = fabsl(factor) * size + fabsl(term);
            far += !(fabsl(to_double(type, load(type, first, i)) - x) <=
                     size * (type == GPUCOLL_F32 ? 1e-5 : 1e-13));
        }
        EXPECT_EQ(far, 0);
        for (int run = 1; run <= 3; run++) {
            omp_set_num_threads(2 * run - 1);
            EXPECT_ELEMENTS("another run", type, recurrence_of(type, a, b, n), first, n);
        }
    }
    omp_set_num_threads(threads);
}
END_TEST

MODULE_SUITE(scan, recurrence_starts_anew_in_each_segment, recurrences_are_close_and_repeat,
             maximum_keeps_nan, maximum_keeps_infinity, zero_keeps_its_sign,
             sum_is_kept_in_the_output_type, empty_sum_is_written, scan_without_outputs_succeeds,
             empty_segments_keep_their_places, partly_filled_group_ends,
             scans_have_every_operator_and_type, groups_have_every_width,
             float_sums_have_the_same_bits_anywhere, float_sums_ignore_unused_room)
