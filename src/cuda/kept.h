/* The memory that a stream keeps between calls.
 *
 * Taking scratch and clearing it each cost a short call as much as its kernel does. So each of a
 * context's first streams keeps a little. A call that needs more takes scratch as usual, and so
 * does a graph, which may replay on any stream. */
#ifndef GC_CUDA_KEPT_H
#define GC_CUDA_KEPT_H

#include "core/task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where the blocks of a scan draw tickets and trade totals. Its epoch tells it from what the last
 * scan left. The first two fields are those of exchange_memory, in kernels/scan/exchange.cuh. */
typedef struct gc_scan_state {
    uint64_t *words;
    uint32_t epoch;
    uint32_t *last_epoch; /* unless NULL, gets `epoch` once the scan has been launched */
} gc_scan_state;

/* At least `words` words. `spare` is scratch of that size that it may use, or NULL. */
gc_scan_state gc_cuda_scan_state(gc_task *task, uint64_t words, uint64_t *spare);

/* Words that hold zeros. A stream's come in two halves, which are used in turn, and the kernel that
 * is given one clears the other. The first three fields are those of `zeros`, in
 * kernels/common/zeros.cuh. */
typedef struct gc_zeros {
    uint64_t *words;
    uint64_t *stale;
    uint32_t stale_words;
    uint32_t *dirty; /* unless NULL, gets 0 once that kernel has been launched */
} gc_zeros;

/* At least `words` words. They last until the next such request. */
gc_zeros gc_cuda_zeros(gc_task *task, uint64_t words);

/* Scratch for the call in progress, or NULL if the stream keeps too little. */
void *gc_cuda_take_kept(gc_task *task, uint64_t bytes);
/* Returns whether that is where `memory` came from. */
bool gc_cuda_return_kept(gc_task *task, const void *memory);

#ifdef __cplusplus
}
#endif

#endif
