#include "trials/trials.h"

#include <math.h>

static void copy_gives(gpucoll_span in, const double *values, uint64_t count) {
    struct array *out = blank(in.type, in.count);
    CALL(gpucoll_copy(ctx, in, out->span));
    put_all(out, values, count);
    VERIFY();
}

START_TEST(types_have_sizes) {
    for (gpucoll_type type = GPUCOLL_U8; type <= GPUCOLL_BF16; type++) {
        EXPECT_EQ(gpucoll_type_size(type), width_of(type));
    }
    EXPECT_EQ(gpucoll_type_size(GPUCOLL_RECORD((1 << 24) - 1)), (1 << 24) - 1);
    const gpucoll_type others[] = {0,   GPUCOLL_BF16 + 1,  255,
                                   257, GPUCOLL_RECORD(0), GPUCOLL_RECORD(1 << 24)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        EXPECT_EQ(gpucoll_type_size(others[i]), 0);
    }
}
END_TEST

static void check_map(gpucoll_type type, gpucoll_op op, uint64_t n) {
    uint64_t operand = pick_value(type);
    while (!takes_operand(type, op, operand)) {
        operand = pick_value(type);
    }
    note(" op%d %#" PRIx64, op, operand);
    struct array *in = new_array("in", type, n, draw_elements(type, n));
    struct array *out = output("out", is_comparison(op) ? GPUCOLL_U8 : type, n);
    out->either_zero = op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX;
    CALL(gpucoll_copy(ctx, gpucoll_map(in->span, op, op >= GPUCOLL_OP_NEG ? NULL : &operand),
                      out->span));
    for (uint64_t i = 0; i < n; i++) {
        put(out, i, apply(type, load(type, in->want, i), op, operand));
    }
    VERIFY();
}

START_TEST(maps_have_every_operator_and_type) {
    for_each_operator(GPUCOLL_U8, GPUCOLL_OP_POPCOUNT, check_map);
}
END_TEST

START_TEST(casts_join_every_pair_of_types) {
    enum { COUNT = 1500 };
    for (gpucoll_type from = GPUCOLL_U8; from <= GPUCOLL_BF16; from++) {
        for (gpucoll_type to = GPUCOLL_U8; to <= GPUCOLL_BF16; to++) {
            start_over();
            struct array *in = new_array("in", from, COUNT, draw_elements(from, COUNT));
            struct array *out = output("out", to, COUNT);
            CALL(gpucoll_copy(ctx, gpucoll_cast(in->span, to), out->span));
            for (uint64_t i = 0; i < COUNT; i++) {
                put(out, i, convert(from, load(from, in->want, i), to));
            }
            VERIFY();
        }
    }
}
END_TEST

/* Each half, the numbers midway to the next one, and their closest neighbours. */
START_TEST(halves_round_once_to_nearest_even) {
    const uint64_t count = small_sizes ? 1 << 12 : 1 << 16;
    for (gpucoll_type half = GPUCOLL_F16; half <= GPUCOLL_BF16; half++) {
        for (gpucoll_type wide = GPUCOLL_F32; wide <= GPUCOLL_F64; wide++) {
            start_over();
            struct array *in = new_array("in", wide, 4 * count, NULL);
            struct array *out = output("out", half, 4 * count);
            for (uint64_t bits = 0; bits < count; bits++) {
                const double low = to_double(half, bits), high = to_double(half, bits + 1);
                const uint64_t middle = from_double(wide, (low + high) / 2);
                put(in, 4 * bits, from_double(wide, low));
                for (uint64_t k = 1; k < 4; k++) {
                    put(in, 4 * bits + k, middle + k - 2);
                }
            }
            CALL(gpucoll_copy(ctx, gpucoll_cast(in->span, half), out->span));
            for (uint64_t i = 0; i < 4 * count; i++) {
                put(out, i, convert(wide, load(wide, in->want, i), half));
            }
            VERIFY();
        }
    }
    start_over();
    copy_gives(gpucoll_cast(SPAN(F64, 65519.99, 65520, 2049, 2049.000001, 0x1.8p-24), GPUCOLL_F16),
               DOUBLES(65504, INFINITY, 2048, 2050, 0x1p-23));
    const uint64_t just_past_a_tie = (257ULL << 55) + 1;
    copy_gives(gpucoll_cast(gpucoll_constant(GPUCOLL_U64, &just_past_a_tie, 1), GPUCOLL_BF16),
               DOUBLES(258 * 0x1p55));
}
END_TEST

