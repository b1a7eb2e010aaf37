/* A chunk's results come from the one before it by the plain recurrence. The carry between chunks
 * comes from their composed maps, so that it does not depend on the number of threads. */
#include "affine.h"

#include "family.h"
#include "ops/operators.h"
#include "segments.h"
#include <float.h>

enum { CHUNK = 16 * GC_TILE, ELEMENT_COST = 24 };

/* What a chunk has done so far: x -> a * x + b, or if a segment has started in it, just b. */
typedef struct progress {
    uint64_t a;
    uint64_t b;
    bool restarts;
    uint64_t result;
} progress;

typedef struct recurrence {
    const gc_affine_job *job;
    const gc_loops *loops;
    uint64_t n;
    uint64_t init;
    progress *chunks; /* NULL on one thread; `result` is the one before each */
    bool writes;
} recurrence;

/* a * x + b. Integers wrap, so those of 32 bits are the low half of the result. */
static uint64_t step(gpucoll_type type, uint64_t a, uint64_t x, uint64_t b) {
    return type == GPUCOLL_F32   ? gc_of_f32(gc_f32(a) * gc_f32(x) + gc_f32(b))
           : type == GPUCOLL_F64 ? gc_of_f64(gc_f64(a) * gc_f64(x) + gc_f64(b))
                                 : a * x + b;
}

/* A product of factors below 1 would linger among the denormals, which are very slow. */
#define ADVANCE(T, least)                                                                          \
    do {                                                                                           \
        T product, sum, result;                                                                    \
        memcpy(&product, &at->a, sizeof(T));                                                       \
        memcpy(&sum, &at->b, sizeof(T));                                                           \
        memcpy(&result, &at->result, sizeof(T));                                                   \
        for (uint64_t i = 0; i < n; i++) {                                                         \
            const T factor = ((const T *)a)[i];                                                    \
            const T term = ((const T *)b)[i];                                                      \
            product *= factor;                                                                     \
            if (product < (least) && -product < (least)) {                                         \
                product = 0;                                                                       \
            }                                                                                      \
            sum = factor * sum + term;                                                             \
            ((T *)out)[i] = result = factor * result + term;                                       \
        }                                                                                          \
        memcpy(&at->a, &product, sizeof(T));                                                       \
        memcpy(&at->b, &sum, sizeof(T));                                                           \
        memcpy(&at->result, &result, sizeof(T));                                                   \
    } while (0)

static void advance(gpucoll_type type, progress *at, const void *a, const void *b, uint64_t n,
                    void *out) {
    if (type == GPUCOLL_F32) {
        ADVANCE(float, FLT_MIN);
    } else if (type == GPUCOLL_F64) {
        ADVANCE(double, DBL_MIN);
    } else if (gc_size(type) == 4) {
        ADVANCE(uint32_t, 1);
    } else {
        ADVANCE(uint64_t, 1);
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
    progress at = {gc_neutral(GPUCOLL_OP_MUL, type), gc_neutral(GPUCOLL_OP_ADD, type), false,
                   carry};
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
                at = (progress){0, self->init, true, self->init};
            }
            stop = gc_min(segment.end - first, n);
            advance(type, &at, a + i * size, b + i * size, stop - i, out + i * size);
        }
    }
    return at;
}

static uint64_t carry_after(const recurrence *self, progress chunk, uint64_t carry) {
    return chunk.restarts ? chunk.b : step(self->job->a.type, chunk.a, carry, chunk.b);
}

static gc_fault sweep_chunks(const void *shared, uint64_t begin, uint64_t end) {
    const recurrence *self = shared;
    gc_fault fault = 0;
    for (uint64_t chunk = begin, carry = 0; chunk < end; chunk++) {
        if (!self->chunks) {
            carry = carry_after(self, sweep_chunk(self, chunk, carry, &fault), carry);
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
        carry = carry_after(&self, self.chunks[chunk], carry);
    }
    self.writes = true;
    gc_cpu_spread(task, chunks, (uint64_t)CHUNK * ELEMENT_COST, sweep_chunks, &self);
}
