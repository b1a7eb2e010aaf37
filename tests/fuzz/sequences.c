#include "readers/sequences.h"
#include "fuzz.h"

uint64_t digest_of(input *in) {
    sequence_reader reader = {.in = in};
    uint64_t digest = 0;
    while (sequence_next(&reader)) {
        for (int base; (base = sequence_base(&reader)) != BASE_END;)
            digest = fold(digest, (uint64_t)base);
        digest = fold(digest, BASE_END);
    }
    return digest;
}
