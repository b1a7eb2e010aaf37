/* Copying elements between arrays that have gaps. */
#ifndef GC_OPS_RESPACE_H
#define GC_OPS_RESPACE_H

#include "family.h"

/* Element i of each array starts i strides in. An item is a piece of `unit` bytes. */
typedef struct gc_respace_job {
    gc_items items;
    uint32_t unit;
    char *to;
    uint64_t to_stride;
    const char *from;
    uint64_t from_stride;
} gc_respace_job;

GC_INLINE gc_respace_job gc_respacing(void *to, uint64_t to_stride, const void *from,
                                      uint64_t from_stride, uint32_t size, gc_length length) {
    const uint32_t unit = gc_unit(size | to_stride | from_stride, to, from);
    const gc_respace_job job = {{length, size / unit, 0}, unit,       (char *)to, to_stride,
                                (const char *)from,       from_stride};
    return job;
}

GC_INLINE gc_fault gc_respace_item(const gc_respace_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t element = gc_item_element(&job->items, i);
    const uint64_t piece = i - element * job->items.pieces;
    gc_move_unit(job->to + element * job->to_stride, piece, job->from + element * job->from_stride,
                 piece, job->unit);
    return 0;
}

/* Those items, on the calling thread. */
static inline void gc_respace_range(const gc_respace_job *job, uint64_t begin, uint64_t end) {
    const gc_respace_job own = *job;
    for (uint64_t i = begin; i < end; i++) {
        gc_respace_item(&own, i, end);
    }
}

#endif
