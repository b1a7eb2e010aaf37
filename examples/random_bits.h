/* Generated input that any thread or rank can start in the middle of. */
#ifndef EXAMPLES_RANDOM_BITS_H
#define EXAMPLES_RANDOM_BITS_H

#include <stdint.h>

/* SplitMix64, whose nth value needs no earlier one. */
static inline uint64_t random_bits(uint64_t n) {
    uint64_t x = (n + 1) * 0x9E3779B97F4A7C15u;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9u;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBu;
    return x ^ (x >> 31);
}

#endif
