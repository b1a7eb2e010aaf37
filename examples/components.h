/* Connected components by a parallel union-find. A forest is a U32 array in the context's memory
 * that gives each vertex the smallest vertex of its component. */
#ifndef EXAMPLES_COMPONENTS_H
#define EXAMPLES_COMPONENTS_H

#include <gpucoll/gpucoll.h>

/* The vertices themselves, 0 to `vertices` - 1. A copy of it is a forest with no edges. */
gpucoll_span all_vertices(uint64_t vertices);
/* Joins the components of sources[i] and targets[i], for every i. */
void components_join(gpucoll_context *ctx, gpucoll_span forest, gpucoll_span sources,
                     gpucoll_span targets);
uint64_t components_count(gpucoll_context *ctx, gpucoll_span forest);

#endif
