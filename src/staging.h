/* Host memory on a GPU's context: finding it, copying it in, and copying results out. */
#ifndef GC_STAGING_H
#define GC_STAGING_H

#include "call.h"

uint64_t gc_extent_count(gc_extent extent);
/* Refuses memory that the context cannot use, and decides whether the call waits. */
void gc_locate_regions(gc_call *call);
/* For a call that waits. Afterwards no length is live, and only what is within one was copied. */
void gc_stage_in(gc_call *call);
/* Ends with a wait, after a failure too: queued copies may still be using the caller's memory. */
void gc_stage_out(gc_call *call);

#endif
