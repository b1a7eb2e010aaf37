/* The jobs of the two vector containers. */
#ifndef GC_OPS_JOBS_VECTORS_H
#define GC_OPS_JOBS_VECTORS_H

#include "vectors/expand.h"
#include "vectors/fixedvec.h"
#include "vectors/vecarray.h"

#define GC_VECTORS_OPERATIONS(X)                                                                   \
    X(allocate, gc_allocate_job)                                                                   \
    X(locate, gc_locate_job)                                                                       \
    X(ragged, gc_ragged_job)                                                                       \
    X(move_popped, gc_pop_job)                                                                     \
    X(resize_short, gc_sizes_job)
#define GC_VECTORS_ITEMS(X)                                                                        \
    X(commit_requests, gc_commit_job)                                                              \
    X(close_assign, gc_assign_job)                                                                 \
    X(close_group, gc_group_job)                                                                   \
    X(refuse_group, gc_group_job)                                                                  \
    X(vecarray_usage, gc_vecarray_usage_job)                                                       \
    X(fixedvec_usage, gc_fixedvec_usage_job)                                                       \
    X(mask_ids, gc_mask_job)                                                                       \
    X(find_pushes, gc_push_job)                                                                    \
    X(place_pushes, gc_push_job)                                                                   \
    X(close_pushes, gc_push_job)                                                                   \
    X(open_pop, gc_pop_job)                                                                        \
    X(list_gains, gc_sizes_job)                                                                    \
    X(set_sizes, gc_sizes_job)                                                                     \
    X(restride, gc_restride_job)

typedef struct gc_vectors_ops {
    GC_VECTORS_OPERATIONS(GC_ENTRY)
    GC_VECTORS_ITEMS(GC_ENTRY)
} gc_vectors_ops;

#endif
