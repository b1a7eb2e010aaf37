/* Reductions of rows. Threads share out pieces of the terms that lie at fixed positions, so floats
 * are always summed in the same order. A scatter gives each thread some rows of the output instead.
 * Products of floats are not cut into pieces, so they are exactly a loop's. */
#include "ops/jobs/rows.h"
#include "family.h"
#include "row_pieces.h"
#include "segments.h"

/* A piece leaves two rows, which one thread then joins. */
enum { LEAST_TERMS = 16, LEAST_CELLS = 1 << 15, MOST_PIECES = 1024, TERM_COST = 16 };
/* Clearing this many bytes takes as long as sorting a term. */
enum { ROWS_FOR_A_TERM = 64 };
/* About what a core's own cache holds. */
enum { CACHED_BYTES = 1 << 20 };

typedef struct reducing {
    const gc_rows_job *job;
    const gc_operator_loops *op;
    /* If it serves the job: short segments then cost no call each. */
    uint64_t (*sum_segments)(const gc_rows_job *job, uint64_t s, uint64_t end);
    uint64_t n;
    uint64_t piece; /* terms */
    int threads;    /* of a product */
    uint64_t row_bytes;
    uint64_t empty_cell;
    char *parts;
    char *spares; /* a row for each piece */
    uint64_t *targets;
} reducing;

/* The job that finishes rows of `parts`, which have the type of the work. */
static gc_rows_job join_parts(const gc_rows_job *job, void *parts, uint64_t count) {
    return (gc_rows_job){.in = {.data = parts, .type = gc_work_type(job->in.type)},
                         .rows = count,
                         .width = job->width,
                         .length = gc_fixed(count),
                         .op = job->op,
                         .updates = job->updates,
                         .out = job->out};
}

static uint64_t end_of_run(const uint64_t *targets, uint64_t j, uint64_t end) {
    const uint64_t target = targets[j];
    while (++j < end && targets[j] == target) {
    }
    return j;
}

/* Finishes the empty segments from s on, and returns the next. */
static uint64_t pass_empty(const reducing *self, uint64_t s, uint64_t segments, uint64_t position) {
    const gc_rows_job *job = self->job;
    for (; s < segments && gc_index(&job->segments.offsets, s + 1) == position; s++) {
        for (uint64_t i = s * job->width; !job->updates && i < (s + 1) * job->width; i++) {
            gc_store_bits(job->out.data, gc_size(job->out.type), i, self->empty_cell);
        }
    }
    return s;
}

/* `reduce_terms`, but a long sum of floats is added up in blocks, which keeps it accurate. */
static gc_fault reduce_run(const reducing *self, const gc_rows_job *job, gc_range terms, void *sums,
                           void *spare, uint64_t target) {
    if (!gc_needs_spills(job->op, job->in.type, terms.end - terms.begin)) {
        return self->op->reduce_terms(job, terms, sums, target);
    }
    gc_rows_job blocks = *job;
    blocks.out = (gc_array){sums, job->width, gc_work_type(job->in.type)};
    gc_fault fault = 0;
    for (uint64_t j = terms.begin; j < terms.end; j += GC_MOST_IN_TURN) {
        blocks.updates = j > terms.begin;
        fault |= self->op->reduce_terms(
            &blocks, (gc_range){j, gc_min(j + GC_MOST_IN_TURN, terms.end)}, spare, 0);
    }
    const gc_rows_job total = join_parts(job, sums, 1);
    return fault | self->op->reduce_terms(&total, (gc_range){0, 1}, spare, target);
}

static gc_fault reduce_piece(const reducing *self, uint64_t piece) {
    const gc_rows_job *job = self->job;
    const gc_array *offsets = &job->segments.offsets;
    const uint64_t begin = piece * self->piece;
    const uint64_t end = gc_min(begin + self->piece, self->n);
    const uint64_t segments = gc_segments_now(&job->segments);
    char *first = self->parts + 2 * piece * self->row_bytes;
    char *last = first + self->row_bytes;
    uint64_t s = gc_cpu_segment_at(&job->segments, begin);
    self->targets[2 * piece] = gc_index(&job->targets, s);
    gc_fault fault = self->op->reduce_terms(job, (gc_range){0, 0}, first, GC_NO_INDEX);
    for (uint64_t j = begin; j < end;) {
        const uint64_t stop = gc_min(gc_index(offsets, s + 1), end);
        const uint64_t target = gc_index(&job->targets, s);
        const bool is_part = j == begin || stop == end;
        fault |= reduce_run(self, job, (gc_range){j, stop}, j == begin && stop < end ? first : last,
                            self->spares + piece * self->row_bytes, is_part ? GC_NO_INDEX : target);
        self->targets[2 * piece + 1] = target;
        j = stop;
        s = pass_empty(self, s + 1, segments, j);
        if (self->sum_segments && j < end) {
            s = self->sum_segments(job, s, end);
            j = gc_index(offsets, s);
        }
    }
    return fault;
}

static gc_fault reduce_pieces(const void *shared, uint64_t begin, uint64_t end) {
    gc_fault fault = 0;
    for (uint64_t piece = begin; piece < end; piece++) {
        fault |= reduce_piece(shared, piece);
    }
    return fault;
}

static const gc_operator_loops *loops_for(const gc_task *task, const gc_rows_job *job) {
    return gc_loops_of(task)->of_operator(job->op, gc_work_type(job->in.type));
}

