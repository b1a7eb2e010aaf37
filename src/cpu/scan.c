/* Scans and reductions. Chunks and tiles lie at fixed positions, so that floats are always summed
 * in the same order. */
#include "ops/jobs/scan.h"
#include "affine.h"
#include "family.h"
#include "look_back.h"
#include "ops/operators.h"
#include "segments.h"

/* A chunk, and the next one as it is prefetched, fit any second-level cache. */
enum { CHUNK_BYTES = 64 << 10, AHEAD = 4096, ENDS = 256 };

typedef struct scanning {
    const gc_scan_job *job;
    const gc_loops *loops;
    const gc_operator_loops *op;
    uint64_t n;
    uint64_t size;
    uint64_t chunk;    /* elements */
    uint64_t segments; /* groups count as segments */
    bool whole;        /* there is only the one segment */
    bool parks;        /* `measure` leaves an iterator's values in `out` */
    bool streams;
    bool multiplies; /* floats */
    uint64_t neutral;
    uint64_t start;
    uint64_t opening;
} scanning;

static uint64_t segment_begin(const scanning *self, uint64_t segment) {
    const gc_scan_job *job = self->job;
    return job->width ? gc_min(segment * job->width, self->n)
                      : gc_index(&job->segments.offsets, segment);
}

/* The first segment that ends after `position`, or the number of segments. */
static uint64_t segment_at(const scanning *self, uint64_t position) {
    const gc_scan_job *job = self->job;
    if (job->width) {
        return position < self->n ? position / job->width : self->segments;
    }
    return gc_cpu_segment_at(&job->segments, position);
}

/* Sweeps a tile that starts at `first`, and closes the segments from `*segment` on that end in it.
 * Offsets that fall are passed over as empty segments. */
static void sweep_segments(const scanning *self, gc_sweep *sweep, uint64_t first,
                           uint64_t *segment) {
    const uint64_t last = first + sweep->n;
    uint32_t ends[ENDS];
    sweep->ends = ends;
    do {
        uint64_t reached = first;
        uint32_t closed = 0;
        for (; closed < ENDS && *segment + closed < self->segments; closed++) {
            const uint64_t end = segment_begin(self, *segment + closed + 1);
            if (end > last) {
                break;
            }
            reached = gc_max(reached, end);
            ends[closed] = (uint32_t)(reached - first);
        }
        sweep->closed = closed;
        sweep->n = (closed == ENDS ? reached : last) - first;
        sweep->totals =
            self->job->totals ? (char *)self->job->totals + *segment * self->size : NULL;
        self->op->sweep(sweep);
        *segment += closed;
        first += sweep->n;
        sweep->in = (const char *)sweep->in + sweep->n * self->size;
        sweep->out = sweep->out ? (char *)sweep->out + sweep->n * self->size : NULL;
    } while (sweep->closed == ENDS);
    sweep->ends = NULL;
}

/* Sweeps from `begin` to the end of the chunk. With no `segment`, it only sums. */
static void sweep_chunk(const scanning *self, gc_chunk *chunk, gc_sweep *sweep, uint64_t begin,
                        uint64_t *segment) {
    const gc_scan_job *job = self->job;
    const uint64_t end = gc_min((chunk->index + 1) * self->chunk, self->n);
    const char *values = gc_is_plain(&job->in)            ? job->in.data
                         : self->parks && chunk->measured ? job->out
                                                          : NULL;
    if (values && !gc_is_plain(&job->in) && !segment) {
        chunk->fault |=
            self->loops->read(&job->in, begin, end - begin, (char *)job->out + begin * self->size);
    }
    const bool ahead = segment && (chunk->next + 1) * self->chunk <= self->n;
    const uint64_t lead = ahead ? (chunk->next - chunk->index) * CHUNK_BYTES : segment ? 0 : AHEAD;
    while (begin < end) {
        /* Tiles hold whole lines, so they make no difference to one long segment. */
        const uint64_t stop =
            values && self->whole ? end : gc_min(end, (begin / GC_TILE + 1) * GC_TILE);
        sweep->n = stop - begin;
        sweep->in = values ? values + begin * self->size : (const char *)chunk->notes;
        sweep->upcoming = (const char *)sweep->in + (values ? lead : 0);
        sweep->out = segment && job->out ? (char *)job->out + begin * self->size : NULL;
        if (!values) {
            chunk->fault |= self->loops->read(&job->in, begin, sweep->n, chunk->notes);
        }
        segment && !self->whole ? sweep_segments(self, sweep, begin, segment)
                                : self->op->sweep(sweep);
        begin = stop;
    }
}
_Static_assert((int)GC_TILE <= GC_NOTE_WORDS, "a tile is evaluated into a chunk's notes");

