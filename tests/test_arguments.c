/* A bad argument is refused at once, changes nothing, and is named in the message with its figures.
 */
#include "trials/trials.h"

#include <string.h>

#define NONE GPUCOLL_NONE
#define ADD GPUCOLL_OP_ADD
#define INCLUSIVE GPUCOLL_INCLUSIVE
#define REPORT GPUCOLL_BOUNDS_REPORT

/* NULL data, a count whose bytes overflow, a misaligned address, no type, or a refused span. */
START_TEST(every_span_of_every_call_is_checked) {
    uint64_t refused = 0;
    for (const struct trial *trial = trials; trial < trials + trial_count; trial++) {
        trial->family->prepare(50);
        for (uint64_t round = 0; round < (place == ON_CPU ? 60 : 5); round++) {
            spoil_after(round % 5);
            refused += !run_trial(trial, 50);
            spoil_after(SPOIL_NOTHING);
            trial->family->check();
        }
        trial->family->release();
    }
    EXPECT(refused > trial_count);
}
END_TEST

static void *family_handles;

/* Makes the call with NULL for the context and for both containers. */
static bool without_handles(unsigned attempts, gpucoll_status *status) {
    static gpucoll_context *context;
    static void *containers[2];
    (void)status;
    if (attempts > 0) {
        ctx = context;
        memcpy(family_handles, containers, sizeof containers);
        return false;
    }
    expect_refusal("NULL");
    context = ctx;
    ctx = NULL;
    memcpy(containers, family_handles, sizeof containers);
    memset(family_handles, 0, sizeof containers);
    return true;
}

START_TEST(every_call_refuses_a_null_handle) {
    style.repeatable = true;
    for (const struct trial *trial = trials; trial < trials + trial_count; trial++) {
        family_handles = trial->family->handles;
        unsigned refused = 0;
        /* Some trials pick among calls, and some have none to make on an empty container. */
        for (int round = 0; round < 8; round++) {
            trial->family->prepare(50);
            around_call = without_handles;
            refused += !run_trial(trial, 50);
            around_call = NULL;
            trial->family->check();
        }
        EXPECT(refused > 0);
        trial->family->release();
    }
}
END_TEST

START_TEST(null_pointers) {
    gpucoll_span in = SPAN(U32, 0), out = ROOM(U32, 1);
    REFUSED("`out` NULL", gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, NULL));
    REFUSED("`out` NULL", gpucoll_array_create(ctx, GPUCOLL_U8, 1, NULL));
    REFUSED("`out` NULL", gpucoll_texture_create(ctx, in, NULL));
    REFUSED("`out` NULL", gpucoll_bitset_create(ctx, 1, NULL));
    REFUSED("`out` NULL", gpucoll_vecarray_create(ctx, GPUCOLL_U8, 1, 1, NULL));
    REFUSED("`out` NULL", gpucoll_fixedvec_create(ctx, GPUCOLL_U8, 1, 1, NULL));
    REFUSED("`out` NULL", gpucoll_hashset_create(ctx, GPUCOLL_U8, 1, NULL));

    REFUSED("NULL", gpucoll_context_sync(NULL));
    REFUSED("NULL", gpucoll_context_trim(NULL));
    REFUSED("NULL", gpucoll_context_set_stream(NULL, NULL));
    const gpucoll_span of_null[] = {gpucoll_texture_span(NULL),
                                    gpucoll_bitset_flags(NULL),
                                    gpucoll_bitset_bytes(NULL),
                                    gpucoll_vecarray_slots(NULL),
                                    gpucoll_vecarray_sizes(NULL),
                                    gpucoll_vecarray_arena(NULL),
                                    gpucoll_fixedvec_sizes(NULL),
                                    gpucoll_fixedvec_arena(NULL),
                                    gpucoll_fixedvec_items(NULL, 0),
                                    gpucoll_hashset_keys(NULL),
                                    gpucoll_live(in, NULL),
                                    gpucoll_live_offsets(in, NULL),
                                    gpucoll_constant(GPUCOLL_U32, NULL, 1)};
    for (size_t i = 0; i < COUNT_OF(of_null); i++) {
        REFUSED("`init` NULL", gpucoll_scan(ctx, in, ADD, INCLUSIVE, of_null[i], out, NONE));
    }
}
END_TEST

