#include "renumber.h"

#include "common.h"

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Keys go in by batches that cannot overflow, so memory follows the number of distinct ones. */
gpucoll_hashset *distinct_keys(gpucoll_context *ctx, gpucoll_span keys) {
    gpucoll_hashset *set;
    gpucoll_usage usage = {.capacity = least(2 * keys.count, 1 << 20)};
    must(gpucoll_hashset_create(ctx, keys.type, usage.capacity, &set));
    for (uint64_t done = 0, step; done < keys.count; done += step) {
        step = least(usage.capacity / 2, keys.count - done);
        if (usage.used + step > usage.capacity)
            must(gpucoll_hashset_resize(set, least(2 * usage.capacity, UINT32_MAX - 1)));
        must(gpucoll_hashset_insert_batch(set, gpucoll_slice(keys, done, step), GPUCOLL_NONE,
                                          GPUCOLL_NONE));
        must(gpucoll_hashset_usage(set, &usage));
    }
    must(gpucoll_context_sync(ctx));
    must(gpucoll_hashset_resize(set, usage.used));
    return set;
}

gpucoll_span renumber(gpucoll_context *ctx, const gpucoll_hashset *distinct, gpucoll_span keys) {
    gpucoll_span numbers = new_array(ctx, GPUCOLL_U32, keys.count);
    must(gpucoll_hashset_find_batch(distinct, keys, numbers));
    return numbers;
}
