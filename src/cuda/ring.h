/* The memory in which the blocks of a scan trade totals. */
#ifndef GC_CUDA_RING_H
#define GC_CUDA_RING_H

#include "gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A ring for a scan of `waves` waves. `spare` is scratch of GC_RING_WORDS that it may use,
 * or NULL for it to take its own. */
gc_ring gc_cuda_ring(gc_task *task, uint64_t waves, uint64_t *spare);

#ifdef __cplusplus
}
#endif

#endif
