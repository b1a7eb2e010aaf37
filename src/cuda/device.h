/* Opens a GPU, makes it current for the length of a call, and says where memory lies. */
#ifndef GC_CUDA_DEVICE_H
#define GC_CUDA_DEVICE_H

#include "backend.h"

void gc_cuda_open(gc_task *task, gc_device *device);
void gc_cuda_close(gc_task *task, gc_device *device);
void gc_cuda_enter(gc_task *task);
void gc_cuda_leave(gc_task *task);
gc_place gc_cuda_locate(gc_task *task, const void *address);

#endif
