/* Faults in the data, and how the threads that meet them report them. */
#ifndef GC_OPS_FAULT_H
#define GC_OPS_FAULT_H

#include "array.h"

/* A set of data faults. */
typedef uint32_t gc_fault;
enum { GC_OVERFLOW = 1, GC_OUT_OF_RANGE = 2, GC_FAULT_BITS = 2 };

/* The fault for an index that is out of range: none if it is no index. */
GC_INLINE gc_fault gc_miss(gpucoll_type type, uint64_t index) {
    return index == (type == GPUCOLL_U32 ? UINT32_MAX : GC_NO_INDEX) ? 0 : GC_OUT_OF_RANGE;
}

/* Where one call's faults go. The word keeps the tag of the first call at fault, and its faults. */
typedef struct gc_faults {
    uint64_t *word;
    uint64_t tag;             /* not 0; its low GC_FAULT_BITS are clear */
    volatile uint64_t *alarm; /* optional, in host memory: set when the word stops being 0 */
} gc_faults;

/* Any thread may call, with any set of faults, the empty one too. */
GC_INLINE void gc_report(gc_faults faults, gc_fault fault) {
    if (!fault) {
        return;
    }
    uint64_t seen = gpucoll_detail_load64(faults.word);
    while ((!seen || (seen ^ faults.tag) >> GC_FAULT_BITS == 0) && (fault & ~seen)) {
        seen = gc_compare_swap(faults.word, seen, seen | faults.tag | fault);
        if (!seen && faults.alarm) {
            *faults.alarm = 1;
        }
    }
}

#endif