#define SPAN_REFUSED(words, span) REFUSED("`in` " words, gpucoll_copy(ctx, span, out))

START_TEST(bad_iterators) {
    gpucoll_span in = SPAN(I32, 1, 2, 3), floats = SPAN(F32, 1, 2, 3), out = ROOM(I32, 3);
    gpucoll_span records = gpucoll_array(GPUCOLL_RECORD(4), in.data, 3),
                 live = gpucoll_live(in, SPAN(U64, 1).data);
    const int32_t operands[5] = {0, 32, -1};
    SPAN_REFUSED("GPUCOLL_NONE", NONE);
    SPAN_REFUSED("gpucoll_array 13", gpucoll_array(13, in.data, 3));
    SPAN_REFUSED("4611686018427387905 4",
                 gpucoll_array(GPUCOLL_I32, in.data, ((uint64_t)1 << 62) + 1));
    SPAN_REFUSED("gpucoll_slice 2 3", gpucoll_slice(in, 2, 2));
    SPAN_REFUSED("gpucoll_slice 18446744073709551615", gpucoll_slice(in, 2, UINT64_MAX));
    SPAN_REFUSED("gpucoll_live already", gpucoll_live(live, live.live_count));
    SPAN_REFUSED("gpucoll_constant 17", gpucoll_constant(GPUCOLL_RECORD(17), operands, 3));
    SPAN_REFUSED("gpucoll_counting", gpucoll_counting(records.type, NULL, NULL, 3));
    SPAN_REFUSED("gpucoll_map divide 0", gpucoll_map(in, GPUCOLL_OP_MOD, &operands[0]));
    SPAN_REFUSED("gpucoll_map shift 32", gpucoll_map(in, GPUCOLL_OP_SHL, &operands[1]));
    SPAN_REFUSED("gpucoll_map shift -1", gpucoll_map(in, GPUCOLL_OP_SHR, &operands[2]));
    SPAN_REFUSED("gpucoll_map operand", gpucoll_map(in, ADD, NULL));
    SPAN_REFUSED("gpucoll_map 23", gpucoll_map(in, (gpucoll_op)23, operands));
    SPAN_REFUSED("gpucoll_map floats", gpucoll_map(floats, GPUCOLL_OP_POPCOUNT, NULL));
    SPAN_REFUSED("gpucoll_map records", gpucoll_map(records, GPUCOLL_OP_NEG, NULL));
    SPAN_REFUSED("gpucoll_cast record", gpucoll_cast(records, GPUCOLL_I32));
    SPAN_REFUSED("gpucoll_lookup live", gpucoll_lookup(live, in, REPORT));
    SPAN_REFUSED("gpucoll_lookup iterator",
                 gpucoll_lookup(gpucoll_cast(floats, GPUCOLL_I32), in, REPORT));
    SPAN_REFUSED("gpucoll_lookup F32", gpucoll_lookup(in, floats, REPORT));
    SPAN_REFUSED("gpucoll_lookup 4", gpucoll_lookup(in, in, (gpucoll_bounds)4));
    for (int i = 0; i < 40; i++) {
        in = gpucoll_map(in, GPUCOLL_OP_NEG, NULL);
    }
    SPAN_REFUSED("chain", in);
}
END_TEST

