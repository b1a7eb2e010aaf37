/* What one request for room in a vecarray does. A back end's `allocate` is a scan around this:
 *
 *     start = view.state->cursor
 *     for each request i:
 *         room = gc_request_room(i)
 *         refused += gc_request_settle(i, start, room, false)
 *         start = gc_request_advance(start, gc_request_taken(room))
 *     view.state->cursor = start; view.state->refused += refused
 *
 * Any refusal is an overflow. */
#ifndef GC_OPS_JOBS_VECTORS_REQUESTS_H
#define GC_OPS_JOBS_VECTORS_REQUESTS_H

#include "ops/family.h"
#include <gpucoll/detail/layout.h>

typedef struct gc_allocate_job {
    gpucoll_vecarray_view view;
    gc_array ids; /* optional */
    gc_array sizes;
    gc_length length;
    gc_array slots;   /* optional */
    uint64_t *starts; /* gets each request's start; optional without `ids` */
} gc_allocate_job;

/* Marks a vector's size as the number of the request that is about to win it. */
#define GC_REQUEST_MARK ((uint64_t)1 << 63)

/* The room that a request for `size` elements takes, or GC_NO_INDEX if it is skipped. */
GC_INLINE uint64_t gc_request_check(const gc_allocate_job *job, uint64_t id, uint64_t size,
                                    gc_fault *fault) {
    const bool bad_id = id >= job->view.vectors;
    const bool negative = gc_is_signed(job->sizes.type) && (int64_t)size < 0;
    if (bad_id || negative) {
        *fault |=
            (bad_id ? gc_miss(job->ids.type, id) : 0) | (negative ? gc_negative_size(size) : 0);
        return GC_NO_INDEX;
    }
    return gc_min(size, GPUCOLL_DETAIL_DEMAND_LIMIT);
}

GC_INLINE uint64_t gc_request_room(const gc_allocate_job *job, uint64_t i, gc_fault *fault) {
    return gc_request_check(job, gc_index(&job->ids, i), gc_index(&job->sizes, i), fault);
}

GC_INLINE uint64_t gc_request_taken(uint64_t room) {
    return room == GC_NO_INDEX ? 0 : room;
}

/* An associative sum that stops at the demand limit. */
GC_INLINE uint64_t gc_request_advance(uint64_t start, uint64_t taken) {
    return gc_min(start + taken, GPUCOLL_DETAIL_DEMAND_LIMIT);
}

GC_INLINE void gc_request_grant(const gpucoll_vecarray_view *view, uint64_t id, uint64_t start,
                                uint64_t room) {
    const bool fits = start + room <= view->capacity;
    view->slots[id] = fits ? start : view->capacity;
    gpucoll_detail_store64(&view->sizes[id], fits ? room : 0);
}

/* Returns whether it was refused. With `ids`, several requests may name one vector, so each only
 * marks it, and the `commit_requests` item grants the last. One that is known to be
 * `outbid` by a later one need not. */
GC_INLINE bool gc_request_settle(const gc_allocate_job *job, uint64_t i, uint64_t start,
                                 uint64_t room, bool outbid) {
    const bool skipped = room == GC_NO_INDEX;
    const bool refused = !skipped && start + room > job->view.capacity;
    if (job->starts) {
        job->starts[i] = start;
    }
    gc_put_index(&job->slots, i, skipped || refused ? GC_NO_INDEX : start);
    if (refused && start <= job->view.capacity) {
        job->view.state->stopped_at = start;
    }
    if (!skipped && job->ids.type && !outbid) {
        gpucoll_detail_max64(&job->view.sizes[gc_index(&job->ids, i)], GC_REQUEST_MARK | i);
    } else if (!skipped && !job->ids.type) {
        gc_request_grant(&job->view, i, start, room);
    }
    return refused;
}

#endif
