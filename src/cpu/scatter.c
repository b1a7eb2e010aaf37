/* The two scatters. */
#include "scatter.h"

#include "family.h"
#include "ops/operators.h"

/* An update takes as long as moving this many bytes. */
enum { UPDATE_COST = 16 };

/* A constant `size` makes each copy one move. */
GC_INLINE gc_fault store_sized(size_t size, gc_scatter_job job, gc_range items, gc_range places) {
    gc_fault fault = 0;
    for (uint64_t i = items.begin; i < items.end; i++) {
        const uint64_t index = gc_index(&job.indices, i);
        if (index - places.begin < places.end - places.begin) {
            memcpy((char *)job.out.data + index * size, (const char *)job.in + i * size, size);
        } else if (index >= job.out.count) {
            fault |= gc_miss(job.indices.type, index);
        }
    }
    return fault;
}

/* Stores those of the items that go to these places. */
static gc_fault store(const gc_scatter_job *job, gc_range items, gc_range places) {
    switch (gc_size(job->out.type)) {
    case 1: return store_sized(1, *job, items, places);
    case 2: return store_sized(2, *job, items, places);
    case 4: return store_sized(4, *job, items, places);
    case 8: return store_sized(8, *job, items, places);
    case 12: return store_sized(12, *job, items, places);
    case 16: return store_sized(16, *job, items, places);
    default: return store_sized(gc_size(job->out.type), *job, items, places);
    }
}

static gc_fault store_items(const void *shared, uint64_t begin, uint64_t end) {
    const gc_scatter_job *job = shared;
    return store(job, (gc_range){begin, end}, (gc_range){0, job->out.count});
}

typedef struct storing {
    const gc_scatter_job *job;
    int parts;
} storing;

static gc_fault store_places(const void *shared, int part) {
    const storing *self = shared;
    const uint64_t places = self->job->out.count;
    return store(self->job, (gc_range){0, gc_length_now(&self->job->length)},
                 (gc_range){gc_cpu_share(places, self->parts, part),
                            gc_cpu_share(places, self->parts, part + 1)});
}

/* Where records could mix, threads share out the places and not the items. */
void gc_cpu_scatter(gc_task *task, const gc_scatter_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const uint64_t cost = UPDATE_COST + gc_size(job->out.type);
    if (job->collides) {
        const storing self = {job, gc_cpu_threads(n * cost)};
        gc_cpu_team(task, self.parts, store_places, &self);
    } else {
        gc_cpu_spread(task, n, cost, store_items, job);
    }
}

/* A scatter_reduce, in which each thread may have a table of its own. */
typedef struct tallying {
    const gc_accumulate_job *job;
    const gc_loops *loops;
    const gc_operator_loops *op;
    uint64_t n;
    int parts;
    char *tables;
    uint64_t table_bytes;
    uint64_t stride; /* in bytes: a table, and the room for its spills */
} tallying;

