/* The loops down a strip: extremes with their places, and recurrences. */
#ifndef GC_CPU_LOOPS_STRIPS_H
#define GC_CPU_LOOPS_STRIPS_H

#include "rows.h"

/* A row of a strip, in the type of the work. */
typedef union strip_row {
    uint32_t narrow[GC_STRIP_COLUMNS];
    uint64_t wide[GC_STRIP_COLUMNS];
} strip_row;

GC_INLINE char *cell_address(const gc_array *array, uint64_t i) {
    return (char *)array->data + i * gc_size(array->type);
}

/* Term j takes each column in which it beats the `best` so far, or if it is the first, all. */
GC_INLINE void compete(gpucoll_op op, gpucoll_type type, gpucoll_type stored, const void *row,
                       uint64_t j, bool is_first, uint64_t width, void *best, uint64_t *places) {
    const gpucoll_op holds = op == GPUCOLL_OP_MIN ? GPUCOLL_OP_LE : GPUCOLL_OP_GE;
    INDEPENDENT
    for (uint64_t c = 0; c < width; c++) {
        const uint64_t old = value_at(type, best, c);
        const uint64_t x = cell_at(stored, row, c);
        const bool stays =
            (gc_apply(holds, type, old, x) | gc_apply(GPUCOLL_OP_NE, type, old, old)) & !is_first;
        gc_store_bits(best, gc_size(type), c, stays ? old : x);
        places[c] = stays ? places[c] : j;
    }
}

static inline gc_fault arg_strip(gpucoll_op op, gpucoll_type type, const gc_rows_job *job,
                                 uint64_t s, gc_range terms, gc_range columns) {
    if (op != GPUCOLL_OP_MIN && op != GPUCOLL_OP_MAX) {
        return 0;
    }
    const uint64_t width = columns.end - columns.begin;
    const uint64_t start = s * job->width + columns.begin;
    strip_row best;
    uint64_t places[GC_STRIP_COLUMNS];
    gc_fill_sized(gc_size(type), gc_identity(op, type), width, &best);
    gc_fill_sized(sizeof *places, GC_NO_INDEX, width, places);
    gc_fault fault = 0;
    bool is_first = true;
    for (uint64_t j = terms.begin; j < terms.end; j++) {
        const uint64_t row = gc_index(&job->indices, j);
        if (row >= job->rows) {
            fault |= gc_miss(job->indices.type, row);
            continue;
        }
        BY_STORAGE(compete, op, type, job->in.type,
                   cell_address(&job->in, row * job->width + columns.begin), j, is_first, width,
                   &best, places);
        is_first = false;
    }
    if (job->out.type) {
        BY_STORAGE(put_row, op, type, job->out.type, false, &best, width,
                   cell_address(&job->out, start));
    }
    for (uint64_t c = 0; c < width; c++) {
        gc_put_index(&job->places, start + c, places[c]);
    }
    return fault;
}

/* values = values op row. */
GC_INLINE void apply_row(gpucoll_op op, gpucoll_type type, gpucoll_type stored, const void *row,
                         uint64_t width, void *values) {
    INDEPENDENT
    for (uint64_t c = 0; c < width; c++) {
        gc_store_bits(values, gc_size(type), c,
                      gc_apply(op, type, value_at(type, values, c), cell_at(stored, row, c)));
    }
}

/* With a constant `width`, the values stay in registers. */
GC_INLINE void recur(gpucoll_type type, const gc_affine_rows_job *job, uint64_t s, gc_range rows,
                     uint64_t column, uint64_t width, void *values) {
    if (job->init) {
        memcpy(values, (const char *)job->init + (s * job->init_step + column) * gc_size(type),
               width * gc_size(type));
    } else {
        memset(values, 0, width * gc_size(type));
    }
    for (uint64_t k = 0; k < rows.end - rows.begin; k++) {
        const uint64_t t = job->reversed ? rows.end - 1 - k : rows.begin + k;
        BY_STORAGE(apply_row, GPUCOLL_OP_MUL, type, job->a.type,
                   cell_address(&job->a, t * job->a_step + column), width, values);
        BY_STORAGE(apply_row, GPUCOLL_OP_ADD, type, job->b.type,
                   cell_address(&job->b, t * job->width + column), width, values);
        BY_STORAGE(put_row, GPUCOLL_OP_ADD, type, job->out.type, false, values, width,
                   cell_address(&job->out, t * job->width + column));
    }
}

GC_INLINE void affine_strip_of(gpucoll_type type, const gc_affine_rows_job *job, uint64_t s,
                               gc_range rows, gc_range columns) {
    if (columns.end - columns.begin == 1) {
        recur(type, job, s, rows, columns.begin, 1, &(uint64_t){0});
    } else {
        strip_row values;
        recur(type, job, s, rows, columns.begin, columns.end - columns.begin, &values);
    }
}

static gc_fault affine_strip(const void *shared, uint64_t s, gc_range rows, gc_range columns) {
    const gc_affine_rows_job job = *(const gc_affine_rows_job *)shared;
    job.b.type == GPUCOLL_F64 ? affine_strip_of(GPUCOLL_F64, &job, s, rows, columns)
                              : affine_strip_of(GPUCOLL_F32, &job, s, rows, columns);
    return 0;
}

#endif
