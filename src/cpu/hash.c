/* The hash set's batch calls.
 *
 * One thread inserts by a plain loop. Many follow ops/jobs/hash/claims.h, a stretch of the batch at
 * a time, so that a key that is common has its id early on. Either way a thread hashes a few keys
 * ahead and starts to fetch their slots, since a large table misses every cache. */
#include "family.h"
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
        const gpucoll_detail_probe probe = gc_probe_for(&job->view, gc_batch_key(job, i));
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

/* Looks for key i, as gpucoll_detail_seek does. */
GC_INLINE int64_t seek_next(const gc_hash_job *job, probe_queue *queue, uint64_t i,
                            gpucoll_detail_probe *probe) {
    *probe =
        (gpucoll_detail_probe){gc_batch_key(job, i), queue->word[i % AHEAD], queue->at[i % AHEAD]};
    enqueue(job, queue, i + AHEAD);
    /* Whether the first slot holds another key is hard to predict, so this takes no branch. */
    const gpucoll_detail_slot slot =
        gpucoll_detail_read_slot(&job->view, probe->at, GPUCOLL_DETAIL_LATEST);
    probe->at += (slot.word != probe->word) & (probe->at + 1 < job->view.slot_count) &
                 ((slot.mark ^ gpucoll_detail_numbered(&job->view)) < job->view.capacity);
    return gpucoll_detail_seek(&job->view, probe, GPUCOLL_DETAIL_LATEST);
}

GC_INLINE void find_keys(const gc_hash_job *job, uint64_t begin, uint64_t end) {
    probe_queue queue;
    open_queue(job, &queue, begin, end);
    for (uint64_t i = begin; i < end; i++) {
        gpucoll_detail_probe probe;
        gc_put_index(&job->ids, i, (uint64_t)seek_next(job, &queue, i, &probe));
    }
}

static gc_fault find_range(const void *job, uint64_t begin, uint64_t end) {
    BY_FORM(find_keys, (const gc_hash_job *)job, begin, end);
    return 0;
}

static void cpu_find(gc_task *task, const gc_hash_job *job) {
    gc_cpu_spread(task, gc_length_now(&job->length), KEY_COST, find_range, job);
}

GC_INLINE void give_id(const gc_hash_job *job, uint64_t i, uint64_t at, uint64_t id) {
    gpucoll_detail_copy_element(gpucoll_detail_key_of(&job->view, id), gc_batch_key(job, i),
                                job->view.key_size);
    gc_number_slot(&job->view, at, id);
    gc_put_id(job, i, id, true);
}

/* Adds the new keys to `*used`, and stops once that is above the capacity. */
GC_INLINE void insert_alone(const gc_hash_job *job, uint64_t n, uint64_t *used) {
    probe_queue queue;
    open_queue(job, &queue, 0, n);
    for (uint64_t i = 0; i < n; i++) {
        gpucoll_detail_probe probe;
        const int64_t id = seek_next(job, &queue, i, &probe);
        if (id >= 0) {
            gc_put_id(job, i, (uint64_t)id, false);
        } else if (++*used > job->view.capacity) {
            return;
        } else {
            gpucoll_detail_store_field(&job->view, probe.at, GPUCOLL_DETAIL_WORD, probe.word);
            give_id(job, i, probe.at, *used - 1);
        }
    }
}

/* One thread's keys in a stretch that had no id, and their slots. */
typedef struct part_claims {
    uint64_t count;
    uint64_t firsts; /* their number, and then the id of the first */
    struct claim {
        uint64_t at;
        uint32_t position;
        bool is_first;
    } claim[PART_KEYS];
} part_claims;

typedef struct stretch {
    const gc_hash_job *job;
    uint64_t origin;
    uint64_t n;
    part_claims *parts;
    uint64_t *used; /* with the slots that have been claimed */
} stretch;

GC_INLINE void claim_keys(const gc_hash_job *job, const stretch *self, int part) {
    part_claims *mine = &self->parts[part];
    const uint64_t begin = self->origin + (uint64_t)part * PART_KEYS;
    const uint64_t end = gc_min(begin + PART_KEYS, self->n);
    uint64_t claimed = 0;
    probe_queue queue;
    open_queue(job, &queue, begin, end);
    mine->count = 0;
    for (uint64_t i = begin; i < end; i++) {
        gpucoll_detail_probe probe;
        const int64_t id = seek_next(job, &queue, i, &probe);
        if (id >= 0) {
            gc_put_id(job, i, (uint64_t)id, false);
            continue;
        }
        gc_claim_result result;
        for (; !(result = gc_claim(job, self->origin, i, &probe)); claimed = 0) {
            if (gpucoll_detail_add64(self->used, claimed) + claimed > job->view.capacity) {
                return;
            }
        }
        claimed += result == GC_CLAIMED;
        mine->claim[mine->count++] = (struct claim){probe.at, (uint32_t)(i - self->origin), false};
    }
    gpucoll_detail_add64(self->used, claimed);
}

