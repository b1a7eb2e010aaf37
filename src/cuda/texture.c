#include "texture.h"

#include "gpu.h"

static struct cudaChannelFormatDesc texel_format(uint32_t size) {
    const int upper = size == 16 ? 32 : 0;
    return (struct cudaChannelFormatDesc){(int)gc_min(size, 4) * 8, size >= 8 ? 32 : 0, upper,
                                          upper, cudaChannelFormatKindUnsigned};
}

/* The texture starts at the aligned address below the array, and `lead` skips to the array. What it
 * does not reach is read by ordinary loads: everything, if CUDA will not bind this memory. */
void *gc_cuda_bind(gc_task *task, gpucoll_texture_view *view) {
    const gc_gpu *gpu = gc_gpu_of(task);
    const uint64_t lead_bytes = (uintptr_t)view->data % (uint64_t)gpu->texture_alignment;
    const uint64_t room = (uint64_t)gpu->texture_texels * view->texel_size - lead_bytes;
    const uint64_t reach = gc_min(view->count, room / view->element_size);
    const struct cudaResourceDesc resource = {
        .resType = cudaResourceTypeLinear,
        .res.linear = {(char *)view->data - lead_bytes, texel_format(view->texel_size),
                       lead_bytes + reach * view->element_size}};
    const struct cudaTextureDesc sampling = {.readMode = cudaReadModeElementType};
    cudaTextureObject_t object = 0;
    void *token = NULL;
    if (!reach || cudaMalloc(&token, 1) != cudaSuccess) {
        return NULL;
    }
    if (cudaCreateTextureObject(&object, &resource, &sampling, NULL) != cudaSuccess) {
        cudaFree(token);
        return NULL;
    }
    view->object = object;
    view->reach = (uint32_t)reach;
    view->lead = (uint32_t)(lead_bytes / view->texel_size);
    return token;
}

/* Views may be in use on any stream. cudaDeviceSynchronize would break any capture in progress, but
 * a free waits for the whole device too, and breaks none. */
void gc_cuda_unbind(gc_task *task, const gpucoll_texture_view *view, void *token) {
    (void)task;
    if (view->reach) {
        cudaFree(token);
        cudaDestroyTextureObject(view->object);
    }
}
