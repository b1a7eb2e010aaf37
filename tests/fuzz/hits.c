#include "readers/hits.h"
#include "fuzz.h"

#include <assert.h>
#include <math.h>

uint64_t digest_of(input *in) {
    hit_reader reader = {.in = in};
    uint64_t digest = 0;
    hit_position at;
    for (uint64_t module; hit_next(&reader, &module, &at); digest = fold(digest, module))
        assert(isfinite(at.x) && isfinite(at.y) && isfinite(at.z));
    assert(reader.hits <= in->line && (reader.hits > 0 || in->problem[0]));
    return digest;
}
