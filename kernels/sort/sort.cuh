// The launchers of this family; sort.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/sort.h"

namespace gc {

GC_SORT_OPERATIONS(GC_LAUNCHER)
bool can_top(const gc_task *task, const gc_top_job *job);

// These leave `starts` to their caller.
void sort_in_passes(gc_task *task, const gc_sort_job &job);
// For a job that has no segments.
void sort_tiles(gc_task *task, const gc_sort_job &job);

// That are too long for shared memory.
uint64_t most_long_segments(const gc_task *task, const gc_sort_job &job);
// It also checks the offsets, and lists the long segments. Its kernel tidies `memory`.
struct segment_list;
void sort_short_segments(gc_task *task, const gc_sort_job &job, const segment_list &list,
                         zeros memory);

} // namespace gc
