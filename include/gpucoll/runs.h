/* From runs of equal elements to their lengths, and back. */
#ifndef GPUCOLL_RUNS_H
#define GPUCOLL_RUNS_H

#include <gpucoll/span.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Finds the runs of equal neighbours. The input {7, 7, 2, 7, 7, 7} gives:
 *
 *     heads     7 2 7          each run's first element; `*count` is 3
 *     offsets   0 2 3 6        where each run starts, and then the input's length
 *     owners    0 0 1 2 2 2    each element's run
 *
 * The two zeros are equal, and so are all NaNs. Records are equal if their bytes are. Each output
 * is optional. `heads` and `offsets` are filled as far as they reach. One that is too short is an
 * OVERFLOW, and so is an offset that does not fit its type. Empty input has no runs, and the one
 * offset 0. */
gpucoll_status gpucoll_runs(gpucoll_context *ctx, gpucoll_span in, gpucoll_span heads,
                            gpucoll_span offsets, gpucoll_span owners, uint64_t *count);

/* Writes each position i sizes[i] times. The sizes {2, 0, 3} give:
 *
 *     owners    0 0 2 2 2    and `*count` is 5
 *     ranks     0 1 0 1 2    from 0 to sizes[i] - 1
 *
 * Each output is optional, and is filled as far as it reaches. A short one, or a rank that does not
 * fit its type, is an OVERFLOW. A negative size counts as 0, and is an OUT_OF_RANGE fault unless it
 * is -1. An unsigned size of all ones is huge. `*count` stops at UINT64_MAX. */
gpucoll_status gpucoll_repeat(gpucoll_context *ctx, gpucoll_span sizes, gpucoll_span owners,
                              gpucoll_span ranks, uint64_t *count);

#ifdef __cplusplus
}
#endif
#endif
