/* The tests' own copy of the CUDA runtime. A build without CUDA never reaches these. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef TESTS_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum memory { HOST_MEMORY, DEVICE_MEMORY, PINNED_MEMORY, MANAGED_MEMORY, MEMORIES };

/* What memory holds before anything is written to it. */
enum { POISON = 0xa5 };

void *device_allocate(enum memory memory, size_t bytes);
void device_free(void *memory);
/* These three are in order on `stream`. */
void *device_allocate_dirty(size_t bytes, void *stream);
void device_free_in_order(void *memory, void *stream);
/* A copy to ordinary host memory has ended when this returns. */
void device_copy(void *to, const void *from, size_t bytes, void *stream);
size_t device_texture_limit(void);

#ifdef TESTS_HAVE_CUDA
/* Gives `ctx` a new non-blocking stream, which lasts as long as the process. */
void *use_new_stream(void);
/* Runs a kernel whose every block keeps a multiprocessor's shared memory for that long. */
void device_occupy(int blocks, unsigned milliseconds, void *stream);

/* Runs a kernel that waits for the host's signal, or for that long. Its blocks are one warp each,
 * or with `fill` a whole multiprocessor each. It has started when this returns. */
void device_start_waiter(int blocks, bool fill, unsigned milliseconds);
/* Signals it, and returns whether it was still waiting. */
bool device_release_waiter(void);

/* A graph that runs a copy of `body` once, as the body of a while node. */
cudaGraph_t device_loop_once(cudaGraph_t body);

/* Ends the process, since most CUDA errors would fail every later test too. */
void check_cuda(const char *file, int line, cudaError_t error);
#define CUDA(call) check_cuda(__FILE__, __LINE__, call)
#endif

#ifdef __cplusplus
}
#endif
#endif
