/* Freeing a container in the order of the streams that have used it.
 *
 * A program may destroy its streams before its containers, so each queued call leaves an event
 * behind, and nothing touches its stream later. A container whose events have not all come is freed
 * on a stream that waits for them. The default stream outlasts every container, so its calls are
 * spared the event until one is needed. */
#ifndef GC_CUDA_USERS_H
#define GC_CUDA_USERS_H

#include "core/task.h"

void gc_cuda_note_use(gc_task *task, gc_users *users);
void gc_cuda_follow(gc_task *task, gc_users *users);
void gc_cuda_retire(gc_task *task, void *memory, uint64_t bytes, gc_users *users);

#endif
