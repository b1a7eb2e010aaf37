/* Rank, select and find, through a directory of the counts of a bitset's blocks. */
#ifndef GC_OPS_JOBS_BITSET_QUERIES_H
#define GC_OPS_JOBS_BITSET_QUERIES_H

#include "ops/family.h"
#include "ops/search.h"

/* The directory has an entry for each block, which a query reads as one sector. */
enum { GC_ENTRY_WORDS = 4, GC_ENTRY_BITS = 64 * GC_ENTRY_WORDS };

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
    const uint64_t first = block * GC_ENTRY_BITS;
    const uint32_t bits = (uint32_t)gc_min(end - gc_min(end, first), GC_ENTRY_BITS);
    uint32_t count = 0;
    GC_UNROLL
    for (uint32_t k = 0; k < GC_ENTRY_WORDS; k++) {
        const uint64_t word =
            k * 64 < bits ? job->words[block * GC_ENTRY_WORDS + k] ^ job->flip : 0;
        count += gc_popcount(word & gc_low_bits(bits - k * 64));
    }
    return count;
}

GC_INLINE gc_fault gc_count_blocks_item(const gc_query_job *job, uint64_t i, uint64_t n) {
    (void)n;
    ((uint64_t *)job->directory.data)[i] = gc_count_in_block(job, i, job->size);
    return 0;
}

GC_INLINE uint64_t gc_rank(const gc_query_job *job, uint64_t position) {
    const uint64_t block = position / GC_ENTRY_BITS;
    return ((const uint64_t *)job->directory.data)[block] + gc_count_in_block(job, block, position);
}

/* The matching bit with a rank below their total. */
GC_INLINE uint64_t gc_select_rank(const gc_query_job *job, uint64_t rank) {
    const uint64_t block = gc_lower_bound(&job->directory, 0, job->directory.count, rank + 1) - 1;
    uint64_t left = rank - ((const uint64_t *)job->directory.data)[block];
    uint64_t word = block * GC_ENTRY_WORDS;
    uint64_t bits = job->words[word] ^ job->flip;
    while (left >= gc_popcount(bits) && (word + 1) % GC_ENTRY_WORDS) {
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

/* The nearest matching bit in the word of `hint` or the next, or GC_NO_INDEX. */
GC_INLINE uint64_t gc_find_near(const gc_query_job *job, uint64_t hint, bool backward) {
    uint64_t mask = backward ? gc_low_bits(hint % 64 + 1) : ~gc_low_bits(hint % 64);
    uint64_t first = hint - hint % 64;
    for (int k = 0; k < 2 && first < job->size; k++) {
        const uint64_t bits =
            (job->words[first / 64] ^ job->flip) & mask & gc_low_bits(job->size - first);
        if (bits) {
            return first + gc_top_bit(backward ? bits : bits & (0 - bits));
        }
        first = backward ? first - 64 : first + 64;
        mask = UINT64_MAX;
    }
    return GC_NO_INDEX;
}

GC_INLINE uint64_t gc_answer_query(const gc_query_job *job, uint64_t asked) {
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
    const uint64_t near = gc_find_near(job, asked, backward);
    if (near != GC_NO_INDEX) {
        return near;
    }
    const uint64_t rank = gc_rank(job, asked + backward);
    return gc_select_rank(job, backward ? (rank ? rank : total) - 1 : rank < total ? rank : 0);
}

GC_INLINE gc_fault gc_query_bits_item(const gc_query_job *job, uint64_t i, uint64_t n) {
    (void)n;
    gc_put_index(&job->out, i, gc_answer_query(job, gc_index(&job->in, i)));
    return 0;
}

#endif
