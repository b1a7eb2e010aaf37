/* Evaluates inputs a tile at a time. */
#ifndef GC_CPU_LOOPS_EVALUATE_H
#define GC_CPU_LOOPS_EVALUATE_H

#include "ops/evaluate.h"
#include "ops/jobs/move.h"
#include "vector.h"

GC_INLINE void load_sized(uint32_t size, const void *from, uint64_t *v, int n) {
    for (int k = 0; k < n; k++) {
        v[k] = gc_load_bits(from, size, k);
    }
}

GC_INLINE void store_sized(uint32_t size, const uint64_t *v, int n, void *out) {
    for (int k = 0; k < n; k++) {
        gc_store_bits(out, size, k, v[k]);
    }
}

static void load_numbers(gpucoll_type type, const void *data, uint64_t first, uint64_t *restrict v,
                         int n) {
    const char *from = (const char *)data + first * gc_size(type);
    GC_BY_SIZE(load_sized, gc_size(type), from, v, n);
    gc_extend(type, v, n);
}

static void store_numbers(gpucoll_type type, const uint64_t *restrict v, int n, void *out) {
    GC_BY_SIZE(store_sized, gc_size(type), v, n, out);
}

static inline void store_rows(const char *rows, size_t bytes, const uint64_t *v, int n, char *out) {
    for (int k = 0; k < n; k++, out += bytes) {
        v[k] == GC_NO_INDEX ? memset(out, 0, bytes) : memcpy(out, rows + v[k] * bytes, bytes);
    }
}

SPECIALIZED void store_elements(const gc_input *in, const uint64_t *v, int n, void *out) {
    switch (gc_is_record(in->type) ? gc_size(in->type) : 0) {
    case 0: store_numbers(in->type, v, n, out); break;
    case 12: store_rows(gc_rows(in), 12, v, n, out); break;
    case 16: store_rows(gc_rows(in), 16, v, n, out); break;
    default: store_rows(gc_rows(in), gc_size(in->type), v, n, out); break;
    }
}

static void read_source(const gc_input *restrict in, uint64_t *restrict v, int n) {
    gc_read_source(in, in->data, v, n);
}

static gc_fault apply_steps(const gc_input *restrict in, uint64_t *restrict v, int n) {
    return gc_apply_steps(in, v, n);
}

/* gc_evaluate, for the n positions from `first`. */
static gc_fault evaluate(const gc_input *in, uint64_t first, uint64_t *v, int n) {
    if (in->source == GC_SOURCE_ARRAY && !gc_is_record(in->source_type)) {
        load_numbers(in->source_type, in->data, first, v, n);
    } else {
        for (int k = 0; k < n; k++) {
            v[k] = first + k;
        }
        read_source(in, v, n);
    }
    return apply_steps(in, v, n);
}

static gc_fault read_elements(const gc_input *in, uint64_t first, uint64_t n, void *out) {
    _Alignas(LINE) uint64_t v[GC_TILE];
    gc_fault fault = 0;
    for (uint64_t i = 0; i < n; i += GC_TILE) {
        const int tile = (int)gc_min(GC_TILE, n - i);
        fault |= evaluate(in, first + i, v, tile);
        store_elements(in, v, tile, (char *)out + i * gc_size(in->type));
    }
    return fault;
}

static gc_fault pick_elements(const gc_input *in, uint64_t *positions, int n, void *out) {
    read_source(in, positions, n);
    const gc_fault fault = apply_steps(in, positions, n);
    store_elements(in, positions, n, out);
    return fault;
}

static gc_fault zip_range(const void *shared, uint64_t begin, uint64_t end) {
    const gc_zip_job *job = shared;
    const gpucoll_type type = job->a.type;
    const gpucoll_type result = gc_result_type(job->op, type);
    _Alignas(LINE) uint64_t a[GC_TILE];
    _Alignas(LINE) uint64_t b[GC_TILE];
    gc_fault fault = 0;
    if (job->single) {
        const uint64_t operand = gc_wrap(type, gc_load_bits(job->b, gc_size(type), 0));
        for (int k = 0; k < GC_TILE; k++) {
            b[k] = operand;
        }
    }
    for (uint64_t i = begin; i < end; i += GC_TILE) {
        const int n = (int)gc_min(GC_TILE, end - i);
        fault |= evaluate(&job->a, i, a, n);
        if (!job->single) {
            load_numbers(type, job->b, i, b, n);
        }
        fault |= gc_apply(job->op, type, a, b, 1, n);
        store_numbers(result, a, n, (char *)job->out + i * gc_size(result));
    }
    return fault;
}

#endif
