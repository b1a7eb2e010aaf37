// Cuts work on segments into pieces of equal cost, whatever the segments' lengths. The way depends
// on what the work reads and writes:
//
//   borders.cuh  elements to elements, as scans and sorts: tiles, each with the offsets in it
//   shares.cuh   elements to segments, as totals and rows: shares of a merge path. A short segment
//                lies in one share, and a long one's parts are joined by parts.cuh
//   places.cuh   segments to elements, as expand and repeat: shares of a merge path too
//
// Where the host knows that all segments have one length, no offset is in memory, and none is
// searched or checked. This file reads offsets.
#pragma once

#include "common/warp.cuh"
#include "ops/segments.h"

namespace gc {

// An offset that is negative reads as some other bad one.
GC_DEVICE uint64_t offset_at(const gc_segments &segments, uint64_t j) {
    const gc_array &offsets = segments.offsets;
    return segments.each                    ? j * segments.each
           : GC_IS_WIDE_INDEX(offsets.type) ? static_cast<const uint64_t *>(offsets.data)[j]
                                            : static_cast<const uint32_t *>(offsets.data)[j];
}

// The whole grid calls. A fault also sets the optional word `bad`.
GC_DEVICE void check_offsets(const gc_segments &segments, uint64_t n, gc_faults faults,
                             uint64_t *bad) {
    const uint64_t count = segments.each ? 0 : gc_segments_now(&segments);
    const uint64_t own = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    gc_fault fault =
        own ? 0 : gc_check_offset(&segments, 0, n) | gc_check_offset(&segments, count, n);
#pragma unroll 4
    for (uint64_t s = own; s < count; s += (uint64_t)gridDim.x * blockDim.x) {
        fault |= offset_at(segments, s) > offset_at(segments, s + 1) ? GC_BAD_OFFSETS : 0;
    }
    if (fault && bad) {
        *bad = 1;
    }
    gc_report(faults, fault);
}

} // namespace gc
