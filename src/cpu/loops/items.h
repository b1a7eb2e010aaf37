/* A loop over a range of each item operation. */
#ifndef GC_CPU_LOOPS_ITEMS_H
#define GC_CPU_LOOPS_ITEMS_H

#include "cpu/loops.h"

/* The items cannot write to a local copy of the job, so it stays in registers. */
#define DEFINE_ITEMS(name, type)                                                                   \
    static gc_fault name##_items(const void *shared, uint64_t begin, uint64_t end) {               \
        const type job = *(const type *)shared;                                                    \
        gc_fault fault = 0;                                                                        \
        for (uint64_t i = begin; i < end; i++) {                                                   \
            fault |= gc_##name##_item(&job, i, job.items.length.bound);                            \
        }                                                                                          \
        return fault;                                                                              \
    }
GC_ITEM_OPERATIONS(DEFINE_ITEMS)

#endif
