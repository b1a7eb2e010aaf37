/* A chunk's results come from the one before it by the plain recurrence. The carry between chunks
 * comes from their composed maps, so that it does not depend on the number of threads. Where floats
 * would make a map lose something, it comes from the plain recurrence too. */
#include "affine.h"

#include "family.h"
#include "ops/apply.h"
#include "segments.h"
#include <tgmath.h>

enum { CHUNK = 16 * GC_TILE, ELEMENT_COST = 24 };

/* What a chunk has done so far: x -> a * x + b, or if a segment has started in it, just b. */
typedef struct progress {
    uint64_t a;
    uint64_t b;
    bool restarts;
    uint64_t result;
    /* Of floats: the least and the largest magnitude that `a` has had. */
    double least;
    double largest;
} progress;

typedef struct recurrence {
    const gc_affine_job *job;
    const gc_loops *loops;
    uint64_t n;
    uint64_t init;
    progress *chunks; /* NULL on one thread; `result` is the one before each */
    bool writes;
} recurrence;

/* A product of factors below 1 would linger among the denormals, which are very slow. So its
 * magnitude stops here, and is from then on only an upper bound. */
static double faded(gpucoll_type type) {
    return type == GPUCOLL_F32 ? 0x1p-64 : 0x1p-512;
}

/* Beyond this growth, a * x and b may be large numbers that cancel. */
static const double most_growth = 0x1p10;

#define ADVANCE_FLOATS(T, Bits)                                                                    \
    do {                                                                                           \
        T product, sum, result, least = (T)at->least, largest = (T)at->largest;                    \
        const T lowest = (T)faded(type);                                                           \
        memcpy(&product, &at->a, sizeof(T));                                                       \
        memcpy(&sum, &at->b, sizeof(T));                                                           \
        memcpy(&result, &at->result, sizeof(T));                                                   \
        Bits signs = (Bits)at->a;                                                                  \
        product = fabs(product);                                                                   \
        for (uint64_t i = 0; i < n; i++) {                                                         \
            const T factor = ((const T *)a)[i];                                                    \
            const T term = ((const T *)b)[i];                                                      \
            signs ^= ((const Bits *)a)[i];                                                         \
            product *= fabs(factor);                                                               \
            product = product > lowest ? product : lowest;                                         \
            least = product < least ? product : least;                                             \
            largest = product > largest ? product : largest;                                       \
            sum = factor * sum + term;                                                             \
            ((T *)out)[i] = result = factor * result + term;                                       \
        }                                                                                          \
        product = signs >> (8 * sizeof(T) - 1) ? -product : product;                               \
        memcpy(&at->a, &product, sizeof(T));                                                       \
        memcpy(&at->b, &sum, sizeof(T));                                                           \
        memcpy(&at->result, &result, sizeof(T));                                                   \
        at->least = least;                                                                         \
        at->largest = largest;                                                                     \
    } while (0)

/* Integers wrap, so those of 32 bits are the low half of the result. */
GC_INLINE void advance_integers(uint32_t size, progress *at, const void *a, const void *b,
                                uint64_t n, void *out) {
    progress now = *at;
    for (uint64_t i = 0; i < n; i++) {
        const uint64_t factor = gc_load_bits(a, size, i);
        const uint64_t term = gc_load_bits(b, size, i);
        now.a *= factor;
        now.b = factor * now.b + term;
        now.result = factor * now.result + term;
        gc_store_bits(out, size, i, now.result);
    }
    *at = now;
}

static void advance(gpucoll_type type, progress *at, const void *a, const void *b, uint64_t n,
                    void *out) {
    if (type == GPUCOLL_F32) {
        ADVANCE_FLOATS(float, uint32_t);
    } else if (type == GPUCOLL_F64) {
        ADVANCE_FLOATS(double, uint64_t);
    } else if (gc_size(type) == 4) {
        advance_integers(4, at, a, b, n, out);
    } else {
        advance_integers(8, at, a, b, n, out);
    }
}

static const char *tile_of(const recurrence *self, const gc_input *in, uint64_t first, uint64_t n,
                           uint64_t *buffer, gc_fault *fault) {
    if (gc_is_plain(in)) {
        return (const char *)in->data + first * gc_size(in->type);
    }
    *fault |= self->loops->read(in, first, n, buffer);
    return (const char *)buffer;
}

