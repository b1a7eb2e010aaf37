#include "renumber.h"

#include "common.h"

gpucoll_hashset *distinct_keys(gpucoll_context *ctx, gpucoll_span keys) {
    gpucoll_hashset *set;
    gpucoll_usage usage;
    must(gpucoll_hashset_create(ctx, keys.type, 0, &set));
    must(gpucoll_hashset_insert_growing(set, keys, GPUCOLL_NONE, GPUCOLL_NONE));
    must(gpucoll_hashset_usage(set, &usage));
    must(gpucoll_hashset_resize(set, usage.used));
    return set;
}

gpucoll_span renumber(gpucoll_context *ctx, const gpucoll_hashset *distinct, gpucoll_span keys) {
    gpucoll_span numbers = new_array(ctx, GPUCOLL_U32, keys.count);
    must(gpucoll_hashset_find_batch(distinct, keys, numbers));
    return numbers;
}
