/* Operations that are the same work for each of many independent items. Each is written once, and a
 * back end only spreads the items over its threads:
 *
 *     n = gc_length_now(&job->items.length)
 *     for each i below gc_item_count(&job->items, n), in any order or all at once:
 *         gc_report(faults, gc_NAME_item(job, i, n))
 *
 * None takes scratch. */
#ifndef GC_COMMON_ITEMS_H
#define GC_COMMON_ITEMS_H

#include "items_bitset.h"
#include "items_fixedvec.h"
#include "items_move.h"
#include "items_vecarray.h"

/* X(name, job) */
#define GC_ITEM_OPERATIONS(X)                                                                      \
    X(scatter, gc_scatter_job)                                                                     \
    X(scatter_reduce, gc_scatter_job)                                                              \
    X(search, gc_search_job)                                                                       \
    X(check_segments, gc_segments_job)                                                             \
    X(fill_bits, gc_fill_job)                                                                      \
    X(import_bits, gc_import_job)                                                                  \
    X(count_blocks, gc_query_job)                                                                  \
    X(query_bits, gc_query_job)                                                                    \
    X(vote, gc_vote_job)                                                                           \
    X(close_claim, gc_claim_job)                                                                   \
    X(commit_requests, gc_commit_job)                                                              \
    X(close_assign, gc_assign_job)                                                                 \
    X(close_group, gc_group_job)                                                                   \
    X(refuse_group, gc_group_job)                                                                  \
    X(vecarray_usage, gc_vecarray_usage_job)                                                       \
    X(fixedvec_usage, gc_fixedvec_usage_job)                                                       \
    X(list_runs, gc_runs_job)                                                                      \
    X(close_runs, gc_runs_job)                                                                     \
    X(mask_ids, gc_mask_job)                                                                       \
    X(find_pushes, gc_push_job)                                                                    \
    X(place_pushes, gc_push_job)                                                                   \
    X(close_pushes, gc_push_job)                                                                   \
    X(open_pop, gc_pop_job)                                                                        \
    X(move_popped, gc_pop_job)                                                                     \
    X(list_gains, gc_sizes_job)                                                                    \
    X(set_sizes, gc_sizes_job)                                                                     \
    X(restride, gc_restride_job)

#endif
