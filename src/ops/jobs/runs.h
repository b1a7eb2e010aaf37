/* The jobs that find runs of equal elements, and that make runs of given sizes. */
#ifndef GC_OPS_JOBS_RUNS_H
#define GC_OPS_JOBS_RUNS_H

#include "ops/family.h"
#include "ops/input.h"

/* Records that are longer than this come as a plain array. */
enum { GC_RUNS_EVALUATED_BYTES = 256 };

/* As gpucoll_runs says. `count` is optional, and is only stored to. */
typedef struct gc_runs_job {
    gc_input in;
    gc_length length;
    gc_array heads;
    gc_array offsets;
    gc_array owners;
    uint64_t *count;
} gc_runs_job;

/* One thread calls, with the numbers of elements and of runs. */
GC_INLINE gc_fault gc_close_runs(const gc_runs_job *job, uint64_t n, uint64_t runs) {
    if (job->count) {
        *job->count = runs;
    }
    gc_fault fault = job->heads.type && runs > job->heads.count ? GC_NO_ROOM : 0;
    if (runs < job->offsets.count) {
        gc_put_index(&job->offsets, runs, n);
        fault |= n > gc_largest_number(job->offsets.type) ? GC_TOO_NARROW : 0;
    } else if (job->offsets.type) {
        fault |= GC_NO_ROOM;
    }
    return fault;
}

/* As gpucoll_repeat says. `sizes` has an index type, and `count` is as above. */
typedef struct gc_repeat_job {
    gc_input sizes;
    gc_length length;
    gc_array owners;
    gc_array ranks;
    uint64_t *count;
} gc_repeat_job;

/* How many places an element of `sizes` fills. It comes extended by its sign. */
GC_INLINE uint64_t gc_repeats(const gc_repeat_job *job, uint64_t size, gc_fault *fault) {
    if (gc_is_signed(job->sizes.type) && size >> 63) {
        *fault |= gc_negative_size(size);
        return 0;
    }
    if (job->ranks.type && size && size - 1 > gc_largest_number(job->ranks.type)) {
        *fault |= GC_TOO_NARROW;
    }
    return size;
}

/* The places that the longer output has. */
GC_INLINE uint64_t gc_repeat_room(const gc_repeat_job *job) {
    return gc_max(job->owners.count, job->ranks.count);
}

/* One thread calls, with the sum of the sizes. */
GC_INLINE gc_fault gc_close_repeat(const gc_repeat_job *job, uint64_t total) {
    if (job->count) {
        *job->count = total;
    }
    const bool cut = (job->owners.type && total > job->owners.count) ||
                     (job->ranks.type && total > job->ranks.count);
    return cut ? GC_NO_ROOM : 0;
}

#define GC_RUNS_OPERATIONS(X)                                                                      \
    X(runs, gc_runs_job)                                                                           \
    X(repeat, gc_repeat_job)

typedef struct gc_runs_ops {
    GC_RUNS_OPERATIONS(GC_ENTRY)
} gc_runs_ops;

#endif
