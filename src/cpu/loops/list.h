/* Lists the places of set bits, or an array's values there. */
#ifndef GC_CPU_LOOPS_LIST_H
#define GC_CPU_LOOPS_LIST_H

#include "pack.h"

/* What bit b of a word stands for: from[first + b], or with no `from` first + b itself. */
typedef struct listed {
    const char *from;
    uint64_t first;
    uint32_t size;
} listed;

static inline uint64_t element_at(listed what, uint64_t bit) {
    return what.from ? gc_load_bits(what.from, what.size, what.first + bit) : what.first + bit;
}

/* Writes n elements for the lowest bits of `mask`. Past its last bit they are junk. */
static inline void list_lowest(listed what, uint64_t mask, uint64_t n, char *out) {
    for (uint64_t k = 0; k < n; k++, mask &= mask - 1) {
        uint64_t element = element_at(what, __builtin_ctzll(mask | 1ULL << 63));
        /* Keeps the compiler from gathering these stores into a vector, which is slower. */
        __asm__("" : "+r"(element));
        gc_store_bits(out, what.size, k, element);
    }
}

#if GC_VECTOR_BYTES > 16

/* For each byte, the places of its set bits, a byte each. */
#define BIT_OF(m, b) ((m) >> (b)&1ULL)
#define PLACE_OF(m, b) (BIT_OF(m, b) * (b) << 8 * __builtin_popcount((m) & ((1 << (b)) - 1)))
#define PLACES(m)                                                                                  \
    (PLACE_OF(m, 1) | PLACE_OF(m, 2) | PLACE_OF(m, 3) | PLACE_OF(m, 4) | PLACE_OF(m, 5) |          \
     PLACE_OF(m, 6) | PLACE_OF(m, 7))
#define PLACES_16(m)                                                                               \
    FOUR_LANES(PLACES, m), FOUR_LANES(PLACES, (m) + 4), FOUR_LANES(PLACES, (m) + 8),               \
        FOUR_LANES(PLACES, (m) + 12)
#define PLACES_64(m) PLACES_16(m), PLACES_16((m) + 16), PLACES_16((m) + 32), PLACES_16((m) + 48)
static const uint64_t places_of[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128),
                                        PLACES_64(192)};

/* The bits that one step of list_dense takes. */
static inline uint32_t step_bits(uint32_t size) {
    return size < 4 ? 8 : VECTOR / size;
}

static inline __m128i places_in(uint64_t byte) {
    return _mm_loadl_epi64((const __m128i *)&places_of[byte]);
}

/* Each of 8 bytes p becomes the two bytes 2p and 2p + 1. */
static inline __m128i halves_of(__m128i places) {
    const __m128i even = _mm_add_epi8(places, places);
    return _mm_unpacklo_epi8(even, _mm_add_epi8(even, _mm_set1_epi8(1)));
}

static inline void list_narrow(const char *from, uint32_t size, uint64_t bits, char *out) {
    if (size == 1) {
        const __m128i x = _mm_loadl_epi64((const __m128i *)from);
        _mm_storel_epi64((__m128i *)out, _mm_shuffle_epi8(x, places_in(bits)));
    } else {
        const __m128i x = _mm_loadu_si128((const __m128i *)from);
        _mm_storeu_si128((__m128i *)out, _mm_shuffle_epi8(x, halves_of(places_in(bits))));
    }
}

/* Moves the elements of 4 or 8 bytes whose bits are set to the front. */
static inline vector compress(uint32_t size, uint64_t bits, vector x) {
#if GC_VECTOR_BYTES == 64
    return (vector)(size == 4 ? _mm512_mask_compress_epi32((__m512i)x, bits, (__m512i)x)
                              : _mm512_mask_compress_epi64((__m512i)x, bits, (__m512i)x));
#else
    const __m128i order = size == 4 ? places_in(bits) : halves_of(places_in(bits));
    return (vector)_mm256_permutevar8x32_epi32((__m256i)x, _mm256_cvtepu8_epi32(order));
#endif
}

static inline vector counting_from(uint32_t size, uint64_t first) {
#define COUNTED(i) (size == 4 ? (i) : (i) % 2 ? 0 : (i) / 2)
    const vector steps = {EACH_LANE(COUNTED)};
    return size == 4 ? steps + (uint32_t)first : (vector)((vector_u64)steps + first);
}

/* Lists a word, and may write junk after it, up to 64 elements in all. */
static inline void list_dense(listed what, uint64_t mask, char *out) {
    const uint32_t size = what.size;
    const uint32_t step = step_bits(size);
    const vector places = counting_from(size, what.first);
#pragma GCC unroll 16
    for (uint32_t bit = 0; bit < 64; bit += step) {
        const uint64_t bits = mask >> bit & gc_low_bits(step);
        if (!what.from) {
            store(out, compress(size, bits,
                                size == 4 ? places + bit : (vector)((vector_u64)places + bit)));
        } else if (size < 4) {
            list_narrow(what.from + (what.first + bit) * size, size, bits, out);
        } else {
            store(out, compress(size, bits, load(what.from + (what.first + bit) * size)));
        }
        out += (size_t)gc_popcount(bits) * size;
    }
}

#else

static inline void list_dense(listed what, uint64_t mask, char *out) {
    list_lowest(what, mask, gc_popcount(mask), out);
}

#endif

/* A word with up to `few` bits is written as if it had that many, and any other by vectors, so that
 * no branch depends on a single bit. Later elements cover the junk; near the end, where an input's
 * partial word also lies, words are written exactly. */
static inline void list_by(listed what, gc_listing job, uint64_t few) {
    const uint64_t first = what.first;
    uint64_t done = 0;
    for (uint64_t group = 0; group < job.words && done < job.limit; group += 64) {
        uint64_t busy = few ? pack_word(job.masks + group, 8, UINT64_MAX, job.words - group)
                            : gc_low_bits(job.words - group);
        for (; busy; busy &= busy - 1) {
            const uint64_t word = group + __builtin_ctzll(busy);
            const uint64_t mask = job.masks[word];
            uint64_t n = gc_popcount(mask);
            char *out = (char *)job.out + done * what.size;
            what.first = first + word * 64;
            if (n <= few && done + (what.from ? 64 : few) <= job.limit) {
                list_lowest(what, mask, few, out);
            } else if (done + 64 <= job.limit) {
                list_dense(what, mask, out);
            } else {
                n = gc_min(n, job.limit - done);
                list_lowest(what, mask, n, out);
            }
            done += n;
        }
    }
}

/* `few` is set well above the average, so that most words take the same branch. */
static inline void list(listed what, gc_listing job) {
    if (job.limit > 5 * job.words) {
        list_by(what, job, 0);
#if GC_VECTOR_BYTES == 64
    } else if (what.from) { /* A sparse list is scalar work, which 512-bit vectors slow down. */
        gc_loops_avx2.list_values(&job, what.from);
    } else {
        gc_loops_avx2.list_places(&job, what.first);
#else
    } else if (job.limit > job.words) {
        list_by(what, job, 8);
    } else {
        list_by(what, job, 3);
#endif
    }
}

static inline void list_sized(uint32_t size, const gc_listing *job, const void *from) {
    list((listed){from, 0, size}, *job);
}

SPECIALIZED __attribute__((nonnull)) void list_values(const gc_listing *job, const void *from) {
    GC_BY_SIZE(list_sized, job->size, job, from);
}

SPECIALIZED void list_places(const gc_listing *job, uint64_t first) {
    job->size == 4 ? list((listed){NULL, first, 4}, *job) : list((listed){NULL, first, 8}, *job);
}

#endif
