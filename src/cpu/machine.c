/* Runs a loop body. Each thread takes a range of chunks, and a chunk a block of rounds at a time.
 * Chunks have fixed borders and their totals are folded as a tree, so floats do not depend on the
 * number of threads. */
#include "ops/jobs/machine.h"
#include "family.h"

enum { CHUNK = 16 * GC_BLOCK_ROUNDS, PLACE_BYTES = GC_BLOCK_ROUNDS * sizeof(uint64_t) };
/* An instruction takes as long for each round as moving this many bytes. */
enum { INSTRUCTION_COST = 4 };
/* An atomic update takes about as long as this many plain ones. */
enum { ATOMIC_SLOWDOWN = 3 };
enum { MOST_OWN_TABLE_BYTES = 4 << 20, LINE = 64 };
/* Shorter loops are likely to find their columns in a cache, and then lose 20% by prefetching. */
enum { LEAST_PREFETCHED_ROUNDS = 1 << 20 };

typedef struct running {
    const gc_machine_job *job;
    gc_machine_step *const *steps;
    uint64_t n;
    uint64_t chunks;
    int parts;
    bool prefetches;
    /* Sets of ports. A total has no index, a table for each part, or one that they contend for. */
    uint64_t plain;
    uint64_t tabled;
    uint64_t contended;
    uint64_t *totals; /* for each plain one, those of the chunks */
    char *rooms;
    uint64_t room_bytes;
} running;

/* What a part works with. Its places and tables follow. */
typedef struct room {
    gc_rounds rounds;
    gc_spaced arrays[GC_MAX_PORTS];
    uint64_t totals[GC_MAX_PORTS];
    uint32_t lines;
    const char *line[GC_MAX_COLUMNS * PLACE_BYTES / LINE];
    _Alignas(64) char *place[GC_NO_PLACE];
} room;

#define EACH_PORT(port, set)                                                                       \
    for (uint64_t rest = (set), port; rest && (port = __builtin_ctzll(rest), true);                \
         rest &= rest - 1)

static uint64_t ports_with(const gc_program *program, unsigned uses) {
    uint64_t set = 0;
    for (uint32_t port = 0; port < program->ports; port++) {
        set |= (uint64_t)((program->port[port].uses & uses) != 0) << port;
    }
    return set;
}

static uint64_t table_bytes(const gc_machine_job *job, uint64_t port) {
    return gc_div_up(job->arrays[port].count * gc_size(job->program->port[port].type), 64) * 64;
}

static room *room_of(const running *self, int part) {
    return (room *)(self->rooms + part * self->room_bytes);
}

static void fill(uint32_t size, void *to, uint64_t count, uint64_t bits) {
    size == 4 ? gc_fill_sized(4, bits, count, to) : gc_fill_sized(8, bits, count, to);
}

static void give_places(char **place, uint32_t count, char **next) {
    for (uint32_t k = 0; k < count; k++, *next += PLACE_BYTES) {
        place[k] = *next;
    }
}

