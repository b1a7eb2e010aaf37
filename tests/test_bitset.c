#include "trials/trials.h"

static gpucoll_bitset *new_bitset(uint64_t bits) {
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, bits, &set));
    destroy_later(NULL, set);
    return set;
}

static void expect_full(const gpucoll_bitset *set) {
    uint64_t size = gpucoll_bitset_size(set);
    struct array *count = blank(GPUCOLL_U64, 1), *indices = blank(GPUCOLL_U32, 64);
    CALL(gpucoll_bitset_count(set, count->span.data));
    put(count, 0, size);
    VERIFY();
    CALL(gpucoll_bitset_to_indices(set, indices->span, NULL));
    for (uint64_t i = 0; i < size; i++) {
        put(indices, i, i);
    }
    VERIFY();
}

START_TEST(bits_past_the_size_are_not_counted) {
    gpucoll_bitset *flipped = new_bitset(37), *imported = new_bitset(37);
    OK(gpucoll_bitset_fill(flipped, 0, 37, GPUCOLL_FILL_FLIP));
    expect_full(flipped);
    OK(gpucoll_bitset_import(imported, SPAN(U8, 255, 255, 255, 255, 255, 255), 0));
    expect_full(imported);
}
END_TEST

START_TEST(rank_and_select_cross_words) {
    const uint32_t step = 3;
    gpucoll_bitset *set = new_bitset(192);
    OK(gpucoll_bitset_set_batch(set, gpucoll_counting(GPUCOLL_U32, NULL, &step, 64), GPUCOLL_NONE));
    struct array *out = blank(GPUCOLL_U32, 5);
    CALL(gpucoll_bitset_rank_batch(set, SPAN(U32, 63, 64, 127, 128, 192), out->span));
    WANT(out, 21, 22, 43, 43, 64);
    VERIFY();
    CALL(gpucoll_bitset_select_batch(set, SPAN(U32, 21), out->span));
    WANT(out, 63);
    VERIFY();
}
END_TEST

/* Sets that outgrow shared memory and the caches, and few bits under many indices. */
START_TEST(batches_meet_sets_of_every_size) {
    for (uint64_t bits = 100; bits < scaled(1 << 22, 1 << 30, 1 << 26); bits *= 6) {
        prepare_bitsets(bits);
        static const char *const names[] = {"bitset_set", "bitset_reset", "bitset_test"};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            check_trial(trial_named(names[i]), scaled(5003, 1200007, 100003));
        }
    }
    bitset_family.release();
}
END_TEST

/* Stretches from empty to full, as the flags of a slice, with room that may end in any of them. */
START_TEST(select_meets_changing_density) {
    const uint64_t bits = scaled(1200007, 3000017, 1200007);
    for (int round = 0; round < 4; round++) {
        start_over();
        uint8_t *bytes = temporary(bits / 8 + 1, 1);
        uint32_t *places = temporary(bits, sizeof *places), ones = 0;
        const uint64_t first = round ? pick(300) : 0, n = bits - first;
        for (uint64_t i = 0, odds = 1; i < bits; i++) {
            odds = i % 40000 ? odds : DRAW_FROM(1, 2, 15, 17, 100, 900, 1100, 9000, UINT32_MAX);
            if (draw(odds) == 0) {
                bytes[i / 8] |= 1U << i % 8;
                places[ones] = (uint32_t)(i - first);
                ones += i >= first;
            }
        }
        gpucoll_bitset *set = new_bitset(bits);
        OK(gpucoll_bitset_import(set, gpucoll_array(GPUCOLL_U8, bytes, bits / 8 + 1), 0));
        struct array *out = blank(GPUCOLL_U32, round % 2 ? pick(ones) : ones);
        struct array *count = blank(GPUCOLL_U64, 1);
        CALL(gpucoll_select(ctx, gpucoll_counting(GPUCOLL_U32, NULL, NULL, n),
                            gpucoll_slice(gpucoll_bitset_flags(set), first, n), out->span,
                            count->span.data));
        for (uint64_t i = 0; i < out->count; i++) {
            put(out, i, places[i]);
        }
        put(count, 0, ones);
        if (out->count < ones) {
            expect_fault(GPUCOLL_ERROR_OVERFLOW);
        }
        VERIFY();
    }
}
END_TEST

MODULE_SUITE(bitset, select_meets_changing_density, bits_past_the_size_are_not_counted,
             rank_and_select_cross_words, batches_meet_sets_of_every_size)
