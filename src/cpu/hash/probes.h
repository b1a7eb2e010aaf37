/* What the hash set's batch calls share. A thread hashes a few keys ahead and starts to fetch their
 * slots, since a large table misses every cache. */
#ifndef GC_CPU_HASH_PROBES_H
#define GC_CPU_HASH_PROBES_H

#include "cpu/family.h"
#include "ops/jobs/hash/claims.h"

/* A key takes as long as moving this many bytes. */
enum { KEY_COST = 64 };
enum { AHEAD = 32, PART_KEYS = 16384 };

/* Calls function(job, ...) on a copy of the job in which the form and the commonest sizes are
 * constants. */
#define BY_FORM(function, shared_job, ...)                                                         \
    do {                                                                                           \
        if (!AS_FORM(GPUCOLL_DETAIL_NARROW, 4, function, shared_job, __VA_ARGS__) &&               \
            !AS_FORM(GPUCOLL_DETAIL_WIDE, 8, function, shared_job, __VA_ARGS__)) {                 \
            const gc_hash_job own = *(shared_job);                                                 \
            function(&own, __VA_ARGS__);                                                           \
        }                                                                                          \
    } while (0)
#define AS_FORM(its_form, size, function, job, ...)                                                \
    ((job)->view.form == (its_form) && (job)->view.key_size == (size) &&                           \
     (function(formed(&(gc_hash_job){0}, job, its_form, size), __VA_ARGS__), true))

GC_INLINE const gc_hash_job *formed(gc_hash_job *copy, const gc_hash_job *job, uint32_t form,
                                    uint32_t key_size) {
    *copy = *job;
    copy->view.form = form;
    copy->view.key_size = key_size;
    return copy;
}

/* Hands out the probes of keys [begin, end) in order. */
typedef struct probe_queue {
    uint64_t end;
    uint64_t word[AHEAD];
    uint64_t at[AHEAD];
} probe_queue;

GC_INLINE void enqueue(const gc_hash_job *job, probe_queue *queue, uint64_t i) {
    if (i < queue->end) {
        const gpucoll_detail_probe probe = gc_batch_probe(job, i);
        __builtin_prefetch(gpucoll_detail_field(&job->view, probe.at, GPUCOLL_DETAIL_WORD));
        queue->word[i % AHEAD] = probe.word;
        queue->at[i % AHEAD] = probe.at;
    }
}

GC_INLINE void open_queue(const gc_hash_job *job, probe_queue *queue, uint64_t begin,
                          uint64_t end) {
    queue->end = end;
    for (uint64_t i = begin; i < begin + AHEAD; i++) {
        enqueue(job, queue, i);
    }
}

GC_INLINE gpucoll_detail_probe dequeue(const gc_hash_job *job, probe_queue *queue, uint64_t i) {
    const gpucoll_detail_probe probe = {gc_batch_key(job, i), queue->word[i % AHEAD],
                                        queue->at[i % AHEAD], false};
    enqueue(job, queue, i + AHEAD);
    return probe;
}

/* Looks for key i, as gpucoll_detail_seek does. */
GC_INLINE int64_t seek_next(const gc_hash_job *job, probe_queue *queue, uint64_t i,
                            gpucoll_detail_probe *probe) {
    *probe = dequeue(job, queue, i);
    /* Whether the first slot holds another key is hard to predict, so this takes no branch. */
    const gpucoll_detail_slot slot =
        gpucoll_detail_read_slot(&job->view, probe->at, GPUCOLL_DETAIL_LATEST);
    probe->at += (slot.word != probe->word) & (probe->at + 1 < job->view.slot_count) &
                 ((slot.mark ^ gpucoll_detail_numbered(&job->view)) < job->view.capacity);
    return gpucoll_detail_seek(&job->view, probe, GPUCOLL_DETAIL_LATEST);
}

/* The threads for so many keys, each of which takes PART_KEYS at a time. */
GC_INLINE int parts_for(uint64_t n) {
    _Static_assert((uint64_t)GC_MAX_PARTS * PART_KEYS <= GC_MOST_CLAIMS, "marks must differ");
    return (int)gc_max(gc_min(gc_cpu_threads(n * KEY_COST), n / PART_KEYS), 1);
}

#endif
