/* Random offsets, which cut an input into segments. */
#ifndef TESTS_SEGMENTS_H
#define TESTS_SEGMENTS_H

#include "arguments.h"

struct segments {
    struct input offsets;
    uint64_t count, live;
    bool broken; /* the offsets break the rules */
};

/* From one segment for all of `n` elements, to a crowd of empty ones. */
uint64_t pick_segment_count(uint64_t n);
/* About `count` segments, for an input of this length. */
struct segments pick_segments(const struct length *length, uint64_t count);
/* No offsets. */
struct segments whole_segment(const struct length *length);
/* Either of those. */
struct segments optional_segments(const struct length *length, uint64_t count);

static inline uint64_t segment_start(const struct segments *segments, uint64_t s) {
    return value_at(&segments->offsets, s);
}
/* After the call. Broken offsets are a fault, and leave anything in the start of this output.
 * Returns how many segments the reference has to do. */
uint64_t sound_segments(const struct segments *segments, struct array *out, uint64_t count);

#endif
