/* Fills and atomic updates of numbers, by their bits. */
#ifndef GC_CPU_WORDS_H
#define GC_CPU_WORDS_H

#include "ops/array.h"

/* Threads that each write to a multiple of this many bytes share no pair of cache lines. */
enum { GC_LINE_PAIR = 128 };

GC_INLINE void gc_fill_sized(uint32_t size, uint64_t bits, size_t n, void *out) {
    for (size_t i = 0; i < n; i++) {
        gc_store_bits(out, size, i, bits);
    }
}

/* These two take a word of 4 or 8 bytes that other threads may update meanwhile. */
GC_INLINE uint64_t gc_peek(uint32_t size, const void *at) {
    return size == 8 ? gpucoll_detail_load64(at) : gpucoll_detail_load32(at);
}

/* Replaces `*seen` by `next`. If the word has changed, it fails, and `*seen` gets the new value. */
GC_INLINE bool gc_replace(uint32_t size, void *at, uint64_t *seen, uint64_t next) {
    const uint64_t old = *seen;
    *seen = next == old ? old
            : size == 8 ? gc_compare_swap(at, old, next)
                        : __sync_val_compare_and_swap((uint32_t *)at, old, next);
    return *seen == old;
}

#endif
