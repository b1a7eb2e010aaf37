/* The rules of strided spans. Every trial also gets them among its random arguments. */
#include "support/arguments.h"

/* Column `first` of a matrix that has so many. */
static gpucoll_span column_of(const struct array *matrix, uint64_t first, uint64_t columns) {
    const size_t width = width_of(matrix->type);
    return gpucoll_strided(matrix->type, (char *)matrix->span.data + first * width,
                           matrix->count / columns, columns * width);
}

START_TEST(bad_strides_are_refused) {
    struct array *matrix = ARRAY(I32, 1, 2, 3, 4), *out = blank(GPUCOLL_I32, 2);
    const void *data = matrix->span.data;
    REFUSED("stride 3 less",
            gpucoll_copy(ctx, gpucoll_strided(GPUCOLL_I32, data, 2, 3), out->span));
    REFUSED("stride 6 multiple",
            gpucoll_copy(ctx, gpucoll_strided(GPUCOLL_I32, data, 2, 6), out->span));
    REFUSED("gpucoll_type", gpucoll_copy(ctx, gpucoll_strided(99, data, 2, 8), out->span));
    REFUSED("2^62",
            gpucoll_copy(ctx, gpucoll_strided(GPUCOLL_I32, data, 2, (uint64_t)1 << 62), out->span));
}
END_TEST

START_TEST(other_calls_do_not_write_one) {
    struct array *matrix = ARRAY(I32, 1, 2, 3, 4);
    const gpucoll_span in = SPAN(I32, 9, 8);
    gpucoll_texture *texture = NULL;
    REFUSED("`sorted` strided", gpucoll_sort(ctx, in, column_of(matrix, 0, 2), GPUCOLL_NONE));
    REFUSED("`array` strided", gpucoll_texture_create(ctx, column_of(matrix, 0, 2), &texture));
}
END_TEST

START_TEST(columns_overlap_only_where_they_share_a_byte) {
    struct array *matrix = ARRAY(I32, 1, 2, 3, 4, 5, 6);
    const gpucoll_span left = column_of(matrix, 0, 2), right = column_of(matrix, 1, 2);
    const gpucoll_span pairs = gpucoll_strided(GPUCOLL_RECORD(8), matrix->span.data, 2, 12);
    const gpucoll_span later =
        gpucoll_strided(GPUCOLL_RECORD(8), (int *)matrix->span.data + 1, 1, 12);
    REFUSED("overlaps", gpucoll_copy(ctx, gpucoll_slice(left, 0, 2), gpucoll_slice(left, 1, 2)));
    REFUSED("overlaps", gpucoll_copy(ctx, gpucoll_slice(left, 0, 2), column_of(matrix, 1, 3)));
    REFUSED("overlaps", gpucoll_copy(ctx, left, gpucoll_slice(matrix->span, 0, 3)));
    REFUSED("overlaps", gpucoll_copy(ctx, gpucoll_slice(pairs, 0, 1), later));
    CALL(gpucoll_copy(ctx, left, right));
    WANT(matrix, 1, 1, 3, 3, 5, 5);
    VERIFY();
    CALL(gpucoll_copy(ctx, gpucoll_map_int(right, GPUCOLL_OP_MUL, 10), right));
    WANT(matrix, 1, 10, 3, 30, 5, 50);
    VERIFY();
    CALL(gpucoll_copy(ctx, gpucoll_slice(right, 2, 1), gpucoll_slice(matrix->span, 2, 1)));
    WANT(matrix, 1, 10, 50, 30, 5, 50);
    VERIFY();
}
END_TEST

SUITE(EVERYWHERE, bad_strides_are_refused, other_calls_do_not_write_one,
      columns_overlap_only_where_they_share_a_byte)
