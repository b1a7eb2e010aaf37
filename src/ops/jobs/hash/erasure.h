/* The steps by which many threads erase a stretch of a batch, and leave no tombstone.
 *
 *   1. Each key finds its slot. One occurrence takes it, by putting its own position in place of
 *      the id, and the others tell that one how much earlier they come. The taker goes on to the
 *      empty slot that ends its cluster. If a key on the way has passed its slot, it reports there:
 *      that slot's word keeps how far back the first such slot lies.
 *   2. Once all have done so, a taker that no key has passed empties its slot. The first to have
 *      reported to an end mends the cluster: it empties the taken slots, and moves the keys after
 *      them back towards their homes.
 *
 * So one thread moves all of a cluster's keys, while no other looks for any. */
#ifndef GC_OPS_JOBS_HASH_ERASURE_H
#define GC_OPS_JOBS_HASH_ERASURE_H

#include "claims.h"

/* What step 1 leaves for step 2, for each key of the stretch. */
typedef struct gc_erasure {
    uint64_t origin;
    uint32_t *ids;     /* that it has taken, or all ones */
    uint64_t *chores;  /* a slot to empty, GC_MENDS and the end of a cluster, or no index */
    uint64_t *earlier; /* zeros outside the steps; NULL if the job has no `ids` */
} gc_erasure;

#define GC_MENDS ((uint64_t)1 << 62)

/* With one store, on a GPU. Two threads may empty one slot at once. */
GC_INLINE void gc_write_slot(const gpucoll_hashset_view *view, uint64_t at,
                             gpucoll_detail_slot slot) {
#ifdef __CUDA_ARCH__
    void *place = gpucoll_detail_field(view, at, GPUCOLL_DETAIL_WORD);
    gpucoll_detail_is_narrow(view)
        ? __stcg((uint2 *)place, make_uint2((uint32_t)slot.word, (uint32_t)slot.mark))
        : __stcg((ulonglong2 *)place, make_ulonglong2(slot.word, slot.mark));
#else
    gpucoll_detail_store_field(view, at, GPUCOLL_DETAIL_MARK, slot.mark);
    gpucoll_detail_store_field(view, at, GPUCOLL_DETAIL_WORD, slot.word);
#endif
}

/* Leaves the probe at its key's slot and returns the mark there, or returns 0. */
GC_INLINE uint64_t gc_seek_mark(const gc_hash_job *job, uint64_t origin,
                                gpucoll_detail_probe *probe) {
    for (;; gpucoll_detail_step(&job->view, probe)) {
        const gpucoll_detail_slot slot =
            gpucoll_detail_read_slot(&job->view, probe->at, GPUCOLL_DETAIL_AT_REST);
        if (!slot.mark ||
            (slot.word == probe->word && gc_is_mark_of(job, origin, probe, slot.mark))) {
            return slot.mark;
        }
    }
}

GC_INLINE uint64_t gc_slot_before(const gpucoll_hashset_view *view, uint64_t at,
                                  uint64_t distance) {
    return at >= distance ? at - distance : at + view->slot_count - distance;
}

/* How far before `at` the home of a word lies. */
GC_INLINE uint64_t gc_way_home(const gpucoll_hashset_view *view, uint64_t at, uint64_t word) {
    return gc_slot_before(view, at, gpucoll_detail_start_probe(view, NULL, word).at);
}

/* The way from a key's slot to the end of its cluster. That of the word 0 is in none. */
typedef struct gc_way_out {
    uint64_t end;
    uint64_t distance;
    bool is_passed; /* a key on the way has its home at that slot, or before */
} gc_way_out;

GC_INLINE gc_way_out gc_find_way_out(const gpucoll_hashset_view *view, gpucoll_detail_probe probe) {
    gc_way_out way = {probe.at, 0, false};
    while (way.end != view->slot_count) {
        gpucoll_detail_step(view, &probe);
        way.end = probe.at;
        way.distance++;
        const gpucoll_detail_slot slot =
            gpucoll_detail_read_slot(view, probe.at, GPUCOLL_DETAIL_AT_REST);
        if (!slot.mark) {
            break;
        }
        way.is_passed = way.is_passed || gc_way_home(view, probe.at, slot.word) >= way.distance;
    }
    return way;
}

