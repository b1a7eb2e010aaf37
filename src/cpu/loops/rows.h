/* The loops over rows. `type` is that of the work, and `stored` that of an array, which may be a
 * half. */
#ifndef GC_CPU_LOOPS_ROWS_H
#define GC_CPU_LOOPS_ROWS_H

#include "products.h"

/* Rows that lie anywhere are fetched this many terms early, as far as this many bytes. */
enum { TERMS_AHEAD = 16, ROW_AHEAD_BYTES = 256, TARGETS_AT_ONCE = 256 };

GC_INLINE uint64_t cell_at(gpucoll_type stored, const void *cells, uint64_t i) {
    const uint64_t x = value_at(stored, cells, i);
    return gc_is_half(stored) ? gc_widen_half(stored, (uint32_t)x) : x;
}

GC_INLINE void fetch_row(const void *row, uint64_t bytes) {
    for (uint64_t at = 0; at < gc_min(bytes, ROW_AHEAD_BYTES); at += LINE) {
        __builtin_prefetch((const char *)row + at);
    }
}

GC_INLINE void add_row(gpucoll_op op, gpucoll_type type, gpucoll_type stored, const void *row,
                       uint64_t weight, uint64_t width, void *sums) {
    INDEPENDENT
    for (uint64_t c = 0; c < width; c++) {
        const uint64_t x = cell_at(stored, row, c);
        gc_store_bits(
            sums, gc_size(type), c,
            gc_apply(op, type, value_at(type, sums, c),
                     op == GPUCOLL_OP_ADD ? gc_apply(GPUCOLL_OP_MUL, type, weight, x) : x));
    }
}

GC_INLINE void add_heads(gpucoll_type type, gpucoll_type stored, const gc_rows_job *job, uint64_t j,
                         const char *row, char *sums) {
    const uint64_t part = job->width / job->heads;
    for (uint64_t h = 0; h < job->heads; h++) {
        add_row(GPUCOLL_OP_ADD, type, stored, row + h * part * gc_size(stored),
                value_at(type, job->weights, j * job->heads + h), part,
                sums + h * part * gc_size(type));
    }
}

GC_INLINE gc_fault add_wide_terms(gpucoll_op op, gpucoll_type type, gpucoll_type stored,
                                  const gc_rows_job *job, gc_range terms, uint64_t width,
                                  bool has_heads, void *sums) {
    const uint64_t bytes = width * gc_size(stored);
    const uint64_t n = gc_length_now(&job->length);
    gc_fault fault = 0;
    bool skips = false;
    for (uint64_t j = terms.begin; j < terms.end; j++) {
        const uint64_t row = gc_index(&job->indices, j);
        fetch_row((const void *)((uintptr_t)job->in.data +
                                 gc_index(&job->indices, gc_min(j + TERMS_AHEAD, n - 1)) * bytes),
                  bytes);
        if (row < job->rows && has_heads) {
            add_heads(type, stored, job, j, (const char *)job->in.data + row * bytes, sums);
        } else if (row < job->rows) {
            add_row(op, type, stored, (const char *)job->in.data + row * bytes,
                    job->weights ? value_at(type, job->weights, j)
                                 : gc_neutral(GPUCOLL_OP_MUL, type),
                    width, sums);
        } else {
            fault |= gc_miss(job->indices.type, row);
            skips = true;
        }
    }
    for (uint64_t c = 0; skips && c < width; c++) {
        gc_store_bits(sums, gc_size(type), c,
                      gc_apply(op, type, value_at(type, sums, c), gc_identity(op, type)));
    }
    return fault;
}

