/* Binary search. */
#ifndef GC_OPS_SEARCH_H
#define GC_OPS_SEARCH_H

#include "array.h"

/* The first place in [low, high) of ascending keys whose key is at least `key`, or `high`. */
GC_INLINE uint64_t gc_lower_bound(const gc_array *keys, uint64_t low, uint64_t high, uint64_t key) {
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (gc_index(keys, middle) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#endif
