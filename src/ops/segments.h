/* Segments, which offsets cut an input into. */
#ifndef GC_OPS_SEGMENTS_H
#define GC_OPS_SEGMENTS_H

#include "fault.h"
#include "length.h"

/* Without offsets, the whole input is the one segment. An operation that is given them reports the
 * faults of gc_check_offset, and stays within its arrays whatever they hold. */
typedef struct gc_segments {
    gc_array offsets;
    gc_length length; /* one more than the number of segments; a live one may be 0 */
    /* If it is not 0, all have this length, no length is live, and the offsets are good. They are
     * then in memory only for a back end that `needs_offsets`. */
    uint64_t each;
} gc_segments;

typedef struct gc_range {
    uint64_t begin;
    uint64_t end;
} gc_range;

GC_INLINE uint64_t gc_most_segments(const gc_segments *segments) {
    return gc_max(segments->length.bound, 1) - 1;
}

GC_INLINE uint64_t gc_segments_now(const gc_segments *segments) {
    return gc_max(gc_length_now(&segments->length), 1) - 1;
}

/* Segment s of an input of n elements. One that bad offsets make is empty. */
GC_INLINE gc_range gc_segment(const gc_segments *segments, uint64_t s, uint64_t n) {
    gc_range range = {0, n};
    if (segments->each) {
        range.begin = s * segments->each;
        range.end = range.begin + segments->each;
    } else if (segments->offsets.type) {
        range.begin = gc_index(&segments->offsets, s);
        range.end = gc_index(&segments->offsets, s + 1);
    }
    if (range.begin > range.end || range.end > n) {
        range.begin = range.end = 0;
    }
    return range;
}

/* Checks offset i, for each i up to gc_segments_now. */
GC_INLINE gc_fault gc_check_offset(const gc_segments *segments, uint64_t i, uint64_t n) {
    const uint64_t count = gc_length_now(&segments->length);
    if (!segments->offsets.type || segments->each || !count) {
        return count ? 0 : GC_BAD_OFFSETS;
    }
    const uint64_t offset = gc_index(&segments->offsets, i);
    const bool follows = i ? gc_index(&segments->offsets, i - 1) <= offset : offset == 0;
    return follows && (i + 1 < count || offset == n) ? 0 : GC_BAD_OFFSETS;
}

#endif