/* Whether a sweep's result is only in its `latest`. */
static bool has_no_sum(const scanning *self, const gc_sweep *sweep) {
    return self->multiplies &&
           __builtin_isnan(self->size == 4 ? gc_f32(sweep->local) : gc_f64(sweep->local));
}

static uint64_t result_after(const scanning *self, const gc_sweep *sweep) {
    return has_no_sum(self, sweep) ? sweep->latest : self->op->fold(sweep->base, sweep->local);
}

/* The sum of the segment that is in progress at the chunk's end. */
static uint64_t measure(const void *shared, gc_chunk *chunk) {
    const scanning *self = shared;
    const uint64_t begin = chunk->index * self->chunk;
    const uint64_t opened =
        self->whole ? 0 : segment_begin(self, segment_at(self, begin + self->chunk));
    chunk->restarts = !self->whole && opened >= begin;
    const uint64_t base = chunk->restarts ? self->start : self->neutral;
    gc_sweep sweep = {.base = base, .local = self->neutral, .latest = base};
    sweep_chunk(self, chunk, &sweep, gc_max(begin, opened), NULL);
    chunk->needs_carry = !chunk->restarts && has_no_sum(self, &sweep);
    return chunk->restarts ? result_after(self, &sweep) : sweep.local;
}

static uint64_t fold(const void *shared, uint64_t carry, uint64_t sum) {
    return ((const scanning *)shared)->op->fold(carry, sum);
}

static uint64_t finish(const void *shared, gc_chunk *chunk, uint64_t carry) {
    const scanning *self = shared;
    if (self->whole && !self->job->out && chunk->measured && !chunk->needs_carry) {
        return 0;
    }
    const uint64_t begin = chunk->index * self->chunk;
    uint64_t segment = self->whole ? 0 : segment_at(self, begin);
    const bool fresh = begin == (self->whole ? 0 : segment_begin(self, segment));
    gc_sweep sweep = {.exclusive = self->job->exclusive,
                      .stream = self->streams,
                      .start = self->start,
                      .opening = self->opening,
                      .base = fresh ? self->start : carry,
                      .local = self->neutral,
                      .latest = fresh ? self->opening : carry};
    sweep_chunk(self, chunk, &sweep, begin, &segment);
    return result_after(self, &sweep);
}

static void run_scan(gc_task *task, const gc_scan_job *job) {
    const gpucoll_type type = job->in.type;
    const uint32_t size = gc_size(type);
    const bool plain = gc_is_plain(&job->in);
    scanning self = {.job = job,
                     .loops = gc_loops_of(task),
                     .op = gc_loops_of(task)->of_operator(job->op, type),
                     .n = gc_length_now(&job->length),
                     .size = size,
                     .chunk = CHUNK_BYTES / size,
                     .whole = !job->width && !job->segments.offsets.type,
                     .multiplies = gc_is_float_product(job->op, type),
                     .neutral = gc_neutral(job->op, type)};
    self.start = job->init ? gc_load_bits(job->init, size, 0) : self.neutral;
    self.opening = job->init ? self.start : gc_identity(job->op, type);
    self.parks = self.whole && job->out && job->out != job->in.data;
    self.streams =
        self.parks && plain && self.n * size >= GC_STREAM_BYTES && (uintptr_t)job->out % 16 == 0;
    if (!self.whole) {
        self.segments =
            job->width ? gc_div_up(self.n, job->width) : gc_segments_now(&job->segments);
        if (!self.segments) {
            return;
        }
    }
    const gc_chunked_job work = {.job = &self,
                                 .chunks = gc_div_up(self.n, self.chunk),
                                 .bytes = self.n * size * (plain && self.whole ? 1 : 4),
                                 .measure = measure,
                                 .fold = fold,
                                 .finish =
                                     self.whole && !job->out && !self.multiplies ? NULL : finish};
    uint64_t total = self.start;
    if (gc_cpu_look_back(task, &work, &total) && self.whole && job->totals) {
        gc_store_bits(job->totals, size, 0, self.n ? total : self.opening);
    }
}

GC_SCAN_ITEMS(GC_CPU_ITEMS)

static void cpu_scan(gc_task *task, const gc_scan_job *job) {
    run_scan(task, job);
    if (job->segments.offsets.type && !task->status) {
        const gc_segments_job check = gc_segments_of(job);
        cpu_check_segments(task, &check);
    }
}

const gc_scan_ops gc_cpu_scan_ops = {.scan = cpu_scan,
                                     .reduce = run_scan,
                                     .scan_affine = gc_cpu_scan_affine,
                                     GC_SCAN_ITEMS(GC_CPU_ENTRY)};
