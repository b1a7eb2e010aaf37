/* Inserts a batch. One thread does so by a plain loop. Many follow ops/jobs/hash/claims.h, a
 * stretch of the batch at a time, so that a key that is common has its id early on. */
#include "insert.h"

#include "probes.h"

/* Lists the lowest `count` gaps, of which there are so many. */
static void list_gaps(const gc_hash_job *job, uint32_t *list, uint64_t count) {
    const uint64_t words = gc_div_up(job->view.state->used, 32);
    uint8_t *const pages = job->gaps.pages;
    uint8_t *const end = pages + gc_div_up(job->view.state->used, GC_PAGE_IDS);
    uint64_t listed = 0;
    for (uint8_t *page = pages; listed < count; page++) {
        page = memchr(page, 1, (size_t)(end - page));
        const uint64_t before = listed;
        const uint64_t first = (uint64_t)(page - pages) * (GC_PAGE_IDS / 32);
        for (uint64_t k = first; k < gc_min(first + GC_PAGE_IDS / 32, words) && listed < count;
             k++) {
            for (uint32_t bits = job->gaps.bits[k]; bits && listed < count; bits &= bits - 1) {
                list[listed++] = (uint32_t)(k * 32 + (uint32_t)__builtin_ctz(bits));
            }
        }
        *page = listed > before;
    }
}

/* How far a batch has got. */
typedef struct progress {
    gc_supply supply;
    uint64_t held;    /* with the slots that have been claimed */
    uint64_t reached; /* no key from here on has claimed one */
    uint64_t refused;
} progress;

GC_INLINE void give_id(const gc_hash_job *job, uint64_t i, uint64_t at, uint64_t id) {
    gc_put_key(&job->view, id, gc_batch_key(job, i), false);
    gc_number_slot(&job->view, at, id);
    gc_put_id(job, i, id, true);
}

/* Stops at the first key that does not fit. */
GC_INLINE void insert_alone(const gc_hash_job *job, uint64_t n, progress *done) {
    const gc_supply supply = done->supply;
    probe_queue queue;
    open_queue(job, &queue, 0, n);
    for (uint64_t i = 0; i < n; i++) {
        gpucoll_detail_probe probe;
        const int64_t id = seek_next(job, &queue, i, &probe);
        if (id >= 0) {
            gc_put_id(job, i, (uint64_t)id, false);
        } else if (++done->held > job->view.capacity) {
            done->reached = i;
            return;
        } else {
            gpucoll_detail_store_field(&job->view, probe.at, GPUCOLL_DETAIL_WORD, probe.word);
            give_id(job, i, probe.at, gc_next_id(&supply, done->held - 1));
        }
    }
}

/* One thread's keys in a stretch that had no id, and their slots. */
typedef struct part_claims {
    uint64_t count;
    uint64_t firsts; /* their number, and then that of the keys held before them */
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
    progress *done;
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
            if (gpucoll_detail_add64(&self->done->held, claimed) + claimed > job->view.capacity) {
                return;
            }
        }
        claimed += result == GC_CLAIMED;
        mine->claim[mine->count++] = (struct claim){probe.at, (uint32_t)(i - self->origin), false};
    }
    gpucoll_detail_add64(&self->done->held, claimed);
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
    const gc_supply supply = self->done->supply;
    uint64_t held = mine->firsts;
    for (const struct claim *claim = mine->claim; claim < mine->claim + mine->count; claim++) {
        if (claim->is_first) {
            give_id(&job, self->origin + claim->position, claim->at, gc_next_id(&supply, held++));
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
                            progress *done) {
    stretch self = {job, 0, n, gc_scratch(task, parts, sizeof *self.parts), done};
    for (; self.parts && self.origin < n; self.origin += (uint64_t)parts * PART_KEYS) {
        const uint64_t before = done->held;
        gc_cpu_team(task, parts, claim_part, &self);
        if (done->held > job->view.capacity) {
            done->reached = gc_min(self.origin + (uint64_t)parts * PART_KEYS, n);
            return;
        }
        if (done->held == before) {
            continue;
        }
        gc_cpu_team(task, parts, find_firsts, &self);
        uint64_t held = before;
        uint64_t claims = 0;
        for (part_claims *part = self.parts; part < self.parts + parts; part++) {
            const uint64_t firsts = part->firsts;
            part->firsts = held;
            held += firsts;
            claims += part->count;
        }
        gc_cpu_team(task, parts, number_firsts, &self);
        if (claims > held - before) {
            gc_cpu_team(task, parts, number_others, &self);
        }
    }
}

typedef struct withdrawal {
    const gc_hash_job *job;
    progress *done;
} withdrawal;

static gc_fault withdraw_range(const void *shared, uint64_t begin, uint64_t end) {
    const withdrawal *self = shared;
    const gc_hash_job job = *self->job;
    const gc_supply supply = self->done->supply;
    uint64_t refused = 0;
    for (uint64_t i = begin; i < end; i++) {
        refused += gc_withdraw(&job, &supply, i);
    }
    return gc_count_refused(&job, &supply, &self->done->refused, refused);
}

void gc_cpu_insert(gc_task *task, const gc_hash_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const uint64_t gap_count = gc_min(*job->gaps.count, n);
    uint32_t *gaps = gap_count ? gc_scratch(task, gap_count, sizeof *gaps) : NULL;
    if (gap_count && !gaps) {
        return;
    }
    list_gaps(job, gaps, gap_count);
    progress done = {.supply = gc_supply_of(job, gaps)};
    done.held = done.supply.held;
    if (parts_for(n) > 1) {
        insert_together(task, job, n, parts_for(n), &done);
    } else {
        BY_FORM(insert_alone, job, n, &done);
    }
    if (done.held > job->view.capacity) {
        gc_cpu_spread(task, job->outcome ? done.reached : n, KEY_COST, withdraw_range,
                      &(withdrawal){job, &done});
    }
    for (uint64_t k = 0; gaps && k < gc_gaps_taken(&done.supply, done.held); k++) {
        gc_settle_gap(job, &done.supply, done.held, k);
    }
    gc_settle_state(job, &done.supply, done.held);
}
