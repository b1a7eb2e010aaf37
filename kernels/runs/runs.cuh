// The launchers of this family.
#pragma once

#include "launch.cuh"
#include "ops/jobs/runs.h"

namespace gc {

GC_RUNS_OPERATIONS(GC_LAUNCHER)

} // namespace gc
