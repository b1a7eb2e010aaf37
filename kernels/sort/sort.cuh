// The launchers of this family; sort.cu says when each is chosen.
#pragma once

#include "launch.cuh"
#include "ops/jobs/sort.h"

namespace gc {

GC_SORT_OPERATIONS(GC_LAUNCHER)

// These leave `starts` to their caller.
void sort_short(gc_task *task, const gc_sort_job &job);
void sort_in_passes(gc_task *task, const gc_sort_job &job);
// For a job that is not bounded, and has no segments.
void sort_tiles(gc_task *task, const gc_sort_job &job);

struct segment_list;
// Checks the offsets, and lists the long segments for tiles of this size. One more survey, of
// zeros, lies before theirs.
segment_list list_segments(gc_task *task, const gc_sort_job &job, unsigned tile,
                           uint64_t survey_words);
// It also readies the surveys of the long ones.
void sort_short_segments(gc_task *task, const gc_sort_job &job, const segment_list &list);

} // namespace gc
