/* How full a vector container or a hash set is. */
#ifndef GPUCOLL_USAGE_H
#define GPUCOLL_USAGE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpucoll_usage {
    uint64_t vectors;
    uint64_t capacity; /* elements: of the whole arena or set, or of each fixed vector */
    uint64_t used;    /* elements held, in all; in an arena, replaced vectors count until a clear */
    uint64_t demand;  /* the capacity that would have refused nothing; UINT64_MAX from 2^44 on */
    uint64_t refused; /* requests turned down for lack of room, since the last clear or resize */
    uint64_t reserved[3];
} gpucoll_usage;

#ifdef __cplusplus
}
#endif
#endif
