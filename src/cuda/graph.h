/* The scratch of captured calls.
 *
 * Allocating on a capturing stream would add an allocation node, and a graph with one cannot be
 * cloned, nested, instantiated twice or be a loop's body. So the memory is taken on the context's
 * own stream, as a lease that a user object ties to the graph's life. That object's destructor may
 * not call CUDA, so it only marks the lease, and the next call frees it. */
#ifndef GC_CUDA_GRAPH_H
#define GC_CUDA_GRAPH_H

#include "core/task.h"

/* Memory aligned to 256 bytes for a captured call, or NULL after failing the task. */
void *gc_cuda_lease(gc_task *task, uint64_t bytes);
/* Ends a call that has leased. Calls that the graph orders after it may use the same memory. */
void gc_cuda_end_lease(gc_task *task);
/* Frees the leases whose graphs are gone. */
void gc_cuda_collect(gc_task *task);
/* Frees those, and all the scratch that is kept for later calls. */
void gc_cuda_trim(gc_task *task);
/* For a context that is closing. Its graphs keep their scratch, unless that is the caller's
 * allocator's, which need not outlive the context. They then take over `gpu->pool`. */
void gc_cuda_close_leases(gc_task *task);

#endif