START_TEST(bad_types_and_values) {
    gpucoll_span in = SPAN(U32, 0, 1, 2), floats = SPAN(F32, 1, 2, 3), shorts = SPAN(U16, 0, 1, 2);
    gpucoll_span out = ROOM(U32, 3), wide = ROOM(U64, 3), flags = ROOM(U8, 3),
                 float_out = ROOM(F32, 3);
    gpucoll_span records = gpucoll_array(GPUCOLL_RECORD(4), in.data, 3), made;
    gpucoll_context *no_context;
    REFUSED("`backend` 3", gpucoll_context_create((gpucoll_backend)3, 0, &no_context));
    REFUSED("`type` 13", gpucoll_array_create(ctx, 13, 1, &made));
    REFUSED("`out` U64 U32", gpucoll_copy(ctx, in, wide));
    REFUSED("`out` iterator", gpucoll_copy(ctx, in, gpucoll_map(out, GPUCOLL_OP_NEG, NULL)));
    REFUSED("`b` F32 U32", gpucoll_zip(ctx, in, ADD, floats, out));
    REFUSED("`out` U32 U8", gpucoll_zip(ctx, in, GPUCOLL_OP_LT, in, out));
    REFUSED("`op` 19", gpucoll_zip(ctx, in, GPUCOLL_OP_NEG, in, out));
    REFUSED("`op` floats", gpucoll_zip(ctx, floats, GPUCOLL_OP_MOD, floats, float_out));
    REFUSED("`indices` U16", gpucoll_gather(ctx, in, shorts, REPORT, out));
    REFUSED("`bounds` -1", gpucoll_gather(ctx, in, in, (gpucoll_bounds)-1, out));
    REFUSED("`table` live", gpucoll_gather(ctx, gpucoll_live(in, wide.data), in, REPORT, out));
    REFUSED("`indices` F32", gpucoll_scatter(ctx, in, floats, out));
    REFUSED("`in` U16", gpucoll_scatter_reduce(ctx, shorts, in, ADD, ROOM(U16, 3)));
    REFUSED("`op` 8", gpucoll_scatter_reduce(ctx, in, in, GPUCOLL_OP_SUB, out));
    REFUSED("`flags` record", gpucoll_select(ctx, in, records, out, NULL));
    REFUSED("`keys` record", gpucoll_sort(ctx, records, NONE, out));
    REFUSED("`order` 2", gpucoll_sort_segments(ctx, in, NONE, (gpucoll_order)2, out, NONE));
    REFUSED("`values` U32 F32", gpucoll_top(ctx, floats, NONE, 1, GPUCOLL_ASCENDING, out, NONE));
    REFUSED("`in` U16", gpucoll_scatter_reduce_rows(ctx, shorts, 1, in, ADD, ROOM(U16, 3)));
    REFUSED("`out` F32 U32", gpucoll_scatter_reduce_rows(ctx, in, 1, in, ADD, float_out));
    REFUSED("`op` MIN MAX", gpucoll_arg_rows(ctx, in, 1, NONE, in, ADD, NONE, out));
    REFUSED("`a` U32 float", gpucoll_dot_rows(ctx, in, NONE, in, NONE, 1, 1, out));
    REFUSED("`b` U32 F32", gpucoll_dot_rows(ctx, floats, NONE, in, NONE, 1, 1, float_out));
    REFUSED("`out` U32 F32", gpucoll_dot_rows(ctx, floats, NONE, floats, NONE, 1, 1, out));
    REFUSED("`heads` 2 `width` 3",
            gpucoll_dot_rows(ctx, floats, NONE, floats, NONE, 3, 2, float_out));
    REFUSED("`a` 1 `b_indices` 3",
            gpucoll_dot_rows(ctx, floats, NONE, floats, in, 3, 1, float_out));
    REFUSED("`b` U32 float", gpucoll_scan_affine_rows(ctx, in, in, 1, NONE, NONE, 0, out));
    REFUSED("`a` 2 3",
            gpucoll_scan_affine_rows(ctx, SPAN(F32, 1, 2), floats, 1, NONE, NONE, 0, float_out));
    REFUSED("`init` 3 2 segment",
            gpucoll_scan_affine_rows(ctx, floats, floats, 1, in, in, 0, float_out));
    REFUSED("`a` overlaps", gpucoll_scan_affine_rows(ctx, gpucoll_slice(float_out, 0, 1), floats, 1,
                                                     NONE, NONE, 0, float_out));
    REFUSED("`op` `weights`", gpucoll_reduce_rows(ctx, in, 1, NONE, in, in, GPUCOLL_OP_MAX, out));
    REFUSED("`in` live `indices`",
            gpucoll_reduce_rows(ctx, gpucoll_live(in, wide.data), 1, in, NONE, in, ADD, out));
    REFUSED("`out` F16", gpucoll_scan_affine(ctx, in, in, NONE, NONE, ROOM(F16, 3)));
    REFUSED("`out`", gpucoll_scan_affine(ctx, in, in, NONE, NONE, NONE));
    REFUSED("`queries` U64 U32", gpucoll_search(ctx, in, wide, out));
    REFUSED("`sorted` record", gpucoll_search_bound(ctx, records, records, GPUCOLL_LEFT, out));
    REFUSED("`side` 2", gpucoll_search_bound(ctx, in, in, (gpucoll_side)2, out));
    REFUSED("`heads` U64 U32", gpucoll_runs(ctx, in, wide, NONE, NONE, NULL));
    REFUSED("`offsets` F32", gpucoll_runs(ctx, in, NONE, float_out, NONE, NULL));
    REFUSED("`sizes` F32", gpucoll_repeat(ctx, floats, out, NONE, NULL));
    REFUSED("`out` U8", gpucoll_scan(ctx, in, ADD, INCLUSIVE, NONE, flags, NONE));
    REFUSED("`totals` U64 U32", gpucoll_scan(ctx, in, ADD, INCLUSIVE, NONE, out, wide));
    REFUSED("`mode` 2", gpucoll_scan(ctx, in, ADD, (gpucoll_scan_mode)2, NONE, out, NONE));
    REFUSED("`op` floats", gpucoll_scan(ctx, in, GPUCOLL_OP_XOR, INCLUSIVE, NONE, float_out, NONE));
    REFUSED("`init` live", gpucoll_scan(ctx, in, ADD, INCLUSIVE,
                                        gpucoll_live(SPAN(U32, 1), wide.data), out, NONE));
    REFUSED("`op` 99", gpucoll_reduce(ctx, in, (gpucoll_op)99, out));
    REFUSED("`in` record", gpucoll_reduce(ctx, records, ADD, out));
    REFUSED("`width` 0", gpucoll_scan_groups(ctx, in, 0, ADD, INCLUSIVE, NONE, out, NONE));
    REFUSED("`width` 48", gpucoll_scan_groups(ctx, in, 48, ADD, INCLUSIVE, NONE, out, NONE));
    REFUSED("`width` 2048", gpucoll_vote_groups(ctx, in, 2048, GPUCOLL_VOTE_ANY, flags));
    REFUSED("`vote` 2", gpucoll_vote_groups(ctx, in, 2, (gpucoll_vote)2, flags));
}
END_TEST

