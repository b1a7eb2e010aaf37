// What the two ways to gather share.
#pragma once

#include "common/tile.cuh"
#include "ops/length.h"
#include "ops/lookup.h"

namespace gc {

template <class Index, class Element> struct gather_plan {
    const Index *indices;
    gpucoll_type index_type;
    gpucoll_bounds bounds;
    uint32_t site; // see gc_step
    gc_table table;
    uint64_t direct; // indices below this need no rule, and are all in the texture if there is one
    gc_length length;
    Element *out;
};

template <class Index, class Element>
__device__ __noinline__ Element fetch_by_rule(const gather_plan<Index, Element> &plan, Index index,
                                              gc_faults faults) {
    uint64_t row = gc_wrap(plan.index_type, index);
    gc_report(faults, gc_bound(plan.bounds, plan.index_type, plan.table.count, &row, 1)
                          << plan.site);
    return (Element)gc_table_bits(&plan.table, sizeof(Element), row);
}

} // namespace gc
