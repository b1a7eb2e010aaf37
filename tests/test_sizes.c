/* Sizes past 2^31 and 2^32, with the data made and compared on the GPU. */
#include "trials/trials.h"

#include <stdio.h>
#include <stdlib.h>

/* Long enough that what a select keeps is past the boundary too. */
static const uint64_t sizes[] = {(1ULL << 31) + (1 << 25) + 3, (1ULL << 32) + (1 << 25) + 5};
static const uint64_t period = 251;

static gpucoll_span new_huge(gpucoll_type type, uint64_t n) {
    size_t free_bytes = 0, total_bytes = 0;
    CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
    if (free_bytes < n * width_of(type) + (1 << 30) && !failures()) {
        printf("Skipped: the GPU has only %zu MiB free\n", free_bytes >> 20);
        exit(EXIT_SKIPPED);
    }
    gpucoll_span array = GPUCOLL_NONE;
    note(" %s[%" PRIu64 "]", type_name(type), n);
    OK(gpucoll_array_create(ctx, type, n, &array));
    return array;
}

static gpucoll_span steps(uint64_t first, int64_t step, uint64_t n) {
    return gpucoll_counting(GPUCOLL_U64, &first, &step, n);
}

/* A prime period tells position i from position i + 2^32. */
static gpucoll_span remainders(gpucoll_span positions, uint64_t divisor) {
    return gpucoll_cast(gpucoll_map(positions, GPUCOLL_OP_MOD, &divisor), GPUCOLL_U8);
}

static gpucoll_span new_pattern(uint64_t n) {
    gpucoll_span pattern = new_huge(GPUCOLL_U8, n);
    OK(gpucoll_copy(ctx, remainders(steps(0, 1, n), period), pattern));
    EXPECT_HOLDS(gpucoll_slice(pattern, n - 1, 1), (double)((n - 1) % period));
    return pattern;
}

static uint64_t nonzeros(uint64_t n) {
    return n - (n + period - 1) / period;
}

static void check_huge_scan(uint64_t n) {
    const uint64_t bump = n - 1000;
    gpucoll_span data = new_huge(GPUCOLL_U32, n), total = ROOM(U64, 1);
    OK(gpucoll_copy(ctx, gpucoll_constant(GPUCOLL_U32, &(uint32_t){3}, n), data));
    OK(gpucoll_copy(ctx, SPAN(U32, 10), gpucoll_slice(data, bump, 1)));
    OK(gpucoll_reduce(ctx, data, GPUCOLL_OP_ADD, total));
    EXPECT_HOLDS(total, (double)(3 * n + 7));
    OK(gpucoll_scan(ctx, data, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, data,
                    GPUCOLL_NONE));
    EXPECT_SAME(gpucoll_slice(data, 0, bump), gpucoll_cast(steps(3, 3, bump), GPUCOLL_U32));
    EXPECT_SAME(gpucoll_slice(data, bump, 1000),
                gpucoll_cast(steps(3 * bump + 10, 3, 1000), GPUCOLL_U32));

    gpucoll_span totals = ROOM(U32, 2), ones = gpucoll_constant(GPUCOLL_U32, &(uint32_t){1}, n);
    OK(gpucoll_scan_segments(ctx, ones, SPAN(U64, 0, (double)bump, (double)n), GPUCOLL_OP_ADD,
                             GPUCOLL_EXCLUSIVE, GPUCOLL_NONE, data, totals));
    EXPECT_HOLDS(totals, (uint32_t)bump, 1000);
    EXPECT_SAME(gpucoll_slice(data, 0, bump), gpucoll_counting(GPUCOLL_U32, NULL, NULL, bump));
    EXPECT_SAME(gpucoll_slice(data, bump, 1000), gpucoll_counting(GPUCOLL_U32, NULL, NULL, 1000));
    gpucoll_array_destroy(data);
}

