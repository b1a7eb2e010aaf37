/* Lengths, which live counts may cut short when the work runs. */
#ifndef GC_OPS_LENGTH_H
#define GC_OPS_LENGTH_H

#include "base.h"

enum { GC_MAX_LIVE = 3 };

/* A length that is known only when the work runs: the least of `bound` and each live count less its
 * skip. The counts are in the back end's memory, and fill `live` from the front. */
typedef struct gc_length {
    uint64_t bound;
    struct {
        const uint64_t *count;
        int64_t skip; /* -1 adds an element */
    } live[GC_MAX_LIVE];
} gc_length;

GC_INLINE gc_length gc_live(uint64_t bound, const uint64_t *count) {
    const gc_length length = {bound, {{count, 0}}};
    return length;
}

GC_INLINE gc_length gc_fixed(uint64_t count) {
    return gc_live(count, NULL);
}

GC_INLINE bool gc_is_live(const gc_length *length) {
    return length->live[0].count != NULL;
}

/* No span has 2^63 elements, so a count that large may be cut before the skip comes off. */
GC_INLINE uint64_t gc_count_after(uint64_t count, int64_t skip) {
    const int64_t left = (int64_t)gc_min(count, INT64_MAX - 1) - skip;
    return left > 0 ? (uint64_t)left : 0;
}

GC_INLINE uint64_t gc_length_now(const gc_length *length) {
    uint64_t n = length->bound;
    GC_UNROLL
    for (int k = 0; k < GC_MAX_LIVE; k++) {
        if (!length->live[k].count) {
            break;
        }
        n = gc_min(n, gc_count_after(*length->live[k].count, length->live[k].skip));
    }
    return n;
}

#endif