GC_INLINE gc_fault add_narrow_terms(gpucoll_op op, gpucoll_type type, gpucoll_type stored,
                                    const gc_rows_job *job, gc_range terms, void *sums) {
    uint64_t sum = value_at(type, sums, 0);
    gc_fault fault = 0;
    if (op == GPUCOLL_OP_ADD && gc_is_float(type) && stored == type && job->indices.type) {
        terms.begin = BY_OPERANDS(add_good_terms, type, job, terms, &sum);
    }
    for (uint64_t j = terms.begin; j < terms.end; j++) {
        const uint64_t row = gc_index(&job->indices, j);
        uint64_t x = gc_identity(op, type);
        if (__builtin_expect(row >= job->rows, 0)) {
            fault |= gc_miss(job->indices.type, row);
        } else if (op == GPUCOLL_OP_ADD && job->weights) {
            x = gc_apply(GPUCOLL_OP_MUL, type, value_at(type, job->weights, j),
                         cell_at(stored, job->in.data, row));
        } else {
            x = cell_at(stored, job->in.data, row);
        }
        sum = gc_apply(op, type, sum, x);
    }
    gc_store_bits(sums, gc_size(type), 0, sum);
    return fault;
}

/* With a constant `width`, the sums stay in registers. */
GC_INLINE gc_fault add_short_terms(gpucoll_type type, const gc_rows_job *job, gc_range terms,
                                   uint64_t width, void *sums) {
    uint64_t own[4];
    gc_fill_sized(gc_size(type), gc_neutral(GPUCOLL_OP_ADD, type), width, own);
    const gc_fault fault =
        add_wide_terms(GPUCOLL_OP_ADD, type, type, job, terms, width, false, own);
    memcpy(sums, own, width * gc_size(type));
    return fault;
}

/* The sums start from the row `first`, or if that is NULL from nothing. */
GC_INLINE void start_sums(gpucoll_op op, gpucoll_type type, gpucoll_type stored, const void *first,
                          uint64_t width, void *sums) {
    for (uint64_t c = 0; c < width; c++) {
        gc_store_bits(sums, gc_size(type), c,
                      first ? cell_at(stored, first, c) : gc_neutral(op, type));
    }
}

GC_INLINE gc_fault add_terms(gpucoll_op op, gpucoll_type type, gpucoll_type stored,
                             const gc_rows_job *job, gc_range terms, const void *first,
                             void *sums) {
    if (job->width == 1) {
        start_sums(op, type, stored, first, 1, sums);
        return add_narrow_terms(op, type, stored, job, terms, sums);
    }
    const bool has_heads = op == GPUCOLL_OP_ADD && job->heads > 1;
    if (op == GPUCOLL_OP_ADD && gc_is_float(type) && stored == type && job->width <= 4 &&
        !has_heads) {
        return job->width == 2   ? add_short_terms(type, job, terms, 2, sums)
               : job->width == 3 ? add_short_terms(type, job, terms, 3, sums)
                                 : add_short_terms(type, job, terms, 4, sums);
    }
    start_sums(op, type, stored, first, job->width, sums);
    return add_wide_terms(op, type, stored, job, terms, job->width, has_heads, sums);
}

/* out = sums, or out op= sums. */
GC_INLINE void put_row(gpucoll_op op, gpucoll_type type, gpucoll_type stored, bool updates,
                       const void *sums, uint64_t width, void *out) {
    INDEPENDENT
    for (uint64_t c = 0; c < width; c++) {
        uint64_t x = value_at(type, sums, c);
        x = settled(op, type, updates ? gc_apply(op, type, cell_at(stored, out, c), x) : x);
        gc_store_bits(out, gc_size(stored), c,
                      gc_is_half(stored) ? gc_round_to_half(stored, (uint32_t)x) : x);
    }
}

/* Calls function(op, type, stored, ...) with `stored` as a constant. */
#define BY_STORAGE(function, op, type, stored, ...)                                                \
    ((type) != GPUCOLL_F32 || (stored) == (type) ? function(op, type, type, __VA_ARGS__)           \
     : (stored) == GPUCOLL_F16                   ? function(op, type, GPUCOLL_F16, __VA_ARGS__)    \
                                                 : function(op, type, GPUCOLL_BF16, __VA_ARGS__))