/* Each piece is a thread's share of the segments. */
static gc_fault multiply_piece(const void *shared, int piece) {
    const reducing *self = shared;
    const gc_rows_job *job = self->job;
    char *sums = self->spares + piece * self->row_bytes;
    gc_fault fault = 0;
    const gc_range share = gc_cpu_share_segments(&job->segments, self->n, 1, self->threads, piece);
    for (uint64_t s = share.begin; s < share.end; s++) {
        const gc_range terms = gc_segment(&job->segments, s, self->n);
        if (terms.begin < terms.end || !job->updates) {
            fault |= self->op->reduce_terms(job, terms, sums, gc_index(&job->targets, s));
        }
    }
    return fault;
}

static bool has_good_offsets(gc_task *task, const gc_rows_job *job, uint64_t n) {
    return !task->status && gc_cpu_check_segments(task, &job->segments, n, &(uint64_t){0});
}

static void multiply_rows(gc_task *task, reducing *self) {
    const gc_rows_job *job = self->job;
    self->threads = gc_cpu_threads(self->n * (self->row_bytes + TERM_COST));
    /* Threads must not share a cache line of their sums. */
    self->row_bytes = gc_padded(self->row_bytes);
    self->spares = gc_scratch(task, self->threads, self->row_bytes);
    if (has_good_offsets(task, job, self->n)) {
        gc_cpu_team(task, self->threads, multiply_piece, self);
    }
}

static void cpu_reduce_rows(gc_task *task, const gc_rows_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const gpucoll_type work = gc_work_type(job->in.type);
    reducing self = {.job = job,
                     .op = loops_for(task, job),
                     .n = n,
                     .empty_cell = gc_convert(work, job->out.type, gc_identity(job->op, work)),
                     .piece =
                         gc_max(gc_max(LEAST_TERMS, LEAST_CELLS / job->width), n / MOST_PIECES),
                     .row_bytes = job->width * gc_size(work)};
    if (gc_is_float_product(job->op, job->in.type)) {
        multiply_rows(task, &self);
        return;
    }
    if (job->op == GPUCOLL_OP_ADD && job->width == 1 && job->indices.type && !job->updates &&
        gc_is_float(job->in.type) && !gc_is_half(job->in.type)) {
        self.sum_segments = gc_loops_of(task)->sum_segments;
    }
    const uint64_t parts = 2 * gc_div_up(n, self.piece);
    if (parts) {
        self.parts = gc_scratch(task, parts + 1, self.row_bytes);
        self.spares = gc_scratch(task, parts / 2, self.row_bytes);
        self.targets = gc_scratch(task, parts, sizeof *self.targets);
    }
    if (!has_good_offsets(task, job, n)) {
        return;
    }
    pass_empty(&self, 0, gc_segments_now(&job->segments), 0);
    gc_cpu_spread(task, parts / 2, self.piece * (self.row_bytes + TERM_COST), reduce_pieces, &self);
    const gc_rows_job join = join_parts(job, self.parts, parts);
    for (uint64_t j = 0, stop; j < parts; j = stop) {
        stop = end_of_run(self.targets, j, parts);
        reduce_run(&self, &join, (gc_range){j, stop}, self.parts + parts * self.row_bytes,
                   self.spares, self.targets[j]);
    }
}

typedef struct scattering {
    const gc_rows_job *job;
    const gc_operator_loops *op;
    int parts;
    gc_spills *spills;
} scattering;

static gc_fault scatter_part(const void *shared, int part) {
    const scattering *self = shared;
    const uint64_t rows = self->job->out.count / self->job->width;
    return self->op->scatter_terms(self->job,
                                   (gc_range){gc_cpu_share(rows, self->parts, part),
                                              gc_cpu_share(rows, self->parts, part + 1)},
                                   self->spills);
}

/* Each part reads all the targets. That pays where rows are wide, or the output misses the cache.
 */
static void cpu_scatter_rows(gc_task *task, const gc_rows_job *job) {
    const uint64_t bytes =
        gc_length_now(&job->length) * (job->width * gc_size(job->in.type) + TERM_COST);
    const uint64_t most = gc_max(job->out.count * gc_size(job->out.type) / CACHED_BYTES, 1);
    scattering self = {job, loops_for(task, job),
                       (int)gc_min(gc_cpu_threads(bytes), gc_max(most, job->width)), NULL};
    if (!gc_needs_spills(job->op, job->in.type, gc_length_now(&job->length))) {
        gc_cpu_team(task, self.parts, scatter_part, &self);
        return;
    }
    void *room = gc_scratch(task, gc_cpu_spills_bytes(job), 1);
    if (room) {
        gc_spills spills = gc_cpu_open_spills(job, room);
        self.spills = &spills;
        gc_cpu_team(task, self.parts, scatter_part, &self);
        gc_cpu_close_spills(self.op->scatter_terms, job, &spills);
    }
}

/* It adds in place, which would round a half once for each term. Spills take a byte for each row of
 * the output, which a short batch does not repay. */
static bool can_scatter(const gc_rows_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    return !gc_is_half(job->in.type) && (!gc_needs_spills(job->op, job->in.type, n) ||
                                         job->out.count / job->width / ROWS_FOR_A_TERM <= n);
}

GC_ROWS_ITEMS(GC_CPU_ITEMS)

const gc_rows_ops gc_cpu_rows_ops = {.reduce_rows = cpu_reduce_rows,
                                     .arg_rows = gc_cpu_arg_rows,
                                     .scatter_rows = cpu_scatter_rows,
                                     .dot_rows = gc_cpu_dot_rows,
                                     .affine_rows = gc_cpu_affine_rows,
                                     GC_ROWS_ITEMS(GC_CPU_ENTRY).can_scatter = can_scatter};
