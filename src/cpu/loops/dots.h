/* Dot products of rows. Every instruction set keeps the same sixteen sums, and so has one result.
 */
#ifndef GC_CPU_LOOPS_DOTS_H
#define GC_CPU_LOOPS_DOTS_H

#include "rows.h"

enum { DOT_SUMS = 16 };
static_assert(GC_DOT_PIECE / DOT_SUMS <= GC_MOST_IN_TURN, "a sum would drift");

/* Sets `total` to the dot product of n cells. */
#define DOT_PIECE_AS(T, number)                                                                    \
    do {                                                                                           \
        T sums[DOT_SUMS] = {0}, rest = 0;                                                          \
        uint64_t c = 0;                                                                            \
        for (; c + DOT_SUMS <= n; c += DOT_SUMS) {                                                 \
            _Pragma("omp simd") for (int k = 0; k < DOT_SUMS; k++) {                               \
                sums[k] += number(cell_at(stored, a, c + k)) * number(cell_at(stored, b, c + k));  \
            }                                                                                      \
        }                                                                                          \
        for (; c < n; c++) {                                                                       \
            rest += number(cell_at(stored, a, c)) * number(cell_at(stored, b, c));                 \
        }                                                                                          \
        _Pragma("GCC unroll 4") for (int half = DOT_SUMS / 2; half; half /= 2) {                   \
            for (int k = 0; k < half; k++) {                                                       \
                sums[k] += sums[k + half];                                                         \
            }                                                                                      \
        }                                                                                          \
        total = sums[0] + rest;                                                                    \
    } while (0)

GC_INLINE double dot_piece(gpucoll_type stored, const void *a, const void *b, uint64_t n) {
    double total = 0;
    if (stored == GPUCOLL_F64) {
        DOT_PIECE_AS(double, gc_f64);
    } else {
        DOT_PIECE_AS(float, gc_f32);
    }
    return total;
}

/* Where term j's row starts on each side. Returns whether both are there. */
GC_INLINE bool find_rows(const gc_dot_job *job, uint64_t j, uint64_t *a, uint64_t *b,
                         gc_fault *fault) {
    bool are_there = true;
    for (int k = 0; k < 2; k++) {
        const gc_dot_side *side = &job->sides[k];
        const uint64_t row = gc_index(&side->indices, j);
        *(k ? b : a) = row * job->width;
        are_there &= gc_has_row(side, row, fault);
    }
    return are_there;
}

GC_INLINE gc_fault dot_pieces_of(gpucoll_type stored, const gc_dot_job *job, uint64_t begin,
                                 uint64_t end) {
    const gpucoll_type work = gc_work_type(stored);
    const uint64_t size = gc_size(stored);
    const uint64_t slots = job->heads * job->pieces;
    const uint64_t last = (end - 1) / slots;
    const char *a = job->sides[0].in.data;
    const char *b = job->sides[1].in.data;
    gc_fault fault = 0;
    uint64_t head = begin % slots / job->pieces;
    uint64_t first = begin % job->pieces * GC_DOT_PIECE;
    for (uint64_t i = begin, j = begin / slots; i < end; i++) {
        uint64_t in_a = 0;
        uint64_t in_b = 0;
        if (!head && !first &&
            find_rows(job, gc_min(j + TERMS_AHEAD, last), &in_a, &in_b, &fault)) {
            fetch_row(a + in_a * size, job->width * size);
            fetch_row(b + in_b * size, job->width * size);
        }
        const bool are_there = find_rows(job, j, &in_a, &in_b, &fault);
        const uint64_t c = head * job->part + first;
        const double sum = are_there
                               ? dot_piece(stored, a + (in_a + c) * size, b + (in_b + c) * size,
                                           gc_min(job->part - first, GC_DOT_PIECE))
                               : 0;
        const uint64_t x = gc_convert(GPUCOLL_F64, work, gc_of_f64(sum));
        BY_STORAGE(put_row, GPUCOLL_OP_ADD, work, job->out.type, false, &x, 1,
                   (char *)job->out.data + i * gc_size(job->out.type));
        first = first + GC_DOT_PIECE < job->part ? first + GC_DOT_PIECE : 0;
        head = first ? head : head + 1 < job->heads ? head + 1 : 0;
        j += !first && !head;
    }
    return fault;
}

static gc_fault dot_pieces(const void *shared, uint64_t begin, uint64_t end) {
    const gc_dot_job job = *(const gc_dot_job *)shared;
    switch (job.sides[0].in.type) {
    case GPUCOLL_F16: return dot_pieces_of(GPUCOLL_F16, &job, begin, end);
    case GPUCOLL_BF16: return dot_pieces_of(GPUCOLL_BF16, &job, begin, end);
    case GPUCOLL_F32: return dot_pieces_of(GPUCOLL_F32, &job, begin, end);
    default: return dot_pieces_of(GPUCOLL_F64, &job, begin, end);
    }
}

#endif
