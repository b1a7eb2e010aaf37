#include "common.h"

#include "readers/input.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void must(gpucoll_status status) {
    if (status != GPUCOLL_OK)
        errx(1, "%s", gpucoll_last_error());
}

void *allocate(uint64_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        err(1, "cannot hold %" PRIu64 " items", count);
    return memory;
}

gpucoll_context *open_context(int device) {
    gpucoll_context *ctx;
    must(gpucoll_context_create(GPUCOLL_BACKEND_AUTO, device, &ctx));
    fprintf(stderr, "back end: %s\n", gpucoll_context_name(ctx));
    return ctx;
}

gpucoll_span new_array(gpucoll_context *ctx, gpucoll_type type, uint64_t count) {
    gpucoll_span array;
    must(gpucoll_array_create(ctx, type, count, &array));
    return array;
}

gpucoll_span new_copy(gpucoll_context *ctx, gpucoll_span span) {
    gpucoll_span array = new_array(ctx, span.type, span.count);
    must(gpucoll_copy(ctx, span, array));
    return array;
}

void list_push(list *l, uint64_t item) {
    if (l->count == l->room) {
        l->room = l->room ? 2 * l->room : 1024;
        l->items = reallocarray(l->items, l->room, sizeof item);
        if (!l->items)
            err(1, "cannot hold %" PRIu64 " items", l->room);
    }
    l->items[l->count++] = item;
}

gpucoll_span list_span(const list *l) {
    return gpucoll_array(GPUCOLL_U64, l->items, l->count);
}

void lap(const char *step) {
    static double previous;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
    if (step)
        fprintf(stderr, "%s: %.3f ms\n", step, now - previous);
    previous = now;
}

void usage_error(const char *problem) {
    if (problem)
        warnx("%s", problem);
    errx(2, "try '%s --help'", program_invocation_name);
}

uint64_t option_number(const char *option, const char *text, uint64_t least, uint64_t most) {
    uint64_t value;
    if (parse_number(text, strlen(text), &value) != NUMBER_OK || value < least || value > most) {
        warnx("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least,
              most, text);
        usage_error(NULL);
    }
    return value;
}

int finish_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        err(1, "cannot write the result");
    return 0;
}
