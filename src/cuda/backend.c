#include "kernels.h"

#define LAUNCHER(name, job) .name = gc_cuda_##name,

const gc_backend gc_cuda_backend = {.kind = GPUCOLL_BACKEND_CUDA,
                                    .open = gc_cuda_open,
                                    .close = gc_cuda_close,
                                    .enter = gc_cuda_enter,
                                    .leave = gc_cuda_leave,
                                    .locate = gc_cuda_locate,
                                    .capturing = gc_cuda_capturing,
                                    .wait = gc_cuda_wait,
                                    .acquire = gc_cuda_acquire,
                                    .release = gc_cuda_release,
                                    .clear = gc_cuda_clear,
                                    .transfer = gc_cuda_transfer,
                                    .bind = gc_cuda_bind,
                                    .unbind = gc_cuda_unbind,
                                    GC_OPERATIONS(LAUNCHER) GC_ITEM_OPERATIONS(LAUNCHER)};