static progress sweep_chunk(const recurrence *self, uint64_t chunk, uint64_t carry,
                            gc_fault *fault) {
    const gc_scan_job *job = &self->job->scan;
    const gpucoll_type type = job->in.type;
    const uint64_t size = gc_size(type);
    const uint64_t end = gc_min((chunk + 1) * CHUNK, self->n);
    uint64_t s = job->segments.offsets.type ? gc_cpu_segment_at(&job->segments, chunk * CHUNK) : 0;
    gc_range segment = gc_segment(&job->segments, s, self->n);
    progress at = {
        gc_neutral(GPUCOLL_OP_MUL, type), gc_neutral(GPUCOLL_OP_ADD, type), false, carry, 1, 1};
    uint64_t buffers[3][GC_TILE];
    for (uint64_t first = chunk * CHUNK; first < end; first += GC_TILE) {
        const uint64_t n = gc_min(end - first, GC_TILE);
        const char *a = tile_of(self, &self->job->a, first, n, buffers[0], fault);
        const char *b = tile_of(self, &job->in, first, n, buffers[1], fault);
        char *out = self->writes ? (char *)job->out + first * size : (char *)buffers[2];
        for (uint64_t i = 0, stop; i < n; i = stop) {
            while (segment.end <= first + i) {
                segment = gc_segment(&job->segments, ++s, self->n);
            }
            if (segment.begin == first + i) {
                at = (progress){0, self->init, true, self->init, 1, 1};
            }
            stop = gc_min(segment.end - first, n);
            advance(type, &at, a + i * size, b + i * size, stop - i, out + i * size);
        }
    }
    return at;
}

static double number(gpucoll_type type, uint64_t bits) {
    return gc_f64(gc_convert(type, GPUCOLL_F64, bits));
}

/* Takes `*carry` through a chunk's map, unless that would not give what a loop gives. */
static bool apply_map(gpucoll_type type, progress chunk, uint64_t *carry) {
    if (chunk.restarts || !gc_is_float(type)) {
        *carry = chunk.restarts ? chunk.b : chunk.a * *carry + chunk.b;
        return true;
    }
    const uint64_t term = gc_apply(GPUCOLL_OP_MUL, type, chunk.a, *carry);
    const bool has_faded = chunk.least <= faded(type);
    const uint64_t sum = has_faded ? chunk.b : gc_apply(GPUCOLL_OP_ADD, type, term, chunk.b);
    const bool is_sound =
        chunk.largest <= most_growth && isfinite(number(type, sum)) &&
        (!has_faded || fabs(number(type, term)) <= fabs(number(type, sum)) * 0x1p-56);
    *carry = is_sound ? sum : *carry;
    return is_sound || isnan(number(type, *carry));
}

static gc_fault sweep_chunks(const void *shared, uint64_t begin, uint64_t end) {
    const recurrence *self = shared;
    gc_fault fault = 0;
    for (uint64_t chunk = begin, carry = 0; chunk < end; chunk++) {
        if (!self->chunks) {
            const progress done = sweep_chunk(self, chunk, carry, &fault);
            if (!apply_map(self->job->a.type, done, &carry)) {
                carry = done.result;
            }
        } else {
            self->chunks[chunk] =
                sweep_chunk(self, chunk, self->writes ? self->chunks[chunk].result : 0, &fault);
        }
    }
    return fault;
}

void gc_cpu_scan_affine(gc_task *task, const gc_affine_job *job) {
    const gc_scan_job *scan = &job->scan;
    const uint64_t n = gc_length_now(&scan->length);
    const uint64_t chunks = gc_div_up(n, CHUNK);
    recurrence self = {job,  gc_loops_of(task),
                       n,    scan->init ? gc_load_bits(scan->init, gc_size(scan->in.type), 0) : 0,
                       NULL, true};
    if (!gc_cpu_check_segments(task, &scan->segments, n, &(uint64_t){0})) {
        return;
    }
    /* Threads go through the input twice, so two gain nothing. */
    if (gc_cpu_threads(n * ELEMENT_COST) <= 2) {
        gc_report(task->faults, sweep_chunks(&self, 0, chunks));
        return;
    }
    self.chunks = gc_scratch(task, chunks, sizeof *self.chunks);
    if (!self.chunks) {
        return;
    }
    self.writes = false;
    gc_cpu_spread(task, chunks, (uint64_t)CHUNK * ELEMENT_COST, sweep_chunks, &self);
    for (uint64_t chunk = 0, carry = 0; chunk < chunks; chunk++) {
        self.chunks[chunk].result = carry;
        if (!apply_map(job->a.type, self.chunks[chunk], &carry)) {
            carry = sweep_chunk(&self, chunk, carry, &(gc_fault){0}).result;
        }
    }
    self.writes = true;
    gc_cpu_spread(task, chunks, (uint64_t)CHUNK * ELEMENT_COST, sweep_chunks, &self);
}
