/* Scans, reductions and votes. */
#ifndef GPUCOLL_SCAN_H
#define GPUCOLL_SCAN_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the scans share
 *
 * A scan works on segments: the whole input, groups of one width, or stretches between offsets.
 * It starts anew in each, and `totals` gets one result for each.
 *
 * Types. `out` and `totals` share one type of 32 or 64 bits, in which the work is done. `in` and
 * `init` are cast to it.
 *
 * Outputs. `out` and `totals` are each optional, and a scan with neither succeeds. `out` may be
 * in place. `totals` with fewer elements than there are segments is a bad argument.
 *
 * Init. `init` is an optional span of one element; any other length is a bad argument. It comes
 * before every segment, and counts in its total. An empty segment's total is `init`, or else the
 * identity. The identity that ADD writes is +0.0, and those of float MIN and MAX are infinite.
 *
 * Floats. Results may differ from a serial loop's by rounding. They have the same bits for the
 * same values, lengths, device and library build, at any address and with any number of CPU
 * threads. A sum of -0.0s is -0.0.
 *
 * A product or a recurrence overflows, vanishes or makes a NaN only where a loop does. Where a
 * loop's result has left the type's range and the exact one comes back, either may be given. */

typedef enum gpucoll_scan_mode { GPUCOLL_INCLUSIVE = 0, GPUCOLL_EXCLUSIVE = 1 } gpucoll_scan_mode;
typedef enum gpucoll_vote { GPUCOLL_VOTE_ANY = 0, GPUCOLL_VOTE_ALL = 1 } gpucoll_vote;

/* Computes running results: out[i] = in[0] op ... op in[i], and totals[0] over the whole input.
 * An EXCLUSIVE scan stops before in[i].
 *
 *     in          3 1 4 1
 *     INCLUSIVE   3 4 8 9    with ADD; the total is 9
 *     EXCLUSIVE   0 3 4 8 */
gpucoll_status gpucoll_scan(gpucoll_context *ctx, gpucoll_span in, gpucoll_op op,
                            gpucoll_scan_mode mode, gpucoll_span init, gpucoll_span out,
                            gpucoll_span totals);

/* Scans each group of `width` elements, as a warp scan does. Groups of 2 turn {3, 1, 4, 1, 5}
 * into {3, 4, 4, 5, 5}, with the totals {4, 5, 5}.
 *
 * `width` is a power of two from 1 to 1024. The last group may be short. */
gpucoll_status gpucoll_scan_groups(gpucoll_context *ctx, gpucoll_span in, uint32_t width,
                                   gpucoll_op op, gpucoll_scan_mode mode, gpucoll_span init,
                                   gpucoll_span out, gpucoll_span totals);

/* Scans each segment [offsets[k], offsets[k + 1]). The offsets {0, 3, 3, 5} turn {3, 1, 4, 1, 5}
 * into {3, 4, 8, 1, 6}, with the totals {8, 0, 6}.
 *
 * Offsets start at 0, never fall and end at the input's length. Others are an OUT_OF_RANGE
 * fault, after which the outputs hold no defined values. Empty `offsets` are a bad argument. */
gpucoll_status gpucoll_scan_segments(gpucoll_context *ctx, gpucoll_span in, gpucoll_span offsets,
                                     gpucoll_op op, gpucoll_scan_mode mode, gpucoll_span init,
                                     gpucoll_span out, gpucoll_span totals);

/* Solves the recurrence out[i] = a[i] * out[i - 1] + b[i], which starts in each segment from
 * `init`, or else from 0. With a = {2, 2, 2} and b = {1, 0, 5}, it gives {1, 2, 9}.
 *
 * `offsets` are optional, and as for gpucoll_scan_segments. `out` may be `a` or `b` in place.
 *
 * Types and floats follow the scans' rules, and no NaN crosses into another segment. The rounding
 * error is relative to the same recurrence on |a| and |b|. */
gpucoll_status gpucoll_scan_affine(gpucoll_context *ctx, gpucoll_span a, gpucoll_span b,
                                   gpucoll_span offsets, gpucoll_span init, gpucoll_span out);

/* Combines all elements: total[0] = in[0] op in[1] op ..., or the identity if there are none.
 *
 * Types and floats follow the scans' rules. */
gpucoll_status gpucoll_reduce(gpucoll_context *ctx, gpucoll_span in, gpucoll_op op,
                              gpucoll_span total);

/* Says for each group of `width` flags whether ANY or ALL are true. In groups of 2, ANY turns
 * {0, 0, 1, 0, 1} into {0, 1, 1}.
 *
 * `width` is as for gpucoll_scan_groups. */
gpucoll_status gpucoll_vote_groups(gpucoll_context *ctx, gpucoll_span flags, uint32_t width,
                                   gpucoll_vote vote, gpucoll_span out);

#ifdef __cplusplus
}
#endif
#endif
