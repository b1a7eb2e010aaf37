/* The report that every container's `usage` makes. */
#ifndef GC_OPS_USAGE_H
#define GC_OPS_USAGE_H

#include "base.h"
#include <gpucoll/detail/layout.h>
#include <gpucoll/usage.h>

GC_INLINE void gc_put_usage(gpucoll_usage *out, uint64_t vectors, uint64_t capacity, uint64_t used,
                            uint64_t demand, uint64_t refused) {
    const gpucoll_usage usage = {
        vectors, capacity, used, demand < GPUCOLL_DETAIL_DEMAND_LIMIT ? demand : UINT64_MAX,
        refused, {0, 0, 0}};
    *out = usage;
}

#endif
