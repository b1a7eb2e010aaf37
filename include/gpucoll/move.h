/* Moving elements: copy, zip, gather, scatter and select. */
#ifndef GPUCOLL_MOVE_H
#define GPUCOLL_MOVE_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `out` has the type of the elements that it receives. */

/* Also uploads, downloads, fills and transforms. In place is allowed. */
gpucoll_status gpucoll_copy(gpucoll_context *ctx, gpucoll_span in, gpucoll_span out);
/* out[i] = a[i] op b[i], with `a` and `b` of one type. A `b` of one element serves every i. In
 * place is allowed, except over such a `b`. If it is live with a length of 0, nothing is
 * written. */
gpucoll_status gpucoll_zip(gpucoll_context *ctx, gpucoll_span a, gpucoll_op op, gpucoll_span b,
                           gpucoll_span out);
gpucoll_status gpucoll_gather(gpucoll_context *ctx, gpucoll_span table, gpucoll_span indices,
                              gpucoll_bounds bounds, gpucoll_span out);
/* out[indices[i]] = in[i]. Of several writes to one place any may win, whole for numeric types. */
gpucoll_status gpucoll_scatter(gpucoll_context *ctx, gpucoll_span in, gpucoll_span indices,
                               gpucoll_span out);
/* out[indices[i]] op= in[i], for types of 32 or 64 bits, in any order: float sums may vary. */
gpucoll_status gpucoll_scatter_reduce(gpucoll_context *ctx, gpucoll_span in, gpucoll_span indices,
                                      gpucoll_op op, gpucoll_span out);
/* Keeps the elements whose flag is true, in order. */
gpucoll_status gpucoll_select(gpucoll_context *ctx, gpucoll_span in, gpucoll_span flags,
                              gpucoll_span out, uint64_t *count);

#ifdef __cplusplus
}
#endif
#endif
