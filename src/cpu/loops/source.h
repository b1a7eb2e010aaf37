/* Reads sources and tables at any positions, as 64-bit values. */
#ifndef GC_CPU_LOOPS_SOURCE_H
#define GC_CPU_LOOPS_SOURCE_H

#include "ops/lookup.h"

GC_INLINE void read_rows(uint32_t size, const void *data, uint64_t *v, int n) {
    for (int k = 0; k < n; k++) {
        v[k] = v[k] == GC_NO_INDEX ? 0 : gc_load_bits(data, size, v[k]);
    }
}

/* Replaces n positions by the array's elements there, extended with zeros. */
GC_INLINE void read_array(uint32_t size, const void *data, uint64_t *v, int n) {
    for (int k = 0; k < n; k++) {
        v[k] = gc_load_bits(data, size, v[k]);
    }
}

/* Turns n numbers that were extended with zeros into values. */
GC_INLINE void extend(gpucoll_type type, uint64_t *v, int n) {
    if (gc_is_signed(type)) {
        for (int k = 0; k < n; k++) {
            v[k] = gc_wrap(type, v[k]);
        }
    }
}

/* Replaces n positions by the source's values there. For records those are rows. */
static void read_source(const gc_input *restrict in, uint64_t *restrict v, int n) {
    const void *data = in->data;
    const gpucoll_type type = in->source_type;
    const uint64_t start = in->value[0];
    const uint64_t step = in->value[1];
    const uint64_t first = in->first;
    if (gc_is_record(type)) {
        for (int k = 0; k < n; k++) {
            v[k] = in->source == GC_SOURCE_CONSTANT ? 0 : v[k];
        }
    } else if (in->source == GC_SOURCE_ARRAY) {
        GC_BY_SIZE(read_array, gc_size(type), data, v, n);
        extend(type, v, n);
    } else if (in->source == GC_SOURCE_CONSTANT) {
        for (int k = 0; k < n; k++) {
            v[k] = start;
        }
    } else if (in->source == GC_SOURCE_BITS) {
        for (int k = 0; k < n; k++) {
            const uint64_t bit = first + v[k];
            v[k] = ((((const uint32_t *)data)[bit / 32] >> bit % 32) ^ start) & 1;
        }
    } else if (type == GPUCOLL_F32) {
        for (int k = 0; k < n; k++) {
            v[k] = gc_of_f32(gc_f32(start) + (float)(first + v[k]) * gc_f32(step));
        }
    } else if (type == GPUCOLL_F64) {
        for (int k = 0; k < n; k++) {
            v[k] = gc_of_f64(gc_f64(start) + (double)(first + v[k]) * gc_f64(step));
        }
    } else {
        for (int k = 0; k < n; k++) {
            v[k] = gc_wrap(type, start + (first + v[k]) * step);
        }
    }
}

#endif
