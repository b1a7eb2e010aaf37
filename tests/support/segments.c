#include "segments.h"

uint64_t pick_segment_count(uint64_t n) {
    uint64_t crowd = n < 1 << 21 ? 3 * n + pick(smaller(40 * n, 30000)) : n;
    return PICK_FROM(pick(5), n / 3000, n / 300, n / 40, n / 3, n, crowd);
}

/* Starts off 0, falls, or ends early or late. */
static void break_offsets(gpucoll_type type, void *offsets, uint64_t count, uint64_t total) {
    uint64_t at = DRAW_FROM(0, count, draw(count));
    uint64_t near = at == 0 ? 1 : at == count ? total - 1 : load(type, offsets, at - 1) - 1;
    store(type, offsets, at, DRAW_FROM(near, total + 1, NO_INDEX, 0x7fffffff));
}

/* At most `most` segments of one length, which a count describes. It may miss the input's end. */
static struct segments equal_segments(uint64_t total, uint64_t most) {
    uint64_t count = most;
    while (total % count) {
        count--;
    }
    const bool broken = !style.plain && draw(12) == 0;
    const uint64_t each = total / count + broken;
    struct segments made = {absent_input(count + 1, 0, each), count, count, broken};
    made.offsets.span =
        offer("offsets", gpucoll_counting(pick_index_type(), NULL, &each, count + 1));
    note(" offsets count by %" PRIu64, each);
    return made;
}

struct segments pick_segments(const struct length *length, uint64_t count) {
    if (!style.repeatable && length->live && one_in(5)) {
        return equal_segments(length->live, larger(smaller(count, length->live), 1));
    }
    struct length bounds = pick_length(larger(length->count > 0, count) + 1, 1);
    bounds.live = larger(bounds.live, 1 + (length->live > 0));
    struct segments made = {.count = bounds.count - 1,
                            .live = bounds.live - 1,
                            .broken = !style.plain && draw(12) == 0};
    gpucoll_type type = pick_index_type();
    const uint64_t *lengths = draw_lengths(made.live, length->live);
    void *starts = temporary(bounds.count, width_of(type));
    for (uint64_t s = 0; s < made.live; s++) {
        store(type, starts, s + 1, load(type, starts, s) + lengths[s]);
    }
    if (made.broken) {
        break_offsets(type, starts, made.live, length->live);
    }
    const bool by_segments = bounds.is_live && one_in(2);
    bounds.is_live = bounds.is_live && !by_segments;
    made.offsets = input_of("offsets", type, starts, &bounds);
    if (by_segments) {
        made.offsets.span = gpucoll_live_offsets(made.offsets.span, live_count_of(made.live));
    }
    return made;
}

struct segments whole_segment(const struct length *length) {
    return (struct segments){absent_input(2, 0, length->live), 1, 1, false};
}

struct segments optional_segments(const struct length *length, uint64_t count) {
    return one_in(4) ? whole_segment(length) : pick_segments(length, count);
}

uint64_t sound_segments(const struct segments *segments, struct array *out, uint64_t count) {
    if (!segments->broken) {
        return segments->live;
    }
    expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
    if (is_given(out)) {
        move_elements(out->type, out->want, 0, out->got, 0, count);
    }
    return 0;
}
