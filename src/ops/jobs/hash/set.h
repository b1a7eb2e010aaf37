/* A hash set as its batch calls see it: the table of gpucoll/detail/hashset_table.h, and the ids
 * that erased keys have left free. */
#ifndef GC_OPS_JOBS_HASH_SET_H
#define GC_OPS_JOBS_HASH_SET_H

#include "ops/array.h"
#include <gpucoll/detail/hashset_table.h>

enum { GC_PAGE_IDS = 1 << 15 };

/* The state counts the ids that have been given out, which is the set's length. These are the free
 * ones among them. Their keys are zeros. */
typedef struct gc_gaps {
    uint64_t *count;
    uint32_t *bits; /* padded to 256 bytes */
    uint8_t *pages; /* on the CPU: 0 for a page that has none */
} gc_gaps;

GC_INLINE bool gc_is_gap(const gc_gaps *gaps, uint64_t id) {
    return gpucoll_detail_load32(gaps->bits + id / 32) >> id % 32 & 1;
}

/* The caller counts it, and zeroes its key. */
GC_INLINE void gc_open_gap(const gc_gaps *gaps, uint64_t id) {
    gpucoll_detail_or32(gaps->bits + id / 32, 1U << id % 32);
    GPUCOLL_DETAIL_PICK((void)0,
                        __atomic_store_n(gaps->pages + id / GC_PAGE_IDS, 1, __ATOMIC_RELAXED));
}

/* Writes the key of an id: a copy of `key`, or zeros for NULL. A GPU makes as few stores as the
 * address allows. */
GC_INLINE void gc_put_key(const gpucoll_hashset_view *view, uint64_t id, const void *key,
                          bool surrounded) {
    char *to = (char *)gpucoll_detail_key_of(view, id);
#ifdef __CUDA_ARCH__
    for (uint32_t done = 0, unit; done < view->key_size; done += unit) {
        unit = min(gc_unit(8, to + done, NULL), 1U << gc_top_bit(view->key_size - done));
        uint64_t part = 0;
        if (key) {
            gpucoll_detail_key_reader piece =
                gpucoll_detail_open_key((const char *)key + done, unit, surrounded);
            part = gpucoll_detail_next_part(&piece, 0);
        }
        gc_store_bits(to + done, unit, 0, part);
    }
#else
    (void)surrounded;
    static const char zeros[GPUCOLL_DETAIL_LONGEST_KEY] = {0};
    gpucoll_detail_copy_element(to, key ? key : zeros, view->key_size);
#endif
}

GC_INLINE uint64_t gc_mark_at(const gpucoll_hashset_view *view, uint64_t at) {
    return gpucoll_detail_load_field(view, at, GPUCOLL_DETAIL_MARK);
}

/* These two return what they found. */

GC_INLINE uint64_t gc_swap_mark(const gpucoll_hashset_view *view, uint64_t at, uint64_t expected,
                                uint64_t mark) {
    void *place = gpucoll_detail_field(view, at, GPUCOLL_DETAIL_MARK);
    return gpucoll_detail_is_narrow(view)
               ? GPUCOLL_DETAIL_PICK(
                     atomicCAS((uint32_t *)place, (uint32_t)expected, (uint32_t)mark),
                     __sync_val_compare_and_swap((uint32_t *)place, (uint32_t)expected,
                                                 (uint32_t)mark))
               : gc_compare_swap((uint64_t *)place, expected, mark);
}

GC_INLINE uint64_t gc_raise_field(const gpucoll_hashset_view *view, uint64_t at, int field,
                                  uint64_t value) {
    void *place = gpucoll_detail_field(view, at, field);
    if (!gpucoll_detail_is_narrow(view)) {
        return gpucoll_detail_max64((uint64_t *)place, value);
    }
#ifdef __CUDA_ARCH__
    return atomicMax((uint32_t *)place, (uint32_t)value);
#else
    uint32_t seen = gpucoll_detail_load32((uint32_t *)place);
    while (seen < value && !__atomic_compare_exchange_n((uint32_t *)place, &seen, (uint32_t)value,
                                                        true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
#endif
}

#endif
