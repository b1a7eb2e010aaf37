// The launchers of this family; bitset.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/bitset.h"

namespace gc {

GC_BITSET_OPERATIONS(GC_LAUNCHER)

} // namespace gc
