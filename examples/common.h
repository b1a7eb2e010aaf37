/* What the example programs share. They stop with a message and status 1 at any failure. */
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <gpucoll/gpucoll.h>

void must(gpucoll_status status);
/* Zeroed host memory. */
void *allocate(uint64_t count, size_t size);
/* The GPU `device` if it is usable, or else the CPU. Its name goes to standard error. */
gpucoll_context *open_context(int device);
gpucoll_span new_array(gpucoll_context *ctx, gpucoll_type type, uint64_t count);
/* A copy of `span` in the context's own memory. */
gpucoll_span new_copy(gpucoll_context *ctx, gpucoll_span span);

/* A growing array in host memory. It starts as all zeros; free its `items`. */
typedef struct list {
    uint64_t *items;
    uint64_t count, room;
} list;

void list_push(list *l, uint64_t item);
gpucoll_span list_span(const list *l);

/* Prints the time since the previous lap to standard error; a NULL `step` only starts the clock. */
void lap(const char *step);
/* Stops with status 2, after `problem` unless it is NULL, and a pointer to --help. */
void usage_error(const char *problem) __attribute__((noreturn));
/* The value of a numeric option, or a usage error. */
uint64_t option_number(const char *option, const char *text, uint64_t least, uint64_t most);
/* Status 0, once standard output is known to be written. */
int finish_output(void);

#endif
