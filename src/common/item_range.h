/* How many items an item operation has. */
#ifndef GC_COMMON_ITEM_RANGE_H
#define GC_COMMON_ITEM_RANGE_H

#include "types.h"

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

#endif
