/* Select turns a stretch of flags into masks, counts them, and lists what they mark. */
#include "ops/jobs/select.h"
#include "family.h"
#include "listing.h"
#include "look_back.h"

/* A stretch's masks fill a chunk's notes. A bitset is cheap to read twice, and has little to read,
 * so its chunks hold many stretches. */
enum { STRETCH = GC_NOTE_WORDS * 64, BITSET_STRETCHES = 16 };

typedef struct selecting {
    const gc_select_job *job;
    const gc_loops *loops;
    uint64_t n;
    uint64_t room;
    uint64_t chunk; /* elements */
    bool bitset;
} selecting;

/* If `noted`, the masks are in the chunk's notes already. */
static gc_marks read_stretch(const selecting *self, gc_chunk *chunk, uint64_t first, bool noted) {
    const gc_input *flags = &self->job->flags;
    const uint64_t n = gc_min(STRETCH, self->n - first);
    gc_marks part = {first, chunk->notes, gc_div_up(n, 64), 0};
    if (self->bitset && !flags->first && !flags->value[0] && n % 64 == 0 &&
        (uintptr_t)flags->data % sizeof(uint64_t) == 0) {
        part.masks = (const uint64_t *)flags->data + first / 64;
    } else if (!noted) {
        chunk->fault |= self->loops->pack(flags, first, n, chunk->notes);
    }
    part.count = self->loops->count(part.masks, part.words);
    return part;
}

static uint64_t chunk_end(const selecting *self, const gc_chunk *chunk) {
    return gc_min((chunk->index + 1) * self->chunk, self->n);
}

static uint64_t measure(const void *shared, gc_chunk *chunk) {
    const selecting *self = shared;
    uint64_t flagged = 0;
    for (uint64_t i = chunk->index * self->chunk; i < chunk_end(self, chunk); i += STRETCH) {
        flagged += read_stretch(self, chunk, i, false).count;
    }
    return flagged;
}

static uint64_t finish(const void *shared, gc_chunk *chunk, uint64_t place) {
    const selecting *self = shared;
    for (uint64_t i = chunk->index * self->chunk; i < chunk_end(self, chunk); i += STRETCH) {
        const gc_marks part = read_stretch(self, chunk, i, chunk->measured && !self->bitset);
        chunk->fault |= gc_cpu_list(self->loops, &self->job->in, &part,
                                    (gc_array){self->job->out, self->room, 0}, place);
        place += part.count;
    }
    return place;
}

static void cpu_select(gc_task *task, const gc_select_job *job) {
    const bool bitset = job->flags.source == GC_SOURCE_BITS && !job->flags.steps;
    const selecting self = {.job = job,
                            .loops = gc_loops_of(task),
                            .n = gc_length_now(&job->length),
                            .room = gc_length_now(&job->room),
                            .chunk = bitset ? BITSET_STRETCHES * STRETCH : STRETCH,
                            .bitset = bitset};
    const uint64_t read = bitset ? self.n / 4 : self.n * (gc_is_plain(&job->flags) ? 2 : 16);
    const gc_chunked_job work = {.job = &self,
                                 .chunks = gc_div_up(self.n, self.chunk),
                                 .bytes =
                                     read + gc_min(self.n, self.room) * gc_size(job->in.type) / 2,
                                 .measure = measure,
                                 .fold = gc_add_counts,
                                 .finish = finish};
    const uint64_t base = job->base ? *job->base : 0;
    uint64_t end = base;
    if (!gc_cpu_look_back(task, &work, &end)) {
        return;
    }
    if (job->count) {
        *job->count = end - base;
    }
    gc_report(task->faults, end > gc_max(base, self.room) && !job->quiet ? GC_NO_ROOM : 0);
}

const gc_select_ops gc_cpu_select_ops = {GC_SELECT_OPERATIONS(GC_CPU_ENTRY)};
