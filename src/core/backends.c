#include "backends.h"

static const gc_backend *const backends[] = {
    &gc_cpu_backend,
#ifdef GC_WITH_CUDA
    &gc_cuda_backend,
#endif
    NULL,
};

const gc_backend *gc_backend_of(gpucoll_backend kind) {
    const gc_backend *const *backend = backends;
    while (*backend && (*backend)->kind != kind) {
        backend++;
    }
    return *backend;
}

bool gc_is_device_memory(const void *address) {
    for (const gc_backend *const *backend = backends; *backend; backend++) {
        if ((*backend)->owns && (*backend)->owns(address)) {
            return true;
        }
    }
    return false;
}
