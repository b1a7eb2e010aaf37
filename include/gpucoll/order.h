/* Sorting keys, finding the first few, and searching sorted ones. */
#ifndef GPUCOLL_ORDER_H
#define GPUCOLL_ORDER_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keys. They are of any numeric type. The two zeros are equal, and every NaN is equal to the others
 * and larger than any number. Keys that are written keep their bits.
 *
 * Segments. `offsets` cut the keys into segments, under the rules of gpucoll_scan_segments. Without
 * them there is one segment, and for rows of one length they can be a gpucoll_counting. Places
 * count from the start of all the keys. */

typedef enum gpucoll_order { GPUCOLL_ASCENDING = 0, GPUCOLL_DESCENDING = 1 } gpucoll_order;
typedef enum gpucoll_side { GPUCOLL_LEFT = 0, GPUCOLL_RIGHT = 1 } gpucoll_side;

/* Sorts keys in ascending order, and tells where each came from: sorted[i] = keys[order[i]]. The
 * keys {4, 2, 4, 0} give {0, 2, 4, 4} and the order {3, 1, 0, 2}.
 *
 * Equal keys keep their order. Each output is optional. */
gpucoll_status gpucoll_sort(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span sorted,
                            gpucoll_span order);

/* Sorts each segment, and tells where each key came from. The keys {4, 2, 4, 0, 7} with the offsets
 * {0, 3, 5} give, DESCENDING, {4, 4, 2, 7, 0} and the places {0, 2, 1, 4, 3}.
 *
 * Equal keys keep their order, in either direction. Each output is optional. */
gpucoll_status gpucoll_sort_segments(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span offsets,
                                     gpucoll_order order, gpucoll_span sorted, gpucoll_span places);

/* Writes the first k keys of segment s, as gpucoll_sort_segments would order them, to
 * [s * k, (s + 1) * k). The top 2 of {4, 2, 9, 4}, DESCENDING, are {9, 4} at the places {2, 0}.
 * With k = 1 it is argmin or argmax.
 *
 * A shorter segment is padded with zeros and no index, and is no fault. Each output is optional,
 * and needs k elements for each segment that `offsets` has room for. Those of segments past a live
 * length stay as they were. */
gpucoll_status gpucoll_top(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span offsets,
                           uint64_t k, gpucoll_order order, gpucoll_span values,
                           gpucoll_span places);

/* Lists positions bin by bin: those of bin b are order[offsets[b]] up to order[offsets[b + 1]],
 * ascending. The bins {2, 0, 2, 1} give the order {1, 3, 0, 2} and the offsets {0, 1, 2, 4}. The
 * `places` are the order's inverse, {2, 0, 3, 1}.
 *
 * There are offsets.count - 1 bins, and `bins` are indices of them. A bad one, or no index, is left
 * out, and its place is no index; the end of `order` then stays as it was. `order` and `places` are
 * optional, and each needs bins.count elements. */
gpucoll_status gpucoll_partition(gpucoll_context *ctx, gpucoll_span bins, gpucoll_span order,
                                 gpucoll_span places, gpucoll_span offsets);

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

/* These two cut `sorted` and `queries` each into `rows` rows of one length, and search each row of
 * keys for its own row of queries. Places count within the row. In the two rows of {1, 3, 5, 2, 4,
 * 6}, the queries {3, 5} give 1 and no index, and the bounds {1, 2} on the left.
 *
 * A count that is no whole number of such rows is a bad argument, and so is a live `sorted`. Live
 * `queries` keep the rows that their count gives. */
gpucoll_status gpucoll_search_rows(gpucoll_context *ctx, gpucoll_span sorted, gpucoll_span queries,
                                   uint64_t rows, gpucoll_span out);
gpucoll_status gpucoll_search_bound_rows(gpucoll_context *ctx, gpucoll_span sorted,
                                         gpucoll_span queries, uint64_t rows, gpucoll_side side,
                                         gpucoll_span out);

#ifdef __cplusplus
}
#endif
#endif
