#include "trials/trials.h"

#include <stdlib.h>

START_TEST(zip_has_every_operator_and_type) {
    for_each_operator(GPUCOLL_U8, GPUCOLL_OP_GE, check_zip);
}
END_TEST

START_TEST(scatter_reduce_has_every_operator_and_type) {
    for_each_operator(GPUCOLL_U32, GPUCOLL_OP_XOR, check_scatter_reduce);
}
END_TEST

START_TEST(empty_select_writes_its_count) {
    struct array *count = ARRAY(U64, 777);
    CALL(gpucoll_select(ctx, ROOM(U32, 0), ROOM(U8, 0), ROOM(U32, 3), count->span.data));
    WANT(count, 0);
    VERIFY();
}
END_TEST

/* The longer bound would need more scratch than there is memory. */
START_TEST(live_select_counts_to_the_host) {
    const uint8_t yes = 1;
    const uint64_t bounds[] = {6, 1ULL << 50};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        start_over();
        const gpucoll_span in = gpucoll_counting(GPUCOLL_U64, NULL, NULL, bounds[i]);
        const gpucoll_span flags = gpucoll_constant(GPUCOLL_U8, &yes, bounds[i]);
        const uint64_t *five = SPAN(U64, 5).data, *three = SPAN(U64, 3).data;
        struct array *out = blank(GPUCOLL_U64, 6);
        uint64_t count = 0;
        CALL(gpucoll_select(ctx, gpucoll_live(in, five), gpucoll_live(flags, three), out->span,
                            &count));
        WANT(out, 0, 1, 2);
        VERIFY();
        EXPECT(count == 3);
    }
}
END_TEST

START_TEST(flag_bytes_above_one_are_true) {
    struct array *out = blank(GPUCOLL_I32, 5);
    CALL(gpucoll_select(ctx, SPAN(I32, 11, 22, 33, 44, 55), SPAN(U8, 0, 2, 255, 0, 128), out->span,
                        NULL));
    WANT(out, 22, 33, 55);
    VERIFY();
}
END_TEST

START_TEST(bad_index_reads_zero) {
    gpucoll_span table = SPAN(I32, 5, 6, 7);
    struct array *out = blank(GPUCOLL_I32, 3);
    CALL(
        gpucoll_gather(ctx, table, SPAN(I64, 3, -1, 4294967297), GPUCOLL_BOUNDS_REPORT, out->span));
    WANT(out, 0, 0, 0);
    VERIFY_FAULT(OUT_OF_RANGE);
    CALL(gpucoll_gather(ctx, table, SPAN(I64, 2, 0, 1), GPUCOLL_BOUNDS_REPORT, out->span));
    WANT(out, 7, 5, 6);
    VERIFY();
}
END_TEST

START_TEST(lowest_integer_over_minus_one_wraps) {
    gpucoll_span lowest = SPAN(I64, -0x1p63), minus_one = SPAN(I64, -1);
    struct array *out = blank(GPUCOLL_I64, 1);
    CALL(gpucoll_zip(ctx, lowest, GPUCOLL_OP_DIV, minus_one, out->span));
    WANT(out, -0x1p63);
    VERIFY();
    CALL(gpucoll_zip(ctx, lowest, GPUCOLL_OP_MOD, minus_one, out->span));
    WANT(out, 0);
    VERIFY();
}
END_TEST

START_TEST(largest_record_moves) {
    gpucoll_type type = GPUCOLL_RECORD(small_sizes ? 70001 : (1 << 24) - 1);
    struct array *table = new_array("table", type, 2, draw_elements(type, 2));
    struct array *out = new_array("out", type, 1, NULL);
    CALL(gpucoll_gather(ctx, table->span, SPAN(U32, 1), GPUCOLL_BOUNDS_REPORT, out->span));
    move_elements(type, out->want, 0, table->want, 1, 1);
    VERIFY();
    CALL(gpucoll_select(ctx, table->span, SPAN(U8, 1, 0), out->span, NULL));
    move_elements(type, out->want, 0, table->want, 0, 1);
    VERIFY();
}
END_TEST

static void use_smallest_cache(void) {
    bool was_set = getenv("GPUCOLL_L2_CACHE");
    setenv("GPUCOLL_L2_CACHE", "65536", true);
    gpucoll_context_destroy(ctx);
    ctx = new_context();
    if (!was_set) {
        unsetenv("GPUCOLL_L2_CACHE");
    }
}

/* For a cache of 64 KiB, these tables have from 4 slices to all 256. */
static void expect_slices(void (*check)(uint64_t table_bytes, uint64_t n)) {
    static const uint64_t table_bytes[] = {128 << 10, 300008, 1000008, (4 << 20) + 8, 8 << 20};
    if (place != ON_DEVICE) {
        return;
    }
    use_smallest_cache();
    for (uint64_t round = 0; round < scaled(12, 60, 0); round++) {
        start_over();
        uint64_t bytes = table_bytes[round % scaled(3, COUNT_OF(table_bytes), 0)];
        style.plain = round % 2;
        check(bytes, bytes / 8 + PICK_FROM(0, 1, pick(20000)));
        EXPECT(gpucoll_context_scratch_peak(ctx) > 0);
    }
}

START_TEST(scattered_gather_goes_by_slices) {
    expect_slices(check_scattered_gather);
}
END_TEST

START_TEST(scattered_writes_go_by_slices) {
    expect_slices(check_scattered_writes);
}
END_TEST

START_TEST(negative_zero_is_a_false_flag) {
    enum { N = 300 };
    for (gpucoll_type type = GPUCOLL_F32; type <= GPUCOLL_BF16; type++) {
        start_over();
        struct array *flags = blank(type, N), *out = blank(GPUCOLL_U32, 1);
        for (uint64_t i = 0; i < N; i++) {
            put(flags, i, from_double(type, i == 77 ? -1 : -0.0));
        }
        CALL(gpucoll_select(ctx, gpucoll_counting(GPUCOLL_U32, NULL, NULL, N), flags->span,
                            out->span, NULL));
        WANT(out, 77);
        VERIFY();
    }
}
END_TEST

MODULE_SUITE(move, negative_zero_is_a_false_flag, empty_select_writes_its_count,
             live_select_counts_to_the_host, flag_bytes_above_one_are_true, bad_index_reads_zero,
             lowest_integer_over_minus_one_wraps, largest_record_moves,
             scattered_gather_goes_by_slices, scattered_writes_go_by_slices,
             zip_has_every_operator_and_type, scatter_reduce_has_every_operator_and_type)
