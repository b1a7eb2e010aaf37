#include "device.h"

#include "suite.h"

#include <stdlib.h>

#ifdef TESTS_HAVE_CUDA

void check_cuda(const char *file, int line, cudaError_t error) {
    if (error == cudaSuccess) {
        return;
    }
    report(file, line, "CUDA: %s", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

void *device_allocate(enum memory memory, size_t bytes) {
    void *made = NULL;
    if (memory == PINNED_MEMORY) {
        CUDA(cudaMallocHost(&made, bytes));
    } else if (memory == MANAGED_MEMORY) {
        CUDA(cudaMallocManaged(&made, bytes, cudaMemAttachGlobal));
    } else {
        CUDA(cudaMalloc(&made, bytes));
    }
    return made;
}

void device_free(void *memory) {
    CUDA(cudaFree(memory));
}

void device_copy(void *to, const void *from, size_t bytes, void *stream) {
    CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void *device_allocate_dirty(size_t bytes, void *stream) {
    void *made = NULL;
    CUDA(cudaMallocAsync(&made, bytes, stream));
    CUDA(cudaMemsetAsync(made, POISON, bytes, stream));
    return made;
}

void device_free_in_order(void *memory, void *stream) {
    CUDA(cudaFreeAsync(memory, stream));
}

size_t device_texture_limit(void) {
    size_t texels = 0;
    const struct cudaChannelFormatDesc byte = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
    CUDA(cudaDeviceGetTexture1DLinearMaxWidth(&texels, &byte, 0));
    return texels;
}

void *use_new_stream(void) {
    cudaStream_t stream = NULL;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(gpucoll_context_set_stream(ctx, stream));
    return stream;
}

#else

#pragma GCC diagnostic ignored "-Wunused-parameter"
void *device_allocate(enum memory memory, size_t bytes) {
    abort();
}
void device_free(void *memory) {
    abort();
}
void *device_allocate_dirty(size_t bytes, void *stream) {
    abort();
}
void device_free_in_order(void *memory, void *stream) {
    abort();
}
size_t device_texture_limit(void) {
    abort();
}
void device_copy(void *to, const void *from, size_t bytes, void *stream) {
    abort();
}

#endif