static inline gc_fault reduce_terms(gpucoll_op op, gpucoll_type type, const gc_rows_job *job,
                                    gc_range terms, void *sums, uint64_t target) {
    const uint64_t start = target * job->width * gc_size(job->out.type);
    const bool starts_from_row = gc_is_float_product(op, type) && job->updates;
    const gc_fault fault = BY_STORAGE(add_terms, op, type, job->in.type, job, terms,
                                      starts_from_row ? (char *)job->out.data + start : NULL, sums);
    if (target == GC_NO_INDEX) {
        return fault;
    }
    const bool updates = job->updates && !starts_from_row;
    void *out = (char *)job->out.data + start;
    if (job->width == 1) {
        BY_STORAGE(put_row, op, type, job->out.type, updates, sums, 1, out);
    } else {
        BY_STORAGE(put_row, op, type, job->out.type, updates, sums, job->width, out);
    }
    return fault;
}

static __attribute__((noinline)) void spill_row(gc_spills *spills, gpucoll_type type,
                                                uint64_t width, uint64_t target, void *row) {
    const uint64_t place = gpucoll_detail_add64(&spills->count, 1);
    spills->targets[place] = target;
    memcpy(spills->rows + place * width * gc_size(type), row, width * gc_size(type));
    fill_array(type, gc_neutral(GPUCOLL_OP_ADD, type), width, row);
}

/* Row `target` of the output op= term j. `turns` are those of the spills, or NULL. */
GC_INLINE void scatter_term(gpucoll_op op, gpucoll_type type, const gc_rows_job *job,
                            uint64_t width, uint64_t j, uint64_t target, uint8_t *turns,
                            gc_spills *spills) {
    void *row = (char *)job->out.data + target * width * gc_size(type);
    put_row(op, type, type, true, (const char *)job->in.data + j * width * gc_size(type), width,
            row);
    if (gc_is_float_sum(op, type) && turns && __builtin_expect(++turns[target] == 0, 0)) {
        spill_row(spills, type, width, target, row);
    }
}

/* A part that shares the output lists its own terms of a batch first, since a branch on each would
 * be mispredicted. */
static inline gc_fault scatter_terms(gpucoll_op op, gpucoll_type type, const gc_rows_job *shared,
                                     gc_range owned, gc_spills *spills) {
    const gc_rows_job job = *shared;
    uint8_t *turns = spills ? spills->turns : NULL;
    const uint64_t n = gc_length_now(&job.length);
    const uint64_t bytes = job.width * gc_size(type);
    const uint64_t rows = job.out.count / job.width;
    gc_fault fault = 0;
    if (job.width == 1 && owned.end - owned.begin == rows) {
        for (uint64_t j = 0; j < n; j++) {
            const uint64_t target = gc_index(&job.targets, j);
            if (__builtin_expect(target < rows, 1)) {
                scatter_term(op, type, &job, 1, j, target, turns, spills);
            } else {
                fault |= gc_miss(job.targets.type, target);
            }
        }
        return fault;
    }
    for (uint64_t first = 0; first < n; first += TARGETS_AT_ONCE) {
        struct {
            uint64_t term;
            uint64_t target;
        } mine[TARGETS_AT_ONCE];
        uint64_t count = 0;
        for (uint64_t j = first; j < gc_min(first + TARGETS_AT_ONCE, n); j++) {
            const uint64_t target = gc_index(&job.targets, j);
            mine[count].term = j;
            mine[count].target = target;
            count += target - owned.begin < owned.end - owned.begin;
            if (__builtin_expect(target >= rows, 0)) {
                fault |= gc_miss(job.targets.type, target);
            }
        }
        for (uint64_t i = 0; job.width == 1 && i < count; i++) {
            scatter_term(op, type, &job, 1, mine[i].term, mine[i].target, turns, spills);
        }
        for (uint64_t i = 0; job.width > 1 && i < count; i++) {
            fetch_row((char *)job.out.data +
                          mine[gc_min(i + TERMS_AHEAD, count - 1)].target * bytes,
                      bytes);
            scatter_term(op, type, &job, job.width, mine[i].term, mine[i].target, turns, spills);
        }
    }
    return fault;
}

#endif
