/* What a query of a tree of minima compares. */
#ifndef GC_CPU_CANDIDATE_H
#define GC_CPU_CANDIDATE_H

#include "ops/jobs/sort/minima.h"

/* A node, or a key, in the order of the results. */
typedef struct gc_candidate {
    uint64_t key;
    uint64_t at;
} gc_candidate;

GC_INLINE bool gc_precedes(gc_candidate a, gc_candidate b) {
    return a.key < b.key || (a.key == b.key && a.at < b.at);
}

/* What bounds a query while it has fewer than k. */
GC_INLINE gc_candidate gc_no_bound(void) {
    const gc_candidate bound = {UINT64_MAX, UINT64_MAX};
    return bound;
}

/* If `last` is the kth of its level, then k nodes of the next precede this one. */
GC_INLINE gc_candidate gc_bound_below(gc_candidate last) {
    const gc_candidate bound = {last.key, (last.at + 1) * GC_FAN};
    return bound;
}

#endif
