/* Launches a kernel through the driver, which takes the host less time than the runtime does. */
#ifndef GC_CUDA_LAUNCH_H
#define GC_CUDA_LAUNCH_H

#include "gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most static shared memory in a kernel that sizes its dynamic shared memory to the device. */
enum { GC_STATIC_SHARED_BYTES = 2048 };

/* On the call's stream. Does nothing for no blocks, or once the call has failed. */
void gc_cuda_launch(gc_task *task, const void *kernel, unsigned blocks, unsigned threads,
                    unsigned shared_bytes, void **arguments);

#ifdef __cplusplus
}
#endif
#endif
