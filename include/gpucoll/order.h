/* Sorting and searching sparse keys. */
#ifndef GPUCOLL_ORDER_H
#define GPUCOLL_ORDER_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keys are integers of 32 or 64 bits. */

/* Ascending and stable. `order` gets each sorted key's place in `keys`. Each output is optional. */
gpucoll_status gpucoll_sort(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span sorted,
                            gpucoll_span order);
/* The first place in `sorted` that holds each query, or no index. `sorted` may be live, and has the
 * type of `queries`. */
gpucoll_status gpucoll_search(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                              gpucoll_span out);

#ifdef __cplusplus
}
#endif
#endif
