/* The jobs that sort keys, and search sorted ones. */
#ifndef GC_OPS_JOBS_SORT_H
#define GC_OPS_JOBS_SORT_H

#include "ops/family.h"

/* A stable sort of `keys` into `sorted`. If `moved` is given, its elements of 4 or 8 bytes get each
 * key's element of `payload`, or its place in `keys` if there is none. With `drops_keys`, `sorted`
 * is only room to work in.
 *
 * If `bounded`, `moved` is given, `sorted` is unsigned, and keys have any index type. Those that
 * are not below `limit` are dropped with the fault that gc_miss gives, and `*count` gets the number
 * kept. Otherwise keys have the type of `sorted`, and there is no count. Elements of the outputs
 * past those kept stay as they were.
 *
 * A bounded sort may have `starts` and `sizes`. They get the place and the length of the run of
 * each key below `limit`. It may also have a `home`, which gets the elements of `moved` in its
 * place if it holds them all. */
typedef struct gc_sort_job {
    gc_array keys;
    gc_length length;
    bool bounded;
    bool drops_keys;
    uint64_t limit;
    const void *payload;
    gc_array sorted;
    gc_array moved;
    uint64_t *count;
    uint64_t *starts;
    uint64_t *sizes;
    gc_array home;
} gc_sort_job;

/* out[i] is the first place of queries[i] in `sorted`, or no index. The two have one type. */
typedef struct gc_search_job {
    gc_array sorted;
    gc_length sorted_length;
    gc_array queries;
    gc_length length;
    gc_array out;
} gc_search_job;

#define GC_SORT_OPERATIONS(X)                                                                      \
    X(sort, gc_sort_job)                                                                           \
    X(search, gc_search_job)

typedef struct gc_sort_ops {
    GC_SORT_OPERATIONS(GC_ENTRY)
} gc_sort_ops;

#endif
