/* The jobs on a bitset's words. */
#ifndef GC_OPS_JOBS_BITSET_H
#define GC_OPS_JOBS_BITSET_H

#include "bitset/queries.h"
#include "ops/input.h"
#include <gpucoll/bitset.h>

/* A set is padded to a multiple of this. */
enum { GC_BLOCK_WORDS = 16, GC_BLOCK_BITS = 64 * GC_BLOCK_WORDS };

/* `change_bits` gives each index's bit `value`, and says in the optional `flags` which changed; a
 * bad index has the fault that gc_miss gives. `test_bits` writes each bit to `flags`. Neither takes
 * scratch. */
typedef struct gc_bits_job {
    uint32_t *words;
    uint64_t size;
    gc_array indices;
    gc_length length;
    bool value;
    uint8_t *flags;
} gc_bits_job;

/* Over bits [begin, end): `dst` = `a` op `b`, or `a` alone if there is no `b`, and `*count` gets
 * the set bits of that. `dst` and `count` are optional, `count` is not read, and `dst` may be `a`
 * or `b`. With a `b`, the range is the whole set. Sets are padded with clear bits to a multiple of
 * 128 bytes. */
typedef struct gc_combine_job {
    uint64_t *dst;
    const uint64_t *a;
    const uint64_t *b;
    gpucoll_op op;
    uint64_t begin;
    uint64_t end;
    uint64_t *count;
} gc_combine_job;

/* Bit i of `words` becomes flags[i]. Bits past the length stay. */
typedef struct gc_pack_job {
    gc_input flags;
    gc_length length;
    uint32_t *words;
} gc_pack_job;

/* An item for each word from the one that holds `begin`. */
typedef struct gc_fill_job {
    gc_items items;
    uint64_t *words;
    uint64_t begin;
    uint64_t end;
    gpucoll_fill how;
} gc_fill_job;

GC_INLINE gc_fault gc_fill_bits_item(const gc_fill_job *job, uint64_t i, uint64_t n) {
    uint64_t *word = job->words + job->begin / 64 + i;
    const uint64_t mask = i == 0 || i + 1 == n
                              ? gc_range_mask(job->begin / 64 + i, job->begin, job->end)
                              : UINT64_MAX;
    if (job->how == GPUCOLL_FILL_FLIP) {
        *word ^= mask;
    } else {
        const uint64_t kept = mask == UINT64_MAX ? 0 : *word & ~mask;
        *word = job->how == GPUCOLL_FILL_SET ? kept | mask : kept;
    }
    return 0;
}

/* An item for each word of the set. */
typedef struct gc_import_job {
    gc_items items;
    uint64_t *words;
    uint64_t size;
    const uint8_t *bytes;
    gc_length byte_count;
    uint32_t shift; /* the first bit, within the first byte */
} gc_import_job;

GC_INLINE gc_fault gc_import_bits_item(const gc_import_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t bytes = gc_length_now(&job->byte_count);
    const uint64_t mask =
        gc_range_mask(i, 0, bytes ? gc_min(job->size, bytes * 8 - job->shift) : 0);
    if (!mask) {
        return 0;
    }
    const uint8_t *from = job->bytes + i * 8;
    const uint64_t left = bytes - i * 8;
    uint64_t bits = 0;
    if (left >= 8 && (uintptr_t)from % 8 == 0) {
        bits = *(const uint64_t *)from;
    } else {
        GC_UNROLL
        for (int k = 0; k < 8; k++) {
            bits |= (uint64_t)k < left ? (uint64_t)from[k] << 8 * k : 0;
        }
    }
    if (job->shift) {
        bits = bits >> job->shift | (left > 8 ? (uint64_t)from[8] << (64 - job->shift) : 0);
    }
    job->words[i] = mask == UINT64_MAX ? bits : (job->words[i] & ~mask) | (bits & mask);
    return 0;
}

/* out[g] says whether any or all flags are true in group g, of `width` flags. That is a power of
 * two, up to 1024. */
typedef struct gc_vote_job {
    gc_input flags;
    gc_length length;
    uint32_t width;
    bool all;
    uint8_t *out;
} gc_vote_job;

/* The vote of the group from bit `first` of `masks`, whose bits from `end` on are clear. */
GC_INLINE uint8_t gc_vote(const uint32_t *masks, uint32_t first, uint32_t end, uint32_t width,
                          bool all) {
    const uint32_t size = end - first < width ? end - first : width;
    uint32_t count = 0;
    for (uint32_t bit = first; bit < first + size; bit += 32) {
        count += gc_popcount(masks[bit / 32] >> bit % 32 & (uint32_t)gc_low_bits(width));
    }
    return all ? count == size : count != 0;
}

/* One item: cuts the number of clear bits down to the number wanted. */
typedef struct gc_claim_job {
    gc_items items;
    gc_length wanted;
    uint64_t *count;
} gc_claim_job;

GC_INLINE gc_fault gc_close_claim_item(const gc_claim_job *job, uint64_t i, uint64_t n) {
    (void)i, (void)n;
    const uint64_t wanted = gc_length_now(&job->wanted);
    *job->count = gc_min(*job->count, wanted);
    return *job->count < wanted ? GC_NO_ROOM : 0;
}

#define GC_BITSET_OPERATIONS(X)                                                                    \
    X(change_bits, gc_bits_job)                                                                    \
    X(test_bits, gc_bits_job)                                                                      \
    X(combine_bits, gc_combine_job)                                                                \
    X(pack_bits, gc_pack_job)                                                                      \
    X(vote, gc_vote_job)
#define GC_BITSET_ITEMS(X)                                                                         \
    X(fill_bits, gc_fill_job)                                                                      \
    X(import_bits, gc_import_job)                                                                  \
    X(count_blocks, gc_query_job)                                                                  \
    X(query_bits, gc_query_job)                                                                    \
    X(close_claim, gc_claim_job)

typedef struct gc_bitset_ops {
    GC_BITSET_OPERATIONS(GC_ENTRY)
    GC_BITSET_ITEMS(GC_ENTRY)
} gc_bitset_ops;

#endif
