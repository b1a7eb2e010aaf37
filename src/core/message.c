#include "message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local gc_message last_message;

gc_message *gc_last_message(void) {
    return &last_message;
}

bool gc_is_logging(void) {
    const char *wanted = getenv("GPUCOLL_LOG");
    return wanted && *wanted && strcmp(wanted, "0") != 0;
}

void gc_log(const char *format, ...) {
    if (!gc_is_logging()) {
        return;
    }
    gc_message line;
    va_list figures;
    va_start(figures, format);
    vsnprintf(line.text, sizeof line.text, format, figures);
    va_end(figures);
    fprintf(stderr, "gpucoll: %s\n", line.text);
}

#define NAME_OF(name, size, traits, unused) [GPUCOLL_##name] = #name,

gc_type_name gc_name_type(gpucoll_type type) {
    static const char *const names[GC_TYPE_CODES] = {GC_TYPES(NAME_OF, )};
    gc_type_name name;
    if (gc_is_record(type)) {
        snprintf(name.text, sizeof name.text, "a record of %u bytes", gc_size(type));
    } else {
        snprintf(name.text, sizeof name.text, "%s", gc_is_number(type) ? names[type] : "no type");
    }
    return name;
}
