/* Sparse keys to dense numbers, by a hash set. */
#ifndef EXAMPLES_RENUMBER_H
#define EXAMPLES_RENUMBER_H

#include <gpucoll/gpucoll.h>

/* A new set that holds `keys`, and has room for no others. */
gpucoll_hashset *distinct_keys(gpucoll_context *ctx, gpucoll_span keys);
/* Each key's number in `distinct`, or no index, as a new array of U32. */
gpucoll_span renumber(gpucoll_context *ctx, const gpucoll_hashset *distinct, gpucoll_span keys);

#endif
