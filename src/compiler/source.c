#include "source.h"

#include <stdarg.h>
#include <stdio.h>

void gc_describe(gc_message *message, const char *text, uint32_t at, const char *format, ...) {
    unsigned line = 1;
    unsigned column = 1;
    for (const char *c = text; c < text + at; c++) {
        const bool continues_character = (*c & 0xC0) == 0x80;
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + !continues_character;
    }
    const int used =
        snprintf(message->text, sizeof message->text, "line %u, column %u: ", line, column);
    va_list figures;
    va_start(figures, format);
    vsnprintf(message->text + used, sizeof message->text - used, format, figures);
    va_end(figures);
}
