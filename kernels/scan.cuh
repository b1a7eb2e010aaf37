// The scan, for launchers that need one between their own kernels.
#pragma once

#include "launch.cuh"

namespace gc {

// The sum before each count, which may replace it. `total` is optional, and `spare` is as in
// gc_cuda_ring.
void sum_counts(gc_run *run, const uint64_t *counts, uint64_t *sums, gc_length length,
                uint64_t *total, uint64_t *spare);

// Scans the whole input.
void scan_whole(gc_run *run, const gc_scan_job &job, uint64_t *spare);

} // namespace gc
