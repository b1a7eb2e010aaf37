// The launchers of the family's operations.
#pragma once

#include "launch.cuh"
#include "ops/jobs/rows.h"

namespace gc {

GC_ROWS_OPERATIONS(GC_LAUNCHER)

} // namespace gc
