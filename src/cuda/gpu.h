/* What the CUDA back end knows of a context's GPU. Kernels choose their strategies from it. */
#ifndef GC_CUDA_GPU_H
#define GC_CUDA_GPU_H

#include "core/task.h"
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
    int generation; /* the compute capability, such as 90 */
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

static inline gc_gpu *gc_gpu_of(const gc_task *task) {
    return (gc_gpu *)task->device->state;
}

/* Whether `error` is cudaSuccess. If not, it fails the call with CUDA's text. */
bool gc_cuda_check(gc_task *task, cudaError_t error);

#ifdef __cplusplus
}
#endif
#endif
