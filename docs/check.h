/* What the manual's programs share. Keep a copy beside one to build it. */
#ifndef CHECK_H
#define CHECK_H

#include <gpucoll/gpucoll.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(gpucoll_status status) {
    if (status != GPUCOLL_OK) {
        (void)fprintf(stderr, "%s\n", gpucoll_last_error());
        exit(1);
    }
}

#endif
