/* The hash set's jobs. gpucoll/detail/hashset_table.h describes the table. */
#ifndef GC_OPS_JOBS_HASH_H
#define GC_OPS_JOBS_HASH_H

#include "ops/family.h"
#include "ops/usage.h"
#include <gpucoll/detail/hashset_table.h>

/* `insert` and `find` do what the public calls say. `ids` and `fresh` are optional in an insert,
 * and a find has no `fresh`. */
typedef struct gc_hash_job {
    gpucoll_hashset_view view;
    const void *keys;
    gc_length length;
    gc_array ids;
    uint8_t *fresh;
} gc_hash_job;

GC_INLINE const void *gc_batch_key(const gc_hash_job *job, uint64_t i) {
    return (const char *)job->keys + i * job->view.key_size;
}

GC_INLINE gpucoll_detail_probe gc_probe_for(const gpucoll_hashset_view *view, const void *key) {
    return gpucoll_detail_start_probe(view, key, gpucoll_detail_word_of(view, key));
}

GC_INLINE void gc_put_id(const gc_hash_job *job, uint64_t i, uint64_t id, bool fresh) {
    gc_put_index(&job->ids, i, id);
    if (job->fresh) {
        job->fresh[i] = fresh;
    }
}

/* An item for each key that the set holds, which it enters in an empty table. */
typedef struct gc_rehash_job {
    gc_items items;
    gpucoll_hashset_view view;
} gc_rehash_job;

GC_INLINE gc_fault gc_rehash_item(const gc_rehash_job *job, uint64_t id, uint64_t n) {
    (void)n;
    const gpucoll_hashset_view *view = &job->view;
    gpucoll_detail_probe probe = gc_probe_for(view, gpucoll_detail_key_of(view, id));
    while (gpucoll_detail_fill_field(view, probe.at, GPUCOLL_DETAIL_MARK,
                                     gpucoll_detail_numbered(view) | id)) {
        gpucoll_detail_step(view, &probe);
    }
    gpucoll_detail_store_field(view, probe.at, GPUCOLL_DETAIL_WORD, probe.word);
    return 0;
}

/* One item. */
typedef struct gc_hashset_usage_job {
    gc_items items;
    gpucoll_hashset_view view;
    gpucoll_usage *out;
} gc_hashset_usage_job;

GC_INLINE gc_fault gc_hashset_usage_item(const gc_hashset_usage_job *job, uint64_t i, uint64_t n) {
    (void)i, (void)n;
    const gpucoll_detail_hashset_state *state = job->view.state;
    gc_put_usage(job->out, 1, job->view.capacity, state->used,
                 gc_max(state->batch_demand, state->used + state->refused_in_views),
                 state->refused_in_batches + state->refused_in_views);
    return 0;
}

#define GC_HASH_OPERATIONS(X)                                                                      \
    X(insert, gc_hash_job)                                                                         \
    X(find, gc_hash_job)
#define GC_HASH_ITEMS(X)                                                                           \
    X(rehash, gc_rehash_job)                                                                       \
    X(hashset_usage, gc_hashset_usage_job)

typedef struct gc_hash_ops {
    GC_HASH_OPERATIONS(GC_ENTRY)
    GC_HASH_ITEMS(GC_ENTRY)
} gc_hash_ops;

#endif
