/* Memory, transfers and waits on a call's stream. */
#ifndef GC_CUDA_STREAM_H
#define GC_CUDA_STREAM_H

#include "core/task.h"

#ifdef __cplusplus
extern "C" {
#endif

bool gc_cuda_capturing(gc_task *task);
void gc_cuda_wait(gc_task *task);
void *gc_cuda_acquire(gc_task *task, uint64_t bytes, bool scratch);
void gc_cuda_release(gc_task *task, void *memory, bool scratch);
void gc_cuda_clear(gc_task *task, void *memory, uint64_t bytes);
void gc_cuda_transfer(gc_task *task, void *to, const void *from, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
