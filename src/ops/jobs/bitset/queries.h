/* Rank, select and find, through a directory of the counts of a bitset's blocks. */
#ifndef GC_OPS_JOBS_BITSET_QUERIES_H
#define GC_OPS_JOBS_BITSET_QUERIES_H

#include "ops/family.h"
#include "ops/search.h"

/* A set is padded to whole blocks, and the directory that answers queries has an entry for each. */
enum { GC_BLOCK_WORDS = 16, GC_BLOCK_BITS = 64 * GC_BLOCK_WORDS };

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

#endif
