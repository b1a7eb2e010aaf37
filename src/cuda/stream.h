/* Transfers and waits on a call's stream. */
#ifndef GC_CUDA_STREAM_H
#define GC_CUDA_STREAM_H

#include "core/task.h"

#ifdef __cplusplus
extern "C" {
#endif

gc_capture gc_cuda_capture(gc_task *task);
void gc_cuda_wait(gc_task *task);
void gc_cuda_clear(gc_task *task, void *memory, uint64_t bytes);
void gc_cuda_transfer(gc_task *task, void *to, const void *from, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
