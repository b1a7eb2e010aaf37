/* What the CUDA back end knows of a context's GPU. Kernels choose their strategies from it. */
#ifndef GC_CUDA_GPU_H
#define GC_CUDA_GPU_H

#include "backend.h"
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any kernel may take this much shared memory without asking. */
enum { GC_BASIC_SHARED_BYTES = 48 << 10, GC_MAX_WIDENED = 32, GC_LEAST_L2_BYTES = 64 << 10 };

/* Where the blocks of a scan trade totals. Its words are zero, or tagged with a wave that is not
 * above `waves_before`. */
typedef struct gc_ring {
    uint64_t *words;
    uint32_t waves_before;
} gc_ring;

enum { GC_RING_WORDS = 4096, GC_KEPT_RINGS = 8 };

typedef struct gc_gpu {
    void *context; /* the device's primary CUcontext */
    cudaMemPool_t pool;
    size_t memory_bytes;
    int multiprocessors;
    int l2_bytes;
    int shared_limit; /* bytes of shared memory that a block can have */
    int shared_bytes; /* how many of them kernels use */
    int texture_alignment;
    int texture_texels;
    const void *widened[GC_MAX_WIDENED]; /* kernels that have been granted `shared_limit` */
    uint64_t *rings;
    int ring_count;
    struct {
        unsigned long long stream;
        uint32_t waves;
    } ring_users[GC_KEPT_RINGS];
} gc_gpu;

static inline gc_gpu *gc_gpu_of(const gc_run *run) {
    return (gc_gpu *)run->device->state;
}

/* Whether `error` is cudaSuccess. If not, it fails the call with CUDA's text. */
bool gc_cuda_check(gc_run *run, cudaError_t error);

/* device.c */
void gc_cuda_open(gc_run *run, gc_device *device);
void gc_cuda_close(gc_device *device);
void gc_cuda_enter(gc_run *run);
void gc_cuda_leave(gc_run *run);
gc_place gc_cuda_locate(gc_run *run, const void *address);

/* ring.c. A ring for a scan of `waves` waves. `spare` is scratch of GC_RING_WORDS that it may use,
 * or NULL for it to take its own. */
gc_ring gc_cuda_ring(gc_run *run, uint64_t waves, uint64_t *spare);

/* stream.c */
bool gc_cuda_capturing(gc_run *run);
void gc_cuda_wait(gc_run *run);
void *gc_cuda_acquire(gc_run *run, uint64_t bytes, bool scratch);
void gc_cuda_release(gc_run *run, void *memory, bool scratch);
void gc_cuda_clear(gc_run *run, void *memory, uint64_t bytes);
void gc_cuda_transfer(gc_run *run, void *to, const void *from, uint64_t bytes);

/* texture.c */
void gc_cuda_bind(gc_run *run, gpucoll_texture_view *view);
void gc_cuda_unbind(gc_run *run, const gpucoll_texture_view *view);

#ifdef __cplusplus
}
#endif
#endif
