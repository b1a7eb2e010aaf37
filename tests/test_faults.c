/* A fault's message names the argument and the limit that it broke, from a sync too. */
#include "trials/trials.h"

#include <string.h>

#define NONE GPUCOLL_NONE
#define REPORT GPUCOLL_BOUNDS_REPORT

static void expect_message(int line, gpucoll_status status, gpucoll_status fault,
                           const char *argument, const char *limit) {
    check_status(__FILE__, line, "the call", status ? status : gpucoll_context_sync(ctx), fault);
    const char *message = gpucoll_last_error();
    if (!strstr(message, argument) || strcmp(strrchr(message, ' ') + 1, limit) != 0) {
        report(__FILE__, line, "\"%s\" does not name %s and %s", message, argument, limit);
    }
}
#define NAMES(fault, argument, limit, call)                                                        \
    expect_message(__LINE__, call, GPUCOLL_ERROR_##fault, "`" argument "`", #limit)

START_TEST(calls_on_arrays) {
    gpucoll_span in = SPAN(I32, 0, 7, 1), table = SPAN(I32, 4, 5, 6), out = ROOM(I32, 3);
    NAMES(OUT_OF_RANGE, "indices", 3, gpucoll_gather(ctx, table, in, REPORT, out));
    NAMES(OUT_OF_RANGE, "indices", 5, gpucoll_scatter(ctx, table, in, ROOM(I32, 5)));
    NAMES(OUT_OF_RANGE, "b", 0, gpucoll_zip(ctx, table, GPUCOLL_OP_DIV, in, out));
    NAMES(OUT_OF_RANGE, "b", 32, gpucoll_zip(ctx, table, GPUCOLL_OP_SHL, SPAN(I32, 40), out));
    NAMES(OUT_OF_RANGE, "offsets", 3,
          gpucoll_scan_segments(ctx, in, SPAN(U32, 0, 2), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, NONE,
                                out, NONE));
    NAMES(OVERFLOW, "out", 2, gpucoll_select(ctx, in, table, ROOM(I32, 2), NULL));
    NAMES(OVERFLOW, "heads", 2, gpucoll_runs(ctx, in, ROOM(I32, 2), ROOM(I32, 4), NONE, NULL));
    NAMES(OVERFLOW, "offsets", 3, gpucoll_runs(ctx, in, out, ROOM(I32, 3), NONE, NULL));
    NAMES(OVERFLOW, "ranks", 3, gpucoll_repeat(ctx, in, ROOM(I32, 8), out, NULL));
    NAMES(OVERFLOW, "ranks", 2147483647, gpucoll_repeat(ctx, SPAN(U32, -1), NONE, out, NULL));
    NAMES(OUT_OF_RANGE, "sizes", 0, gpucoll_repeat(ctx, SPAN(I32, -2), out, NONE, NULL));
}
END_TEST

START_TEST(the_lookup_at_fault_is_told_from_the_others) {
    gpucoll_span good = gpucoll_lookup(SPAN(I32, 0, 1, 2, 3), SPAN(I32, 0, 1), REPORT);
    gpucoll_span bad = gpucoll_lookup(SPAN(I32, 0), good, REPORT), out = ROOM(I32, 2);
    NAMES(OUT_OF_RANGE, "a", 1, gpucoll_zip(ctx, bad, GPUCOLL_OP_ADD, good, out));
    NAMES(OUT_OF_RANGE, "b", 1, gpucoll_zip(ctx, good, GPUCOLL_OP_ADD, bad, out));
    NAMES(OUT_OF_RANGE, "in", 1, gpucoll_scatter(ctx, bad, good, out));
}
END_TEST

START_TEST(calls_on_containers) {
    gpucoll_bitset *set = NULL;
    gpucoll_vecarray *array = NULL;
    gpucoll_fixedvec *vec = NULL;
    gpucoll_hashset *keys = NULL;
    OK(gpucoll_hashset_create(ctx, GPUCOLL_I32, 1, &keys));
    OK(gpucoll_bitset_create(ctx, 4, &set));
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_I32, 3, 9, &array));
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_I32, 6, 1, &vec));
    gpucoll_span far = SPAN(I32, 0, 7), near = SPAN(I32, 1, 1);
    NAMES(OUT_OF_RANGE, "indices", 4, gpucoll_bitset_set_batch(set, far, NONE));
    NAMES(OVERFLOW, "set", 5, gpucoll_bitset_claim_batch(set, ROOM(U32, 5), NULL));
    NAMES(OVERFLOW, "out", 2, gpucoll_bitset_to_indices(set, ROOM(U32, 2), NULL));
    NAMES(OUT_OF_RANGE, "ids", 3, gpucoll_vecarray_alloc_batch(array, far, near, NONE));
    NAMES(OUT_OF_RANGE, "sizes", 0,
          gpucoll_vecarray_alloc_batch(array, near, SPAN(I32, 1, -2), NONE));
    NAMES(OUT_OF_RANGE, "sizes", 3,
          gpucoll_vecarray_alloc_batch(array, NONE, SPAN(I32, 0, 0, 0, 0), NONE));
    NAMES(OUT_OF_RANGE, "values", 2,
          gpucoll_vecarray_assign_batch(array, NONE, SPAN(I32, 3), near));
    NAMES(OVERFLOW, "owners", 2,
          gpucoll_vecarray_expand(array, NONE, ROOM(I32, 9), ROOM(I32, 2), NONE, NULL));
    NAMES(OVERFLOW, "array", 9, gpucoll_vecarray_alloc_batch(array, NONE, far, NONE));
    NAMES(OUT_OF_RANGE, "keys", 3, gpucoll_vecarray_group(array, far, near));
    NAMES(OUT_OF_RANGE, "ids", 6, gpucoll_fixedvec_push_batch(vec, far, near, NONE, NONE));
    NAMES(OVERFLOW, "vec", 1, gpucoll_fixedvec_push_batch(vec, near, near, NONE, NONE));
    NAMES(OVERFLOW, "keys", 1, gpucoll_hashset_insert_batch(keys, far, NONE, NONE));
    gpucoll_hashset_destroy(keys);
    gpucoll_bitset_destroy(set);
    gpucoll_vecarray_destroy(array);
    gpucoll_fixedvec_destroy(vec);
}
END_TEST

START_TEST(a_queued_fault_keeps_its_own_limit) {
    gpucoll_span in = SPAN(I32, 5), out = ROOM(I32, 1), longer = ROOM(I32, 9);
    const gpucoll_status first = gpucoll_scatter(ctx, in, in, out);
    OK(gpucoll_scatter(ctx, in, in, longer));
    NAMES(OUT_OF_RANGE, "indices", 1, first);
}
END_TEST

SUITE(EACH_BACKEND | 1 << ON_HOST, calls_on_arrays, the_lookup_at_fault_is_told_from_the_others,
      calls_on_containers, a_queued_fault_keeps_its_own_limit)
