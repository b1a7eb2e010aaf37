/* Runs are found as a select's flags are: a stretch of the input becomes masks of its heads, which
 * are counted and then listed. */
#include "family.h"
#include "listing.h"
#include "look_back.h"
#include "ops/keys.h"
#include "repeat.h"

enum { STRETCH = GC_NOTE_WORDS * 64, BUFFER_BYTES = (64 + 1) * GC_RUNS_EVALUATED_BYTES };

typedef struct finding {
    const gc_runs_job *job;
    const gc_loops *loops;
    uint64_t n;
} finding;

GC_INLINE void compare_sized(uint32_t size, gc_key_rule rule, const void *restrict at, uint64_t n,
                             uint8_t *restrict differs) {
    for (uint64_t i = 0; i < n; i++) {
        differs[i] =
            gc_key(rule, gc_load_bits(at, size, i)) != gc_key(rule, gc_load_bits(at, size, i + 1));
    }
}

/* Compares each of n elements with the one after it. */
static void compare(gpucoll_type type, const char *at, uint64_t n, uint8_t *differs) {
    const uint32_t size = gc_size(type);
    if (gc_is_record(type)) {
        for (uint64_t i = 0; i < n; i++, at += size) {
            differs[i] = memcmp(at, at + size, size) != 0;
        }
    } else if (gc_is_float(type)) {
        GC_BY_SIZE(compare_sized, size, gc_key_rule_of(type), at, n, differs);
    } else {
        GC_BY_SIZE(compare_sized, size, (gc_key_rule){0}, at, n, differs);
    }
}

static gc_fault mark_heads(const finding *self, uint64_t first, uint64_t end, uint64_t *masks) {
    const gc_input *in = &self->job->in;
    const uint32_t size = gc_size(in->type);
    const uint64_t tile = (GC_TILE + 1) * size <= BUFFER_BYTES ? GC_TILE : 64;
    _Alignas(64) char buffer[BUFFER_BYTES];
    uint8_t differs[GC_TILE];
    const gc_input flags = gc_array_input(GPUCOLL_U8, differs);
    gc_fault fault = 0;
    for (; first < end; first += tile, masks += tile / 64) {
        const uint64_t n = gc_min(tile, end - first);
        const uint64_t from = first - (first > 0);
        const uint64_t pairs = first + n - from - 1;
        if (!gc_is_plain(in)) {
            fault |= self->loops->read(in, from, pairs + 1, buffer);
        }
        differs[0] = 1;
        compare(in->type, gc_is_plain(in) ? (const char *)in->data + from * size : buffer, pairs,
                differs + n - pairs);
        self->loops->pack(&flags, 0, n, masks);
    }
    return fault;
}

/* If `noted`, the masks are in the chunk's notes already. */
static gc_marks heads_of(const finding *self, gc_chunk *chunk, bool noted) {
    const uint64_t first = chunk->index * STRETCH;
    const uint64_t n = gc_min(STRETCH, self->n - first);
    const uint64_t words = gc_div_up(n, 64);
    if (!noted) {
        chunk->fault |= mark_heads(self, first, first + n, chunk->notes);
    }
    return (gc_marks){first, chunk->notes, words, self->loops->count(chunk->notes, words)};
}

static uint64_t measure(const void *shared, gc_chunk *chunk) {
    return heads_of(shared, chunk, false).count;
}

GC_INLINE void write_owners(uint32_t size, void *out, gc_marks heads, uint64_t n, uint64_t runs) {
    uint64_t mask = 0;
    for (uint64_t i = 0; i < n; i++, mask >>= 1) {
        mask = i % 64 ? mask : heads.masks[i / 64];
        runs += mask & 1;
        gc_store_bits(out, size, heads.first + i, runs - 1);
    }
}

static uint64_t finish(const void *shared, gc_chunk *chunk, uint64_t runs) {
    const finding *self = shared;
    const gc_runs_job *job = self->job;
    const gc_marks heads = heads_of(self, chunk, chunk->measured);
    const gc_input positions = gc_counting_input(job->offsets.type);
    gc_cpu_list(self->loops, &job->in, &heads, job->heads, runs);
    gc_cpu_list(self->loops, &positions, &heads, job->offsets, runs);
    if (job->owners.type) {
        GC_BY_SIZE(write_owners, gc_size(job->owners.type), job->owners.data, heads,
                   gc_min(STRETCH, self->n - heads.first), runs);
    }
    return runs + heads.count;
}

static void cpu_runs(gc_task *task, const gc_runs_job *job) {
    const finding self = {job, gc_loops_of(task), gc_length_now(&job->length)};
    const gc_chunked_job work = {.job = &self,
                                 .chunks = gc_div_up(self.n, STRETCH),
                                 .bytes = self.n * (gc_size(job->in.type) + 4),
                                 .measure = measure,
                                 .fold = gc_add_counts,
                                 .finish = finish};
    uint64_t runs = 0;
    if (gc_cpu_look_back(task, &work, &runs)) {
        gc_report(task->faults, gc_close_runs(job, self.n, runs));
    }
}

const gc_runs_ops gc_cpu_runs_ops = {.runs = cpu_runs, .repeat = gc_cpu_repeat};
