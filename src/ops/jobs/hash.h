/* The hash set's jobs. */
#ifndef GC_OPS_JOBS_HASH_H
#define GC_OPS_JOBS_HASH_H

#include "hash/set.h"
#include "ops/family.h"
#include "ops/usage.h"
#include <gpucoll/detail/lanes.h>

#define GC_DID_NOT_FIT UINT64_MAX

/* `insert`, `find` and `erase` do what the public calls say. Only a find needs `ids`, and only an
 * insert has the fields after it. */
typedef struct gc_hash_job {
    gpucoll_hashset_view view;
    gc_gaps gaps;
    const void *keys;
    gc_length length;
    gc_array ids;
    uint8_t *fresh;
    bool may_have_gaps;
    /* If given, the insert is an attempt. This gets the number of keys held, or GC_DID_NOT_FIT, and
     * may lie in the mailbox. Keys that do not fit are then no fault and no refusal, and leave the
     * outputs undefined. */
    uint64_t *outcome;
} gc_hash_job;

GC_INLINE const void *gc_batch_key(const gc_hash_job *job, uint64_t i) {
    return (const char *)job->keys + i * job->view.key_size;
}

/* A long key's neighbours fill the words that it starts and ends in. The length is fixed. */
GC_INLINE bool gc_is_surrounded(const gc_hash_job *job, uint64_t i) {
    return job->view.form == GPUCOLL_DETAIL_HASHED && i > 0 && i + 1 < job->length.bound;
}

GC_INLINE gpucoll_detail_key_reader gc_read_key(const gc_hash_job *job, uint64_t i) {
    return gpucoll_detail_open_key(gc_batch_key(job, i), job->view.key_size,
                                   gc_is_surrounded(job, i));
}

GC_INLINE gpucoll_detail_probe gc_probe_for(const gpucoll_hashset_view *view, const void *key,
                                            bool surrounded) {
    gpucoll_detail_probe probe =
        gpucoll_detail_start_probe(view, key, gpucoll_detail_word_of(view, key, surrounded));
    probe.surrounded = surrounded;
    return probe;
}

GC_INLINE gpucoll_detail_probe gc_batch_probe(const gc_hash_job *job, uint64_t i) {
    return gc_probe_for(&job->view, gc_batch_key(job, i), gc_is_surrounded(job, i));
}

GC_INLINE void gc_put_id(const gc_hash_job *job, uint64_t i, uint64_t id, bool fresh) {
    gc_put_index(&job->ids, i, id);
    if (job->fresh) {
        job->fresh[i] = fresh;
    }
}

/* Two steps make a set of keys by id, with an item for each id. `enter_keys` enters them in an
 * empty table, but for the gaps, and those that the optional `held` leaves out. Of equal keys it
 * enters the first. `count_gaps` then makes gaps of all the rest. */
typedef struct gc_enter_job {
    gc_items items;
    gpucoll_hashset_view view;
    gc_gaps gaps;
    gc_array held;
} gc_enter_job;

GC_INLINE gc_fault gc_enter_keys_item(const gc_enter_job *job, uint64_t id, uint64_t n) {
    const gpucoll_hashset_view *view = &job->view;
    if (id == 0) {
        view->state->used = n;
    }
    const gpucoll_type flag = job->held.type;
    if (flag ? !(gc_load_bits(job->held.data, gc_size(flag), id) & gc_truth_mask(flag))
             : gc_is_gap(&job->gaps, id)) {
        gc_open_gap(&job->gaps, id);
        return 0;
    }
    const uint64_t numbered = gpucoll_detail_numbered(view);
    gpucoll_detail_probe probe = gc_probe_for(view, gpucoll_detail_key_of(view, id), true);
    uint64_t mark;
    for (; (mark = gc_swap_mark(view, probe.at, 0, numbered | id)) != 0;
         gpucoll_detail_step(view, &probe)) {
        /* The slot's word may be still to come. */
        const uint64_t word = gpucoll_detail_load_field(view, probe.at, GPUCOLL_DETAIL_WORD);
        if ((!word || word == probe.word) &&
            gpucoll_detail_same_key(gpucoll_detail_held_key(view, id),
                                    gpucoll_detail_held_key(view, mark ^ numbered))) {
            break;
        }
    }
    if (!mark) {
        gpucoll_detail_store_field(view, probe.at, GPUCOLL_DETAIL_WORD, probe.word);
        return 0;
    }
    for (uint64_t expected = 0; mark != expected && (mark ^ numbered) > id;) {
        expected = mark;
        mark = gc_swap_mark(view, probe.at, expected, numbered | id);
    }
    gc_open_gap(&job->gaps, gc_max(id, mark ^ numbered));
    return GC_BAD_INDEX;
}

GC_INLINE gc_fault gc_count_gaps_item(const gc_enter_job *job, uint64_t id, uint64_t n) {
    (void)n;
    if (gc_is_gap(&job->gaps, id)) {
        gc_put_key(&job->view, id, NULL, false);
        gpucoll_detail_count_one(job->gaps.count);
    }
    return 0;
}

/* An item for each piece, of `unit` bytes, of each id's key. The outputs are optional. */
typedef struct gc_keys_job {
    gc_items items;
    gpucoll_hashset_view view;
    gc_gaps gaps;
    gc_array ids;
    uint32_t unit;
    void *keys;
    uint8_t *held;
} gc_keys_job;

GC_INLINE gc_fault gc_keys_of_ids_item(const gc_keys_job *job, uint64_t item, uint64_t n) {
    (void)n;
    const uint64_t i = gc_item_element(&job->items, item);
    const uint64_t piece = item - i * job->items.pieces;
    const uint64_t id = gc_index(&job->ids, i);
    const bool is_given = id < job->view.state->used;
    if (job->keys) {
        const uint64_t from = is_given ? id * job->items.pieces + piece : 0;
        gc_store_bits(job->keys, job->unit, item,
                      is_given ? gc_load_bits(job->view.keys, job->unit, from) : 0);
    }
    if (job->held && !piece) {
        job->held[i] = is_given && !(*job->gaps.count && gc_is_gap(&job->gaps, id));
    }
    return 0;
}

/* One item. */
typedef struct gc_hashset_usage_job {
    gc_items items;
    gpucoll_hashset_view view;
    gc_gaps gaps;
    gpucoll_usage *out;
} gc_hashset_usage_job;

GC_INLINE gc_fault gc_hashset_usage_item(const gc_hashset_usage_job *job, uint64_t i, uint64_t n) {
    (void)i, (void)n;
    const gpucoll_detail_hashset_state *state = job->view.state;
    gc_put_usage(job->out, 1, job->view.capacity, state->used - *job->gaps.count,
                 gc_max(state->batch_demand, state->used + state->refused_in_views),
                 state->refused_in_batches + state->refused_in_views);
    return 0;
}

#define GC_HASH_OPERATIONS(X)                                                                      \
    X(insert, gc_hash_job)                                                                         \
    X(find, gc_hash_job)                                                                           \
    X(erase, gc_hash_job)
#define GC_HASH_ITEMS(X)                                                                           \
    X(enter_keys, gc_enter_job)                                                                    \
    X(count_gaps, gc_enter_job)                                                                    \
    X(keys_of_ids, gc_keys_job)                                                                    \
    X(hashset_usage, gc_hashset_usage_job)

typedef struct gc_hash_ops {
    GC_HASH_OPERATIONS(GC_ENTRY)
    GC_HASH_ITEMS(GC_ENTRY)
} gc_hash_ops;

#endif