START_TEST(bad_lengths) {
    gpucoll_span in = SPAN(U32, 0, 1, 2), two = SPAN(U32, 0, 3), out = ROOM(U32, 3),
                 small = ROOM(U32, 2), none = ROOM(U32, 0);
    REFUSED("`out` 2 3", gpucoll_copy(ctx, in, small));
    REFUSED("`out` 2 3", gpucoll_copy(ctx, gpucoll_live(in, SPAN(U64, 1).data), small));
    REFUSED("`b` 2 3 `a`", gpucoll_zip(ctx, in, ADD, two, out));
    REFUSED("`a` 1 `b` 3", gpucoll_zip(ctx, gpucoll_slice(in, 0, 1), ADD, in, out));
    REFUSED("`sorted` 3 `rows` 2", gpucoll_search_rows(ctx, in, two, 2, out));
    REFUSED("`queries` 3 `rows` 2", gpucoll_search_bound_rows(ctx, two, in, 2, GPUCOLL_LEFT, out));
    REFUSED("`sorted` 2 `rows` 0", gpucoll_search_rows(ctx, two, two, 0, out));
    REFUSED("`sorted` live",
            gpucoll_search_rows(ctx, gpucoll_live(two, SPAN(U64, 1).data), two, 2, out));
    REFUSED("`out` 2 3", gpucoll_gather(ctx, two, in, REPORT, small));
    REFUSED("`indices` 2 3", gpucoll_scatter(ctx, in, two, out));
    REFUSED("`flags` 2 3", gpucoll_select(ctx, in, two, out, NULL));
    REFUSED("`order` 2 3", gpucoll_sort(ctx, in, out, small));
    REFUSED("`places` 3 4", gpucoll_top(ctx, in, in, 2, GPUCOLL_ASCENDING, NONE, out));
    REFUSED("`values` 3", gpucoll_top(ctx, in, in, 1ULL << 63, GPUCOLL_ASCENDING, out, NONE));
    REFUSED("`width` 0", gpucoll_reduce_rows(ctx, in, 0, NONE, NONE, two, ADD, out));
    REFUSED("`in` 3 `width` 2", gpucoll_reduce_rows(ctx, in, 2, NONE, NONE, two, ADD, small));
    REFUSED("`weights` 2 3", gpucoll_reduce_rows(ctx, in, 1, NONE, two, two, ADD, out));
    REFUSED("`weights` 2 `width` 3", gpucoll_reduce_rows(ctx, in, 3, NONE, two, two, ADD, out));
    REFUSED("`out` 2 4", gpucoll_reduce_rows(ctx, two, 2, NONE, NONE, in, ADD, small));
    REFUSED("`out` 3 `width` 2", gpucoll_scatter_reduce_rows(ctx, two, 2, SPAN(U32, 0), ADD, out));
    REFUSED("`indices` 2 1", gpucoll_scatter_reduce_rows(ctx, two, 2, two, ADD, small));
    REFUSED("`a` 2 3", gpucoll_scan_affine(ctx, two, in, NONE, NONE, out));
    REFUSED("`out` 2 3", gpucoll_search(ctx, two, in, small));
    REFUSED("`out` I32 4294967296",
            gpucoll_search(ctx, gpucoll_counting(GPUCOLL_U32, NULL, NULL, 1ULL << 32), in,
                           ROOM(I32, 3)));
    const gpucoll_span many = gpucoll_counting(GPUCOLL_U32, NULL, NULL, 1ULL << 32);
    REFUSED("`out` U32 4294967296", gpucoll_search_bound(ctx, many, in, GPUCOLL_LEFT, out));
    REFUSED("`owners` 2 3", gpucoll_runs(ctx, in, NONE, NONE, small, NULL));
    REFUSED("`owners` U32 4294967296", gpucoll_repeat(ctx, many, out, NONE, NULL));
    REFUSED("`init` 2 1", gpucoll_scan(ctx, in, ADD, INCLUSIVE, two, out, NONE));
    REFUSED("`total` 0 1", gpucoll_reduce(ctx, in, ADD, none));
    REFUSED("`totals` 2 3", gpucoll_scan_groups(ctx, in, 1, ADD, INCLUSIVE, NONE, out, small));
    REFUSED("`totals` 0 1", gpucoll_scan_segments(ctx, in, two, ADD, INCLUSIVE, NONE, out, none));
    REFUSED("`offsets` 0", gpucoll_scan_segments(ctx, none, none, ADD, INCLUSIVE, NONE, out, NONE));
    REFUSED("`out` 1 2", gpucoll_vote_groups(ctx, in, 2, GPUCOLL_VOTE_ALL, ROOM(U8, 1)));
}
END_TEST

