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

/* What streams keep for their scans; see scan_state.h. */
enum { GC_KEPT_STREAMS = 8, GC_KEPT_WORDS = 4096 };

typedef struct gc_gpu {
    void *context; /* the CUcontext that calls run in */
    unsigned long long context_id;
    bool lost;          /* the program has destroyed that context, and all that was in it */
    cudaMemPool_t pool; /* NULL on a device without pools, which has `blocks` instead */
    struct gc_block *blocks;
    struct gc_lease *leases;  /* the scratch of graphs */
    struct gc_lease *leasing; /* the one that the call in progress uses */
    unsigned graphs_ended;    /* in the whole process, when the leases were last looked at */
    int generation;           /* the compute capability, such as 90 */
    size_t memory_bytes;
    int multiprocessors;
    int l2_bytes;
    int shared_limit; /* bytes of shared memory that a block can have */
    int shared_bytes; /* how many of them kernels use */
    int texture_alignment;
    int texture_texels;
    const void *widened[GC_MAX_WIDENED]; /* kernels that have been granted `shared_limit` */
    uint64_t *kept_words;
    int kept_streams;
    struct {
        unsigned long long stream;
        uint32_t epoch;
    } kept[GC_KEPT_STREAMS];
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
