#ifndef GC_BITSET_H
#define GC_BITSET_H

#include "api/shared/compose.h"
#include "core/handle.h"
#include <gpucoll/bitset.h>

struct gpucoll_bitset {
    gc_store store; /* the words, padded with clear bits to whole blocks */
    uint64_t size;
};

static inline bool gc_bitset_begin(gc_call *call, const char *name, const gpucoll_bitset *set,
                                   bool changed) {
    return gc_begin_container(call, name, set, "set", changed);
}

#endif
