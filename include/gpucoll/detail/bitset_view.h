/* The bitset's view calls. Include <gpucoll/view.h>, which gives the rules for all of them. */
#ifndef GPUCOLL_DETAIL_BITSET_VIEW_H
#define GPUCOLL_DETAIL_BITSET_VIEW_H

#include <gpucoll/detail/direction.h>
#include <gpucoll/detail/layout.h>

GPUCOLL_INLINE uint32_t gpucoll_detail_bit(uint64_t i) {
    return (uint32_t)1 << (i % 32);
}

GPUCOLL_INLINE bool gpucoll_detail_test_bit(const uint32_t *words, uint64_t size, uint64_t i) {
    return i < size && (gpucoll_detail_load32(words + i / 32) & gpucoll_detail_bit(i)) != 0;
}

/* The bits of a word that lie in the set. */
GPUCOLL_INLINE uint32_t gpucoll_detail_bits_inside(uint64_t size, uint64_t word) {
    return word < size / 32 ? ~(uint32_t)0 : gpucoll_detail_bit(size) - 1;
}

/* The first of `bits`, which is not 0, from bit `from` on, wrapping in the word. */
GPUCOLL_INLINE uint32_t gpucoll_detail_nearest_bit(uint32_t bits, uint32_t from,
                                                   gpucoll_direction direction) {
    bool forward = direction == GPUCOLL_FORWARD;
    uint32_t ahead = bits & (forward ? ~(uint32_t)0 << from : ~(uint32_t)0 >> (31 - from));
    uint32_t among = ahead != 0 ? ahead : bits;
    if (forward) {
        return (uint32_t)GPUCOLL_DETAIL_PICK(__ffs((int)among) - 1, __builtin_ctz(among));
    }
    return 31 - (uint32_t)GPUCOLL_DETAIL_PICK(__clz((int)among), __builtin_clz(among));
}

/* The number of bits, set or clear. */
GPUCOLL_INLINE uint64_t gpucoll_bitset_view_size(gpucoll_bitset_view view) {
    return view.size;
}

/* The number of bits, set or clear. */
GPUCOLL_INLINE uint64_t gpucoll_bitset_const_view_size(gpucoll_bitset_const_view view) {
    return view.size;
}

/* Whether bit i is set; false out of range. */
GPUCOLL_INLINE bool gpucoll_bitset_view_test(gpucoll_bitset_view view, uint64_t i) {
    return gpucoll_detail_test_bit(view.words, view.size, i);
}

/* Whether bit i is set; false out of range. */
GPUCOLL_INLINE bool gpucoll_bitset_const_view_test(gpucoll_bitset_const_view view, uint64_t i) {
    return gpucoll_detail_test_bit(view.words, view.size, i);
}

/* Sets bit i. True if this call changed the bit; false out of range. */
GPUCOLL_INLINE bool gpucoll_bitset_view_set(gpucoll_bitset_view view, uint64_t i) {
    uint32_t bit = gpucoll_detail_bit(i);
    return i < view.size && (gpucoll_detail_or32(view.words + i / 32, bit) & bit) == 0;
}

/* Clears bit i. True if this call changed the bit; false out of range. */
GPUCOLL_INLINE bool gpucoll_bitset_view_reset(gpucoll_bitset_view view, uint64_t i) {
    uint32_t bit = gpucoll_detail_bit(i);
    return i < view.size && (gpucoll_detail_and32(view.words + i / 32, ~bit) & bit) != 0;
}

/* The number of find_near steps that cover the set. */
GPUCOLL_INLINE uint64_t gpucoll_bitset_view_max_hint(gpucoll_bitset_view view) {
    return view.size / 32 + (view.size % 32 != 0);
}

/* One step of a search for a bit equal to `value`. It looks at the hint's 32-bit word only, from
 * the hint's bit in the direction `in_word`, wrapping in the word. True: `*hint` is such a bit.
 * False: `*hint` is where a search `in_word` starts in the word that comes next in the direction
 * `next_word`, wrapping in the set. A hint past the end is taken modulo the size. */
