#include "renumber.h"

#include "common.h"

gpucoll_span distinct_keys(gpucoll_context *ctx, gpucoll_span keys) {
    uint64_t n = keys.count, count = 0;
    if (n == 0)
        return new_array(ctx, keys.type, 0);
    gpucoll_span sorted = new_array(ctx, keys.type, n), first = new_array(ctx, GPUCOLL_U8, n);
    must(gpucoll_sort(ctx, keys, sorted, GPUCOLL_NONE));

    /* A key is the first of its run if it differs from the one before. */
    uint8_t yes = 1;
    must(gpucoll_copy(ctx, gpucoll_constant(GPUCOLL_U8, &yes, 1), first));
    must(gpucoll_zip(ctx, gpucoll_slice(sorted, 1, n - 1), GPUCOLL_OP_NE,
                     gpucoll_slice(sorted, 0, n - 1), gpucoll_slice(first, 1, n - 1)));
    must(gpucoll_reduce(ctx, first, GPUCOLL_OP_ADD, gpucoll_array(GPUCOLL_U64, &count, 1)));

    gpucoll_span distinct = new_array(ctx, keys.type, count);
    must(gpucoll_select(ctx, sorted, first, distinct, NULL));
    gpucoll_array_destroy(sorted);
    gpucoll_array_destroy(first);
    return distinct;
}

gpucoll_span renumber(gpucoll_context *ctx, gpucoll_span distinct, gpucoll_span keys) {
    gpucoll_span numbers = new_array(ctx, GPUCOLL_U32, keys.count);
    must(gpucoll_search(ctx, distinct, keys, numbers));
    return numbers;
}
