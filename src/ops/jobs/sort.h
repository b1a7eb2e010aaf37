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

typedef enum gc_answer {
    GC_FIRST_PLACE, /* or no index */
    GC_KEYS_BELOW,
    GC_KEYS_NOT_ABOVE
} gc_answer;

/* out[i] is the answer for queries[i] in `sorted`. The two have one type of number. */
typedef struct gc_search_job {
    gc_answer answer;
    gc_array sorted;
    gc_length sorted_length;
    gc_array queries;
    gc_length length;
    gc_array out;
} gc_search_job;

/* Every answer comes from the first key that is at least this one. It wraps to 0 if the query is
 * the largest of its width, and then no key is above it. */
GC_INLINE uint64_t gc_sought(gc_answer answer, uint64_t query) {
    return query + (answer == GC_KEYS_NOT_ABOVE);
}

/* For n keys, not 0. `place` is that of the first that is at least `sought`, or else of the last,
 * and `key` is the one there. */
GC_INLINE uint64_t gc_answer_at(gc_answer answer, uint64_t n, uint64_t sought, uint64_t place,
                                uint64_t key) {
    if (answer == GC_FIRST_PLACE) {
        return key == sought ? place : GC_NO_INDEX;
    }
    return key < sought || (answer == GC_KEYS_NOT_ABOVE && !sought) ? n : place;
}

GC_INLINE uint64_t gc_answer_of_none(gc_answer answer) {
    return answer == GC_FIRST_PLACE ? GC_NO_INDEX : 0;
}

#define GC_SORT_OPERATIONS(X)                                                                      \
    X(sort, gc_sort_job)                                                                           \
    X(search, gc_search_job)

typedef struct gc_sort_ops {
    GC_SORT_OPERATIONS(GC_ENTRY)
} gc_sort_ops;

#endif
