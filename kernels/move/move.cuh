// The launchers of this family; move.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/move.h"

namespace gc {

GC_MOVE_OPERATIONS(GC_LAUNCHER)

// For gc_is_gather, with elements of 4 or 8 bytes.
void gather(gc_task *task, const gc_copy_job &job);

} // namespace gc
