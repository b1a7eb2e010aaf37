/* Sums and other reductions of rows, whose floats repeat. */
#ifndef GPUCOLL_ROWS_H
#define GPUCOLL_ROWS_H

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
 * Types. The two have one type: a number of 32 or 64 bits, F16 or BF16. The last two are worked on
 * in F32, and rounded once in a call. `op` is as for a scan.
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
 * skipped, and is an OUT_OF_RANGE fault unless it is no index. `weights` are optional, are only for
 * ADD, and are cast to the type of the work. */
gpucoll_status gpucoll_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                   gpucoll_span indices, gpucoll_span weights, gpucoll_span offsets,
                                   gpucoll_op op, gpucoll_span out);

/* Accumulates rows through indices: row indices[i] of `out` op= row i of `in`. With a width of 1,
 * it is a gpucoll_scatter_reduce whose float sums repeat.
 *
 * A row that no index names keeps its bits. */
gpucoll_status gpucoll_scatter_reduce_rows(gpucoll_context *ctx, gpucoll_span in, uint64_t width,
                                           gpucoll_span indices, gpucoll_op op, gpucoll_span out);

#ifdef __cplusplus
}
#endif
#endif