static void check_huge_runs(uint64_t n) {
    const uint64_t runs = (n - 1) / period + 1;
    gpucoll_span positions = steps(0, 1, n), count = ROOM(U64, 1);
    gpucoll_span owners = new_huge(GPUCOLL_U32, n), offsets = new_huge(GPUCOLL_U64, runs + 1);
    gpucoll_span want = gpucoll_cast(gpucoll_map(positions, GPUCOLL_OP_DIV, &period), GPUCOLL_U32);
    gpucoll_span lengths = gpucoll_constant(GPUCOLL_U64, &period, runs);
    OK(gpucoll_repeat(ctx, lengths, owners, GPUCOLL_NONE, count.data));
    EXPECT_STATUS(gpucoll_context_sync(ctx), GPUCOLL_ERROR_OVERFLOW);
    EXPECT_HOLDS(count, (double)(runs * period));
    EXPECT_SAME(owners, want);
    OK(gpucoll_runs(ctx, owners, GPUCOLL_NONE, offsets, GPUCOLL_NONE, count.data));
    EXPECT_HOLDS(count, (double)runs);
    EXPECT_SAME(gpucoll_slice(offsets, 0, runs), steps(0, (int64_t)period, runs));
    EXPECT_HOLDS(gpucoll_slice(offsets, runs, 1), (double)n);
    OK(gpucoll_runs(ctx, owners, GPUCOLL_NONE, gpucoll_array(GPUCOLL_I32, offsets.data, runs + 1),
                    GPUCOLL_NONE, NULL));
    EXPECT_STATUS(gpucoll_context_sync(ctx), GPUCOLL_ERROR_OVERFLOW);
    gpucoll_array_destroy(offsets);
    gpucoll_array_destroy(owners);
}

/* New keys keep coming, past each 2^30 positions too. */
static void check_huge_insert(uint64_t n) {
    const uint64_t burst = 100003, kinds = (n - 1) / burst + 1;
    gpucoll_span want =
        gpucoll_cast(gpucoll_map(steps(0, 1, n), GPUCOLL_OP_DIV, &burst), GPUCOLL_U32);
    gpucoll_span keys = new_huge(GPUCOLL_U16, n), ids = new_huge(GPUCOLL_U32, n);
    gpucoll_hashset *set = NULL;
    OK(gpucoll_copy(ctx, gpucoll_cast(gpucoll_map(want, GPUCOLL_OP_NEG, NULL), GPUCOLL_U16), keys));
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U16, kinds, &set));
    OK(gpucoll_hashset_insert_batch(set, keys, ids, GPUCOLL_NONE));
    EXPECT_SAME(ids, want);
    OK(gpucoll_copy(ctx, gpucoll_constant(GPUCOLL_U32, &(uint32_t){0}, n), ids));
    OK(gpucoll_hashset_find_batch(set, keys, ids));
    EXPECT_SAME(ids, want);
    gpucoll_hashset_destroy(set);
    gpucoll_array_destroy(ids);
    gpucoll_array_destroy(keys);
}

static void check_huge_moves(uint64_t n) {
    gpucoll_span pattern = new_pattern(n), out = new_huge(GPUCOLL_U8, n), count = ROOM(U64, 1);
    OK(gpucoll_select(ctx, pattern, pattern, out, count.data));
    EXPECT_HOLDS(count, (double)nonzeros(n));
    EXPECT_SAME(gpucoll_slice(out, 0, nonzeros(n)),
                gpucoll_map(remainders(steps(0, 1, nonzeros(n)), period - 1), GPUCOLL_OP_ADD,
                            &(uint8_t){1}));
    OK(gpucoll_gather(ctx, pattern, steps(n - 1, -1, n), GPUCOLL_BOUNDS_REPORT, out));
    EXPECT_SAME(out, remainders(steps(n - 1, -1, n), period));
    gpucoll_span last = SPAN(U64, (double)(n - 1));
    OK(gpucoll_scatter(ctx, SPAN(U8, 255), last, pattern));
    OK(gpucoll_gather(ctx, pattern, last, GPUCOLL_BOUNDS_REPORT, out));
    EXPECT_HOLDS(gpucoll_slice(pattern, n - 1, 1), 255);
    EXPECT_HOLDS(gpucoll_slice(out, 0, 1), 255);
    gpucoll_array_destroy(pattern);
    gpucoll_array_destroy(out);
}

