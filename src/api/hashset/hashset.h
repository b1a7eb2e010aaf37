/* What the hash set's calls share. */
#ifndef GC_HASHSET_H
#define GC_HASHSET_H

#include "api/shared/compose.h"
#include "core/handle.h"
#include "ops/jobs/hash.h"
#include <gpucoll/hashset.h>

#define GC_MOST_KEYS ((uint64_t)UINT32_MAX - 1)

/* The store holds the state, the table, the gaps and then the keys by id. */
struct gpucoll_hashset {
    gc_store store;
    gpucoll_type type;
    uint64_t capacity;
    uint64_t seed;
    /* It lasts as long as the store, since a graph may erase again after a clear. */
    bool may_have_gaps;
};

typedef struct gc_set_counts {
    uint64_t held;
    uint64_t length;
} gc_set_counts;

gpucoll_hashset_view gc_hashset_view(const gpucoll_hashset *set);
gc_gaps gc_hashset_gaps(const gpucoll_hashset *set);
void gc_hashset_clear(gc_call *call, const gpucoll_hashset *set);

/* `source` is as for gc_transfer_across. It waits. */
gc_set_counts gc_hashset_counts(gc_call *call, const gc_call *source, const gpucoll_hashset *set);
/* A set in a new store of this capacity, with the keys and ids of `old` and no refusals. Its work
 * is queued. It takes the place of another by gc_hashset_replace, also after a failure. */
gpucoll_hashset gc_hashset_rebuilt(gc_call *call, const gc_call *source, const gpucoll_hashset *old,
                                   gc_set_counts counts, uint64_t capacity);
/* As gc_store_replace. */
void gc_hashset_replace(gc_call *call, gpucoll_hashset *set, const gpucoll_hashset *fresh);

/* Takes an insert's arguments. Once the call has started, `source` and `flags` give the job's
 * `keys` and `fresh`. */
void gc_hashset_take_insert(gc_call *call, const gpucoll_hashset *set, const gpucoll_span *keys,
                            const gpucoll_span *ids, const gpucoll_span *fresh, gc_input *source,
                            gc_array *flags, gc_hash_job *job);

#endif
