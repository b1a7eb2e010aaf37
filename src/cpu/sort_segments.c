/* Threads share out the short segments, and merge sort each with no branch on a key. The long ones
 * then take a radix sort on all threads, one after another. */
#include "sort_segments.h"

#include "family.h"
#include "radix.h"
#include "segments.h"

/* From LONG keys on, a radix sort is worth sharing out. */
enum { RUN = 8, LONG = 1 << 16, KEY_COST = 64 };

typedef struct entry {
    uint64_t key;
    uint64_t place;
} entry;

typedef struct merging {
    const gc_sort_job *job;
    uint64_t n;
    int parts;
    uint64_t room; /* entries, of which each part has twice as many */
    entry *entries;
} merging;

/* A key's place is the number that come before it. */
GC_INLINE void sort_run(const gc_sort_job *job, gc_key_rule rule, uint64_t first, uint64_t n,
                        entry *out) {
    uint64_t keys[RUN];
    for (uint64_t i = 0; i < RUN; i++) {
        keys[i] =
            i < n ? gc_key(rule, gc_load_bits(job->keys.data, gc_size(job->keys.type), first + i))
                  : UINT64_MAX;
    }
#pragma GCC unroll 8
    for (uint64_t i = 0; i < RUN; i++) {
        uint64_t place = 0;
#pragma GCC unroll 8
        for (uint64_t j = 0; j < RUN; j++) {
            place += j < i ? keys[j] <= keys[i] : keys[j] < keys[i];
        }
        out[place] = (entry){keys[i], first + i};
    }
}

GC_INLINE void merge(const entry *left, const entry *middle, const entry *end, entry *out) {
    const entry *right = middle;
    while (left < middle && right < end) {
        const bool takes_right = right->key < left->key;
        *out++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    for (const entry *rest = left < middle ? left : right, *stop = left < middle ? middle : end;
         rest < stop;) {
        *out++ = *rest++;
    }
}

GC_INLINE void sort_segment(const gc_sort_job *job, gc_key_rule rule, gc_range range, entry *from,
                            entry *to) {
    const uint64_t n = range.end - range.begin;
    const uint32_t size = gc_size(job->keys.type);
    for (uint64_t i = 0; i < n; i += RUN) {
        sort_run(job, rule, range.begin + i, n - i, from + i);
    }
    for (uint64_t run = RUN; run < n; run *= 2) {
        for (uint64_t i = 0; i < n; i += 2 * run) {
            merge(from + i, from + gc_min(i + run, n), from + gc_min(i + 2 * run, n), to + i);
        }
        entry *spare = from;
        from = to;
        to = spare;
    }
    for (uint64_t i = 0; i < n; i++) {
        if (!job->drops_keys) {
            gc_store_bits(job->sorted.data, size, range.begin + i,
                          gc_load_bits(job->keys.data, size, from[i].place));
        }
        gc_put_index(&job->moved, range.begin + i, from[i].place);
    }
}

static gc_fault sort_short(const void *shared, int part) {
    const merging *self = shared;
    const gc_sort_job job = *self->job;
    const gc_key_rule rule = gc_ordered_rule(job.keys.type, job.descending);
    const gc_range mine = gc_cpu_share_segments(&job.segments, self->n, 1, self->parts, part);
    entry *entries = self->entries + 2 * self->room * part;
    for (uint64_t s = mine.begin; s < mine.end; s++) {
        const gc_range range = gc_segment(&job.segments, s, self->n);
        if (range.end - range.begin < LONG) {
            sort_segment(&job, rule, range, entries, entries + self->room);
        }
    }
    return 0;
}

void gc_cpu_sort_segments(gc_task *task, const gc_sort_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    uint64_t longest;
    if (!gc_cpu_check_segments(task, &job->segments, n, &longest)) {
        return;
    }
    merging self = {job, n, gc_cpu_threads(n * KEY_COST), gc_min(longest, LONG) + RUN, NULL};
    /* More parts would only add scratch. */
    self.parts = (int)gc_min(self.parts, n / self.room + 1);
    self.entries = gc_scratch(task, 2 * self.room * self.parts, sizeof *self.entries);
    gc_radix_room room = {0};
    if (!self.entries || (longest >= LONG && !gc_cpu_radix_room(task, job, longest, &room))) {
        return;
    }
    gc_cpu_team(task, self.parts, sort_short, &self);
    /* A long segment holds one of these positions. */
    for (uint64_t position = 0; longest >= LONG && position < n;) {
        const gc_range range =
            gc_segment(&job->segments, gc_cpu_segment_at(&job->segments, position), n);
        if (range.end - range.begin >= LONG) {
            gc_cpu_radix_sort(task, job, range, room);
        }
        position = gc_max(position + LONG, range.end);
    }
}
