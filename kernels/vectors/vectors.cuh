// The launchers of this family; vectors.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/vectors.h"

namespace gc {

GC_VECTORS_OPERATIONS(GC_LAUNCHER)

} // namespace gc
