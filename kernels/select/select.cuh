// The launchers of this family; select.cu says when each is chosen.
#pragma once

#include "common/flags.cuh"
#include "launch.cuh"
#include "ops/jobs/select.h"
#include "plan.cuh"

namespace gc {

GC_SELECT_OPERATIONS(GC_LAUNCHER)

bool is_own_select(const select_plan &plan);
void select_own(gc_task *task, const select_plan &plan);
void select_by_bits(gc_task *task, const select_plan &plan, flag_reader reader);
// Each warp takes `warp_flags` flags, a power of two.
void select_tiles(gc_task *task, const select_plan &plan, flag_reader reader, unsigned warp_flags);

} // namespace gc
