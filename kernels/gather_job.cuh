// What the two ways to gather share.
#pragma once

#include "tiles.cuh"

namespace gc {

template <class Index, class Element> struct gather_job {
    const Index *indices;
    gpucoll_type index_type;
    gpucoll_bounds bounds;
    gc_table table;
    uint64_t direct; // indices below this need no rule, and are all in the texture if there is one
    gc_length length;
    Element *out;
    const uint64_t *sliced; // optional: not 0 if the gather goes by slices
};

template <class Index, class Element>
__device__ __noinline__ Element fetch_by_rule(const gather_job<Index, Element> &job, Index index,
                                              gc_faults faults) {
    uint64_t row = gc_wrap(job.index_type, index);
    gc_report(faults, gc_bound(job.bounds, job.index_type, job.table.count, &row, 1));
    return (Element)gc_table_bits(&job.table, sizeof(Element), row);
}

} // namespace gc
