/* The driver, for what the runtime cannot do, or would slow every call by. It is looked up by name,
 * so that the library loads where there is none. It numbers its errors as the runtime does. */
#ifndef GC_CUDA_DRIVER_H
#define GC_CUDA_DRIVER_H

#include "core/task.h"
#include <cuda.h>

typedef struct gc_driver {
    int version; /* the latest CUDA that it runs, such as 12040 */
    __typeof__(&cuCtxGetCurrent) get_context;
    __typeof__(&cuCtxSetCurrent) set_context;
    __typeof__(&cuCtxGetDevice) context_device;
    __typeof__(&cuCtxGetId) context_id;
    __typeof__(&cuPointerGetAttributes) describe;
    __typeof__(&cuLaunchKernelEx) launch;
    __typeof__(&cuThreadExchangeStreamCaptureMode) swap_capture_mode;
    __typeof__(&cuStreamIsCapturing) is_capturing;
    __typeof__(&cuStreamGetId) stream_id;
    __typeof__(&cuEventRecord) record;
    __typeof__(&cuMemFree) free;
    /* These are NULL before version 12.4. */
    __typeof__(&cuFuncGetModule) module_of;
    __typeof__(&cuModuleGetFunctionCount) count_kernels;
    __typeof__(&cuModuleEnumerateFunctions) list_kernels;
    __typeof__(&cuFuncLoad) load_kernel;
} gc_driver;

/* Filled in by the first gc_cuda_start. */
extern gc_driver gc_cuda_driver;

/* Starts CUDA, and returns how many GPUs it has. If none, it fails the task with the reason, and
 * sets `device_is_absent` if the machine merely has no driver or no GPU. */
int gc_cuda_start(gc_task *task);

/* Fails the task with NO_DEVICE, the reason, and the versions of the driver and of the build. */
void gc_cuda_refuse(gc_task *task, const char *reason);

#endif
