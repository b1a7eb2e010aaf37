/* The steps by which many threads insert a batch, and get the ids that a serial loop would.
 *
 *   1. Each key that has no id claims a slot, or meets an equal key's claim. The slot's mark keeps
 *      the earliest position.
 *   2. Once all earlier positions have done so, a key is a first occurrence if the mark is its own.
 *   3. A prefix sum of those gives their ids, which replace the marks.
 *   4. The other occurrences read their ids from there.
 *
 * If more slots were claimed than there is room for, every key then withdraws. */
#ifndef GC_OPS_JOBS_HASH_CLAIMS_H
#define GC_OPS_JOBS_HASH_CLAIMS_H

#include "../hash.h"

/* The claims in a table at one time are among this many positions, which a narrow mark can tell
 * apart. They count from `origin`. */
#define GC_MOST_CLAIMS ((uint64_t)1 << 30)

/* A batch that overflows can fill the table, so after this many slots a claim stops to ask whether
 * it has. */
enum { GC_CLAIM_STEPS = 32 };

typedef enum gc_claim_result { GC_UNFINISHED, GC_CLAIMED, GC_MET } gc_claim_result;

/* Earlier positions have higher marks, and ids have higher ones still. It is its own inverse. */
GC_INLINE uint64_t gc_claim_mark(const gpucoll_hashset_view *view, uint64_t position) {
    return gpucoll_detail_numbered(view) - 1 - position;
}

GC_INLINE uint64_t gc_mark_at(const gpucoll_hashset_view *view, uint64_t at) {
    return gpucoll_detail_load_field(view, at, GPUCOLL_DETAIL_MARK);
}

/* These two return what they found. A host's thread looks first, since its atomics are slow even
 * where they change nothing. */

GC_INLINE uint64_t gc_fill(const gpucoll_hashset_view *view, uint64_t at, int field,
                           uint64_t value) {
    const uint64_t seen = GPUCOLL_DETAIL_PICK(0, gpucoll_detail_load_field(view, at, field));
    return seen ? seen : gpucoll_detail_fill_field(view, at, field, value);
}

GC_INLINE uint64_t gc_raise_mark(const gpucoll_hashset_view *view, uint64_t at, uint64_t mark) {
    void *place = gpucoll_detail_field(view, at, GPUCOLL_DETAIL_MARK);
    if (!gpucoll_detail_is_narrow(view)) {
        return gpucoll_detail_max64((uint64_t *)place, mark);
    }
#ifdef __CUDA_ARCH__
    return atomicMax((uint32_t *)place, (uint32_t)mark);
#else
    uint32_t seen = gpucoll_detail_load32((uint32_t *)place);
    while (seen < mark && !__atomic_compare_exchange_n((uint32_t *)place, &seen, (uint32_t)mark,
                                                       true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
#endif
}

/* Whether the probe's slot, which has its key's hash and some mark, is that key's. An id that does
 * not fit has no key to compare, but then the batch is refused whatever the answer. */
GC_INLINE bool gc_is_slot_of(const gc_hash_job *job, uint64_t origin,
                             const gpucoll_detail_probe *probe) {
    const gpucoll_hashset_view *view = &job->view;
    const uint64_t mark = gpucoll_detail_read_slot(view, probe->at, GPUCOLL_DETAIL_LATEST).mark;
    const uint64_t id = mark ^ gpucoll_detail_numbered(view);
    const bool numbered = id < mark;
    return (numbered && id >= view->capacity) ||
           gpucoll_detail_same_key(probe->key,
                                   numbered ? gpucoll_detail_key_of(view, id)
                                            : gc_batch_key(job, origin + gc_claim_mark(view, mark)),
                                   view->key_size);
}

/* Step 1, for key i. Unless it is unfinished, the probe is then at the key's slot. */
GC_INLINE gc_claim_result gc_claim(const gc_hash_job *job, uint64_t origin, uint64_t i,
                                   gpucoll_detail_probe *probe) {
    const gpucoll_hashset_view *view = &job->view;
    const uint64_t mark = gc_claim_mark(view, i - origin);
    for (int step = 0; step < GC_CLAIM_STEPS; step++, gpucoll_detail_step(view, probe)) {
        const uint64_t word = gc_fill(view, probe->at, GPUCOLL_DETAIL_WORD, probe->word);
        if (word && word != probe->word) {
            continue;
        }
        /* Two long keys may share a hash, and then the first to mark the slot owns it. */
        if (view->form == GPUCOLL_DETAIL_HASHED) {
            if (!gc_fill(view, probe->at, GPUCOLL_DETAIL_MARK, mark)) {
                return GC_CLAIMED;
            }
            if (!gc_is_slot_of(job, origin, probe)) {
                continue;
            }
        }
        return gc_raise_mark(view, probe->at, mark) ? GC_MET : GC_CLAIMED;
    }
    return GC_UNFINISHED;
}

/* Step 3, for a key that has been stored, if it fits. */
GC_INLINE void gc_number_slot(const gpucoll_hashset_view *view, uint64_t at, uint64_t id) {
    gpucoll_detail_store_field(view, at, GPUCOLL_DETAIL_MARK,
                               gpucoll_detail_numbered(view) | gc_min(id, view->capacity));
}

/* Gives key i its outputs for a batch that is refused, and returns whether it is new. The set had
 * `used` keys before.
 *
 * No new slot lies between an old key and its home. So a key that meets a new slot is new, and it
 * empties all new slots up to the next empty one. If another thread has emptied that, then that
 * thread goes on from there, so none is missed. */
GC_INLINE bool gc_withdraw(const gc_hash_job *job, uint64_t used, uint64_t i) {
    gpucoll_hashset_view view = job->view;
    view.capacity = used;
    gpucoll_detail_probe probe = gc_probe_for(&view, gc_batch_key(job, i));
    const int64_t id = gpucoll_detail_seek(&view, &probe, GPUCOLL_DETAIL_CACHED);
    gc_put_id(job, i, (uint64_t)id, false);
    for (uint64_t mark; id < 0 && (mark = gc_mark_at(&view, probe.at));
         gpucoll_detail_step(&view, &probe)) {
        if ((mark ^ gpucoll_detail_numbered(&view)) >= used) {
            gpucoll_detail_store_field(&view, probe.at, GPUCOLL_DETAIL_MARK, 0);
            gpucoll_detail_store_field(&view, probe.at, GPUCOLL_DETAIL_WORD, 0);
        }
    }
    return id < 0;
}

/* Adds some of a batch's refusals to `*total`, and to the set's usage. */
GC_INLINE void gc_count_refused(const gpucoll_hashset_view *view, uint64_t used, uint64_t *total,
                                uint64_t refused) {
    gpucoll_detail_add64(&view->state->refused_in_batches, refused);
    gpucoll_detail_max64(&view->state->batch_demand,
                         used + gpucoll_detail_add64(total, refused) + refused);
}

#endif
