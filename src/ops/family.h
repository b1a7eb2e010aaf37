/* A family is a group of operations with one header under jobs/. That header holds each operation's
 * job, which says what the operation does, and lists the operations as X(name, job). From the lists
 * come the family's table, and each back end's copy of it.
 *
 * In a job, every pointer is in the back end's own memory, and every argument has been checked. Any
 * length may be 0. Elements past a length are neither read nor written.
 *
 * GC_FAMILY_OPERATIONS lists those that each back end implements in its own way. GC_FAMILY_ITEMS
 * lists those that are the same work for each of many independent items. Such work is written once,
 * takes no scratch, and a back end only spreads the items over its threads:
 *
 *     n = gc_length_now(&job->items.length)
 *     for each i below gc_item_count(&job->items, n), in any order or all at once:
 *         gc_report(faults, gc_NAME_item(job, i, n)) */
#ifndef GC_OPS_FAMILY_H
#define GC_OPS_FAMILY_H

#include "fault.h"
#include "length.h"

struct gc_task;

/* An operation's entry in its family's table. */
#define GC_ENTRY(name, job) void (*name)(struct gc_task *, const job *);

/* `pieces` items for each element of `length`, and then `extra` more. */
typedef struct gc_items {
    gc_length length;
    uint64_t pieces;
    uint64_t extra;
} gc_items;

GC_INLINE uint64_t gc_item_count(const gc_items *items, uint64_t n) {
    return n * items->pieces + items->extra;
}

/* The element that item i is a piece of. */
GC_INLINE uint64_t gc_item_element(const gc_items *items, uint64_t i) {
    return items->pieces == 1 ? i : i / items->pieces;
}

GC_INLINE gc_items gc_each(gc_length length) {
    const gc_items items = {length, 1, 0};
    return items;
}

#define GC_ONE_ITEM gc_each(gc_fixed(1))

#endif
