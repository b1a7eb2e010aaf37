/* Faults in the data, and how the threads that meet them report them. */
#ifndef GC_OPS_FAULT_H
#define GC_OPS_FAULT_H

#include "array.h"

/* A set of data faults. The front knows which argument each one means in its call. */
typedef uint32_t gc_fault;
enum {
    /* These two are an OVERFLOW. */
    GC_NO_ROOM = 1 << 0,
    GC_TOO_NARROW = 1 << 1, /* of an output's type */
    /* The rest are OUT_OF_RANGE. */
    GC_BAD_SIZE = 1 << 2,
    GC_BAD_OFFSETS = 1 << 3,
    GC_BAD_OPERAND = 1 << 4,
    GC_TOO_FEW_VALUES = 1 << 5,
    GC_BAD_INDEX = 1 << 6, /* the bits above it are for a call's lookups, one each */
    GC_FAULT_BITS = 24
};

/* The fault for an index that is out of range: none if it is no index. */
GC_INLINE gc_fault gc_miss(gpucoll_type type, uint64_t index) {
    return index == (type == GPUCOLL_U32 ? UINT32_MAX : GC_NO_INDEX) ? 0 : GC_BAD_INDEX;
}

/* The fault for a negative size: none if it is no index. */
GC_INLINE gc_fault gc_negative_size(uint64_t size) {
    return size == GC_NO_INDEX ? 0 : GC_BAD_SIZE;
}

/* Where one call's faults go. The word keeps the tag of the first call at fault, and its faults. */
typedef struct gc_faults {
    uint64_t *word;
    uint64_t tag;    /* not 0; its low GC_FAULT_BITS are clear */
    uint64_t *alarm; /* optional, in host memory: set when the word stops being 0 */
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
            gpucoll_detail_store64(faults.alarm, 1);
        }
    }
}

#endif
