#include "readers/edges.h"
#include "fuzz.h"

#include <assert.h>

uint64_t digest_of(input *in) {
    edge_reader reader = {.in = in};
    uint64_t digest = 0;
    for (uint64_t ends[2]; edge_next(&reader, ends);)
        digest = fold(fold(digest, ends[0]), ends[1]);
    assert(reader.edges <= in->line && (reader.edges > 0 || in->problem[0]));
    return digest;
}
