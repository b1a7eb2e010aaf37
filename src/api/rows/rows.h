/* An input that is read as rows. */
#ifndef GC_API_ROWS_H
#define GC_API_ROWS_H

#include "api/shared/compose.h"

typedef struct gc_rows_input {
    gc_input in;
    gc_length elements;
    uint64_t width; /* at least 1 */
    uint64_t count; /* of the rows that the span has room for */
} gc_rows_input;

void gc_take_rows(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                  uint64_t width, gc_rows_input *rows);
void gc_require_rows(gc_call *call, const char *name, const gpucoll_span *span, uint64_t width);
void gc_require_floats(gc_call *call, const char *name, gpucoll_type type);
/* `wanted`, or F32 if that is a half. */
void gc_require_type_or_work(gc_call *call, const char *name, gpucoll_type type,
                             gpucoll_type wanted);

/* These two come after gc_start. Where each row is a term, cuts `terms` to those that are whole. */
void gc_count_terms(gc_call *call, const gc_rows_input *rows, gc_length *terms);

static inline gc_array gc_plain_rows(gc_call *call, const gc_rows_input *rows) {
    return gc_plain(call, &rows->in, rows->elements);
}

#endif
