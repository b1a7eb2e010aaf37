/* Checks offsets, and shares out their segments. */
#ifndef GC_CPU_SEGMENTS_H
#define GC_CPU_SEGMENTS_H

#include "core/task.h"
#include "ops/segments.h"

/* Returns whether they are good for n elements, and reports the fault if not. `*longest` gets the
 * length of the longest segment. */
bool gc_cpu_check_segments(gc_task *task, const gc_segments *segments, uint64_t n,
                           uint64_t *longest);

/* The segment that holds an element, or past the last element, the number of segments. Whatever the
 * offsets hold, it is no more than that. */
uint64_t gc_cpu_segment_at(const gc_segments *segments, uint64_t position);

/* The numbers of one part's segments. A segment costs as much as its elements and `overhead` more.
 * The offsets must be good. */
gc_range gc_cpu_share_segments(const gc_segments *segments, uint64_t n, uint64_t overhead,
                               int parts, int part);

#endif
