/* The two scatters. */
#include "scatter.h"

#include "family.h"
#include "ops/operators.h"

/* An update takes as long as moving this many bytes. */
enum { UPDATE_COST = 16 };

/* A constant `size` makes each copy one move. */
GC_INLINE gc_fault store_sized(size_t size, gc_scatter_job job, uint64_t begin, uint64_t end) {
    gc_fault fault = 0;
    for (uint64_t i = begin; i < end; i++) {
        const uint64_t index = gc_index(&job.indices, i);
        if (index < job.out.count) {
            memcpy((char *)job.out.data + index * size, (const char *)job.in + i * size, size);
        } else {
            fault |= gc_miss(job.indices.type, index);
        }
    }
    return fault;
}

static gc_fault store_range(const void *shared, uint64_t begin, uint64_t end) {
    const gc_scatter_job *job = shared;
    switch (gc_size(job->out.type)) {
    case 1: return store_sized(1, *job, begin, end);
    case 2: return store_sized(2, *job, begin, end);
    case 4: return store_sized(4, *job, begin, end);
    case 8: return store_sized(8, *job, begin, end);
    case 12: return store_sized(12, *job, begin, end);
    case 16: return store_sized(16, *job, begin, end);
    default: return store_sized(gc_size(job->out.type), *job, begin, end);
    }
}

void gc_cpu_scatter(gc_task *task, const gc_scatter_job *job) {
    gc_cpu_spread(task, gc_length_now(&job->length), UPDATE_COST + gc_size(job->out.type),
                  store_range, job);
}

/* A scatter_reduce, in which each thread may have a table of its own. */
typedef struct tallying {
    const gc_accumulate_job *job;
    const gc_loops *loops;
    const gc_operator_loops *op;
    uint64_t n;
    int parts;
    char *tables;
    uint64_t stride; /* in bytes */
} tallying;

static gc_fault update_atomically(const tallying *self, const gc_scatter_job *updates) {
    const gc_array out = updates->out;
    const uint32_t size = gc_size(out.type);
    gc_fault fault = 0;
    for (uint64_t i = 0; i < updates->length.bound; i++) {
        const uint64_t index = gc_index(&updates->indices, i);
        if (index >= out.count) {
            fault |= gc_miss(updates->indices.type, index);
            continue;
        }
        void *at = (char *)out.data + index * size;
        uint64_t seen = size == 8 ? gpucoll_detail_load64(at) : gpucoll_detail_load32(at);
        for (uint64_t old = ~seen; old != seen;) {
            old = seen;
            const uint64_t next = self->op->fold(old, gc_load_bits(updates->in, size, i));
            seen = next == old ? old
                   : size == 8 ? gc_compare_swap(at, old, next)
                               : __sync_val_compare_and_swap((uint32_t *)at, old, next);
        }
    }
    return fault;
}

/* The n elements from `first`, where they lie or else in `room`. */
static const void *elements(const tallying *self, const gc_input *in, uint64_t first, uint64_t n,
                            void *room, gc_fault *fault) {
    if (gc_is_plain(in)) {
        return (const char *)in->data + first * gc_size(in->type);
    }
    *fault |= self->loops->read(in, first, n, room);
    return room;
}

static gc_fault update_table(const tallying *self, void *table, bool atomic, uint64_t begin,
                             uint64_t end) {
    const gc_accumulate_job *job = self->job;
    uint64_t values[GC_TILE];
    uint64_t indices[GC_TILE];
    gc_fault fault = 0;
    for (uint64_t i = begin; i < end; i += GC_TILE) {
        const uint64_t n = gc_min(end - i, GC_TILE);
        gc_scatter_job updates = {
            .length = gc_fixed(n), .indices.type = job->indices.type, .out = job->out};
        updates.in = elements(self, &job->in, i, n, values, &fault);
        updates.indices.data = (void *)elements(self, &job->indices, i, n, indices, &fault);
        updates.out.data = table;
        fault |= atomic ? update_atomically(self, &updates) : self->op->accumulate(&updates, 0, n);
    }
    return fault;
}

static gc_fault update_alone(const void *shared, uint64_t begin, uint64_t end) {
    const tallying *self = shared;
    return update_table(self, self->job->out.data, false, begin, end);
}

static gc_fault update_shared(const void *shared, uint64_t begin, uint64_t end) {
    const tallying *self = shared;
    return update_table(self, self->job->out.data, true, begin, end);
}

static gc_fault tally(const void *shared, int part) {
    const tallying *self = shared;
    const gc_array out = self->job->out;
    const uint64_t neutral = gc_neutral(self->job->op, out.type);
    void *table = self->tables + part * self->stride;
    for (uint64_t i = 0; i < out.count; i++) {
        gc_store_bits(table, gc_size(out.type), i, neutral);
    }
    return update_table(self, table, false, gc_cpu_share(self->n, self->parts, part),
                        gc_cpu_share(self->n, self->parts, part + 1));
}

static gc_fault merge_tables(const void *shared, uint64_t begin, uint64_t end) {
    const tallying *self = shared;
    for (int part = 0; part < self->parts; part++) {
        const gc_scatter_job table = {.in = self->tables + part * self->stride,
                                      .out = self->job->out};
        self->op->accumulate(&table, begin, end);
    }
    return 0;
}

/* Threads take tables of their own, as many as the batch repays. Atomics serve only an output so
 * large that threads seldom meet in one of its cache lines. */
void gc_cpu_scatter_reduce(gc_task *task, const gc_accumulate_job *job) {
    enum { LINE_PAIR = 128, LEAST_SHARED_BYTES = 4 << 20 };
    const uint64_t n = gc_length_now(&job->length);
    const uint64_t bytes = job->out.count * gc_size(job->out.type);
    const uint64_t threads = gc_cpu_threads(n * UPDATE_COST);
    tallying self = {
        .job = job,
        .loops = gc_loops_of(task),
        .op = gc_loops_of(task)->of_operator(job->op, job->out.type),
        .n = n,
        .parts = (int)gc_min(threads, n / 2 / gc_max(job->out.count, 1)),
        .stride = gc_div_up(bytes, LINE_PAIR) * LINE_PAIR,
    };
    if (bytes >= LEAST_SHARED_BYTES && (uint64_t)self.parts < threads) {
        gc_cpu_update(task, n, UPDATE_COST, update_alone, update_shared, &self);
    } else if (self.parts < 2) {
        gc_report(task->faults, update_alone(&self, 0, n));
    } else if ((self.tables = gc_scratch(task, self.parts, self.stride))) {
        gc_cpu_team(task, self.parts, tally, &self);
        gc_cpu_spread(task, job->out.count, (uint64_t)self.parts * UPDATE_COST, merge_tables,
                      &self);
    }
}
