// The launchers of this family; sort.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/sort.h"

namespace gc {

GC_SORT_OPERATIONS(GC_LAUNCHER)

// These leave `starts` to their caller.
void sort_short(gc_task *task, const gc_sort_job &job);
void sort_in_passes(gc_task *task, const gc_sort_job &job);

} // namespace gc