GPUCOLL_INLINE bool gpucoll_bitset_view_find_near(gpucoll_bitset_view view, int value,
                                                  gpucoll_direction in_word,
                                                  gpucoll_direction next_word, uint64_t *hint) {
    if (view.size == 0 || !hint) {
        return false;
    }
    uint64_t from = *hint < view.size ? *hint : *hint % view.size;
    uint64_t word = from / 32;
    uint32_t bits = gpucoll_detail_load32(view.words + word);
    uint32_t matches = (value ? bits : ~bits) & gpucoll_detail_bits_inside(view.size, word);
    if (matches != 0) {
        *hint = word * 32 + gpucoll_detail_nearest_bit(matches, (uint32_t)(from % 32), in_word);
        return true;
    }
    uint64_t last = (view.size - 1) / 32;
    if (next_word == GPUCOLL_FORWARD) {
        word = word == last ? 0 : word + 1;
    } else {
        word = word == 0 ? last : word - 1;
    }
    uint64_t top = word == last ? view.size - 1 : word * 32 + 31;
    *hint = in_word == GPUCOLL_FORWARD ? word * 32 : top;
    return false;
}

GPUCOLL_INLINE uint32_t gpucoll_detail_or32_acquire(uint32_t *at, uint32_t bits) {
#ifdef __CUDA_ARCH__
    uint32_t seen;
    asm volatile("atom.acquire.gpu.or.b32 %0, [%1], %2;"
                 : "=r"(seen)
                 : "l"(at), "r"(bits)
                 : "memory");
    return seen;
#else
    return __atomic_fetch_or(at, bits, __ATOMIC_ACQUIRE);
#endif
}

GPUCOLL_INLINE uint32_t gpucoll_detail_and32_release(uint32_t *at, uint32_t bits) {
#ifdef __CUDA_ARCH__
    uint32_t seen;
    asm volatile("atom.release.gpu.and.b32 %0, [%1], %2;"
                 : "=r"(seen)
                 : "l"(at), "r"(bits)
                 : "memory");
    return seen;
#else
    return __atomic_fetch_and(at, bits, __ATOMIC_RELEASE);
#endif
}

/* Finds a clear bit and sets it, with acquire order: the caller sees what was written before that
 * bit's release. The search starts at `hint` modulo the size, so distinct hints spread the callers.
 * -1 when the set is full, which means that one pass found every word full: a bit that is released
 * behind the search is not seen. */
GPUCOLL_INLINE int64_t gpucoll_bitset_view_claim(gpucoll_bitset_view view, uint64_t hint) {
    if (view.size == 0) {
        return -1;
    }
    uint64_t from = hint < view.size ? hint : hint % view.size;
    uint64_t words = gpucoll_bitset_view_max_hint(view);
    uint64_t word = from / 32;
    for (uint64_t step = 0; step < words; step++) {
        uint32_t inside = gpucoll_detail_bits_inside(view.size, word);
        uint32_t clear = ~gpucoll_detail_load32(view.words + word) & inside;
        while (clear != 0) {
            uint32_t at = gpucoll_detail_nearest_bit(clear, (uint32_t)(from % 32), GPUCOLL_FORWARD);
            uint32_t bit = gpucoll_detail_bit(at);
            clear = ~gpucoll_detail_or32_acquire(view.words + word, bit) & inside;
            if (clear & bit) {
                return (int64_t)(word * 32 + at);
            }
        }
        word = word + 1 == words ? 0 : word + 1;
    }
    return -1;
}

/* Frees a claimed bit, with release order. True if the bit was set; false out of range. */
GPUCOLL_INLINE bool gpucoll_bitset_view_release(gpucoll_bitset_view view, uint64_t i) {
    uint32_t bit = gpucoll_detail_bit(i);
    return i < view.size && (gpucoll_detail_and32_release(view.words + i / 32, ~bit) & bit) != 0;
}

#endif