START_TEST(halves_have_no_arithmetic) {
    const gpucoll_span halves = SPAN(F16, 1, 2), out = ROOM(F16, 2);
    const gpucoll_op add = GPUCOLL_OP_ADD;
    REFUSED("F16", gpucoll_copy(ctx, gpucoll_map_real(halves, add, 1), out));
    REFUSED("F16", gpucoll_copy(ctx, gpucoll_counting(GPUCOLL_F16, NULL, NULL, 2), out));
    REFUSED("F16", gpucoll_zip(ctx, halves, add, halves, out));
    REFUSED("out F16",
            gpucoll_scan(ctx, halves, add, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, out, GPUCOLL_NONE));
}
END_TEST

START_TEST(floats_saturate_in_integers) {
    copy_gives(gpucoll_cast(SPAN(F64, NAN, -1e30, 1e30, -2.9, 127.9), GPUCOLL_I8),
               DOUBLES(0, -128, 127, -2, 127));
}
END_TEST

START_TEST(slices_of_live_spans_are_clamped) {
    gpucoll_span live = gpucoll_live(SPAN(U16, 1, 2, 3, 4, 5, 6), SPAN(U64, 4).data);
    copy_gives(gpucoll_slice(live, 2, 4), DOUBLES(3, 4));
    copy_gives(gpucoll_slice(live, 1, 2), DOUBLES(2, 3));
    copy_gives(gpucoll_slice(gpucoll_slice(live, 1, 5), 2, 3), DOUBLES(4));
    copy_gives(gpucoll_slice(live, 5, 1), NULL, 0);
}
END_TEST

START_TEST(operands_are_read_at_once) {
    int32_t operand = 10;
    gpucoll_span chain = gpucoll_counting(GPUCOLL_I32, &operand, NULL, 3);
    for (operand = 1; operand <= 4; operand++) {
        chain = gpucoll_map(chain, GPUCOLL_OP_MUL, &operand);
    }
    copy_gives(chain, DOUBLES(240, 264, 288));
}
END_TEST

START_TEST(count_of_one_call_feeds_the_next) {
    struct array *chosen = blank(GPUCOLL_U32, 4), *count = blank(GPUCOLL_U64, 1),
                 *total = blank(GPUCOLL_U32, 1);
    OK(gpucoll_select(ctx, SPAN(U32, 5, 6, 7, 8), SPAN(U8, 1, 0, 0, 1), chosen->span,
                      count->span.data));
    OK(gpucoll_reduce(ctx, gpucoll_live(chosen->span, count->span.data), GPUCOLL_OP_ADD,
                      total->span));
    OK(gpucoll_context_sync(ctx));
    EXPECT_HOLDS(total->span, 13);
}
END_TEST

START_TEST(only_a_created_array_is_destroyed) {
    gpucoll_span array = GPUCOLL_NONE;
    OK(gpucoll_array_create(ctx, GPUCOLL_U32, 3, &array));
    OK(gpucoll_copy(ctx, SPAN(U32, 4, 5, 6), array));
    gpucoll_array_destroy(gpucoll_slice(array, 0, 3));
    gpucoll_array_destroy(gpucoll_array(GPUCOLL_U32, array.data, 3));
    gpucoll_array_destroy(GPUCOLL_NONE);
    copy_gives(array, DOUBLES(4, 5, 6));
    gpucoll_array_destroy(array);
}
END_TEST

