/* What the CUDA back end knows of a context's GPU. Kernels choose their strategies from it. */
#ifndef GC_CUDA_GPU_H
#define GC_CUDA_GPU_H

#include "core/task.h"
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any kernel may take this much shared memory without asking. */
enum { GC_BASIC_SHARED_BYTES = 48 << 10, GC_KNOWN_KERNELS = 512, GC_LEAST_L2_BYTES = 64 << 10 };

/* What streams keep between calls; see kept.h. */
enum { GC_KEPT_STREAMS = 8, GC_KEPT_WORDS = 4096, GC_KEPT_SCRATCH_BYTES = 160 << 10 };

/* On the GPU. */
typedef struct gc_kept_memory {
    uint64_t scan[GC_KEPT_WORDS];
    uint64_t zeros[2][GC_KEPT_WORDS];
    char scratch[GC_KEPT_SCRATCH_BYTES];
} gc_kept_memory;

typedef struct gc_kept_stream {
    unsigned long long id;
    uint32_t epoch;    /* of its last scan */
    uint32_t dirty[2]; /* words at the start of each half of the zeros */
    int half;          /* the one to use next */
} gc_kept_stream;

typedef struct gc_kept {
    gc_kept_memory *memory; /* for each stream */
    gc_kept_stream stream[GC_KEPT_STREAMS];
    int streams;
    int pieces; /* of scratch that the call in progress holds */
    uint64_t used;
} gc_kept;

typedef struct gc_kernel {
    const void *symbol;
    cudaFunction_t function;
    int granted; /* bytes of dynamic shared memory */
    int most;    /* that it can be granted */
    bool awaits; /* it was compiled to wait for the kernel before it */
} gc_kernel;

typedef struct gc_gpu {
    void *context; /* the CUcontext that calls run in */
    unsigned long long context_id;
    bool lost;          /* the program has destroyed that context, and all that was in it */
    cudaMemPool_t pool; /* NULL on a device without pools, which has `blocks` instead */
    struct gc_block *blocks;
    cudaStream_t free_stream; /* where containers wait for their users; see users.h */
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
    gc_kept kept;
    gc_kernel kernels[GC_KNOWN_KERNELS]; /* those that have been launched, by a hash */
} gc_gpu;

static inline gc_gpu *gc_gpu_of(const gc_task *task) {
    return (gc_gpu *)task->device->state;
}

/* Freed scratch is kept up to this, so that the next call need not map memory again. */
static inline uint64_t gc_cuda_bytes_to_keep(const gc_gpu *gpu) {
    return gpu->memory_bytes / 16;
}

/* Whether `error` is cudaSuccess. If not, it fails the call with CUDA's text. */
bool gc_cuda_check(gc_task *task, cudaError_t error);

#ifdef __cplusplus
}
#endif
#endif