/* Step 1, for key i, after gc_seek_mark gave `mark`. A key that is known to come after an equal one
 * may pass 0. The way out is read first, since an atomic drops its line from a GPU's L1. */
GC_INLINE void gc_take_slot(const gc_hash_job *job, const gc_erasure *notes, uint64_t i,
                            const gpucoll_detail_probe *probe, uint64_t mark) {
    const gpucoll_hashset_view *view = &job->view;
    const uint64_t numbered = gpucoll_detail_numbered(view);
    const uint64_t own = i - notes->origin;
    gc_put_index(&job->ids, i, GC_NO_INDEX);
    if (mark >= numbered) {
        const gc_way_out way = gc_find_way_out(view, *probe);
        mark = gc_swap_mark(view, probe->at, mark, gc_claim_mark(view, own));
        if (mark >= numbered) {
            notes->ids[own] = (uint32_t)(mark ^ numbered);
            notes->chores[own] = !way.is_passed ? probe->at
                                 : gc_raise_field(view, way.end, GPUCOLL_DETAIL_WORD, way.distance)
                                     ? GC_NO_INDEX
                                     : GC_MENDS | way.end;
            return;
        }
    }
    const uint64_t taker = gc_claim_mark(view, mark);
    if (notes->earlier && mark && own < taker) {
        gpucoll_detail_max64(notes->earlier + taker, taker - own);
    }
    notes->ids[own] = UINT32_MAX;
}

/* Slots go by their distance before `end`. Reads wait for nothing that is written, so a few are
 * made at once, and `holes` has a bit for each of the nearest slots that has been emptied. */
GC_INLINE void gc_mend_cluster(const gpucoll_hashset_view *view, uint64_t end) {
    enum { AT_ONCE = 4 };
    const gpucoll_detail_slot empty = {0, 0};
    const uint64_t first = gpucoll_detail_read_slot(view, end, GPUCOLL_DETAIL_AT_REST).word;
    uint64_t holes = 0;
    for (uint64_t distance = first; distance;) {
        gpucoll_detail_slot slots[AT_ONCE];
        GC_UNROLL
        for (int k = 0; k < AT_ONCE; k++) {
            slots[k] = gpucoll_detail_read_slot(
                view, gc_slot_before(view, end, distance - gc_min(k, distance)),
                GPUCOLL_DETAIL_AT_REST);
        }
        GC_UNROLL
        for (int k = 0; k < AT_ONCE && distance; k++, distance--) {
            if (slots[k].mark >= gpucoll_detail_numbered(view)) {
                uint64_t place = gc_min(first, gc_way_home(view, end, slots[k].word));
                while (place > distance &&
                       (place < 64 ? !(holes >> place & 1)
                                   : gc_mark_at(view, gc_slot_before(view, end, place)) != 0)) {
                    place--;
                }
                if (place == distance) {
                    continue;
                }
                gc_write_slot(view, gc_slot_before(view, end, place), slots[k]);
                holes &= ~((uint64_t)(place < 64) << place % 64);
            }
            gc_write_slot(view, gc_slot_before(view, end, distance), empty);
            holes |= (uint64_t)(distance < 64) << distance % 64;
        }
    }
    gc_write_slot(view, end, empty);
}

/* Step 2, for key i. Returns whether it has freed an id, which the caller counts. */
GC_INLINE bool gc_finish_erasing(const gc_hash_job *job, const gc_erasure *notes, uint64_t i) {
    const uint64_t own = i - notes->origin;
    const uint32_t id = notes->ids[own];
    if (id == UINT32_MAX) {
        return false;
    }
    const uint64_t chore = notes->chores[own];
    gc_open_gap(&job->gaps, id);
    gc_put_key(&job->view, id, NULL, false);
    if (notes->earlier) {
        gc_put_index(&job->ids, i - notes->earlier[own], id);
        notes->earlier[own] = 0;
    }
    if (chore < GC_MENDS) {
        const gpucoll_detail_slot empty = {0, 0};
        gc_write_slot(&job->view, chore, empty);
    } else if (chore != GC_NO_INDEX) {
        gc_mend_cluster(&job->view, chore ^ GC_MENDS);
    }
    return true;
}

#endif
