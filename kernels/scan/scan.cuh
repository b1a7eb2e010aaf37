// The launchers of this family; scan.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/scan.h"

namespace gc {

GC_SCAN_OPERATIONS(GC_LAUNCHER)

// `spare` is as in gc_cuda_scan_state.
void scan_whole(gc_task *task, const gc_scan_job &job, uint64_t *spare);
// Of groups too.
void scan_segments(gc_task *task, const gc_scan_job &job);

// For products of floats.
void reduce_product(gc_task *task, const gc_scan_job &job);
void scan_products(gc_task *task, const gc_scan_job &job);

// The `firsts` of a border_index. They are NULL for a short scan, in which a launch costs more than
// each warp's own search, and the scan's own check of the offsets.
const uint64_t *partition(gc_task *task, const gc_scan_job &job, unsigned warp_tile_size,
                          uint64_t tiles);
// Checks the offsets of a scan that has `firsts`.
void check_partitioned(gc_task *task, const gc_scan_job &job, const uint64_t *firsts);

} // namespace gc
