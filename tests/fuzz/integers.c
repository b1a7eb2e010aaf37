#include "readers/integers.h"
#include "fuzz.h"

#include <assert.h>

uint64_t digest_of(input *in) {
    integer_reader reader = {.in = in};
    uint64_t digest = 0;
    for (uint64_t value; integer_next(&reader, &value); digest = fold(digest, value))
        assert(value <= INTEGER_LIMIT);
    return digest;
}
