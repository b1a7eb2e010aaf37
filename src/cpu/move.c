/* Copy and zip. */
#include "ops/jobs/move.h"
#include "family.h"
#include "memory.h"
#include "scatter.h"

/* Evaluating an element takes as long as moving this many bytes. */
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

const gc_move_ops gc_cpu_move_ops = {.copy = cpu_copy,
                                     .zip = cpu_zip,
                                     .scatter = gc_cpu_scatter,
                                     .scatter_reduce = gc_cpu_scatter_reduce,
                                     .can_accumulate = gc_cpu_can_accumulate};
