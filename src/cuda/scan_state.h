/* The memory in which the blocks of a scan draw tickets and trade totals.
 *
 * Taking and clearing scratch costs a short scan a third of its time. So each of a context's first
 * streams keeps some, which is told from the last scan's by its epoch. A long scan takes scratch,
 * and so does a graph, which may replay on any stream. */
#ifndef GC_CUDA_SCAN_STATE_H
#define GC_CUDA_SCAN_STATE_H

#include "core/task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The first two fields are those of exchange_memory, in kernels/scan/exchange.cuh. */
typedef struct gc_scan_state {
    uint64_t *words;
    uint32_t epoch;
    uint32_t *last_epoch; /* unless NULL, gets `epoch` once the scan has been launched */
} gc_scan_state;

/* At least `words` words. `spare` is scratch of that size that it may use, or NULL. */
gc_scan_state gc_cuda_scan_state(gc_task *task, uint64_t words, uint64_t *spare);

#ifdef __cplusplus
}
#endif

#endif
