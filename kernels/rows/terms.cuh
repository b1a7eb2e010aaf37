// A lane's batch of consecutive terms.
#pragma once

#include "arithmetic.cuh"
#include "common/evaluate.cuh"

namespace gc {

constexpr unsigned TERM_TILE = 32 * BATCH;

template <class U> struct lane_terms {
    uint64_t rows[BATCH];
    U weights[BATCH] = {};
    unsigned count;

    template <class T, class To>
    GC_DEVICE void read(const void *array, uint64_t first, To (&to)[BATCH]) const {
        const T *from = static_cast<const T *>(array) + first;
        group<T, BATCH> x = {};
        if (count == BATCH && is_aligned(from)) {
            x = *reinterpret_cast<const group<T, BATCH> *>(from);
        } else {
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                x.at[k] = k < count ? from[k] : 0;
            }
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            to[k] = x.at[k];
        }
    }

    static GC_DEVICE lane_terms of_tile(const gc_rows_job &job, uint64_t base, unsigned valid) {
        return {job, base + lane() * BATCH, min(valid - min(valid, lane() * BATCH), BATCH)};
    }

    // It does not wait for its loads.
    GC_DEVICE lane_terms(const gc_rows_job &job, uint64_t first, unsigned count) : count(count) {
        if (GC_IS_WIDE_INDEX(job.indices.type)) {
            read<uint64_t>(job.indices.data, first, rows);
        } else if (job.indices.type) {
            read<uint32_t>(job.indices.data, first, rows);
        } else {
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                rows[k] = first + k;
            }
        }
        if (job.weights && job.heads <= 1) {
            read<U>(job.weights, first, weights);
        }
    }

    // A bit for each term that has a bad index.
    GC_DEVICE uint32_t missed(const gc_rows_job &job, gc_fault &fault) const {
        const gpucoll_type type = job.indices.type;
        const uint64_t limit = type == GPUCOLL_I32 ? gc_min(job.rows, 1U << 31) : job.rows;
        uint32_t bad = 0;
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            bad |= rows[k] < limit ? 0 : 1U << k;
        }
        if (bad &= (1U << count) - 1) {
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                fault |= bad >> k & 1 ? gc_miss(type, gc_wrap(type, rows[k])) : 0;
            }
        }
        return bad;
    }

    // The whole warp calls.
    static GC_DEVICE void prefetch(const gc_rows_job &job, uint64_t first, unsigned terms) {
        prefetch_elements(job.indices.data, GC_IS_WIDE_INDEX(job.indices.type) ? 8 : 4, first,
                          job.indices.type ? terms : 0);
        prefetch_elements(job.weights, sizeof(U), first, job.weights && job.heads <= 1 ? terms : 0);
    }
};

} // namespace gc
