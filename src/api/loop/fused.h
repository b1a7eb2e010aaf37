/* Calls that run as loop bodies, so that their iterators need not be written out first. These come
 * after gc_start. */
#ifndef GC_API_LOOP_FUSED_H
#define GC_API_LOOP_FUSED_H

#include "core/call.h"
#include "ops/jobs/move.h"

/* Whether a body can read it: the front may have added a step to a chain of full length. */
static inline bool gc_can_fuse(const gc_input *in) {
    return in->steps <= GC_USER_STEPS;
}

/* Takes `a` and `b` in place of the job's arrays. Its `b_length` is not live. */
void gc_do_fused_zip(gc_call *call, const gc_zip_job *job, const gc_input *a, const gc_input *b);
/* For ADD, MIN and MAX. */
void gc_do_fused_accumulate(gc_call *call, const gc_accumulate_job *job);

#endif
