/* Item operations on a vecarray's slots and sizes. */
#ifndef GC_OPS_JOBS_VECTORS_VECARRAY_H
#define GC_OPS_JOBS_VECTORS_VECARRAY_H

#include "ops/search.h"
#include "ops/usage.h"
#include "requests.h"

GC_INLINE uint64_t gc_arena_used(const gpucoll_detail_vecarray_state *state, uint64_t capacity) {
    return state->cursor <= capacity ? state->cursor : state->stopped_at;
}

/* One item. */
typedef struct gc_vecarray_usage_job {
    gc_items items;
    gpucoll_vecarray_view view;
    gpucoll_usage *out;
} gc_vecarray_usage_job;

GC_INLINE gc_fault gc_vecarray_usage_item(const gc_vecarray_usage_job *job, uint64_t i,
                                          uint64_t n) {
    (void)i, (void)n;
    const gpucoll_vecarray_view *view = &job->view;
    gc_put_usage(job->out, view->vectors, view->capacity,
                 gc_arena_used(view->state, view->capacity), view->state->cursor,
                 view->state->refused);
    return 0;
}

/* An item for each request; see gc_request_settle. */
typedef struct gc_commit_job {
    gc_items items;
    gc_allocate_job requests;
} gc_commit_job;

GC_INLINE gc_fault gc_commit_requests_item(const gc_commit_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const gc_allocate_job *requests = &job->requests;
    gc_fault reported = 0;
    const uint64_t room = gc_request_room(requests, i, &reported);
    const uint64_t id = gc_index(&requests->ids, i);
    if (room != GC_NO_INDEX &&
        gpucoll_detail_load64(&requests->view.sizes[id]) == (GC_REQUEST_MARK | i)) {
        gc_request_grant(&requests->view, id, requests->starts[i], room);
    }
    return 0;
}

/* One item: notes where the new vectors end, and whether there are values for all requests.
 * If all were granted and have theirs, both sides are back to back, and `*segments` gets 1.
 * Otherwise it gets the number of requests. */
typedef struct gc_assign_job {
    gc_items items;
    gpucoll_vecarray_view view;
    const uint64_t *needed;
    gc_length values;
    gc_length requests;
    const uint64_t *starts;
    uint64_t *used;
    uint64_t *segments;
} gc_assign_job;

GC_INLINE gc_fault gc_close_assign_item(const gc_assign_job *job, uint64_t i, uint64_t n) {
    (void)i, (void)n;
    *job->used = gc_arena_used(job->view.state, job->view.capacity);
    const bool lacks = *job->needed > gc_length_now(&job->values);
    const bool whole = !lacks && *job->needed && *job->used - job->starts[0] == *job->needed;
    *job->segments = whole ? 1 : gc_length_now(&job->requests);
    return lacks ? GC_TOO_FEW_VALUES : 0;
}

/* The slots and sizes are those of `*count` grouped elements. `close_group` has one item, which
 * finds the vectors that do not fit. `refuse_group` then has an item for each of them. */
typedef struct gc_group_job {
    gc_items items;
    gpucoll_vecarray_view view;
    const uint64_t *count;
    uint64_t *salvaged; /* the elements granted if some are not, and otherwise 0 */
} gc_group_job;

GC_INLINE gc_fault gc_close_group_item(const gc_group_job *job, uint64_t i, uint64_t n) {
    (void)i, (void)n;
    const gpucoll_vecarray_view *view = &job->view;
    const gc_array slots = {view->slots, view->vectors, GPUCOLL_U64};
    const uint64_t total = *job->count;
    const bool fits = total <= view->capacity;
    /* The first vector that is refused is the last that starts within the arena. */
    const uint64_t granted =
        fits ? view->vectors : gc_lower_bound(&slots, 0, view->vectors, view->capacity + 1) - 1;
    view->state->cursor = gc_min(total, GPUCOLL_DETAIL_DEMAND_LIMIT);
    view->state->stopped_at = fits ? total : view->slots[granted];
    view->state->refused = view->vectors - granted;
    *job->salvaged = fits ? 0 : view->state->stopped_at;
    return fits ? 0 : GC_NO_ROOM;
}

GC_INLINE gc_fault gc_refuse_group_item(const gc_group_job *job, uint64_t i, uint64_t n) {
    const uint64_t id = job->view.vectors - n + i;
    job->view.slots[id] = job->view.state->stopped_at;
    job->view.sizes[id] = 0;
    return 0;
}

#endif
