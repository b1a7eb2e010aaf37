/* Host memory on a GPU's context: finding it, copying it in, and copying results out. */
#ifndef GC_CORE_STAGING_H
#define GC_CORE_STAGING_H

#include "regions.h"

typedef struct gc_staging {
    bool skipped;          /* the call moves host memory itself */
    const uint64_t *count; /* how far GC_ROLE_COUNTED outputs are written */
    uint64_t *posted;      /* where the count in the mailbox belongs, if there is one */
} gc_staging;

/* Refuses memory that the context cannot use. Returns whether any is the host's. */
bool gc_locate_regions(gc_task *task, gc_regions *regions);
/* For a call that waits. Only what is within a live length is copied. Afterwards no length is live,
 * except in a short GPU call that copies nothing. */
void gc_stage_in(gc_task *task, gc_regions *regions, gc_staging *staging);
/* Copies to scratch what has gaps that the back end cannot take. */
void gc_close_gaps(gc_task *task, const gc_regions *regions);
/* Ends with a wait, after a failure too: queued copies may still be using the caller's memory. */
void gc_stage_out(gc_task *task, const gc_regions *regions, const gc_staging *staging);

#endif