START_TEST(overlaps) {
    gpucoll_span all = SPAN(U64, 0, 1, 2, 3), other = SPAN(U64, 0, 1, 2);
    gpucoll_span head = gpucoll_slice(all, 0, 3), tail = gpucoll_slice(all, 1, 3);
    REFUSED("`out` `in` 24", gpucoll_copy(ctx, head, tail));
    REFUSED("`out` `in`", gpucoll_copy(ctx, gpucoll_cast(head, GPUCOLL_U32),
                                       gpucoll_array(GPUCOLL_U32, all.data, 3)));
    REFUSED("`out` `in`", gpucoll_copy(ctx, gpucoll_lookup(other, head, REPORT), head));
    REFUSED("`out` `in`", gpucoll_copy(ctx, gpucoll_lookup(head, other, REPORT), head));
    REFUSED("`out` live", gpucoll_copy(ctx, gpucoll_live(other, tail.data), head));
    REFUSED("`out` `b`", gpucoll_zip(ctx, other, ADD, gpucoll_slice(all, 0, 1), head));
    REFUSED("`out` `table`", gpucoll_gather(ctx, head, other, REPORT, head));
    REFUSED("`out` `indices`", gpucoll_gather(ctx, other, head, REPORT, head));
    REFUSED("`out` `in`", gpucoll_scatter(ctx, head, other, head));
    REFUSED("`out` `in`", gpucoll_select(ctx, head, other, head, NULL));
    REFUSED("`count` `out`", gpucoll_select(ctx, other, other, head, tail.data));
    REFUSED("`sorted` `keys`", gpucoll_sort(ctx, head, head, NONE));
    REFUSED("`heads` `in`", gpucoll_runs(ctx, head, head, NONE, NONE, NULL));
    REFUSED("`owners` `ranks`", gpucoll_repeat(ctx, other, head, tail, NULL));
    REFUSED("`out` `totals`", gpucoll_scan(ctx, other, ADD, INCLUSIVE, NONE, head, tail));
    REFUSED("`out` `init`",
            gpucoll_scan(ctx, other, ADD, INCLUSIVE, gpucoll_slice(all, 0, 1), head, NONE));
    REFUSED("`total` `in`", gpucoll_reduce(ctx, head, ADD, head));
}
END_TEST

