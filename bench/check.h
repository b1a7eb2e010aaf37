/* Ends a CPU benchmark at its first failed call. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include <gpucoll/gpucoll.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(gpucoll_status status) {
    if (status != GPUCOLL_OK) {
        fprintf(stderr, "%s\n", gpucoll_last_error());
        exit(1);
    }
}

#endif
