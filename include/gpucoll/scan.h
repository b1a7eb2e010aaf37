/* Scans, reductions and votes. */
#ifndef GPUCOLL_SCAN_H
#define GPUCOLL_SCAN_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `out` and `totals` are each optional, and share one type of 32 or 64 bits, in which the work is
 * done; `in` and `init` are cast to it. `init` is an optional span of one element that comes before
 * every run and counts in its total. An empty run's total is `init`, or else the identity. In place
 * is allowed. Float results may differ from a serial loop's by rounding. They have the same bits
 * for the same values, lengths, device and library build, at any address and with any number of CPU
 * threads. A sum of -0.0s is -0.0. The identity that ADD writes is +0.0, and those of float MIN and
 * MAX are infinite. A scan with neither output succeeds. `totals` with fewer elements than there
 * are runs, or an `init` that is not one element, is a bad argument. */

typedef enum gpucoll_scan_mode { GPUCOLL_INCLUSIVE = 0, GPUCOLL_EXCLUSIVE = 1 } gpucoll_scan_mode;
typedef enum gpucoll_vote { GPUCOLL_VOTE_ANY = 0, GPUCOLL_VOTE_ALL = 1 } gpucoll_vote;

gpucoll_status gpucoll_scan(gpucoll_context *ctx, gpucoll_span in, gpucoll_op op,
                            gpucoll_scan_mode mode, gpucoll_span init, gpucoll_span out,
                            gpucoll_span totals);
/* Warp scans: every `width` elements are a run. `width` is a power of two from 1 to 1024, and the
 * last run may be short. */
gpucoll_status gpucoll_scan_groups(gpucoll_context *ctx, gpucoll_span in, uint32_t width,
                                   gpucoll_op op, gpucoll_scan_mode mode, gpucoll_span init,
                                   gpucoll_span out, gpucoll_span totals);
/* Run k is [offsets[k], offsets[k + 1]). Offsets start at 0, never fall and end at the input's
 * length; others are an OUT_OF_RANGE fault, after which the outputs hold no defined values. Empty
 * `offsets` are a bad argument. */
gpucoll_status gpucoll_scan_segments(gpucoll_context *ctx, gpucoll_span in, gpucoll_span offsets,
                                     gpucoll_op op, gpucoll_scan_mode mode, gpucoll_span init,
                                     gpucoll_span out, gpucoll_span totals);
gpucoll_status gpucoll_reduce(gpucoll_context *ctx, gpucoll_span in, gpucoll_op op,
                              gpucoll_span total);
/* One flag per run of `width` flags. */
gpucoll_status gpucoll_vote_groups(gpucoll_context *ctx, gpucoll_span flags, uint32_t width,
                                   gpucoll_vote vote, gpucoll_span out);

#ifdef __cplusplus
}
#endif
#endif
