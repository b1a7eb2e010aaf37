/* The `offsets` of a call that works on segments. */
#ifndef GC_API_SEGMENTS_H
#define GC_API_SEGMENTS_H

#include "core/arguments.h"
#include "ops/segments.h"

/* `rules` may make them optional. Returns the extent of an output with an element for each segment.
 */
gc_extent gc_take_offsets(gc_call *call, const gpucoll_span *offsets, unsigned rules,
                          gc_segments *segments, gc_input *in);

/* After gc_start: completes `segments`, which cut an input of this length. */
void gc_open_segments(gc_call *call, gc_segments *segments, const gc_input *in, gc_length length);

/* Bad offsets leave an output unwritten, and stale scratch must not reach the host. */
void gc_clear_staged(gc_call *call, const gc_segments *segments, gc_array out,
                     const gpucoll_span *given, gc_extent extent);

#endif