static void furnish(const running *self, room *r) {
    const gc_program *program = self->job->program;
    const uint64_t rounds = gc_min(self->n, GC_BLOCK_ROUNDS);
    char *next = (char *)(r + 1);
    memcpy(r->arrays, self->job->arrays, program->ports * sizeof *r->arrays);
    give_places(r->place, (uint32_t)gc_min(program->ports, GC_MAX_COLUMNS), &next);
    give_places(r->place + GC_FIRST_NARROW, program->narrow, &next);
    give_places(r->place + GC_FIRST_WIDE, program->wide, &next);
    give_places(r->place + GC_FIRST_UNIFORM, program->uniforms, &next);
    for (uint32_t k = 0; k < program->uniforms; k++) {
        fill(program->uniform_size[k], r->place[GC_FIRST_UNIFORM + k], rounds,
             self->job->uniforms[k]);
    }
    EACH_PORT(p, ports_with(program, GC_PORT_SCALAR)) {
        const gc_port *port = &program->port[p];
        fill(program->uniform_size[port->uniform], r->place[GC_FIRST_UNIFORM + port->uniform],
             rounds, gc_load_bits(r->arrays[p].data, gc_size(port->type), 0));
    }
    EACH_PORT(p, self->tabled) {
        r->arrays[p] = (gc_spaced){next, r->arrays[p].count, 1, r->arrays[p].fault};
        fill(gc_size(program->port[p].type), next, r->arrays[p].count,
             gc_fold_neutral(program->port[p].fold));
        next += table_bytes(self->job, p);
    }
    gc_rounds *m = &r->rounds;
    memset(m, 0, offsetof(gc_rounds, active));
    m->program = program;
    m->arrays = r->arrays;
    m->contended = self->contended;
    m->totals = r->totals;
    m->place = r->place;
    m->masks = memset(next, 1, GC_BLOCK_ROUNDS);
    m->n = (int)rounds;
}

/* The next block's columns are fetched a few lines after each step, while others compute. */
static void run_code(const running *self, room *r, uint32_t begin, uint32_t end) {
    gc_rounds *m = &r->rounds;
    const uint32_t share = (uint32_t)gc_div_up(r->lines, gc_max(end - begin, 1));
    uint32_t fetched = 0;
    gc_activate_all(m);
    m->end = m->program->code + end;
    for (const gc_instruction *i = m->program->code + begin; i < m->end;) {
        for (const uint32_t stop = (uint32_t)gc_min(fetched + share, r->lines); fetched < stop;) {
            __builtin_prefetch(r->line[fetched++]);
        }
        i = self->steps[i->code](m, i);
    }
}

GC_INLINE void close_gaps(uint32_t size, void *to, const void *from, uint64_t step, int n) {
    for (int k = 0; k < n; k++) {
        gc_store_bits(to, size, k, gc_load_bits(from, size, k * step));
    }
}

static void open_columns(const running *self, room *r, uint64_t columns) {
    const gc_rounds *m = &r->rounds;
    r->lines = 0;
    EACH_PORT(p, columns) {
        const gc_port *port = &m->program->port[p];
        const uint64_t step = r->arrays[p].step;
        char *first = (char *)r->arrays[p].data + m->first * step * gc_size(port->type);
        if (step == 1) {
            r->place[p] = first;
            const size_t bytes = (size_t)GC_BLOCK_ROUNDS * gc_size(port->type);
            for (size_t k = 0; self->prefetches && k < bytes; k += LINE) {
                r->line[r->lines++] = first + bytes + k;
            }
        } else if (port->uses & GC_PORT_LOADED) {
            GC_BY_SIZE(close_gaps, gc_size(port->type), r->place[p], first, step, m->n);
        }
    }
}

static gc_fault run_part(const void *shared, int part) {
    const running *self = shared;
    const gc_program *program = self->job->program;
    const uint64_t columns = ports_with(program, GC_PORT_LOADED | GC_PORT_STORED);
    room *r = room_of(self, part);
    gc_rounds *m = &r->rounds;
    furnish(self, r);
    r->lines = 0;
    run_code(self, r, 0, program->prologue);
    const uint64_t last = gc_cpu_share(self->chunks, self->parts, part + 1);
    for (uint64_t chunk = gc_cpu_share(self->chunks, self->parts, part); chunk < last; chunk++) {
        EACH_PORT(p, self->plain) {
            r->totals[p] = gc_fold_neutral(program->port[p].fold);
        }
        const uint64_t end = gc_min(self->n, (chunk + 1) * CHUNK);
        for (m->first = chunk * CHUNK; m->first < end; m->first += GC_BLOCK_ROUNDS) {
            m->n = (int)gc_min(end - m->first, GC_BLOCK_ROUNDS);
            open_columns(self, r, columns);
            run_code(self, r, program->prologue, program->length);
        }
        uint64_t *total = self->totals;
        EACH_PORT(p, self->plain) {
            total[chunk] = r->totals[p];
            total += self->chunks;
        }
    }
    return m->fault;
}

