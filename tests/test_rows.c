#include "trials/trials.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#define NONE GPUCOLL_NONE
#define ADD GPUCOLL_OP_ADD

START_TEST(rows_are_weighted_and_summed) {
    struct array *out = blank(GPUCOLL_F32, 6);
    CALL(gpucoll_reduce_rows(ctx, SPAN(F32, 1, 2, 10, 20), 2, SPAN(I32, 1, 0, -1, 0),
                             SPAN(U8, 2, 1, 9, 3), SPAN(U32, 0, 3, 3, 4), ADD, out->span));
    WANT(out, 21, 42, 0, 0, 3, 6);
    VERIFY();
}
END_TEST

START_TEST(each_head_has_its_weight) {
    struct array *out = blank(GPUCOLL_F32, 4);
    CALL(gpucoll_reduce_rows(ctx, SPAN(F32, 1, 2, 3, 4, 10, 20, 30, 40), 4, NONE,
                             SPAN(F32, 1, 0, 2, -1), SPAN(U32, 0, 2), ADD, out->span));
    WANT(out, 21, 42, -30, -40);
    VERIFY();
}
END_TEST

/* The identity can win too, and a skipped term cannot. */
START_TEST(the_first_of_tied_extremes_wins) {
    struct array *out = blank(GPUCOLL_F32, 12), *places = blank(GPUCOLL_I32, 12);
    const gpucoll_span in = SPAN(F32, 1, 5, -0.0, -INFINITY, NAN, 5, 0, -INFINITY);
    CALL(gpucoll_arg_rows(ctx, in, 4, SPAN(I64, -1, 0, 1, 1, -1), SPAN(U32, 0, 4, 4, 5),
                          GPUCOLL_OP_MAX, out->span, places->span));
    WANT(out, NAN, 5, -0.0, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY,
         -INFINITY, -INFINITY, -INFINITY);
    WANT(places, 2, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1, -1);
    VERIFY();
}
END_TEST

START_TEST(a_bad_index_gives_a_dot_product_of_zero) {
    struct array *out = blank(GPUCOLL_F32, 6);
    CALL(gpucoll_dot_rows(ctx, SPAN(F16, 1, 2, 3, 4, NAN, 0, 0, 0), SPAN(I32, 0, 1, 1),
                          SPAN(F16, 5, 6, 7, 8), SPAN(U64, 0, -1, 1), 4, 2, out->span));
    WANT(out, 17, 53, 0, 0, 0, 0);
    VERIFY_FAULT(OUT_OF_RANGE);
    EXPECT(strstr(gpucoll_last_error(), "`b_indices`"));
}
END_TEST

START_TEST(recurrences_go_down_and_up) {
    const gpucoll_span a = SPAN(F64, 2, 10), b = SPAN(F64, 1, 1, 0, 2, 5, 3);
    struct array *down = blank(GPUCOLL_F64, 6), *up = blank(GPUCOLL_F64, 6);
    CALL(gpucoll_scan_affine_rows(ctx, a, b, 2, NONE, NONE, GPUCOLL_ASCENDING, down->span));
    WANT(down, 1, 1, 2, 12, 9, 123);
    VERIFY();
    CALL(gpucoll_scan_affine_rows(ctx, a, b, 2, SPAN(U32, 0, 2, 2, 3), SPAN(U8, 1, 0, 9, 9, 0, 1),
                                  GPUCOLL_DESCENDING, up->span));
    WANT(up, 5, 21, 2, 2, 5, 13);
    VERIFY();
}
END_TEST

/* In BF16 itself, 256 + 1 is 256. */
START_TEST(halves_are_rounded_once) {
    struct array *out = ARRAY(BF16, 256, 7);
    CALL(gpucoll_scatter_reduce_rows(ctx, SPAN(BF16, 1, 1, 1, 1), 1, SPAN(U32, 0, 0, 0, 0), ADD,
                                     out->span));
    WANT(out, 260, 7);
    VERIFY();
}
END_TEST

START_TEST(a_row_that_no_index_names_keeps_its_bits) {
    struct array *out = ARRAY(U32, 0x7F800001, 0x80000000, 0, 0);
    CALL(gpucoll_scatter_reduce_rows(ctx, SPAN(F32, 1, 2), 2, SPAN(U64, 1), ADD,
                                     gpucoll_array(GPUCOLL_F32, out->span.data, 4)));
    WANT(out, 0x7F800001, 0x80000000, 0x3F800000, 0x40000000);
    VERIFY();
}
END_TEST

START_TEST(rows_have_every_operator_and_type) {
    for (gpucoll_type type = GPUCOLL_U32; type <= GPUCOLL_BF16; type++) {
        for (gpucoll_op op = ADD; op <= GPUCOLL_OP_XOR && takes_op(type, op); op++) {
            for (int round = 0; round < 4; round++) {
                start_over();
                (round % 2 ? check_reduce_rows : check_scatter_rows)(
                    type, op, round / 2 ? 1 : 2 + pick(70), pick(scaled(2000, 40000, 10000)));
            }
        }
    }
}
END_TEST

