/* A target reads an input to its end and folds what it read into a digest; fuzz.c is the rest. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "readers/input.h"

uint64_t digest_of(input *in);

static inline uint64_t fold(uint64_t digest, uint64_t value) {
    return (digest ^ value) * 0x100000001B3u + 1;
}

#endif
