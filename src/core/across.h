/* Copies between containers whose contexts may differ. */
#ifndef GC_CORE_ACROSS_H
#define GC_CORE_ACROSS_H

#include "handle.h"

/* Begins and starts a copy between two handles, whose contexts may differ. `source` is a call that
 * has waited for `src`'s context and finished, and `call` is one that waits on `dst`'s. */
bool gc_begin_copy(gc_call *call, gc_call *source, const char *name, const void *dst,
                   const void *src);
/* Copies from the source's memory to the target's or the host's, and waits. */
void gc_transfer_across(gc_call *call, const gc_call *source, void *to, const void *from,
                        uint64_t bytes);

#endif
