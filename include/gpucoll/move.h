/* Moving elements: copy, zip, gather, scatter and select. */
#ifndef GPUCOLL_MOVE_H
#define GPUCOLL_MOVE_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `out` has the type of the elements that it receives. */

/* Writes out an input: out[i] = in[i]. With host memory it uploads or downloads, and with an
 * iterator it fills or transforms.
 *
 * `out` may be strided. In place is allowed. */
gpucoll_status gpucoll_copy(gpucoll_context *ctx, gpucoll_span in, gpucoll_span out);

/* Combines two inputs of one type, element by element: out[i] = a[i] op b[i].
 *
 * A `b` of one element serves every i; if it is live with a length of 0, nothing is written. In
 * place is allowed, except over such a `b`. */
gpucoll_status gpucoll_zip(gpucoll_context *ctx, gpucoll_span a, gpucoll_op op, gpucoll_span b,
                           gpucoll_span out);

/* Reads through indices: out[i] = table[indices[i]].
 *
 * `bounds` says what an index outside the table reads. */
gpucoll_status gpucoll_gather(gpucoll_context *ctx, gpucoll_span table, gpucoll_span indices,
                              gpucoll_bounds bounds, gpucoll_span out);

/* Writes through indices: out[indices[i]] = in[i].
 *
 * Of several writes to one place any may win, and it wins whole. */
gpucoll_status gpucoll_scatter(gpucoll_context *ctx, gpucoll_span in, gpucoll_span indices,
                               gpucoll_span out);

/* Accumulates through indices: out[indices[i]] op= in[i], as a histogram or a sum by key does.
 *
 * Types have 32 or 64 bits. The updates come in any order, so float sums may vary; those of
 * gpucoll_scatter_reduce_rows do not. */
gpucoll_status gpucoll_scatter_reduce(gpucoll_context *ctx, gpucoll_span in, gpucoll_span indices,
                                      gpucoll_op op, gpucoll_span out);

/* Keeps the elements whose flag is true, in order. The flags {1, 0, 0, 1} turn {3, 1, 4, 2} into
 * {3, 2}, and `*count` is 2. */
gpucoll_status gpucoll_select(gpucoll_context *ctx, gpucoll_span in, gpucoll_span flags,
                              gpucoll_span out, uint64_t *count);

#ifdef __cplusplus
}
#endif
#endif
