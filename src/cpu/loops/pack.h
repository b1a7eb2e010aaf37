/* Turns flags into bits. */
#ifndef GC_CPU_LOOPS_PACK_H
#define GC_CPU_LOOPS_PACK_H

#include "evaluate.h"

/* A bit for each of n flags, at most 64, that has a bit of `truth`. */
static inline uint64_t pack_few(const void *flags, uint32_t size, uint64_t truth, int n) {
    uint64_t mask = 0;
    for (int k = 0; k < n; k++) {
        mask |= (uint64_t)((gc_load_bits(flags, size, k) & truth) != 0) << k;
    }
    return mask;
}

/* Likewise for the flags in one vector. */
static inline uint64_t pack_vector(const void *flags, uint32_t size, uint64_t truth) {
#if GC_VECTOR_BYTES == 64
    const __m512i x = (__m512i)load(flags);
    return size == 1   ? _mm512_test_epi8_mask(x, x)
           : size == 2 ? _mm512_test_epi16_mask(x, _mm512_set1_epi16((short)truth))
           : size == 4 ? _mm512_test_epi32_mask(x, (__m512i)splat(4, truth))
                       : _mm512_test_epi64_mask(x, (__m512i)splat(8, truth));
#elif GC_VECTOR_BYTES == 32
    const vector x = load(flags);
    const __m256i zero = _mm256_setzero_si256();
    if (size == 1) {
        return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8((__m256i)x, zero));
    }
    if (size == 2) {
        const __m256i clear =
            _mm256_cmpeq_epi16((__m256i)x & _mm256_set1_epi16((short)truth), zero);
        return 0xFFFF ^ _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(clear),
                                                          _mm256_extracti128_si256(clear, 1)));
    }
    const vector kept = x & splat(size, truth);
    return size == 4 ? 0xFF ^ _mm256_movemask_ps((__m256)(kept == 0))
                     : 0xF ^ _mm256_movemask_pd((__m256d)((vector_u64)kept == 0));
#else
#ifdef __SSE2__
    if (size == 1) {
        return 0xFFFF ^
               _mm_movemask_epi8(_mm_cmpeq_epi8((__m128i)load(flags), _mm_setzero_si128()));
    }
#endif
    return pack_few(flags, size, truth, (int)(VECTOR / size));
#endif
}

static inline uint64_t pack_word(const void *flags, uint32_t size, uint64_t truth, uint64_t n) {
    if (n < 64) {
        return pack_few(flags, size, truth, (int)n);
    }
    uint64_t mask = 0;
#pragma GCC unroll 16
    for (size_t at = 0; at < (size_t)64 * size; at += VECTOR) {
        mask |= pack_vector((const char *)flags + at, size, truth) << at / size;
    }
    return mask;
}

static inline void pack_sized(uint32_t size, const void *flags, uint64_t truth, uint64_t n,
                              uint64_t *masks) {
    for (uint64_t i = 0; i < n; i += 64) {
        masks[i / 64] = pack_word((const char *)flags + i * size, size, truth, n - i);
    }
}

SPECIALIZED void pack_array(const void *flags, uint32_t size, uint64_t truth, uint64_t n,
                            uint64_t *masks) {
    GC_BY_SIZE(pack_sized, size, flags, truth, n, masks);
}

/* It reads only the bytes that hold the bits. */
static void pack_bits(const gc_input *flags, uint64_t first, uint64_t n, uint64_t *masks) {
    const uint8_t *bytes = (const uint8_t *)flags->data + (flags->first + first) / 8;
    const uint32_t shift = (flags->first + first) % 8;
    const uint64_t flip = 0 - (flags->value[0] & 1);
    for (uint64_t w = 0; w < n / 64; w++, bytes += 8) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        masks[w] = (shift ? word >> shift | (uint64_t)bytes[8] << (64 - shift) : word) ^ flip;
    }
    if (n % 64) {
        uint64_t word = 0;
        for (uint32_t k = 0; k < n % 64; k++) {
            word |= (((bytes[(shift + k) / 8] >> (shift + k) % 8) ^ flip) & 1) << k;
        }
        masks[n / 64] = word;
    }
}

static gc_fault pack_flags(const gc_input *flags, uint64_t first, uint64_t n, uint64_t *masks) {
    const uint32_t size = gc_size(flags->type);
    const uint64_t truth = gc_truth_mask(flags->type);
    gc_fault fault = 0;
    if (gc_is_plain(flags)) {
        pack_array((const char *)flags->data + first * size, size, truth, n, masks);
    } else if (flags->source == GC_SOURCE_BITS && !flags->steps) {
        pack_bits(flags, first, n, masks);
    } else if (flags->source == GC_SOURCE_CONSTANT && !flags->steps) {
        for (uint64_t i = 0; i < n; i += 64) {
            masks[i / 64] = flags->value[0] & truth ? gc_low_bits(n - i) : 0;
        }
    } else {
        _Alignas(LINE) uint64_t v[GC_TILE];
        for (uint64_t i = 0; i < n; i += GC_TILE) {
            const int count = (int)gc_min(GC_TILE, n - i);
            fault |= read_tile(flags, first + i, count, v);
            pack_array(v, size, truth, count, masks + i / 64);
        }
    }
    return fault;
}

#endif
