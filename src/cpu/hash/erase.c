/* Erases a batch by the steps of ops/jobs/hash/erasure.h, in stretches whose slots stay in the
 * cache between the two. */
#include "erase.h"

#include "ops/jobs/hash/erasure.h"
#include "ops/segments.h"
#include "probes.h"

/* For each thread. */
enum { CACHED_KEYS = 4096 };

typedef struct stretch {
    const gc_hash_job *job;
    gc_erasure notes;
    uint64_t n;
} stretch;

static gc_range keys_of(const stretch *self, int part) {
    const uint64_t begin = self->notes.origin + (uint64_t)part * CACHED_KEYS;
    return (gc_range){begin, gc_min(begin + CACHED_KEYS, self->n)};
}

GC_INLINE void take_slots(const gc_hash_job *job, gc_erasure notes, gc_range keys) {
    probe_queue queue;
    open_queue(job, &queue, keys.begin, keys.end);
    for (uint64_t i = keys.begin; i < keys.end; i++) {
        gpucoll_detail_probe probe = dequeue(job, &queue, i);
        const uint64_t mark = gc_seek_mark(job, notes.origin, &probe);
        gc_take_slot(job, &notes, i, &probe, mark);
        if (mark >= gpucoll_detail_numbered(&job->view)) {
            __builtin_prefetch(
                gpucoll_detail_key_of(&job->view, mark ^ gpucoll_detail_numbered(&job->view)));
        }
    }
}

static gc_fault take_part(const void *shared, int part) {
    const stretch *self = shared;
    BY_FORM(take_slots, self->job, self->notes, keys_of(self, part));
    return 0;
}

GC_INLINE void finish_keys(const gc_hash_job *job, gc_erasure notes, gc_range keys) {
    uint64_t freed = 0;
    for (uint64_t i = keys.begin; i < keys.end; i++) {
        freed += gc_finish_erasing(job, &notes, i);
    }
    gpucoll_detail_add64(job->gaps.count, freed);
}

static gc_fault finish_part(const void *shared, int part) {
    const stretch *self = shared;
    BY_FORM(finish_keys, self->job, self->notes, keys_of(self, part));
    return 0;
}

void gc_cpu_erase(gc_task *task, const gc_hash_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const int parts = parts_for(n);
    const uint64_t size = gc_min(n, (uint64_t)parts * CACHED_KEYS);
    stretch self = {job,
                    {.ids = gc_scratch(task, size, sizeof(uint32_t)),
                     .chores = gc_scratch(task, size, sizeof(uint64_t)),
                     .earlier = job->ids.type ? gc_scratch(task, size, sizeof(uint64_t)) : NULL},
                    n};
    if (self.notes.earlier) {
        memset(self.notes.earlier, 0, size * sizeof(uint64_t));
    }
    for (; !task->status && self.notes.origin < n; self.notes.origin += size) {
        gc_cpu_team(task, parts, take_part, &self);
        gc_cpu_team(task, parts, finish_part, &self);
    }
}
