/* Runs view calls at once: in a kernel on a CUDA context, and in host threads on the CPU. */
#ifndef TESTS_VIEWS_RACE_H
#define TESTS_VIEWS_RACE_H

#include "../support/suite.h"
#include "perform.h"

/* What the calls work on. */
extern struct views views;

/* A million, or fewer for sanitizers. */
uint64_t crowd(void);
/* Scatters the bits of `i`, as a stand-in for random numbers. */
uint64_t mix(uint64_t i);

/* Forgets the views, and frees what the functions below have returned. */
void end_views_test(void);
void *host_memory(uint64_t count, size_t size);
struct view_call *new_calls(uint64_t count);
/* Gives `views.bytes` this content, or zeros for NULL, and returns it as an array. */
gpucoll_span use_bytes(gpucoll_type type, const void *elements, uint64_t count);
void *download(gpucoll_span span);

void race(struct view_call *calls, uint64_t count);
uint64_t one_call(enum verb verb, uint64_t id, uint64_t arg);

/* These two exist in builds with CUDA. The second waits, and returns CUDA's error or NULL. */
void launch_calls(struct views v, struct view_call *calls, uint64_t count);
const char *kernel_error(void);

/* A container's usage. */
#define EXPECT_USAGE(get_usage, container, want_used, want_demand, want_refused)                   \
    do {                                                                                           \
        gpucoll_usage usage;                                                                       \
        if (!OK(get_usage(container, &usage)))                                                     \
            break;                                                                                 \
        EXPECT_EQ(usage.used, want_used);                                                          \
        EXPECT_EQ(usage.demand, want_demand);                                                      \
        EXPECT_EQ(usage.refused, want_refused);                                                    \
    } while (0)

#endif
