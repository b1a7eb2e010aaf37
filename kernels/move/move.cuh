// The launchers of this family; move.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/move.h"
#include "slices.cuh"

namespace gc {

GC_MOVE_OPERATIONS(GC_LAUNCHER)

// For gc_is_gather, with elements of 4 or 8 bytes.
void gather(gc_task *task, const gc_copy_job &job);

// For elements of up to 8 bytes that move in one piece, and for the others.
void scatter_numbers(gc_task *task, const gc_scatter_job &job);
void scatter_records(gc_task *task, const gc_scatter_job &job);

// The launches around a plain scatter's, where slices may do better. Without `job.in`, every value
// is `constant`.
struct sliced_scatter {
    gc_scatter_job job;
    uint64_t constant;
    slices::layout layout = {};
    uint32_t *rows = nullptr;
    void *values = nullptr;

    sliced_scatter(gc_task *task, const gc_scatter_job &job, uint64_t constant);
    // Combines by `op`, or stores if that is NULL.
    void finish(gc_task *task, const gpucoll_op *op) const;
};

} // namespace gc