/* The table is several times L2, and the high half of a product scatters the indices over it. */
static void check_huge_scattered_gather(uint64_t n) {
    const uint64_t shift = 38, rows = 1ULL << (64 - shift);
    const uint32_t factor = 7;
    gpucoll_span table = new_huge(GPUCOLL_U32, rows), indices = new_huge(GPUCOLL_U32, n);
    gpucoll_span out = new_huge(GPUCOLL_U32, n);
    gpucoll_span squares = gpucoll_map(steps(1, 0x1E3779B97F4A7C15, n), GPUCOLL_OP_SQUARE, NULL);
    OK(gpucoll_copy(ctx, gpucoll_counting(GPUCOLL_U32, NULL, &factor, rows), table));
    OK(gpucoll_copy(ctx, gpucoll_cast(gpucoll_map(squares, GPUCOLL_OP_SHR, &shift), GPUCOLL_U32),
                    indices));
    OK(gpucoll_gather(ctx, table, indices, GPUCOLL_BOUNDS_REPORT, out));
    OK(gpucoll_copy(ctx, gpucoll_map(indices, GPUCOLL_OP_MUL, &factor), indices));
    EXPECT_SAME(out, indices);
    gpucoll_array_destroy(table);
    gpucoll_array_destroy(indices);
    gpucoll_array_destroy(out);
}

static void check_dense_bitset(uint64_t n) {
    gpucoll_span pattern = new_pattern(n), count = ROOM(U64, 1), out = ROOM(U64, 1);
    gpucoll_span clear = new_huge(GPUCOLL_U64, n - nonzeros(n));
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, n, &set));
    OK(gpucoll_bitset_assign(set, pattern));
    EXPECT_SAME(gpucoll_bitset_flags(set), gpucoll_map(pattern, GPUCOLL_OP_NE, &(uint8_t){0}));
    OK(gpucoll_bitset_count(set, count.data));
    EXPECT_HOLDS(count, (double)nonzeros(n));
    OK(gpucoll_bitset_rank_batch(set, SPAN(U64, (double)n), out));
    EXPECT_HOLDS(out, (double)nonzeros(n));
    OK(gpucoll_bitset_select_batch(set, SPAN(U64, (double)nonzeros(n - 1)), out));
    EXPECT_HOLDS(out, (double)(n - 1));
    OK(gpucoll_bitset_claim_batch(set, clear, NULL));
    EXPECT_SAME(clear, steps(0, (int64_t)period, clear.count));
    OK(gpucoll_bitset_combine(NULL, set, GPUCOLL_OP_AND, set, count.data));
    EXPECT_HOLDS(count, (double)n);
    gpucoll_bitset_destroy(set);
    gpucoll_array_destroy(pattern);
    gpucoll_array_destroy(clear);
}

static void check_sparse_bitset(uint64_t n) {
    const double last = (double)(n - 1);
    gpucoll_span out = ROOM(U64, 4), flags = ROOM(U8, 3);
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, n, &set));
    OK(gpucoll_bitset_set_batch(set, SPAN(U64, last, 7, last - 90), flags));
    EXPECT_HOLDS(flags, 1, 1, 1);
    OK(gpucoll_bitset_fill(set, n - 91, n - 88, GPUCOLL_FILL_FLIP));
    OK(gpucoll_bitset_test_batch(set, SPAN(U64, last, last - 90, (double)((n - 1) % (1U << 31))),
                                 flags));
    EXPECT_HOLDS(flags, 1, 0, 0);
    OK(gpucoll_bitset_to_indices(set, out, NULL));
    EXPECT_HOLDS(out, 7, last - 89, last - 88, last);
    OK(gpucoll_bitset_find_batch(set, 1, GPUCOLL_FORWARD, SPAN(U64, 8), out));
    EXPECT_HOLDS(out, last - 89);
    OK(gpucoll_bitset_find_batch(set, 1, GPUCOLL_BACKWARD, SPAN(U64, 6), out));
    EXPECT_HOLDS(out, last);
    EXPECT_STATUS(gpucoll_bitset_to_indices(set, ROOM(I32, 4), NULL),
                  GPUCOLL_ERROR_INVALID_ARGUMENT);
    gpucoll_bitset_destroy(set);
}