/* A GPU does these in one launch. */
START_TEST(short_batches_have_every_operator_and_type) {
    for (gpucoll_type type = GPUCOLL_U32; type <= GPUCOLL_BF16; type++) {
        for (gpucoll_op op = ADD; op <= GPUCOLL_OP_XOR && takes_op(type, op); op++) {
            start_over();
            check_scatter_rows(type, op, 1 + pick(one_in(3) ? 300 : 8), pick(1000));
            start_over();
            check_reduce_rows(type, op, 1, pick(3000));
            if (op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX) {
                start_over();
                check_arg_rows(type, op, 1 + pick(9), pick(3000));
            }
        }
    }
}
END_TEST

enum { PLACES_OUT = 50 };

/* Sums of the same terms: by their indices, and then in segments that start at `offsets`. */
static void *float_results(gpucoll_type type, uint64_t width, const void *cells,
                           const uint64_t *indices, const uint64_t *offsets) {
    const uint64_t n = offsets[PLACES_OUT], half = PLACES_OUT * width;
    const gpucoll_span in = new_array("in", type, n * width, cells)->span;
    const gpucoll_span named = new_array("indices", GPUCOLL_U64, n, indices)->span;
    const gpucoll_span cuts = new_array("offsets", GPUCOLL_U64, PLACES_OUT + 1, offsets)->span;
    const gpucoll_span out = new_array("out", type, 2 * half, temporary(2 * half, 8))->span;
    upload_arrays();
    OK(gpucoll_scatter_reduce_rows(ctx, in, width, named, ADD, gpucoll_slice(out, 0, half)));
    OK(gpucoll_reduce_rows(ctx, in, width, NONE, NONE, cuts, ADD, gpucoll_slice(out, half, half)));
    OK(gpucoll_context_sync(ctx));
    return read_span(out);
}

/* One row takes a tenth of the updates. */
static void check_float_sums(gpucoll_type type, uint64_t width, double tolerance) {
    const uint64_t n = scaled(20011, 2000003, 300007) / width + 1, half = PLACES_OUT * width;
    void *cells = temporary(n * width, width_of(type));
    uint64_t *indices = temporary(n, sizeof *indices), offsets[PLACES_OUT + 1] = {0};
    long double *sums = temporary(2 * half, sizeof *sums);
    const uint64_t *lengths = draw_lengths(PLACES_OUT, n);
    for (uint64_t s = 0; s < PLACES_OUT; s++) {
        offsets[s + 1] = offsets[s] + lengths[s];
        for (uint64_t i = offsets[s]; i < offsets[s + 1]; i++) {
            indices[i] = draw(10) ? draw(PLACES_OUT) : 7;
            for (uint64_t column = 0; column < width; column++) {
                const uint64_t cell = from_double(type, (double)draw(1 << 30) / 1e11);
                store(type, cells, i * width + column, cell);
                sums[indices[i] * width + column] += to_double(type, cell);
                sums[half + s * width + column] += to_double(type, cell);
            }
        }
    }
    style.plain = true;
    const void *first = float_results(type, width, cells, indices, offsets);
    style.plain = false;
    uint64_t far = 0;
    for (uint64_t i = 0; i < 2 * half; i++) {
        far += !(fabsl(to_double(type, load(type, first, i)) - sums[i]) <= tolerance * sums[i]);
    }
    EXPECT_EQ(far, 0);
    for (int threads = 1; threads <= 5; threads += 4) {
        omp_set_num_threads(threads);
        EXPECT_ELEMENTS("another run", type, float_results(type, width, cells, indices, offsets),
                        first, 2 * half);
    }
}

START_TEST(float_sums_are_close_and_repeat) {
    static const uint64_t widths[] = {1, 2, 3, 4, 64, 4096};
    const int threads = omp_get_max_threads();
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        for (gpucoll_type type = GPUCOLL_F32; type <= GPUCOLL_BF16; type++) {
            start_over();
            check_float_sums(type, widths[i],
                             (const double[]){1e-4, 1e-12, 0x1p-10, 0x1p-7}[type - GPUCOLL_F32]);
        }
    }
    omp_set_num_threads(threads);
}
END_TEST

MODULE_SUITE(rows, rows_are_weighted_and_summed, each_head_has_its_weight,
             the_first_of_tied_extremes_wins, a_bad_index_gives_a_dot_product_of_zero,
             recurrences_go_down_and_up, halves_are_rounded_once,
             a_row_that_no_index_names_keeps_its_bits, rows_have_every_operator_and_type,
             short_batches_have_every_operator_and_type, float_sums_are_close_and_repeat)
