/* The jobs that sort keys, find the first few, and search sorted ones. */
#ifndef GC_OPS_JOBS_SORT_H
#define GC_OPS_JOBS_SORT_H

#include "ops/family.h"
#include "ops/keys.h"
#include "ops/segments.h"

/* A stable sort of `keys` into `sorted`. If `moved` is given, its elements of 4 or 8 bytes get each
 * key's element of `payload`, or its place in `keys` if there is none. With `drops_keys`, `sorted`
 * is only room to work in.
 *
 * If `bounded`, `moved` is given, `sorted` is unsigned, and keys have any index type. Those that
 * are not below `limit` are dropped with the fault that gc_miss gives, and `*count` gets the number
 * kept. Otherwise keys are numbers of the type of `sorted`, there is no count, and the sort may be
 * `descending`, or by segments if it has no `payload`. Elements of the outputs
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
    bool descending;
    gc_segments segments;
    uint64_t limit;
    const void *payload;
    gc_array sorted;
    gc_array moved;
    uint64_t *count;
    uint64_t *starts;
    uint64_t *sizes;
    gc_array home;
} gc_sort_job;

/* The first k keys of each segment, and their places. Either output may be left out. A job that
 * `can_top` refuses takes a sort, and then `take_first`. */
typedef struct gc_top_job {
    gc_array keys;
    gc_length length;
    gc_segments segments;
    uint64_t k; /* not 0 */
    bool descending;
    gc_array values;
    gc_array places;
} gc_top_job;

/* Result `rank` of segment s is the key at `place`, or padding if that is no index. */
GC_INLINE void gc_put_top(const gc_top_job *job, uint64_t s, uint64_t rank, uint64_t place) {
    const uint32_t size = gc_size(job->keys.type);
    if (job->values.type) {
        gc_store_bits(job->values.data, size, s * job->k + rank,
                      place < job->keys.count ? gc_load_bits(job->keys.data, size, place) : 0);
    }
    gc_put_index(&job->places, s * job->k + rank, place);
}

/* k items for each offset. `order` holds the places that a sort of the segments gave. */
typedef struct gc_take_job {
    gc_items items;
    gc_top_job top;
    gc_array order;
} gc_take_job;

GC_INLINE gc_fault gc_take_first_item(const gc_take_job *job, uint64_t i, uint64_t n) {
    const uint64_t s = gc_item_element(&job->items, i);
    if (s + 1 < n) {
        const uint64_t rank = i - s * job->top.k;
        const gc_range range = gc_segment(&job->top.segments, s, gc_length_now(&job->top.length));
        gc_put_top(&job->top, s, rank,
                   rank < range.end - range.begin ? gc_index(&job->order, range.begin + rank)
                                                  : GC_NO_INDEX);
    }
    return 0;
}

/* What is left of a partition after its bounded sort: the offsets, and no index in `places` for
 * each of the `bins` that the sort dropped. The offsets are the first items. */
typedef struct gc_bins_job {
    gc_items items;
    gc_array bins;
    const uint64_t *starts;
    const uint64_t *kept;
    gc_array places;
    gc_array offsets;
} gc_bins_job;

GC_INLINE gc_fault gc_close_bins_item(const gc_bins_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t limit = job->offsets.count - 1;
    if (i > limit) {
        if (gc_index(&job->bins, i - limit - 1) >= limit) {
            gc_put_index(&job->places, i - limit - 1, GC_NO_INDEX);
        }
        return 0;
    }
    const uint64_t offset = i < limit ? job->starts[i] : *job->kept;
    gc_put_index(&job->offsets, i, offset);
    return offset > gc_largest_number(job->offsets.type) ? GC_TOO_NARROW : 0;
}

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

/* An item for each query, which looks only at its own row of the keys. */
typedef struct gc_row_search_job {
    gc_items items;
    gc_search_job search;
    gc_key_rule rule;
    uint64_t keys; /* in a row */
    uint64_t queries;
} gc_row_search_job;

GC_INLINE void gc_search_row_sized(uint32_t size, const gc_row_search_job *job, uint64_t i) {
    const gc_search_job *search = &job->search;
    const char *row = (const char *)search->sorted.data + i / job->queries * job->keys * size;
    const uint64_t query = gc_key(job->rule, gc_load_bits(search->queries.data, size, i));
    const uint64_t sought = gc_sought(search->answer, query) & gc_low_bits((uint64_t)8 * size);
    uint64_t place = 0;
    for (uint64_t left = job->keys; left > 1; left -= left / 2) {
        const uint64_t key = gc_key(job->rule, gc_load_bits(row, size, place + left / 2 - 1));
        place += left / 2 & (0 - (uint64_t)(key < sought));
    }
    gc_put_index(&search->out, i,
                 job->keys ? gc_answer_at(search->answer, job->keys, sought, place,
                                          gc_key(job->rule, gc_load_bits(row, size, place)))
                           : gc_answer_of_none(search->answer));
}

GC_INLINE gc_fault gc_search_row_item(const gc_row_search_job *job, uint64_t i, uint64_t n) {
    (void)n;
    GC_BY_SIZE(gc_search_row_sized, gc_size(job->search.sorted.type), job, i);
    return 0;
}

#define GC_SORT_OPERATIONS(X)                                                                      \
    X(sort, gc_sort_job)                                                                           \
    X(top, gc_top_job)                                                                             \
    X(search, gc_search_job)
#define GC_SORT_ITEMS(X)                                                                           \
    X(take_first, gc_take_job) X(close_bins, gc_bins_job) X(search_row, gc_row_search_job)

typedef struct gc_sort_ops {
    GC_SORT_OPERATIONS(GC_ENTRY)
    GC_SORT_ITEMS(GC_ENTRY)
    bool (*can_top)(const struct gc_task *task, const gc_top_job *job);
} gc_sort_ops;

#endif
