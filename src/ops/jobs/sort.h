/* The jobs that sort keys, and search sorted ones. */
#ifndef GC_OPS_JOBS_SORT_H
#define GC_OPS_JOBS_SORT_H

#include "ops/family.h"
#include "ops/search.h"

/* A stable sort of `keys` into `sorted`, whose type is U32 or U64. If `moved` is given, its
 * elements of 4 or 8 bytes get each key's element of `payload`, or its place in `keys` if there is
 * none.
 *
 * If `bounded`, keys have any index type, those that are not below `limit` are dropped with the
 * fault that gc_miss gives, and `*count` gets the number kept. Otherwise keys have the type of
 * `sorted`, and there is no count. Elements of the outputs past those kept stay as they were.
 *
 * A bounded sort may have `starts` and `sizes`. They get the place and the length of the run of
 * each key below `limit`, and `sorted` is then only room to work in. It may also have a `home`,
 * which gets the elements of `moved` in its place if it holds them all. */
typedef struct gc_sort_job {
    gc_array keys;
    gc_length length;
    bool bounded;
    uint64_t limit;
    const void *payload;
    gc_array sorted;
    gc_array moved;
    uint64_t *count;
    uint64_t *starts;
    uint64_t *sizes;
    gc_array home;
} gc_sort_job;

/* An item for each query: its first place in `sorted`, or no index. */
typedef struct gc_search_job {
    gc_items items;
    gc_array sorted;
    gc_length sorted_length;
    gc_array queries;
    gc_array out;
} gc_search_job;

GC_INLINE gc_fault gc_search_item(const gc_search_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t sign = (uint64_t)gc_is_signed(job->sorted.type) << 63;
    const uint64_t query = gc_index(&job->queries, i);
    const uint64_t end = gc_length_now(&job->sorted_length);
    const uint64_t place = gc_lower_bound(&job->sorted, sign, 0, end, query);
    const bool found = place < end && gc_index(&job->sorted, place) == query;
    gc_put_index(&job->out, i, found ? place : GC_NO_INDEX);
    return 0;
}

#define GC_SORT_OPERATIONS(X) X(sort, gc_sort_job)
#define GC_SORT_ITEMS(X) X(search, gc_search_job)

typedef struct gc_sort_ops {
    GC_SORT_OPERATIONS(GC_ENTRY)
    GC_SORT_ITEMS(GC_ENTRY)
} gc_sort_ops;

#endif
