#include <gpucoll/status.h>

#include "core/message.h"

const char *gpucoll_last_error(void) {
    return gc_last_message()->text;
}

const char *gpucoll_version(void) {
    return GC_VERSION;
}

const char *gpucoll_status_name(gpucoll_status status) {
    switch (status) {
    case GPUCOLL_OK: return "GPUCOLL_OK";
    case GPUCOLL_ERROR_INVALID_ARGUMENT: return "GPUCOLL_ERROR_INVALID_ARGUMENT";
    case GPUCOLL_ERROR_OUT_OF_MEMORY: return "GPUCOLL_ERROR_OUT_OF_MEMORY";
    case GPUCOLL_ERROR_NO_DEVICE: return "GPUCOLL_ERROR_NO_DEVICE";
    case GPUCOLL_ERROR_DEVICE: return "GPUCOLL_ERROR_DEVICE";
    case GPUCOLL_ERROR_OUT_OF_RANGE: return "GPUCOLL_ERROR_OUT_OF_RANGE";
    case GPUCOLL_ERROR_OVERFLOW: return "GPUCOLL_ERROR_OVERFLOW";
    }
    return "unknown status";
}