static gc_fault update_atomically(const tallying *self, const gc_rows_job *updates) {
    const gc_array out = updates->out;
    const uint32_t size = gc_size(out.type);
    gc_fault fault = 0;
    for (uint64_t i = 0; i < updates->length.bound; i++) {
        const uint64_t index = gc_index(&updates->targets, i);
        if (index >= out.count) {
            fault |= gc_miss(updates->targets.type, index);
            continue;
        }
        void *at = (char *)out.data + index * size;
        const uint64_t term = gc_load_bits(updates->in.data, size, i);
        uint64_t seen = gc_peek(size, at);
        while (!gc_replace(size, at, &seen, self->op->fold(seen, term))) {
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

/* n updates of a table that is like the output, with no terms yet. */
static gc_rows_job updates_of(const tallying *self, void *table, uint64_t n) {
    const gc_array out = self->job->out;
    return (gc_rows_job){.width = 1, .length = gc_fixed(n), .out = {table, out.count, out.type}};
}

static gc_fault update_table(const tallying *self, void *table, bool atomic, gc_spills *spills,
                             gc_range items) {
    const gc_accumulate_job *job = self->job;
    uint64_t values[GC_TILE];
    uint64_t indices[GC_TILE];
    gc_fault fault = 0;
    for (uint64_t i = items.begin; i < items.end; i += GC_TILE) {
        const uint64_t n = gc_min(items.end - i, GC_TILE);
        gc_rows_job updates = updates_of(self, table, n);
        updates.in.data = (void *)elements(self, &job->in, i, n, values, &fault);
        updates.targets.data = (void *)elements(self, &job->indices, i, n, indices, &fault);
        updates.targets.type = job->indices.type;
        fault |= atomic ? update_atomically(self, &updates)
                        : self->op->scatter_terms(&updates, (gc_range){0, job->out.count}, spills);
    }
    return fault;
}

static gc_fault update_alone(const void *shared, uint64_t begin, uint64_t end) {
    const tallying *self = shared;
    return update_table(self, self->job->out.data, false, NULL, (gc_range){begin, end});
}

static gc_fault update_shared(const void *shared, uint64_t begin, uint64_t end) {
    const tallying *self = shared;
    return update_table(self, self->job->out.data, true, NULL, (gc_range){begin, end});
}

static gc_fault tally(const void *shared, int part) {
    const tallying *self = shared;
    const gc_array out = self->job->out;
    const uint64_t neutral = gc_neutral(self->job->op, out.type);
    const gc_range items = {gc_cpu_share(self->n, self->parts, part),
                            gc_cpu_share(self->n, self->parts, part + 1)};
    char *table = self->tables + part * self->stride;
    gc_fill_sized(gc_size(out.type), neutral, out.count, table);
    if (self->stride == self->table_bytes) {
        return update_table(self, table, false, NULL, items);
    }
    const gc_rows_job all = updates_of(self, table, items.end - items.begin);
    gc_spills spills = gc_cpu_open_spills(&all, table + self->table_bytes);
    const gc_fault fault = update_table(self, table, false, &spills, items);
    gc_cpu_close_spills(self->op->scatter_terms, &all, &spills);
    return fault;
}

static gc_fault merge_tables(const void *shared, uint64_t begin, uint64_t end) {
    const tallying *self = shared;
    const uint64_t skipped = begin * gc_size(self->job->out.type);
    gc_rows_job updates = updates_of(self, (char *)self->job->out.data + skipped, end - begin);
    updates.out.count = end - begin;
    for (int part = 0; part < self->parts; part++) {
        updates.in.data = self->tables + part * self->stride + skipped;
        self->op->scatter_terms(&updates, (gc_range){0, end - begin}, NULL);
    }
    return 0;
}

/* The tables that a batch repays. */
static uint64_t tables_for(const gc_accumulate_job *job) {
    return gc_length_now(&job->length) / 2 / gc_max(job->out.count, 1);
}

/* A product of floats takes its factors in order, and a long sum needs a table for its spills. */
bool gc_cpu_can_accumulate(const gc_accumulate_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    return !gc_is_float_product(job->op, job->out.type) &&
           (!gc_needs_spills(job->op, job->out.type, n) ||
            tables_for(job) >= gc_min(gc_cpu_threads(n * UPDATE_COST), 2));
}

/* Threads take tables of their own, as many as the batch repays. Atomics serve only an output so
 * large that threads seldom meet in one of its cache lines. */
void gc_cpu_scatter_reduce(gc_task *task, const gc_accumulate_job *job) {
    enum { LEAST_SHARED_BYTES = 4 << 20 };
    const uint64_t n = gc_length_now(&job->length);
    const uint64_t bytes = job->out.count * gc_size(job->out.type);
    const uint64_t threads = gc_cpu_threads(n * UPDATE_COST);
    const bool spills = gc_needs_spills(job->op, job->out.type, n);
    tallying self = {
        .job = job,
        .loops = gc_loops_of(task),
        .op = gc_loops_of(task)->of_operator(job->op, job->out.type),
        .n = n,
        .parts = (int)gc_max(gc_min(threads, tables_for(job)), 1),
        .table_bytes = gc_div_up(bytes, GC_LINE_PAIR) * GC_LINE_PAIR,
    };
    const gc_rows_job longest = updates_of(&self, NULL, gc_cpu_share(n, self.parts, 1));
    self.stride = self.table_bytes + (spills ? gc_cpu_spills_bytes(&longest) : 0);
    if (!spills && bytes >= LEAST_SHARED_BYTES && (uint64_t)self.parts < threads) {
        gc_cpu_update(task, n, UPDATE_COST, update_alone, update_shared, &self);
    } else if (!spills && self.parts < 2) {
        gc_report(task->faults, update_alone(&self, 0, n));
    } else if ((self.tables = gc_scratch(task, self.parts, self.stride))) {
        gc_cpu_team(task, self.parts, tally, &self);
        gc_cpu_spread(task, job->out.count, (uint64_t)self.parts * UPDATE_COST, merge_tables,
                      &self);
    }
}
