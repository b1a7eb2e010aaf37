/* Messages: this thread's latest failure, and the log. */
#ifndef GC_CORE_MESSAGE_H
#define GC_CORE_MESSAGE_H

#include "ops/types.h"

typedef struct gc_message {
    char text[512];
} gc_message;

gc_message *gc_last_message(void);

/* Whether $GPUCOLL_LOG asks for the log. */
bool gc_is_logging(void);
/* Prints a line to standard error, if so. */
void gc_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "U32", "a record of 12 bytes". */
typedef struct gc_type_name {
    char text[32];
} gc_type_name;
gc_type_name gc_name_type(gpucoll_type type);

#endif
