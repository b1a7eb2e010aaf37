/* Sums, extremes, dot products and recurrences of rows, whose floats repeat. */
#ifndef GPUCOLL_ROWS_H
#define GPUCOLL_ROWS_H

#include <gpucoll/order.h>
#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What these calls share
 *
 * Rows. `in` and `out` hold rows of `width` numbers, one after another. A width of 0, or a `count`
 * that is no multiple of it, is a bad argument. A live length that ends within a row drops that
 * row. An `in` that is an iterator may be read in full, whichever rows are used.
 *
 * Types. In a reduction the two have one type: a number of 32 or 64 bits, F16 or BF16. The last two
 * are worked on in F32, and rounded once in a call. `op` is as for a scan.
 *
 * Floats. Results are as accurate as a scan's, however many terms a row has. They repeat bit for
 * bit as a scan's do, given also the same width, the same spans' counts and the same kind of
 * offsets. */

/* Row s of `out` is `op` over weights[j] * row indices[j] of `in`, for each j of segment s. That is
 * the product of a sparse matrix, an embedding bag, or the sum over each vertex's neighbours. With
 * the rows {1, 2} and {10, 20}, the indices {1, 0, 0} and the offsets {0, 2, 2, 3}, ADD gives
 * {11, 22}, {0, 0} and {1, 2}.
 *
 * `offsets` are as for gpucoll_scan_segments, and end at the number of j's. An empty segment gives
 * the identity. Without `indices`, j is the row; with them, `in` may not be live. A bad index is
 * skipped, and is an OUT_OF_RANGE fault unless it is no index.
 *
 * `weights` are optional, are only for ADD, and are cast to the type of the work. There may be h of
 * them for each j, where h divides `width`: each weighs its hth of the row, as a head of attention
 * does. h is weights.count over the number of j's that the spans' counts give. Where it is not 1,
 * they are read as rows of that width. */
gpucoll_status gpucoll_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                   gpucoll_span indices, gpucoll_span weights, gpucoll_span offsets,
                                   gpucoll_op op, gpucoll_span out);

/* gpucoll_reduce_rows under MIN or MAX, which also says who won: places[s * width + c] is the first
 * j of segment s that has the result of column c. With the rows {1, 5}, {3, 5} and {2, 0} in one
 * segment, MAX gives {3, 5} and the places {1, 0}.
 *
 * A NaN beats any number, and the two zeros are equal. A segment that has no term, or only skipped
 * ones, gives the identity and no index. `out` is optional. */
gpucoll_status gpucoll_arg_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                gpucoll_span indices, gpucoll_span offsets, gpucoll_op op,
                                gpucoll_span out, gpucoll_span places);

/* Accumulates rows through indices: row indices[i] of `out` op= row i of `in`. With a width of 1,
 * it is a gpucoll_scatter_reduce whose float sums repeat.
 *
 * A row that no index names keeps its bits. */
gpucoll_status gpucoll_scatter_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                           gpucoll_span indices, gpucoll_op op, gpucoll_span out);

/* out[j * heads + h] is the dot product of the hth parts of row a_indices[j] of `a` and row
 * b_indices[j] of `b`. That is the score of each edge, or the gradient of gpucoll_reduce_rows'
 * weights. The rows {1, 2, 3, 4} and {5, 6, 7, 8} give {70}, or with 2 heads {17, 53}.
 *
 * `heads` divides `width`. Without its indices, a side's row is j; with them, it may not be live.
 * Both sides have the same number of j's. A bad index gives 0, and is an OUT_OF_RANGE fault unless
 * it is no index. `a` and `b` have one type of float. `out` has it too, or F32 for halves. The
 * rounding error is relative to the dot product of the magnitudes. */
gpucoll_status gpucoll_dot_rows(gpucoll_context *ctx, gpucoll_span a, gpucoll_span a_indices,
                                gpucoll_span b, gpucoll_span b_indices, uint64_t width,
                                uint64_t heads, gpucoll_span out);

/* gpucoll_scan_affine down each column: row t of `out` is a[t] * out[t - 1] + b[t], as in an array
 * of [batch, time, channel]. With the one row a = {2, 10}, the rows b = {1, 1}, {0, 2}, {5, 3} give
 * {1, 1}, {2, 12}, {9, 123}.
 *
 * `offsets` are optional, and count rows. DESCENDING starts at each segment's end, with out[t + 1]
 * in place of out[t - 1]. `a` has a row for each of b's, or one for all. `init` is optional, and
 * has a row for each segment, or one for all. Neither `init` nor an `a` of one row may be live.
 *
 * `b` holds floats. `a` and `out` each have its type, or F32 for halves, and `init` is cast to the
 * type of the work. Halves are rounded only as they are written, and the recurrence goes on in F32.
 * `out` may be in place over `b`, or over an `a` of as many rows. Floats overflow, vanish and round
 * as gpucoll_scan_affine's do. */
gpucoll_status gpucoll_scan_affine_rows(gpucoll_context *ctx, gpucoll_span a, gpucoll_span b,
                                        uint64_t width, gpucoll_span offsets, gpucoll_span init,
                                        gpucoll_order order, gpucoll_span out);

#ifdef __cplusplus
}
#endif
#endif
