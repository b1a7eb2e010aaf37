#include "task.h"

#include "message.h"
#include <stdarg.h>
#include <stdio.h>

void gc_fail(gc_task *task, gpucoll_status status, const char *format, ...) {
    if (task->status) {
        return;
    }
    task->status = status;
    char *text = gc_last_message()->text;
    const int used = snprintf(text, sizeof(gc_message), "%s: ", task->name);
    va_list figures;
    va_start(figures, format);
    vsnprintf(text + used, sizeof(gc_message) - (size_t)used, format, figures);
    va_end(figures);
}