static void expect_mapped(gpucoll_span mapped, const double *values, uint64_t count) {
    struct array *out = blank(mapped.type, count);
    CALL(gpucoll_copy(ctx, mapped, out->span));
    put_all(out, values, count);
    VERIFY();
}

START_TEST(operands_by_value_take_the_type_of_the_span) {
    expect_mapped(gpucoll_map_real(SPAN(F32, 1, 2, 3), GPUCOLL_OP_GT, 2.0), DOUBLES(0, 0, 1));
    expect_mapped(gpucoll_map_real(SPAN(F32, 0.1F), GPUCOLL_OP_EQ, 0.1), DOUBLES(1));
    expect_mapped(gpucoll_map_int(SPAN(F64, 1.5), GPUCOLL_OP_MUL, -2), DOUBLES(-3));
    expect_mapped(gpucoll_map_int(SPAN(U8, 0), GPUCOLL_OP_ADD, 255), DOUBLES(255));
    expect_mapped(gpucoll_map_int(SPAN(I8, 0), GPUCOLL_OP_ADD, -128), DOUBLES(-128));
    expect_mapped(gpucoll_map_real(SPAN(I32, 7), GPUCOLL_OP_DIV, 2.0), DOUBLES(3));
    expect_mapped(gpucoll_map_real(SPAN(U16, 7), GPUCOLL_OP_ADD, -0.0), DOUBLES(7));
    expect_mapped(gpucoll_map_real(SPAN(I64, 0), GPUCOLL_OP_GT, -0x1p63), DOUBLES(1));
    expect_mapped(gpucoll_map_real(SPAN(U64, 0), GPUCOLL_OP_LT, 0x1p63), DOUBLES(1));
    expect_mapped(gpucoll_map_real(SPAN(U8, 3), GPUCOLL_OP_SQUARE, 0.5), DOUBLES(9));
}
END_TEST

START_TEST(operands_that_do_not_fit_are_refused) {
    const gpucoll_op add = GPUCOLL_OP_ADD;
    const struct {
        const char *words;
        gpucoll_span span;
    } refused[] = {
        {"gpucoll_map_int 256 U8", gpucoll_map_int(SPAN(U8, 0), add, 256)},
        {"-129 I8", gpucoll_map_int(SPAN(I8, 0), add, -129)},
        {"-1 U32", gpucoll_map_int(SPAN(U32, 0), add, -1)},
        {"-1 U64", gpucoll_map_int(SPAN(U64, 0), add, -1)},
        {"gpucoll_map_int divide", gpucoll_map_int(SPAN(I32, 0), GPUCOLL_OP_MOD, 0)},
        {"gpucoll_map_real 2.5 I32", gpucoll_map_real(SPAN(I32, 0), add, 2.5)},
        {"nan I32", gpucoll_map_real(SPAN(I32, 0), add, NAN)},
        {"-inf I64", gpucoll_map_real(SPAN(I64, 0), add, -INFINITY)},
        {"-1 U8", gpucoll_map_real(SPAN(U8, 0), add, -1)},
        {"I64", gpucoll_map_real(SPAN(I64, 0), add, 0x1p63)},
        {"U64", gpucoll_map_real(SPAN(U64, 0), add, 0x1p64)},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        REFUSED(refused[i].words, gpucoll_reduce(ctx, refused[i].span, add, ROOM(U64, 1)));
    }
}
END_TEST

MODULE_SUITE(span, operands_by_value_take_the_type_of_the_span,
             operands_that_do_not_fit_are_refused, types_have_sizes, floats_saturate_in_integers,
             halves_round_once_to_nearest_even, halves_have_no_arithmetic,
             slices_of_live_spans_are_clamped, operands_are_read_at_once,
             count_of_one_call_feeds_the_next, only_a_created_array_is_destroyed,
             maps_have_every_operator_and_type, casts_join_every_pair_of_types)
