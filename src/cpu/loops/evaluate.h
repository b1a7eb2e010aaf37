/* Evaluates inputs a tile at a time. */
#ifndef GC_CPU_LOOPS_EVALUATE_H
#define GC_CPU_LOOPS_EVALUATE_H

#include "ops/jobs/move.h"
#include "source.h"
#include "typed.h"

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
    extend(type, v, n);
}

static void store_numbers(gpucoll_type type, const uint64_t *restrict v, int n, void *out) {
    GC_BY_SIZE(store_sized, gc_size(type), v, n, out);
}

static inline void store_rows(const char *rows, size_t bytes, const uint64_t *v, int n, char *out) {
    for (int k = 0; k < n; k++, out += bytes) {
        v[k] == GC_NO_INDEX ? memset(out, 0, bytes) : memcpy(out, rows + v[k] * bytes, bytes);
    }
}

/* Takes values, or for records their rows. */
SPECIALIZED void store_elements(const gc_input *in, const uint64_t *v, int n, void *out) {
    switch (gc_is_record(in->type) ? gc_size(in->type) : 0) {
    case 0: store_numbers(in->type, v, n, out); break;
    case 12: store_rows(gc_rows(in), 12, v, n, out); break;
    case 16: store_rows(gc_rows(in), 16, v, n, out); break;
    default: store_rows(gc_rows(in), gc_size(in->type), v, n, out); break;
    }
}

typedef struct tile {
    _Alignas(LINE) uint64_t at[GC_TILE];
} tile;

static gc_fault look_up(const gc_input *in, const gc_step *step, gpucoll_type type,
                        const void *indices, int n, void *out) {
    const gc_table *table = &step->table;
    if (!gc_is_record(step->type) && are_inside(type, indices, n, table->count)) {
        gather_array(step->type, table->data, type, indices, n, out);
        return 0;
    }
    tile rows;
    load_numbers(type, indices, 0, rows.at, n);
    const gc_fault fault = gc_bound((gpucoll_bounds)step->rule, type, table->count, rows.at, n);
    if (gc_is_record(step->type)) {
        store_elements(in, rows.at, n, out);
    } else {
        GC_BY_SIZE(read_rows, gc_size(step->type), table->data, rows.at, n);
        store_numbers(step->type, rows.at, n, out);
    }
    return fault << step->site;
}

/* Takes n elements of the source through the steps, of which there are some. Each writes an array
 * of its own type, and the last `out`. */
static gc_fault apply_steps(const gc_input *in, const void *from, int n, void *out) {
    tile between[2];
    gpucoll_type type = in->source_type;
    gc_fault fault = 0;
    for (uint32_t s = 0; s < in->steps; s++) {
        const gc_step *step = &in->step[s];
        void *to = s + 1 == in->steps ? out : between[s % 2].at;
        if (step->kind == GC_STEP_MAP) {
            tile operands;
            fill_array(type, step->operand, n, operands.at);
            zip_arrays((gpucoll_op)step->rule, type, from, operands.at, n, to);
        } else if (step->kind == GC_STEP_CAST) {
            cast_array(type, step->type, from, n, to);
        } else {
            fault |= look_up(in, step, type, from, n, to);
        }
        from = to;
        type = step->type;
    }
    return fault;
}

static gc_fault pick_elements(const gc_input *in, uint64_t *positions, int n, void *out) {
    read_source(in, positions, n);
    if (!in->steps) {
        store_elements(in, positions, n, out);
        return 0;
    }
    tile source;
    store_numbers(in->source_type, positions, n, source.at);
    return apply_steps(in, source.at, n, out);
}

static gc_fault read_tile(const gc_input *in, uint64_t first, int n, void *out) {
    if (in->source == GC_SOURCE_ARRAY && in->steps) {
        return apply_steps(in, (const char *)in->data + first * gc_size(in->source_type), n, out);
    }
    if (in->source == GC_SOURCE_CONSTANT && !in->steps && !gc_is_record(in->type)) {
        fill_array(in->type, in->value[0], n, out);
        return 0;
    }
    tile positions;
    for (int k = 0; k < n; k++) {
        positions.at[k] = first + k;
    }
    return pick_elements(in, positions.at, n, out);
}

static gc_fault read_elements(const gc_input *in, uint64_t first, uint64_t n, void *out) {
    gc_fault fault = 0;
    for (uint64_t i = 0; i < n; i += GC_TILE) {
        fault |= read_tile(in, first + i, (int)gc_min(GC_TILE, n - i),
                           (char *)out + i * gc_size(in->type));
    }
    return fault;
}

static gc_fault zip_range(const void *shared, uint64_t begin, uint64_t end) {
    const gc_zip_job *job = shared;
    const gpucoll_type type = job->type;
    const uint64_t size = gc_size(type);
    const uint64_t most = job->single ? GC_TILE : end - begin;
    tile b;
    gc_fault fault = 0;
    if (job->single) {
        fill_array(type, gc_load_bits(job->b, size, 0), GC_TILE, b.at);
    }
    for (uint64_t i = begin; i < end; i += most) {
        fault |= zip_arrays(job->op, type, (const char *)job->a + i * size,
                            job->single ? (char *)b.at : (const char *)job->b + i * size,
                            gc_min(most, end - i),
                            (char *)job->out + i * gc_size(gc_result_type(job->op, type)));
    }
    return fault;
}

#endif
