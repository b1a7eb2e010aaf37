/* Sums of single floats that are read through indices: a sparse matrix times a vector. */
#ifndef GC_CPU_LOOPS_PRODUCTS_H
#define GC_CPU_LOOPS_PRODUCTS_H

#include "ops/jobs/rows.h"
#include "typed.h"

/* Which NaN a sum or product of two gives is up to the compiler, so all become the same one. */
GC_INLINE uint64_t settled(gpucoll_op op, gpucoll_type type, uint64_t x) {
    if (!gc_is_float(type) || (op != GPUCOLL_OP_ADD && op != GPUCOLL_OP_MUL)) {
        return x;
    }
    return type == GPUCOLL_F32 ? (__builtin_isnan(gc_f32(x)) ? 0x7FC00000 : x)
                               : (__builtin_isnan(gc_f64(x)) ? 0x7FF8ULL << 48 : x);
}

#define ADD_GOOD_TERMS(T)                                                                          \
    do {                                                                                           \
        const T *cells = job->in.data, *weights = job->weights;                                    \
        T sum;                                                                                     \
        memcpy(&sum, total, sizeof sum);                                                           \
        for (uint64_t row; j < terms.end && (row = gc_load_bits(indices, size, j)) < rows; j++) {  \
            sum += weighted ? weights[j] * cells[row] : cells[row];                                \
        }                                                                                          \
        memcpy(total, &sum, sizeof sum);                                                           \
    } while (0)

/* The indices have `size` bytes. Returns the first term that has a bad one, or the end. */
GC_INLINE uint64_t add_good_terms(gpucoll_type type, uint32_t size, bool weighted,
                                  const gc_rows_job *job, gc_range terms, uint64_t *total) {
    const uint64_t rows = gc_min(job->rows, gc_low_bits(8 * size - 1));
    const void *indices = job->indices.data;
    uint64_t j = terms.begin;
    if (type == GPUCOLL_F32) {
        ADD_GOOD_TERMS(float);
    } else {
        ADD_GOOD_TERMS(double);
    }
    return j;
}

/* Calls function(type, size, weighted, job, ...) with those two as constants. */
#define BY_OPERANDS(function, work, job, ...)                                                      \
    (GC_IS_WIDE_INDEX((job)->indices.type) ? BY_WEIGHTS(function, work, 8, job, __VA_ARGS__)       \
                                           : BY_WEIGHTS(function, work, 4, job, __VA_ARGS__))
#define BY_WEIGHTS(function, work, size, job, ...)                                                 \
    ((job)->weights ? function(work, size, true, job, __VA_ARGS__)                                 \
                    : function(work, size, false, job, __VA_ARGS__))

GC_INLINE uint64_t sum_good_segments(gpucoll_type type, uint32_t size, bool weighted,
                                     const gc_rows_job *job, uint64_t s, uint64_t end) {
    gc_range terms = {0, gc_index(&job->segments.offsets, s)};
    for (;; s++) {
        terms = (gc_range){terms.end, gc_index(&job->segments.offsets, s + 1)};
        uint64_t sum = terms.begin < terms.end ? gc_neutral(GPUCOLL_OP_ADD, type) : 0;
        if (terms.end >= end || terms.end - terms.begin > GC_MOST_IN_TURN ||
            add_good_terms(type, size, weighted, job, terms, &sum) < terms.end) {
            return s;
        }
        gc_store_bits(job->out.data, gc_size(type), s, settled(GPUCOLL_OP_ADD, type, sum));
    }
}

static uint64_t sum_segments(const gc_rows_job *shared, uint64_t s, uint64_t end) {
    const gc_rows_job job = *shared;
    return job.in.type == GPUCOLL_F32 ? BY_OPERANDS(sum_good_segments, GPUCOLL_F32, &job, s, end)
                                      : BY_OPERANDS(sum_good_segments, GPUCOLL_F64, &job, s, end);
}

#endif
