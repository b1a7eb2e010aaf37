/* Sparse keys to dense numbers, by sort and search. Each result is a new array in the context. */
#ifndef EXAMPLES_RENUMBER_H
#define EXAMPLES_RENUMBER_H

#include <gpucoll/gpucoll.h>

/* Each of `keys` once, ascending. */
gpucoll_span distinct_keys(gpucoll_context *ctx, gpucoll_span keys);
/* Each key's place in `distinct` as a U32, or no index. */
gpucoll_span renumber(gpucoll_context *ctx, gpucoll_span distinct, gpucoll_span keys);

#endif
