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
        uint64_t skip;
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

GC_INLINE uint64_t gc_length_now(const gc_length *length) {
    uint64_t n = length->bound;
    GC_UNROLL
    for (int k = 0; k < GC_MAX_LIVE; k++) {
        if (!length->live[k].count) {
            break;
        }
        const uint64_t count = *length->live[k].count;
        n = gc_min(n, count - gc_min(count, length->live[k].skip));
    }
    return n;
}

#endif