START_TEST(bad_bitset_arguments) {
    gpucoll_context *other = new_context();
    gpucoll_bitset *set = NULL, *longer = NULL, *foreign = NULL;
    OK(gpucoll_bitset_create(ctx, 37, &set));
    OK(gpucoll_bitset_create(ctx, 38, &longer));
    OK(gpucoll_bitset_create(other, 37, &foreign));
    gpucoll_span in = SPAN(U32, 0, 1, 2), out = ROOM(U32, 3), bytes = gpucoll_bitset_bytes(set);
    uint64_t count;
    REFUSED("`begin` 5 4", gpucoll_bitset_fill(set, 5, 4, GPUCOLL_FILL_SET));
    REFUSED("`end` 38 37", gpucoll_bitset_count_range(set, 0, 38, &count));
    REFUSED("`how` 3", gpucoll_bitset_fill(set, 0, 4, (gpucoll_fill)3));
    REFUSED("`count` NULL", gpucoll_bitset_count(set, NULL));
    REFUSED("`dst` `src`", gpucoll_bitset_copy(set, set));
    REFUSED("`dst` NULL", gpucoll_bitset_copy(NULL, set));
    REFUSED("37 38", gpucoll_bitset_copy(set, longer));
    REFUSED("37 38", gpucoll_bitset_copy(foreign, longer));
    REFUSED("`b` 37 38", gpucoll_bitset_combine(set, set, GPUCOLL_OP_OR, longer, NULL));
    REFUSED("`dst` contexts", gpucoll_bitset_combine(foreign, set, GPUCOLL_OP_OR, set, NULL));
    REFUSED("`op` 0", gpucoll_bitset_combine(set, set, ADD, set, NULL));
    REFUSED("`changed` U32 U8", gpucoll_bitset_set_batch(set, in, out));
    REFUSED("`changed` 2 3", gpucoll_bitset_set_batch(set, in, ROOM(U8, 2)));
    REFUSED("`direction` 2", gpucoll_bitset_find_batch(set, 1, (gpucoll_direction)2, in, out));
    REFUSED("`flags` 3 37", gpucoll_bitset_assign(set, in));
    REFUSED("`bytes` 5 6", gpucoll_bitset_import(set, ROOM(U8, 5), 4));
    REFUSED("`bytes` 18446744073709551615", gpucoll_bitset_import(set, ROOM(U8, 5), UINT64_MAX));
    REFUSED("`out` reading", gpucoll_bitset_test_batch(longer, in, bytes));
    REFUSED("`set` `bytes` overlaps", gpucoll_bitset_import(set, bytes, 0));
    REFUSED("`set` `flags` overlaps", gpucoll_bitset_assign(set, gpucoll_bitset_flags(set)));
    EXPECT_HOLDS(bytes, 0, 0, 0, 0, 0);
    gpucoll_bitset_destroy(set);
    gpucoll_bitset_destroy(longer);
    gpucoll_bitset_destroy(foreign);
    gpucoll_context_destroy(other);
}
END_TEST

