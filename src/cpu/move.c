/* Copy, zip and the scatters. */
#include "ops/jobs/move.h"
#include "family.h"
#include "memory.h"
#include "ops/operators.h"

/* Evaluating an element takes as long as moving this many bytes, and so does an update. */
enum { EVALUATION_COST = 16 };

typedef struct copying {
    const gc_copy_job *job;
    const gc_loops *loops;
} copying;

static gc_fault copy_range(const void *shared, uint64_t begin, uint64_t end) {
    const copying *self = shared;
    const gc_input *in = &self->job->in;
    return self->loops->read(in, begin, end - begin,
                             (char *)self->job->out + begin * gc_size(in->type));
}

static void cpu_copy(gc_task *task, const gc_copy_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const uint64_t size = gc_size(job->in.type);
    if (!gc_is_plain(&job->in)) {
        gc_cpu_spread(task, n, EVALUATION_COST + size, copy_range,
                      &(copying){job, gc_loops_of(task)});
    } else if (job->out != job->in.data) {
        gc_cpu_transfer(task, job->out, job->in.data, n * size);
    }
}

static void cpu_zip(gc_task *task, const gc_zip_job *job) {
    if (!job->single || gc_length_now(&job->b_length)) {
        gc_cpu_spread(task, gc_length_now(&job->length), EVALUATION_COST, gc_loops_of(task)->zip,
                      job);
    }
}

/* A scatter_reduce in which each thread has a table of its own. */
typedef struct tallying {
    const gc_scatter_job *job;
    gc_range_work *accumulate;
    uint64_t n;
    int parts;
    char *tables;
    uint64_t stride; /* in bytes */
} tallying;

static gc_fault tally(const void *shared, int part) {
    const tallying *self = shared;
    gc_scatter_job own = *self->job;
    const uint64_t neutral = gc_neutral(own.op, own.out.type);
    own.out.data = self->tables + part * self->stride;
    for (uint64_t i = 0; i < own.out.count; i++) {
        gc_store_bits(own.out.data, gc_size(own.out.type), i, neutral);
    }
    return self->accumulate(&own, gc_cpu_share(self->n, self->parts, part),
                            gc_cpu_share(self->n, self->parts, part + 1));
}

static gc_fault merge_tables(const void *shared, uint64_t begin, uint64_t end) {
    const tallying *self = shared;
    for (int part = 0; part < self->parts; part++) {
        const gc_scatter_job table = {.in = self->tables + part * self->stride,
                                      .out = self->job->out};
        self->accumulate(&table, begin, end);
    }
    return 0;
}

GC_ITEM_LOOP(accumulate_atomically, scatter_reduce, gc_scatter_job)

/* Avoids atomics wherever that is faster. */
static void cpu_scatter_reduce(gc_task *task, const gc_scatter_job *job) {
    enum { LINE_PAIR = 128 };
    const uint64_t n = gc_length_now(&job->items.length);
    tallying self = {
        .job = job,
        .accumulate = gc_loops_of(task)->of_operator(job->op, job->out.type)->accumulate,
        .n = n,
        .parts = gc_cpu_threads(n * EVALUATION_COST),
        .stride = gc_div_up(job->out.count * gc_size(job->out.type), LINE_PAIR) * LINE_PAIR,
    };
    if (self.parts > 1 && job->out.count <= n / 2 / self.parts) {
        self.tables = gc_scratch(task, self.parts, self.stride);
        if (self.tables) {
            gc_cpu_team(task, self.parts, tally, &self);
            gc_cpu_spread(task, job->out.count, (uint64_t)self.parts * EVALUATION_COST,
                          merge_tables, &self);
        }
    } else {
        gc_cpu_update(task, n, EVALUATION_COST, self.accumulate, accumulate_atomically, job);
    }
}

GC_MOVE_ITEMS(GC_CPU_ITEMS)

const gc_move_ops gc_cpu_move_ops = {GC_MOVE_OPERATIONS(GC_CPU_ENTRY) GC_MOVE_ITEMS(GC_CPU_ENTRY)};