/* The updates fall on both sides of 2^31 and of 2^32, as a short batch and as a long one. */
static void check_huge_scatter_reduce(uint64_t n) {
    const uint32_t zero = 0, two = 2;
    const uint64_t stride = 997, updates = n / stride;
    gpucoll_span out = new_huge(GPUCOLL_U32, n), total = ROOM(U64, 1);
    OK(gpucoll_copy(ctx, gpucoll_constant(GPUCOLL_U32, &zero, n), out));
    const gpucoll_span places = steps(n - 1, -(int64_t)stride, updates);
    const gpucoll_span twos = gpucoll_constant(GPUCOLL_U32, &two, updates);
    OK(gpucoll_scatter_reduce(ctx, twos, places, GPUCOLL_OP_ADD, out));
    EXPECT_SAME(gpucoll_lookup(out, places, GPUCOLL_BOUNDS_REPORT), twos);
    OK(gpucoll_scatter_reduce(ctx, SPAN(U32, 5, 7, 9),
                              SPAN(U64, (double)n - 1, (double)n - 2, (double)n - 1),
                              GPUCOLL_OP_ADD, out));
    EXPECT_HOLDS(gpucoll_slice(out, n - 2, 2), 7, 16);
    OK(gpucoll_reduce(ctx, out, GPUCOLL_OP_ADD, total));
    EXPECT_HOLDS(total, (double)(2 * updates + 21));
    gpucoll_array_destroy(out);
}

/* From 2^30 keys on, the counts of a pass have 64 bits. */
START_TEST(sorts) {
    const uint32_t n = (1U << 30) + 12345, last = n - 1, back = UINT32_MAX;
    gpucoll_array_destroy(new_huge(GPUCOLL_U32, 4ULL * n)); /* skips if the scratch cannot fit */
    gpucoll_span sorted = new_huge(GPUCOLL_U32, n);
    OK(gpucoll_sort(ctx, gpucoll_counting(GPUCOLL_U32, &last, &back, n), sorted, GPUCOLL_NONE));
    EXPECT_SAME(sorted, gpucoll_counting(GPUCOLL_U32, NULL, NULL, n));
    gpucoll_array_destroy(sorted);
}
END_TEST

#define AT_EACH_SIZE(name, check)                                                                  \
    START_TEST(name) {                                                                             \
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {                                             \
            start_over();                                                                          \
            check(sizes[i]);                                                                       \
            OK(gpucoll_context_sync(ctx));                                                         \
        }                                                                                          \
    }                                                                                              \
    END_TEST

AT_EACH_SIZE(sparse_bitsets, check_sparse_bitset)
AT_EACH_SIZE(dense_bitsets, check_dense_bitset)
AT_EACH_SIZE(selects_and_gathers, check_huge_moves)
AT_EACH_SIZE(scattered_gathers, check_huge_scattered_gather)
AT_EACH_SIZE(scatter_reduces, check_huge_scatter_reduce)
AT_EACH_SIZE(scans, check_huge_scan)
AT_EACH_SIZE(runs_and_repeats, check_huge_runs)
AT_EACH_SIZE(inserts, check_huge_insert)

SUITE(number_from_environment("GPUCOLL_TEST_SMALL", 0) ? 0 : 1 << ON_DEVICE, sparse_bitsets,
      dense_bitsets, selects_and_gathers, scans, scattered_gathers, scatter_reduces, sorts,
      runs_and_repeats, inserts)
