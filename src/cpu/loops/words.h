/* Combines and counts the words of bitsets. */
#ifndef GC_CPU_LOOPS_WORDS_H
#define GC_CPU_LOOPS_WORDS_H

#include "ops/jobs/bitset.h"
#include "vector.h"

#if GC_VECTOR_BYTES == 64
#define COUNTING __attribute__((target("avx512vpopcntdq")))
#else
#define COUNTING
#endif

/* The set bits of each 64-bit element. */
COUNTING static inline vector_u64 count_bits(vector bits) {
    vector_u64 x = (vector_u64)bits;
#if GC_VECTOR_BYTES == 64
    return (vector_u64)_mm512_popcnt_epi64((__m512i)x);
#elif GC_VECTOR_BYTES == 32
    const __m256i of_nibble =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i low = _mm256_shuffle_epi8(of_nibble, (__m256i)(x & 0x0F0F0F0F0F0F0F0F));
    const __m256i high = _mm256_shuffle_epi8(of_nibble, (__m256i)(x >> 4 & 0x0F0F0F0F0F0F0F0F));
    return (vector_u64)_mm256_sad_epu8(low + high, _mm256_setzero_si256());
#else
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    x = (x + (x >> 4)) & 0x0F0F0F0F0F0F0F0F;
    x += x >> 8;
    x += x >> 16;
    return (x + (x >> 32)) & 0x7F;
#endif
}

/* Any `op` but the four of a combine leaves `a` as it is. */
#define COMBINED(op, a, b)                                                                         \
    ((op) == GPUCOLL_OP_AND      ? (a) & (b)                                                       \
     : (op) == GPUCOLL_OP_OR     ? (a) | (b)                                                       \
     : (op) == GPUCOLL_OP_XOR    ? (a) ^ (b)                                                       \
     : (op) == GPUCOLL_OP_ANDNOT ? (a) & ~(b)                                                      \
                                 : (a))

/* What the loop over a job's words does beside reading them. */
typedef struct duties {
    bool writes;
    bool counts;
    bool prefetches;
    bool streams;
} duties;

/* Words [at, end), which are whole blocks. */
COUNTING static inline uint64_t combine_blocks(gpucoll_op op, gc_combine_job job, duties duty,
                                               uint64_t at, uint64_t end) {
    vector_u64 counts = {0};
    for (; at < end; at += GC_BLOCK_WORDS) {
#pragma GCC unroll 8
        for (size_t v = 0; v < GC_BLOCK_WORDS * 8 / VECTOR; v++) {
            const uint64_t w = at + v * (VECTOR / 8);
            if (duty.prefetches && v % LINE_VECTORS == 0) {
                prefetch(job.a + w + AHEAD / 8);
                if (op != GPUCOLL_OP_ADD) {
                    prefetch(job.b + w + AHEAD / 8);
                }
            }
            const vector x = COMBINED(op, load(job.a + w), load(job.b + w));
            if (duty.writes) {
                duty.streams ? stream(job.dst + w, x) : store(job.dst + w, x);
            }
            if (duty.counts) {
                counts += count_bits(x);
            }
        }
    }
    if (duty.streams) {
        end_stream();
    }
    uint64_t count = 0;
    for (int k = 0; k < VECTOR / 8; k++) {
        count += counts[k];
    }
    return count;
}

COUNTING static inline uint64_t combine_with(gpucoll_op op, gc_combine_job job, uint64_t at,
                                             uint64_t end) {
    const bool large = job.end / 8 >= GC_STREAM_BYTES;
    const bool streams = large && job.dst != job.a && job.dst != job.b && at % 2 == 0;
    const uint64_t rest = end - (end - at) % GC_BLOCK_WORDS;
    uint64_t count = 0;
    if (!job.dst) {
        count = combine_blocks(op, job, (duties){false, true, large, false}, at, rest);
    } else if (!job.count && !large) {
        combine_blocks(op, job, (duties){true, false, false, false}, at, rest);
    } else {
        count = combine_blocks(op, job, (duties){true, true, large, streams}, at, rest);
    }
    for (at = rest; at < end; at++) {
        const uint64_t word = COMBINED(op, job.a[at], job.b[at]);
        if (job.dst) {
            job.dst[at] = word;
        }
        count += gc_popcount(word);
    }
    return count;
}

COUNTING SPECIALIZED uint64_t combine_any(const gc_combine_job *job, uint64_t begin, uint64_t end) {
    switch (job->b ? job->op : GPUCOLL_OP_ADD) {
    case GPUCOLL_OP_AND: return combine_with(GPUCOLL_OP_AND, *job, begin, end);
    case GPUCOLL_OP_OR: return combine_with(GPUCOLL_OP_OR, *job, begin, end);
    case GPUCOLL_OP_XOR: return combine_with(GPUCOLL_OP_XOR, *job, begin, end);
    case GPUCOLL_OP_ANDNOT: return combine_with(GPUCOLL_OP_ANDNOT, *job, begin, end);
    default: return combine_with(GPUCOLL_OP_ADD, *job, begin, end);
    }
}

static uint64_t combine_words(const gc_combine_job *job, uint64_t begin, uint64_t end) {
#if GC_VECTOR_BYTES == 64
    /* The first processors with AVX-512 cannot count bits with it, and lower their clock for it. */
    if (!__builtin_cpu_supports("avx512vpopcntdq")) {
        return gc_loops_avx2.combine(job, begin, end);
    }
#endif
    return combine_any(job, begin, end);
}

static uint64_t count_words(const uint64_t *words, uint64_t n) {
    return combine_words(&(gc_combine_job){.a = words}, 0, n);
}

#endif
