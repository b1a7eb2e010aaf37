/* Sorting and searching sparse keys. */
#ifndef GPUCOLL_ORDER_H
#define GPUCOLL_ORDER_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A search takes keys of any numeric type. The two zeros are equal, and every NaN is equal to the
 * others and larger than any number. A sort takes integers of 32 or 64 bits. */

typedef enum gpucoll_side { GPUCOLL_LEFT = 0, GPUCOLL_RIGHT = 1 } gpucoll_side;

/* Sorts keys in ascending order, and tells where each came from: sorted[i] = keys[order[i]]. The
 * keys {4, 2, 4, 0} give {0, 2, 4, 4} and the order {3, 1, 0, 2}.
 *
 * Equal keys keep their order. Each output is optional. */
gpucoll_status gpucoll_sort(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span sorted,
                            gpucoll_span order);

/* Finds the first place in `sorted` that holds each query, or no index. In {0, 2, 4, 4}, the
 * queries {4, 1} give 2 and no index.
 *
 * `sorted` may be live, and has the type of `queries`. */
gpucoll_status gpucoll_search(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                              gpucoll_span out);

/* Counts the keys of the ascending `sorted` that are below each query (LEFT), or not above it
 * (RIGHT). In {0, 2, 4, 4}, the queries {4, 1} give {2, 1} on the left and {4, 1} on the right.
 *
 * `sorted` may be live, and has the type of `queries`. An `out` whose type cannot hold
 * `sorted.count` is a bad argument. */
gpucoll_status gpucoll_search_bound(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                                    gpucoll_side side, gpucoll_span out);

#ifdef __cplusplus
}
#endif
#endif
