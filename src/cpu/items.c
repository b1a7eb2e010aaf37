/* Spreads the item operations over threads. */
#include "cpu.h"
#include "loops.h"

enum { ITEM_COST = 32 };

/* `items` is a member of `job`. */
static void spread_items(gc_run *run, gc_range_work *work, gc_items *items, const void *job) {
    items->length.bound = gc_length_now(&items->length);
    gc_cpu_spread(run, gc_item_count(items, items->length.bound), ITEM_COST, work, job);
}

#define DEFINE(name, type)                                                                         \
    void gc_cpu_##name(gc_run *run, const type *job) {                                             \
        type now = *job;                                                                           \
        spread_items(run, gc_loops_of(run)->items.name, &now.items, &now);                         \
    }
GC_ITEM_OPERATIONS(DEFINE)
