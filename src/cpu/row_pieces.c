/* Extremes and recurrences go down strips, which are some columns of a whole segment, and so give
 * exactly what a loop does. Threads share out the segments, and if those are few, the columns. */
#include "row_pieces.h"

#include "family.h"
#include "segments.h"

/* Threads that share a row take whole cache lines of it. */
enum { LEAST_COLUMNS = 32, SEGMENTS_FOR_A_THREAD = 4, ROW_COST = 16 };

typedef struct strips {
    const gc_segments *segments;
    uint64_t n;
    uint64_t width;
    gc_strip_work *work;
    const void *job;
    int across; /* parts of a row */
    int down;   /* parts of the segments */
} strips;

static uint64_t first_column(const strips *self, int part) {
    const uint64_t units = gc_div_up(self->width, LEAST_COLUMNS);
    return gc_min(gc_cpu_share(units, self->across, part) * LEAST_COLUMNS, self->width);
}

static gc_fault work_on_part(const void *shared, int part) {
    const strips *self = shared;
    const gc_range own =
        gc_cpu_share_segments(self->segments, self->n, 1, self->down, part / self->across);
    const uint64_t begin = first_column(self, part % self->across);
    const uint64_t end = first_column(self, part % self->across + 1);
    gc_fault fault = 0;
    for (uint64_t s = own.begin; s < own.end; s++) {
        const gc_range rows = gc_segment(self->segments, s, self->n);
        for (uint64_t c = begin; c < end; c += GC_STRIP_COLUMNS) {
            fault |=
                self->work(self->job, s, rows, (gc_range){c, gc_min(c + GC_STRIP_COLUMNS, end)});
        }
    }
    return fault;
}

static void work_on_strips(gc_task *task, strips self, uint64_t cell_cost) {
    const uint64_t count = gc_segments_now(self.segments);
    const int threads = gc_cpu_threads((self.n + count) * (self.width * cell_cost + ROW_COST));
    self.across = count >= (uint64_t)threads * SEGMENTS_FOR_A_THREAD
                      ? 1
                      : (int)gc_min(gc_div_up(self.width, LEAST_COLUMNS), threads);
    self.down = threads / self.across;
    if (gc_cpu_check_segments(task, self.segments, self.n, &(uint64_t){0})) {
        gc_cpu_team(task, self.across * self.down, work_on_part, &self);
    }
}

void gc_cpu_arg_rows(gc_task *task, const gc_rows_job *job) {
    const gpucoll_type work = gc_work_type(job->in.type);
    const strips all = {.segments = &job->segments,
                        .n = gc_length_now(&job->length),
                        .width = job->width,
                        .work = gc_loops_of(task)->of_operator(job->op, work)->arg_strip,
                        .job = job};
    work_on_strips(task, all, 2ULL * gc_size(work));
}

void gc_cpu_affine_rows(gc_task *task, const gc_affine_rows_job *job) {
    const strips all = {.segments = &job->segments,
                        .n = gc_length_now(&job->length),
                        .width = job->width,
                        .work = gc_loops_of(task)->affine_strip,
                        .job = job};
    work_on_strips(task, all, 3ULL * gc_size(job->out.type));
}

void gc_cpu_dot_rows(gc_task *task, const gc_dot_job *job) {
    const uint64_t bytes = 2 * gc_min(GC_DOT_PIECE, job->part) * gc_size(job->sides[0].in.type);
    gc_cpu_spread(task, gc_length_now(&job->length) * job->heads * job->pieces, bytes + ROW_COST,
                  gc_loops_of(task)->dot_pieces, job);
}