static void fold_into(const gc_machine_job *job, uint64_t p, uint64_t element, uint64_t bits) {
    const gc_port *port = &job->program->port[p];
    const uint32_t size = gc_size(port->type);
    void *data = job->arrays[p].data;
    const uint64_t at = element * job->arrays[p].step;
    gc_store_bits(data, size, at, gc_fold_bits(port->fold, gc_load_bits(data, size, at), bits));
}

static void close_totals(const running *self) {
    const gc_program *program = self->job->program;
    uint64_t *totals = self->totals;
    EACH_PORT(p, self->plain) {
        for (uint64_t gap = 1; gap < self->chunks; gap *= 2) {
            for (uint64_t k = 0; k + gap < self->chunks; k += 2 * gap) {
                totals[k] = gc_fold_bits(program->port[p].fold, totals[k], totals[k + gap]);
            }
        }
        fold_into(self->job, p, 0, totals[0]);
        totals += self->chunks;
    }
    EACH_PORT(p, self->tabled) {
        const uint32_t size = gc_size(program->port[p].type);
        for (int part = 0; part < self->parts; part++) {
            const gc_spaced table = room_of(self, part)->arrays[p];
            for (uint64_t k = 0; k < table.count; k++) {
                fold_into(self->job, p, k, gc_load_bits(table.data, size, k));
            }
        }
    }
}

/* A table of its own pays a part that has more rounds than the table has elements. */
static void share_out(running *self) {
    const gc_program *program = self->job->program;
    const uint64_t totals = ports_with(program, GC_PORT_TOTAL);
    const uint64_t indexed = totals & ports_with(program, GC_PORT_SCATTERED);
    const uint64_t cost = gc_saturating(self->n, INSTRUCTION_COST * program->length, 0);
    self->plain = totals & ~indexed;
    self->parts = gc_cpu_threads(cost);
    EACH_PORT(p, indexed) {
        const bool pays = self->job->arrays[p].count <= self->n / self->parts / 4 &&
                          table_bytes(self->job, p) <= MOST_OWN_TABLE_BYTES;
        *(pays ? &self->tabled : &self->contended) |= (uint64_t)1 << p;
    }
    if (self->parts == 1 || (self->contended && self->parts <= ATOMIC_SLOWDOWN)) {
        self->parts = 1;
        self->tabled = self->contended = 0;
    }
}

static void cpu_run(gc_task *task, const gc_machine_job *job) {
    const gc_program *program = job->program;
    running self = {
        .job = job, .steps = gc_loops_of(task)->steps, .n = gc_length_now(&job->length)};
    if (!self.n) {
        return;
    }
    self.chunks = gc_div_up(self.n, CHUNK);
    self.prefetches = self.n >= LEAST_PREFETCHED_ROUNDS;
    share_out(&self);
    const uint64_t places = program->ports + program->narrow + program->wide + program->uniforms;
    self.room_bytes = sizeof(room) + places * PLACE_BYTES + program->masks * GC_BLOCK_ROUNDS;
    EACH_PORT(p, self.tabled) {
        self.room_bytes += table_bytes(job, p);
    }
    self.rooms = gc_scratch(task, self.parts, self.room_bytes);
    if (self.plain) {
        self.totals = gc_scratch(task, self.chunks, gc_popcount(self.plain) * sizeof(uint64_t));
    }
    if (task->status) {
        return;
    }
    if (self.parts > 1) {
        gc_cpu_team(task, self.parts, run_part, &self);
    } else {
        gc_report(task->faults, run_part(&self, 0));
    }
    close_totals(&self);
}

const gc_machine_ops gc_cpu_machine_ops = {GC_MACHINE_OPERATIONS(GC_CPU_ENTRY)};
