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

/* How many GPUs a context can be created on. Their device numbers count from 0.
 *
 * It is 0 with no driver or one that is too old, and in a build without CUDA. $GPUCOLL_BACKEND does
 * not change it. It starts CUDA, as creating a context does, but takes no memory on any GPU. */
int gpucoll_device_count(void);

/* Creates a context on the CPU, or on the GPU with the CUDA device number `device`.
 *
 * The CPU ignores `device`. For AUTO, an unknown $GPUCOLL_BACKEND is a bad argument.
 *
 * As the CUDA runtime does, it works in the driver context that is current now, if that is on
 * `device`, and otherwise in the device's primary context. Once the program has destroyed that
 * driver context, calls fail with DEVICE, and handles can still be destroyed.
 *
 * The first one in a driver context loads the library's kernels, for which CUDA waits until running
 * kernels end. So create it before launching a kernel that waits for our results. */
gpucoll_status gpucoll_context_create(gpucoll_backend backend, int device, gpucoll_context **out);

/* Destroys a context. What was made from it keeps working until that is destroyed too. */
void gpucoll_context_destroy(gpucoll_context *ctx);

/* The back end in use: CPU or CUDA, also where AUTO was asked for. */
gpucoll_backend gpucoll_context_backend(const gpucoll_context *ctx);

/* The CUDA device number, or -1 on the CPU. */
int gpucoll_context_device(const gpucoll_context *ctx);

/* Names the processor, for people: "NVIDIA H100 80GB HBM3", "CPU, 16 threads". Where AUTO
 * found a driver that it could not use, the reason follows. */
const char *gpucoll_context_name(const gpucoll_context *ctx);

/* Queues later calls on `stream`, a cudaStream_t.
 *
 * A new context uses NULL, the legacy default stream. The caller orders its own data between
 * streams; the library's scratch is safe across them. On the CPU this has no effect. */
gpucoll_status gpucoll_context_set_stream(gpucoll_context *ctx, void *stream);

/* The cudaStream_t on which calls are queued. */
void *gpucoll_context_stream(const gpucoll_context *ctx);

/* Waits for the stream, and returns the fault of the earliest queued call that had one.
 *
 * It looks only at the context's current channel, and then forgets all the faults there. */
gpucoll_status gpucoll_context_sync(gpucoll_context *ctx);

enum { GPUCOLL_CHANNELS = 256 };

/* Keeps the faults of later queued calls apart from others, in a channel below GPUCOLL_CHANNELS.
 * Parts of a program that share a context can so each collect their own.
 *
 * A new context uses channel 0. A captured call always does, so every replay of a graph reports
 * there. On the CPU, where each call returns its own fault, this has no effect. */
gpucoll_status gpucoll_context_set_channel(gpucoll_context *ctx, uint32_t channel);

/* Gives back the memory that the context keeps for later calls: scratch, except what graphs hold,
 * and that of destroyed containers. Waits.
 *
 * Scratch that was used on an earlier stream goes only if that stream has finished with it. */
gpucoll_status gpucoll_context_trim(gpucoll_context *ctx);

/* A stream-ordered allocator. It returns memory that is aligned to 256 bytes, or NULL. */
typedef void *(*gpucoll_alloc_fn)(void *user, size_t bytes, void *stream);
typedef void (*gpucoll_free_fn)(void *user, void *memory, size_t bytes, void *stream);

/* Takes containers, arrays and scratch from the caller's allocator, which is passed `user`.
 *
 * This is allowed only before the context's first allocation. The allocator must outlive every
 * handle. Frees are given the context's stream, so that must outlive the handles too.
 *
 * A captured call's scratch is taken and freed on another stream, the library's own, and is held
 * until the graph or the context's last handle is destroyed. */
gpucoll_status gpucoll_context_set_allocator(gpucoll_context *ctx, gpucoll_alloc_fn alloc,
                                             gpucoll_free_fn release, void *user);

/* The most scratch, in bytes, that one call has held since this was last asked. */
uint64_t gpucoll_context_scratch_peak(gpucoll_context *ctx);

#ifdef __cplusplus
}
#endif
#endif
