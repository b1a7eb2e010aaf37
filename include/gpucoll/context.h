/* A context: the back end, stream and allocator that calls use. */
#ifndef GPUCOLL_CONTEXT_H
#define GPUCOLL_CONTEXT_H

#include <gpucoll/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpucoll_context gpucoll_context;

typedef enum gpucoll_backend {
    GPUCOLL_BACKEND_AUTO = 0, /* $GPUCOLL_BACKEND (cpu, cuda), else CUDA if usable, else the CPU */
    GPUCOLL_BACKEND_CPU = 1,
    GPUCOLL_BACKEND_CUDA = 2
} gpucoll_backend;

/* `device` is a CUDA device number, which the CPU ignores. For AUTO, an unknown $GPUCOLL_BACKEND is
 * a bad argument. */
gpucoll_status gpucoll_context_create(gpucoll_backend backend, int device, gpucoll_context **out);
void gpucoll_context_destroy(gpucoll_context *ctx);
gpucoll_backend gpucoll_context_backend(const gpucoll_context *ctx);
/* The CUDA device number; -1 on the CPU. */
int gpucoll_context_device(const gpucoll_context *ctx);
/* For people: "NVIDIA H100 80GB HBM3", "CPU, 16 threads". */
const char *gpucoll_context_name(const gpucoll_context *ctx);
/* `stream` is a cudaStream_t; a new context uses NULL, the legacy default stream. The caller orders
 * its own data between streams; the library's scratch is safe across them. No effect on the CPU. */
gpucoll_status gpucoll_context_set_stream(gpucoll_context *ctx, void *stream);
void *gpucoll_context_stream(const gpucoll_context *ctx);
/* Waits for the stream. Returns the fault of the earliest queued call that had one, and forgets
 * them all. */
gpucoll_status gpucoll_context_sync(gpucoll_context *ctx);

/* Routes containers, arrays and scratch through the caller's stream-ordered allocator, which
 * returns 256-byte aligned memory or NULL, and outlives every handle. Allowed only before the
 * context's first allocation. Frees are given the context's stream, so that must outlive the
 * handles too. */
typedef void *(*gpucoll_alloc_fn)(void *user, size_t bytes, void *stream);
typedef void (*gpucoll_free_fn)(void *user, void *memory, size_t bytes, void *stream);
gpucoll_status gpucoll_context_set_allocator(gpucoll_context *ctx, gpucoll_alloc_fn alloc,
                                             gpucoll_free_fn release, void *user);

/* The most scratch, in bytes, that one call has held since this was last asked. */
uint64_t gpucoll_context_scratch_peak(gpucoll_context *ctx);

#ifdef __cplusplus
}
#endif
#endif
