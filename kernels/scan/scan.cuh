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

// Launches the items that write the totals of empty segments.
void check_segments(gc_task *task, const gc_scan_job &job);

} // namespace gc