START_TEST(bad_vecarray_arguments) {
    gpucoll_vecarray *array = NULL, *floats = NULL;
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, 3, 9, &array));
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_F32, 3, 9, &floats));
    gpucoll_span in = SPAN(U32, 1, 2, 2), two = ROOM(U32, 2), arena = gpucoll_vecarray_arena(array);
    OK(gpucoll_vecarray_alloc_batch(array, NONE, in, NONE));
    REFUSED("`type` 0", gpucoll_vecarray_create(ctx, 0, 1, 1, &array));
    REFUSED("`capacity` 4 5", gpucoll_vecarray_resize(array, 3, 4));
    REFUSED("`dst` `src`", gpucoll_vecarray_copy(array, array));
    REFUSED("`src` F32 U32", gpucoll_vecarray_copy(array, floats));
    REFUSED("`out` NULL", gpucoll_vecarray_usage(array, NULL));
    REFUSED("`slots` 2 3", gpucoll_vecarray_alloc_batch(array, NONE, in, two));
    REFUSED("`sizes` 3 2", gpucoll_vecarray_assign_batch(array, two, in, in));
    REFUSED("`values` U32 F32", gpucoll_vecarray_group(floats, in, in));
    REFUSED("`array` `values` overlaps", gpucoll_vecarray_assign_batch(array, NONE, in, arena));
    REFUSED("`array` `sizes` overlaps",
            gpucoll_vecarray_alloc_batch(array, NONE, gpucoll_vecarray_sizes(array), NONE));
    REFUSED("`offsets` 3 4", gpucoll_vecarray_expand(array, NONE, NONE, NONE, ROOM(U32, 3), NULL));
    REFUSED("`values` overlaps", gpucoll_vecarray_expand(array, NONE, arena, NONE, NONE, NULL));
    REFUSED("`out` reading", gpucoll_copy(ctx, SPAN(U64, 7), gpucoll_vecarray_slots(array)));
    EXPECT_HOLDS(gpucoll_vecarray_sizes(array), 1, 2, 2);
    gpucoll_vecarray_destroy(array);
    gpucoll_vecarray_destroy(floats);
}
END_TEST

START_TEST(bad_fixedvec_arguments) {
    gpucoll_fixedvec *vec = NULL, *floats = NULL;
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 2, 9, &vec));
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_F32, 2, 9, &floats));
    gpucoll_span in = SPAN(U32, 1, 2, 2), two = ROOM(U32, 2);
    OK(gpucoll_fixedvec_push_batch(vec, NONE, in, NONE, NONE));
    REFUSED("`capacity` 2 3", gpucoll_fixedvec_resize(vec, 2, 2));
    REFUSED("`dst` `src`", gpucoll_fixedvec_copy(vec, vec));
    REFUSED("`src` F32 U32", gpucoll_fixedvec_copy(vec, floats));
    REFUSED("`out` NULL", gpucoll_fixedvec_usage(vec, NULL));
    REFUSED("`values` U32 F32", gpucoll_fixedvec_push_batch(floats, NONE, in, NONE, NONE));
    REFUSED("`positions` 2 3", gpucoll_fixedvec_push_batch(vec, NONE, in, NONE, two));
    REFUSED("`vec` `values` overlaps",
            gpucoll_fixedvec_push_batch(vec, NONE, gpucoll_fixedvec_items(vec, 1), NONE, NONE));
    REFUSED("`id` 2", gpucoll_fixedvec_pop_batch(vec, 2, two, NULL));
    REFUSED("`sizes` 3 2", gpucoll_fixedvec_set_sizes(vec, in));
    REFUSED("`ids` gpucoll_fixedvec_items 7",
            gpucoll_fixedvec_expand(vec, gpucoll_fixedvec_items(vec, 7), two, NONE, NONE, NULL));
    EXPECT_HOLDS(gpucoll_fixedvec_sizes(vec), 3, 0);
    gpucoll_fixedvec_destroy(vec);
    gpucoll_fixedvec_destroy(floats);
}
END_TEST

