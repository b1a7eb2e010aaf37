/* Item operations on a bitset's 64-bit words. */
#ifndef GC_COMMON_ITEMS_BITSET_H
#define GC_COMMON_ITEMS_BITSET_H

#include "item_range.h"
#include <gpucoll/bitset.h>

/* A set is padded to whole blocks, and the directory that answers queries has an entry for each. */
enum { GC_BLOCK_WORDS = 16, GC_BLOCK_BITS = 64 * GC_BLOCK_WORDS };

/* The bits of word `word` that lie in [begin, end). */
GC_INLINE uint64_t gc_range_mask(uint64_t word, uint64_t begin, uint64_t end) {
    const uint64_t first = word * 64;
    return gc_low_bits(end - gc_min(end, first)) & ~gc_low_bits(begin - gc_min(begin, first));
}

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
        GC_FOR(8, bits |= (uint64_t)k < left ? (uint64_t)from[k] << 8 * k : 0)
    }
    if (job->shift) {
        bits = bits >> job->shift | (left > 8 ? (uint64_t)from[8] << (64 - job->shift) : 0);
    }
    job->words[i] = mask == UINT64_MAX ? bits : (job->words[i] & ~mask) | (bits & mask);
    return 0;
}

typedef enum gc_query { GC_RANK, GC_SELECT, GC_FIND_FORWARD, GC_FIND_BACKWARD } gc_query;

/* Queries about the bits that equal a value. `directory` has an entry for each block and one more.
 * `count_blocks` has an item for each entry, and counts its block; `query_bits` has an item for
 * each query, and takes the exclusive sums of those counts. */
typedef struct gc_query_job {
    gc_items items;
    const uint64_t *words;
    uint64_t size;
    uint64_t flip; /* 0 to ask about set bits, all ones about clear ones */
    gc_array directory;
    gc_query query;
    gc_array in;
    gc_array out;
} gc_query_job;

/* The matching bits from the start of `block` up to `end`, which is at most the size. */
GC_INLINE uint64_t gc_count_in_block(const gc_query_job *job, uint64_t block, uint64_t end) {
    const uint64_t stop = gc_min(end / 64, (block + 1) * GC_BLOCK_WORDS);
    uint64_t word = block * GC_BLOCK_WORDS;
    uint64_t count = 0;
    for (; word < stop; word++) {
        count += gc_popcount(job->words[word] ^ job->flip);
    }
    if (end % 64 && end / GC_BLOCK_BITS == block) {
        count += gc_popcount((job->words[word] ^ job->flip) & gc_low_bits(end % 64));
    }
    return count;
}

GC_INLINE gc_fault gc_count_blocks_item(const gc_query_job *job, uint64_t i, uint64_t n) {
    (void)n;
    ((uint64_t *)job->directory.data)[i] = gc_count_in_block(job, i, job->size);
    return 0;
}

GC_INLINE uint64_t gc_rank(const gc_query_job *job, uint64_t position) {
    const uint64_t block = position / GC_BLOCK_BITS;
    return ((const uint64_t *)job->directory.data)[block] + gc_count_in_block(job, block, position);
}

/* The matching bit with a rank below their total. */
GC_INLINE uint64_t gc_select_rank(const gc_query_job *job, uint64_t rank) {
    const uint64_t block =
        gc_lower_bound(&job->directory, 0, 0, job->directory.count, rank + 1) - 1;
    uint64_t left = rank - ((const uint64_t *)job->directory.data)[block];
    uint64_t word = block * GC_BLOCK_WORDS;
    uint64_t bits = job->words[word] ^ job->flip;
    while (left >= gc_popcount(bits) && (word + 1) % GC_BLOCK_WORDS) {
        left -= gc_popcount(bits);
        bits = job->words[++word] ^ job->flip;
    }
    uint64_t position = word * 64;
    for (uint32_t half = 32; half; half /= 2) {
        const uint32_t below = gc_popcount(bits & gc_low_bits(half));
        if (left >= below) {
            left -= below;
            bits >>= half;
            position += half;
        }
    }
    return position;
}

GC_INLINE uint64_t gc_answer(const gc_query_job *job, uint64_t asked) {
    if (job->query == GC_RANK) {
        return asked <= job->size ? gc_rank(job, asked) : GC_NO_INDEX;
    }
    const uint64_t total = ((const uint64_t *)job->directory.data)[job->directory.count - 1];
    if (job->query == GC_SELECT) {
        return asked < total ? gc_select_rank(job, asked) : GC_NO_INDEX;
    }
    if (asked >= job->size || !total) {
        return GC_NO_INDEX;
    }
    const bool backward = job->query == GC_FIND_BACKWARD;
    const uint64_t rank = gc_rank(job, asked + backward);
    return gc_select_rank(job, backward ? (rank ? rank : total) - 1 : rank < total ? rank : 0);
}

GC_INLINE gc_fault gc_query_bits_item(const gc_query_job *job, uint64_t i, uint64_t n) {
    (void)n;
    gc_put_index(&job->out, i, gc_answer(job, gc_index(&job->in, i)));
    return 0;
}

/* An item for each group of `width` bits, which is a power of two. Bits past `flags` are clear. */
typedef struct gc_vote_job {
    gc_items items;
    const uint64_t *words;
    gc_length flags;
    uint32_t width;
    bool all;
    uint8_t *out;
} gc_vote_job;

GC_INLINE gc_fault gc_vote_item(const gc_vote_job *job, uint64_t i, uint64_t n) {
    (void)n;
    const uint64_t begin = i * job->width;
    const uint64_t end = gc_min(begin + job->width, gc_length_now(&job->flags));
    if (begin >= end) {
        return 0;
    }
    uint64_t count = 0;
    for (uint64_t word = begin / 64; word * 64 < end; word++) {
        count += gc_popcount(job->words[word] >> begin % 64 & gc_low_bits(job->width));
    }
    job->out[i] = job->all ? count == end - begin : count != 0;
    return 0;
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
    return *job->count < wanted ? GC_OVERFLOW : 0;
}

#endif
