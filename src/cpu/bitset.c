#include "ops/jobs/bitset.h"
#include "family.h"

/* Visiting an index takes as long as moving this many bytes. */
enum { INDEX_COST = 16 };

/* With atomics if `shared`. Reading first spares them wherever the bits have their value. Returns
 * the bits that changed. */
GC_INLINE uint32_t change_word(uint32_t *word, uint32_t bits, bool value, bool shared) {
    uint32_t old = gpucoll_detail_load32(word);
    if (!shared) {
        *word = value ? old | bits : old & ~bits;
    } else if ((value ? ~old : old) & bits) {
        old = value ? gpucoll_detail_or32(word, bits) : gpucoll_detail_and32(word, ~bits);
    }
    return (value ? ~old : old) & bits;
}

GC_INLINE gc_fault change_range(gc_bits_job job, uint64_t begin, uint64_t end, bool shared) {
    gc_fault fault = 0;
    for (uint64_t i = begin; i < end; i++) {
        const uint64_t index = gc_index(&job.indices, i);
        bool changed = false;
        if (index < job.size) {
            uint32_t bits = 1U << index % 32;
            /* Neighbours in one word share an atomic. */
            for (; shared && !job.flags && i + 1 < end; i++) {
                const uint64_t next = gc_index(&job.indices, i + 1);
                if (next / 32 != index / 32 || next >= job.size) {
                    break;
                }
                bits |= 1U << next % 32;
            }
            changed = change_word(&job.words[index / 32], bits, job.value, shared);
        } else {
            fault |= gc_miss(job.indices.type, index);
        }
        if (job.flags) {
            job.flags[i] = changed;
        }
    }
    return fault;
}

static gc_fault change_alone(const void *job, uint64_t begin, uint64_t end) {
    return change_range(*(const gc_bits_job *)job, begin, end, false);
}

static gc_fault change_shared(const void *job, uint64_t begin, uint64_t end) {
    return change_range(*(const gc_bits_job *)job, begin, end, true);
}

static void cpu_change_bits(gc_task *task, const gc_bits_job *job) {
    gc_cpu_update(task, gc_length_now(&job->length), INDEX_COST, change_alone, change_shared, job);
}

static gc_fault test_range(const void *shared, uint64_t begin, uint64_t end) {
    const gc_bits_job job = *(const gc_bits_job *)shared;
    for (uint64_t i = begin; i < end; i++) {
        const uint64_t index = gc_index(&job.indices, i);
        job.flags[i] = index < job.size ? job.words[index / 32] >> index % 32 & 1 : 0;
    }
    return 0;
}

static void cpu_test_bits(gc_task *task, const gc_bits_job *job) {
    gc_cpu_spread(task, gc_length_now(&job->length), INDEX_COST, test_range, job);
}

typedef struct combining {
    const gc_combine_job *job;
    const gc_loops *loops;
    uint64_t first; /* word */
    uint64_t *count;
} combining;

static gc_fault combine_range(const void *shared, uint64_t begin, uint64_t end) {
    const combining *self = shared;
    gpucoll_detail_add64(self->count,
                         self->loops->combine(self->job, self->first + begin, self->first + end));
    return 0;
}

static void cpu_combine_bits(gc_task *task, const gc_combine_job *job) {
    uint64_t count = 0;
    const combining self = {job, gc_loops_of(task), job->begin / 64, &count};
    const uint64_t arrays = 1 + (job->b != NULL) + (job->dst != NULL);
    gc_cpu_spread(task, gc_div_up(job->end, 64) - self.first, arrays * sizeof(uint64_t) / 2,
                  combine_range, &self);
    if (!job->count) {
        return;
    }
    /* Whole words were counted. With a `b`, the bits outside the range are clear. */
    if (!job->b && job->begin % 64) {
        count -= gc_popcount(job->a[self.first] & gc_low_bits(job->begin % 64));
    }
    if (!job->b && job->end % 64) {
        count -= gc_popcount(job->a[job->end / 64] >> job->end % 64);
    }
    *job->count = count;
}

typedef struct packing {
    const gc_pack_job *job;
    const gc_loops *loops;
} packing;

/* A range of whole 64-bit words. */
static gc_fault pack_range(const void *shared, uint64_t begin, uint64_t end) {
    const packing *self = shared;
    return self->loops->pack(&self->job->flags, begin * 64, (end - begin) * 64,
                             (uint64_t *)self->job->words + begin);
}

static void cpu_pack_bits(gc_task *task, const gc_pack_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const packing self = {job, gc_loops_of(task)};
    const uint64_t cost = gc_is_plain(&job->flags) ? gc_size(job->flags.type) : INDEX_COST;
    gc_cpu_spread(task, n / 64, 64 * cost, pack_range, &self);
    if (n % 64) {
        uint64_t *last = (uint64_t *)job->words + n / 64;
        uint64_t bits = 0;
        gc_report(task->faults, self.loops->pack(&job->flags, n - n % 64, n % 64, &bits));
        *last = (*last & ~gc_low_bits(n % 64)) | bits;
    }
}

enum { VOTE_FLAGS = 4096 };

typedef struct voting {
    const gc_vote_job *job;
    const gc_loops *loops;
    uint64_t n;
} voting;

/* A range of chunks of VOTE_FLAGS. */
static gc_fault vote_range(const void *shared, uint64_t begin, uint64_t end) {
    const voting *self = shared;
    const uint32_t width = self->job->width;
    const bool all = self->job->all;
    uint64_t masks[VOTE_FLAGS / 64];
    gc_fault fault = 0;
    for (uint64_t base = begin * VOTE_FLAGS; base < end * VOTE_FLAGS; base += VOTE_FLAGS) {
        const uint32_t valid = (uint32_t)gc_min(self->n - base, VOTE_FLAGS);
        uint8_t *out = self->job->out + base / width;
        fault |= self->loops->pack(&self->job->flags, base, valid, masks);
        for (uint32_t first = 0; first < valid; first += width) {
            *out++ = gc_vote((const uint32_t *)masks, first, valid, width, all);
        }
    }
    return fault;
}

static void cpu_vote(gc_task *task, const gc_vote_job *job) {
    const voting self = {job, gc_loops_of(task), gc_length_now(&job->length)};
    gc_cpu_spread(task, gc_div_up(self.n, VOTE_FLAGS),
                  (uint64_t)VOTE_FLAGS * gc_size(job->flags.source_type), vote_range, &self);
}

GC_BITSET_ITEMS(GC_CPU_ITEMS)

const gc_bitset_ops gc_cpu_bitset_ops = {GC_BITSET_OPERATIONS(GC_CPU_ENTRY)
                                             GC_BITSET_ITEMS(GC_CPU_ENTRY)};