static gc_fault claim_part(const void *shared, int part) {
    const stretch *self = shared;
    BY_FORM(claim_keys, self->job, self, part);
    return 0;
}

static gc_fault find_firsts(const void *shared, int part) {
    const stretch *self = shared;
    const gpucoll_hashset_view view = self->job->view;
    part_claims *mine = &self->parts[part];
    uint64_t firsts = 0;
    for (struct claim *claim = mine->claim; claim < mine->claim + mine->count; claim++) {
        claim->is_first = gc_mark_at(&view, claim->at) == gc_claim_mark(&view, claim->position);
        firsts += claim->is_first;
    }
    mine->firsts = firsts;
    return 0;
}

static gc_fault number_firsts(const void *shared, int part) {
    const stretch *self = shared;
    const gc_hash_job job = *self->job;
    const part_claims *mine = &self->parts[part];
    uint64_t id = mine->firsts;
    for (const struct claim *claim = mine->claim; claim < mine->claim + mine->count; claim++) {
        if (claim->is_first) {
            give_id(&job, self->origin + claim->position, claim->at, id++);
        }
    }
    return 0;
}

static gc_fault number_others(const void *shared, int part) {
    const stretch *self = shared;
    const gc_hash_job job = *self->job;
    const part_claims *mine = &self->parts[part];
    for (const struct claim *claim = mine->claim; claim < mine->claim + mine->count; claim++) {
        if (!claim->is_first) {
            gc_put_id(&job, self->origin + claim->position,
                      gc_mark_at(&job.view, claim->at) ^ gpucoll_detail_numbered(&job.view), false);
        }
    }
    return 0;
}

/* As insert_alone. */
static void insert_together(gc_task *task, const gc_hash_job *job, uint64_t n, int parts,
                            uint64_t *used) {
    _Static_assert((uint64_t)GC_MAX_PARTS * PART_KEYS <= GC_MOST_CLAIMS, "marks must differ");
    stretch self = {job, 0, n, gc_scratch(task, parts, sizeof *self.parts), used};
    for (; self.parts && self.origin < n; self.origin += (uint64_t)parts * PART_KEYS) {
        const uint64_t before = *used;
        gc_cpu_team(task, parts, claim_part, &self);
        if (*used > job->view.capacity) {
            return;
        }
        if (*used == before) {
            continue;
        }
        gc_cpu_team(task, parts, find_firsts, &self);
        uint64_t id = before;
        uint64_t claims = 0;
        for (part_claims *part = self.parts; part < self.parts + parts; part++) {
            const uint64_t firsts = part->firsts;
            part->firsts = id;
            id += firsts;
            claims += part->count;
        }
        gc_cpu_team(task, parts, number_firsts, &self);
        if (claims > id - before) {
            gc_cpu_team(task, parts, number_others, &self);
        }
    }
}

typedef struct withdrawal {
    const gc_hash_job *job;
    uint64_t *refused;
} withdrawal;

static gc_fault withdraw_range(const void *shared, uint64_t begin, uint64_t end) {
    const withdrawal *self = shared;
    const gc_hash_job job = *self->job;
    const uint64_t used = job.view.state->used;
    uint64_t refused = 0;
    for (uint64_t i = begin; i < end; i++) {
        refused += gc_withdraw(&job, used, i);
    }
    gc_count_refused(&job.view, used, self->refused, refused);
    return GC_NO_ROOM;
}

static void cpu_insert(gc_task *task, const gc_hash_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const int parts = (int)gc_min(gc_cpu_threads(n * KEY_COST), n / PART_KEYS);
    uint64_t used = job->view.state->used;
    if (parts > 1) {
        insert_together(task, job, n, parts, &used);
    } else {
        BY_FORM(insert_alone, job, n, &used);
    }
    if (used <= job->view.capacity) {
        job->view.state->used = used;
    } else {
        gc_cpu_spread(task, n, KEY_COST, withdraw_range, &(withdrawal){job, &(uint64_t){0}});
    }
}

GC_HASH_ITEMS(GC_CPU_ITEMS)

const gc_hash_ops gc_cpu_hash_ops = {GC_HASH_OPERATIONS(GC_CPU_ENTRY) GC_HASH_ITEMS(GC_CPU_ENTRY)};
