/* Texture objects over any stretch of an array. */
#ifndef GC_CUDA_TEXTURE_H
#define GC_CUDA_TEXTURE_H

#include "core/task.h"
#include <gpucoll/detail/layout.h>

void *gc_cuda_bind(gc_task *task, gpucoll_texture_view *view);
void gc_cuda_unbind(gc_task *task, const gpucoll_texture_view *view, void *token);

#endif
