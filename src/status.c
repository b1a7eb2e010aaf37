#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local gc_message last_message;

gc_message *gc_last_message(void) {
    return &last_message;
}

const char *gpucoll_last_error(void) {
    return last_message.text;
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

void gc_fail(gc_run *run, gpucoll_status status, const char *format, ...) {
    if (run->status) {
        return;
    }
    run->status = status;
    char *text = last_message.text;
    const int used = snprintf(text, sizeof last_message.text, "%s: ", run->name);
    va_list figures;
    va_start(figures, format);
    vsnprintf(text + used, sizeof last_message.text - (size_t)used, format, figures);
    va_end(figures);
}

void gc_log(const char *format, ...) {
    const char *wanted = getenv("GPUCOLL_LOG");
    if (!wanted || !*wanted || strcmp(wanted, "0") == 0) {
        return;
    }
    gc_message line;
    va_list figures;
    va_start(figures, format);
    vsnprintf(line.text, sizeof line.text, format, figures);
    va_end(figures);
    fprintf(stderr, "gpucoll: %s\n", line.text);
}

gc_type_name gc_name_type(gpucoll_type type) {
    gc_type_name name;
    if (gc_is_record(type)) {
        snprintf(name.text, sizeof name.text, "a record of %u bytes", gc_size(type));
    } else {
        snprintf(name.text, sizeof name.text, "%s%u",
                 gc_is_float(type)    ? "F"
                 : gc_is_signed(type) ? "I"
                                      : "U",
                 8 * gc_size(type));
    }
    return name;
}