START_TEST(bad_hashset_arguments) {
    gpucoll_hashset *set = NULL, *wide = NULL;
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 3, &set));
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U64, 3, &wide));
    gpucoll_span in = SPAN(U32, 1, 2, 2), out = ROOM(U32, 3), keys = gpucoll_hashset_keys(set);
    OK(gpucoll_hashset_insert_batch(set, in, NONE, NONE));
    REFUSED("`type` 0", gpucoll_hashset_create(ctx, 0, 1, &set));
    REFUSED("`type` F32 integer", gpucoll_hashset_create(ctx, GPUCOLL_F32, 1, &set));
    REFUSED("`type` 65 64", gpucoll_hashset_create(ctx, GPUCOLL_RECORD(65), 1, &set));
    REFUSED("`capacity` 1 2", gpucoll_hashset_resize(set, 1));
    REFUSED("`dst` `src`", gpucoll_hashset_copy(set, set));
    REFUSED("`src` U64 U32", gpucoll_hashset_copy(set, wide));
    REFUSED("`out` NULL", gpucoll_hashset_usage(set, NULL));
    REFUSED("`keys` U32 U64", gpucoll_hashset_find_batch(wide, in, out));
    REFUSED("`ids` GPUCOLL_NONE", gpucoll_hashset_find_batch(set, in, NONE));
    REFUSED("`ids` 2 3", gpucoll_hashset_insert_batch(set, in, ROOM(U32, 2), NONE));
    REFUSED("`fresh` U32 U8", gpucoll_hashset_insert_batch(set, in, NONE, out));
    REFUSED("`ids` `keys`", gpucoll_hashset_insert_batch(set, in, in, NONE));
    REFUSED("`set` `keys` overlaps", gpucoll_hashset_insert_batch(set, keys, NONE, NONE));
    REFUSED("`set` `keys` overlaps", gpucoll_hashset_erase_batch(set, keys, NONE));
    REFUSED("`keys` U32 U64", gpucoll_hashset_insert_growing(wide, in, NONE, NONE));
    REFUSED("`keys` U32 U64", gpucoll_hashset_keys_batch(wide, in, out, NONE));
    REFUSED("`held` U32 U8", gpucoll_hashset_keys_batch(set, in, NONE, out));
    REFUSED("`keys` 4 3", gpucoll_hashset_assign(set, SPAN(U32, 1, 2, 3, 4), NONE));
    REFUSED("`held` `keys` 2 3", gpucoll_hashset_assign(set, in, SPAN(U8, 1, 1)));
    REFUSED("`length` NULL", gpucoll_hashset_length(set, NULL));
    REFUSED("`out` reading", gpucoll_copy(ctx, in, keys));
    EXPECT_HOLDS(keys, 1, 2);
    gpucoll_hashset_destroy(set);
    gpucoll_hashset_destroy(wide);
}
END_TEST

SUITE(EACH_BACKEND, null_pointers, bad_iterators, bad_types_and_values, bad_lengths, overlaps,
      bad_bitset_arguments, bad_vecarray_arguments, bad_fixedvec_arguments, bad_hashset_arguments,
      every_call_refuses_a_null_handle, every_span_of_every_call_is_checked)
