/* The back ends that this build holds. */
#ifndef GC_CORE_BACKENDS_H
#define GC_CORE_BACKENDS_H

#include "backend.h"

/* For CPU or CUDA; NULL if the build lacks it. */
const gc_backend *gc_backend_of(gpucoll_backend kind);

/* Whether only a back end other than the host's can read `address`. */
bool gc_is_device_memory(const void *address);

#endif
