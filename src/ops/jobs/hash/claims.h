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
enum { GC_CLAIM_STEPS = 8 };

typedef enum gc_claim_result { GC_UNFINISHED, GC_CLAIMED, GC_MET } gc_claim_result;

/* The set before a batch, and so the ids that new keys get. */
typedef struct gc_supply {
    uint64_t held;
    uint64_t length;
    const uint32_t *gaps; /* the lowest free ids: all, or one for each key of the batch */
} gc_supply;

GC_INLINE gc_supply gc_supply_of(const gc_hash_job *job, const uint32_t *gaps) {
    const uint64_t length = job->view.state->used;
    const gc_supply supply = {length - *job->gaps.count, length, gaps};
    return supply;
}

/* The id of a new key that finds the set with `held` keys. */
GC_INLINE uint64_t gc_next_id(const gc_supply *supply, uint64_t held) {
    return held < supply->length ? supply->gaps[held - supply->held] : held;
}

/* Earlier positions have higher marks, and ids have higher ones still. It is its own inverse. */
GC_INLINE uint64_t gc_claim_mark(const gpucoll_hashset_view *view, uint64_t position) {
    return gpucoll_detail_numbered(view) - 1 - position;
}

/* Whether a slot with the probe's hash and this mark is its key's. An id that does not fit has no
 * key to compare, but then the batch is refused whatever the answer. */
GC_INLINE bool gc_is_mark_of(const gc_hash_job *job, uint64_t origin,
                             const gpucoll_detail_probe *probe, uint64_t mark) {
    const gpucoll_hashset_view *view = &job->view;
    const uint64_t id = mark ^ gpucoll_detail_numbered(view);
    const bool numbered = id < mark;
    return view->form != GPUCOLL_DETAIL_HASHED || (numbered && id >= view->capacity) ||
           gpucoll_detail_same_key(gpucoll_detail_sought_key(view, probe),
                                   numbered ? gpucoll_detail_held_key(view, id)
                                            : gc_read_key(job, origin + gc_claim_mark(view, mark)));
}

/* Sets a field that is 0, and returns what it found. A host's thread looks first, since its atomics
 * are slow even where they change nothing. */
GC_INLINE uint64_t gc_fill(const gpucoll_hashset_view *view, uint64_t at, int field,
                           uint64_t value) {
    const uint64_t seen = GPUCOLL_DETAIL_PICK(0, gpucoll_detail_load_field(view, at, field));
    return seen ? seen : gpucoll_detail_fill_field(view, at, field, value);
}

/* Step 1, for key i. Unless it is unfinished, the probe is then at the key's slot. */
GC_INLINE gc_claim_result gc_claim(const gc_hash_job *job, uint64_t origin, uint64_t i,
                                   gpucoll_detail_probe *probe) {
    const gpucoll_hashset_view *view = &job->view;
    const uint64_t mark = gc_claim_mark(view, i - origin);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int step = 0; step < GC_CLAIM_STEPS; step++, gpucoll_detail_step(view, probe)) {
        /* Where one slot was taken the next may be, and atomics on a small table take turns. */
        uint64_t word =
            step ? gpucoll_detail_read_slot(view, probe->at, GPUCOLL_DETAIL_CACHED).word : 0;
        word = word ? word : gc_fill(view, probe->at, GPUCOLL_DETAIL_WORD, probe->word);
        if (word && word != probe->word) {
            continue;
        }
        /* Two long keys may share a hash, and then the first to mark the slot owns it. */
        if (view->form == GPUCOLL_DETAIL_HASHED) {
            if (!gc_fill(view, probe->at, GPUCOLL_DETAIL_MARK, mark)) {
                return GC_CLAIMED;
            }
            if (!gc_is_mark_of(
                    job, origin, probe,
                    gpucoll_detail_read_slot(view, probe->at, GPUCOLL_DETAIL_LATEST).mark)) {
                continue;
            }
        }
        return gc_raise_field(view, probe->at, GPUCOLL_DETAIL_MARK, mark) ? GC_MET : GC_CLAIMED;
    }
    return GC_UNFINISHED;
}

