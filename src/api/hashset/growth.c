/* Inserting into a set that grows.
 *
 * A table with room for every key of a batch is slow to clear, and misses the cache when few are
 * distinct. So a batch that does not fit goes in by ever longer parts, and the new keys of the last
 * two foretell those of the next. The parts go into a copy of the set, and their outputs to
 * scratch, so that a failed allocation changes nothing. */
#include "hashset.h"

enum {
    LEAST_CAPACITY = 1024,
    MOST_SLACK = 4,       /* capacity for each key held, after growing */
    PART_GROWTH = 8,      /* of the keys done, with each part */
    FIRST_PART = 1 << 16, /* keys, unless the set holds more */
};

typedef struct growth {
    gc_call *call;
    const gc_hash_job *batch; /* of a fixed length, with U32 ids */
    const gpucoll_hashset *now;
    gpucoll_hashset copy;
    gc_store stale; /* an earlier copy's, which queued work still reads */
    gc_set_counts counts;
} growth;

static void finish_queued(growth *self) {
    gc_drain(&self->call->task);
    gc_store_free(self->call, &self->stale);
    self->stale.memory = NULL;
}

/* Inserts keys [begin, end) if they fit, and returns whether they did. */
static bool attempt(growth *self, uint64_t begin, uint64_t end) {
    gc_mailbox *mailbox = self->call->task.device->mailbox;
    uint64_t outcome = 0;
    gc_hash_job job = *self->batch;
    job.view = gc_hashset_view(self->now);
    job.gaps = gc_hashset_gaps(self->now);
    job.keys = gc_batch_key(&job, begin);
    job.length = gc_fixed(end - begin);
    job.ids.data = job.ids.type ? (uint32_t *)job.ids.data + begin : NULL;
    job.fresh = job.fresh ? job.fresh + begin : NULL;
    job.may_have_gaps = self->counts.held < self->counts.length;
    job.outcome = mailbox ? &mailbox->count : &outcome;
    GC_DO(self->call, hash->insert, &job);
    finish_queued(self);
    if (!gc_ok(self->call) || *job.outcome == GC_DID_NOT_FIT) {
        return false;
    }
    self->counts = (gc_set_counts){*job.outcome, gc_max(*job.outcome, self->counts.length)};
    return true;
}

static void move_to(growth *self, uint64_t capacity) {
    const gpucoll_hashset fresh =
        gc_hashset_rebuilt(self->call, self->call, self->now, self->counts, capacity);
    if (self->stale.memory) {
        finish_queued(self);
    }
    self->stale = self->copy.store;
    self->copy = fresh;
    self->now = &self->copy;
}

/* Inserts a part that is expected to have so many new keys. No capacity is below `least`. */
static void insert_part(growth *self, uint64_t begin, uint64_t end, uint64_t expected,
                        uint64_t least) {
    const uint64_t enough = gc_max(gc_min(self->counts.held + (end - begin), GC_MOST_KEYS), least);
    const uint64_t wanted = gc_max(gc_min(self->counts.held + expected, enough), least);
    if (self->now != &self->copy || wanted > self->now->capacity ||
        2 * wanted < self->now->capacity) {
        move_to(self, wanted);
    }
    while (gc_ok(self->call) && !attempt(self, begin, end)) {
        const uint64_t capacity = self->now->capacity;
        move_to(self, capacity < enough ? gc_min(MOST_SLACK * capacity, enough) : UINT64_MAX);
    }
}

/* For a batch that does not fit. The capacity at least doubles, so that short batches are cheap in
 * the long run. Parts end at n over a power of PART_GROWTH, so the last moves few keys. */
static void grow(growth *self) {
    const uint64_t n = self->batch->length.bound;
    const uint64_t least = gc_min(gc_max(2 * self->now->capacity, LEAST_CAPACITY), GC_MOST_KEYS);
    uint64_t share = 1;
    while (n / share > gc_max(FIRST_PART, self->now->capacity)) {
        share *= PART_GROWTH;
    }
    uint64_t expected = n / share;
    for (uint64_t done = 0, earlier = 0; share && gc_ok(self->call); share /= PART_GROWTH) {
        const uint64_t before = self->counts.held;
        insert_part(self, done, n / share, expected, least);
        const uint64_t added = self->counts.held - before;
        const double trend = earlier ? (double)added / (double)earlier : PART_GROWTH;
        expected = (uint64_t)(1.25 * (double)added * (trend < PART_GROWTH ? trend : PART_GROWTH));
        earlier = added;
        done = n / share;
    }
    if (gc_ok(self->call) &&
        self->now->capacity > gc_max(MOST_SLACK * self->counts.held, LEAST_CAPACITY)) {
        move_to(self, gc_max(2 * self->counts.held, least));
    }
}

static uint64_t read_length(gc_call *call, gc_length length) {
    uint64_t counts[GC_MAX_LIVE] = {0};
    for (int k = 0; k < GC_MAX_LIVE && length.live[k].count; k++) {
        gc_read(&call->task, &counts[k], length.live[k].count, sizeof counts[k]);
        length.live[k].count = &counts[k];
    }
    return gc_length_now(&length);
}

static void insert_growing(gc_call *call, gpucoll_hashset *set, gc_hash_job job) {
    const uint64_t n = job.length.bound;
    growth self = {call, &job, set, .counts = gc_hashset_counts(call, call, set)};
    if (self.counts.held + n <= set->capacity) {
        job.may_have_gaps = self.counts.held < self.counts.length;
        GC_DO(call, hash->insert, &job);
        return;
    }
    const gc_array ids = job.ids;
    uint8_t *const fresh = job.fresh;
    job.ids = ids.type ? gc_scratch_array(call, GPUCOLL_U32, n) : ids;
    job.fresh = fresh ? gc_scratch_array(call, GPUCOLL_U8, n).data : NULL;
    const bool grows = gc_ok(call) && !(set->capacity && attempt(&self, 0, n));
    if (grows) {
        grow(&self);
        gc_require_reach(call, "ids", ids.type, self.counts.length);
    }
    if (ids.type) {
        gc_input numbers = gc_array_input(GPUCOLL_U32, job.ids.data);
        gc_add_cast(&numbers, ids.type);
        gc_do_copy(call, &numbers, job.length, ids.data);
    }
    if (fresh) {
        GC_DO(call, transfer, fresh, job.fresh, n);
    }
    if (grows) {
        finish_queued(&self);
        gc_hashset_replace(call, set, &self.copy);
    }
}

gpucoll_status gpucoll_hashset_insert_growing(gpucoll_hashset *set, gpucoll_span keys,
                                              gpucoll_span ids, gpucoll_span fresh) {
    gc_call call;
    if (!gc_begin_container(&call, __func__, set, "set", true)) {
        return gc_finish(&call);
    }
    gc_hash_job job;
    gc_input source;
    gc_array flags;
    gc_hashset_take_insert(&call, set, &keys, &ids, &fresh, &source, &flags, &job);
    if (gc_start_waiting(&call) && (job.length.bound = read_length(&call, job.length))) {
        job.length = gc_fixed(job.length.bound);
        job.keys = gc_plain(&call, &source, job.length).data;
        job.fresh = flags.data;
        insert_growing(&call, set, job);
    }
    return gc_finish(&call);
}