/* Step 3, for a key that has been stored, if it fits. */
GC_INLINE void gc_number_slot(const gpucoll_hashset_view *view, uint64_t at, uint64_t id) {
    gpucoll_detail_store_field(view, at, GPUCOLL_DETAIL_MARK,
                               gpucoll_detail_numbered(view) | gc_min(id, view->capacity));
}

/* How many of the gaps a batch has taken, after which the set would hold `held` keys. */
GC_INLINE uint64_t gc_gaps_taken(const gc_supply *supply, uint64_t held) {
    return gc_min(held, supply->length) - supply->held;
}

/* Closes the kth of those, or gives it its zeros back if the batch does not fit. All lower gaps
 * close too, so the last one in a word writes it. */
GC_INLINE void gc_settle_gap(const gc_hash_job *job, const gc_supply *supply, uint64_t held,
                             uint64_t k) {
    const uint32_t id = supply->gaps[k];
    if (held > job->view.capacity) {
        gc_put_key(&job->view, id, NULL, false);
    } else if (k + 1 == gc_gaps_taken(supply, held) || supply->gaps[k + 1] / 32 != id / 32) {
        job->gaps.bits[id / 32] &= ~1U << id % 32;
    }
}

/* One thread calls this at the end of a batch. */
GC_INLINE void gc_settle_state(const gc_hash_job *job, const gc_supply *supply, uint64_t held) {
    const bool fits = held <= job->view.capacity;
    if (fits) {
        job->view.state->used = gc_max(held, supply->length);
        *job->gaps.count = supply->length - gc_min(held, supply->length);
    }
    if (job->outcome) {
        *job->outcome = fits ? held : GC_DID_NOT_FIT;
    }
}

GC_INLINE bool gc_is_old_mark(const gc_hash_job *job, const gc_supply *supply, uint64_t mark) {
    const uint64_t id = mark ^ gpucoll_detail_numbered(&job->view);
    return id < supply->length && (supply->held == supply->length || !gc_is_gap(&job->gaps, id));
}

/* Gives key i its outputs for a batch that is refused, and returns whether it is new.
 *
 * No new slot lies between an old key and its home. So a key that meets a new slot is new, and it
 * empties all new slots up to the next empty one. If another thread has emptied that, then that
 * thread goes on from there, so none is missed. */
GC_INLINE bool gc_withdraw(const gc_hash_job *job, const gc_supply *supply, uint64_t i) {
    const gpucoll_hashset_view *view = &job->view;
    gpucoll_detail_probe probe = gc_batch_probe(job, i);
    for (;; gpucoll_detail_step(view, &probe)) {
        const gpucoll_detail_slot slot =
            gpucoll_detail_read_slot(view, probe.at, GPUCOLL_DETAIL_CACHED);
        if (!gc_is_old_mark(job, supply, slot.mark)) {
            break;
        }
        if (slot.word == probe.word && gc_is_mark_of(job, 0, &probe, slot.mark)) {
            gc_put_id(job, i, slot.mark ^ gpucoll_detail_numbered(view), false);
            return false;
        }
    }
    gc_put_id(job, i, GC_NO_INDEX, false);
    for (uint64_t mark; (mark = gc_mark_at(view, probe.at)) != 0;
         gpucoll_detail_step(view, &probe)) {
        if (!gc_is_old_mark(job, supply, mark)) {
            gpucoll_detail_store_field(view, probe.at, GPUCOLL_DETAIL_MARK, 0);
            gpucoll_detail_store_field(view, probe.at, GPUCOLL_DETAIL_WORD, 0);
        }
    }
    return true;
}

/* Adds some of a batch's refusals to `*total`, and to the set's usage. Returns their fault. */
GC_INLINE gc_fault gc_count_refused(const gc_hash_job *job, const gc_supply *supply,
                                    uint64_t *total, uint64_t refused) {
    if (job->outcome || !refused) {
        return 0;
    }
    gpucoll_detail_add64(&job->view.state->refused_in_batches, refused);
    gpucoll_detail_max64(&job->view.state->batch_demand,
                         supply->held + gpucoll_detail_add64(total, refused) + refused);
    return GC_NO_ROOM;
}

#endif
