#include "../support/segments.h"
#include "trials.h"

#include <math.h>
#include <stdlib.h>

struct entry {
    uint64_t key, place;
};

/* An unsigned number that orders as the key does. */
static uint64_t rank_of(gpucoll_type type, uint64_t key) {
    if (!is_float(type)) {
        return key ^ (uint64_t)is_signed(type) << 63;
    }
    const double number = to_double(type, key);
    const uint64_t bits = from_double(GPUCOLL_F64, number == 0 ? 0 : number);
    return isnan(number) ? UINT64_MAX : number < 0 ? ~bits : bits | (uint64_t)1 << 63;
}

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return (a->place > b->place) - (a->place < b->place);
}

static struct entry *entries_of(gpucoll_type type, const void *keys, uint64_t count,
                                gpucoll_order order) {
    struct entry *entries = temporary(count, sizeof *entries);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t rank = rank_of(type, load(type, keys, i));
        entries[i] = (struct entry){order == GPUCOLL_DESCENDING ? ~rank : rank, i};
    }
    return entries;
}

static void sort_entries(struct entry *entries, uint64_t begin, uint64_t end) {
    qsort(entries + begin, end - begin, sizeof *entries, compare_entries);
}

static void *draw_keys(gpucoll_type type, uint64_t count) {
    void *keys = !is_index(type) || draw(2)
                     ? draw_elements(type, count)
                     : draw_indices(type, count, DRAW_FROM(3, 1000, count + 1, 1 << 30));
    /* A radix sort skips the bytes in which all keys agree, so any of them may. */
    uint64_t fixed = 0, common = draw_value(type);
    for (int byte = draw(2) ? 8 : 0; byte < 8; byte++) {
        fixed |= draw(2) * 0xFF << 8 * byte;
    }
    for (uint64_t i = 0; fixed && i < count; i++) {
        store(type, keys, i, (load(type, keys, i) & ~fixed) | (common & fixed));
    }
    return keys;
}

/* The arguments of a sort or a top. */
struct ordering {
    struct length length;
    struct input keys;
    struct segments segments;
    gpucoll_order order;
    struct array *values, *places;
};

static struct ordering pick_keys(uint64_t n) {
    struct ordering made = {.length = pick_length(n, 1), .order = (gpucoll_order)pick(2)};
    const gpucoll_type type = one_in(2) ? pick_wide_type() : pick_number_type();
    note(" order%d", made.order);
    made.keys = one_in(4)
                    ? any_input("keys", type, &made.length, true)
                    : input_of("keys", type, draw_keys(type, made.length.count), &made.length);
    return made;
}

static void pick_outputs(struct ordering *o, const char *values, const char *places,
                         uint64_t count) {
    o->values = optional_output(values, o->keys.type, count);
    o->places = (is_given(o->values) ? optional_output : output)(places, pick_index_type(), count);
}

#define ALL_KEYS UINT64_MAX

/* Compares the first k of each segment, or ALL_KEYS in their places. */
static void verify_order(const struct ordering *o, uint64_t k) {
    const gpucoll_type type = o->keys.type;
    const uint64_t room = k == ALL_KEYS ? o->length.count : o->segments.count * k;
    sound_segments(&o->segments, o->values, room);
    const uint64_t sound = sound_segments(&o->segments, o->places, room);
    struct entry *entries = entries_of(type, o->keys.values, o->length.live, o->order);
    for (uint64_t s = 0; s < sound; s++) {
        const uint64_t begin = segment_start(&o->segments, s);
        const uint64_t end = segment_start(&o->segments, s + 1);
        const uint64_t first = k == ALL_KEYS ? begin : s * k;
        sort_entries(entries, begin, end);
        for (uint64_t i = 0; i < (k == ALL_KEYS ? end - begin : k); i++) {
            const uint64_t at = begin + i < end ? entries[begin + i].place : NO_INDEX;
            put(o->values, first + i, at == NO_INDEX ? 0 : value_at(&o->keys, at));
            put(o->places, first + i, at);
        }
    }
    read_elements(&o->keys, 0, o->length.live);
    /* An iterator may change a NaN's bits, but nothing else may. */
    if (style.plain) {
        o->values->type = GPUCOLL_RECORD(width_of(type));
    }
    VERIFY();
    o->values->type = type;
}

static void try_sort(uint64_t n) {
    struct ordering o = pick_keys(n);
    o.order = GPUCOLL_ASCENDING;
    o.segments = whole_segment(&o.length);
    pick_outputs(&o, "sorted", "order", o.length.count);
    CALL(gpucoll_sort(ctx, o.keys.span, o.values->span, o.places->span));
    verify_order(&o, ALL_KEYS);
}
TRIAL(sort, no, 0)

static void check_sort_segments(struct ordering *o) {
    pick_outputs(o, "sorted", "places", o->length.count);
    CALL(gpucoll_sort_segments(ctx, o->keys.span, o->segments.offsets.span, o->order,
                               o->values->span, o->places->span));
    verify_order(o, ALL_KEYS);
}

static void try_sort_segments(uint64_t n) {
    struct ordering o = pick_keys(n);
    o.segments = optional_segments(&o.length, pick_segment_count(n));
    check_sort_segments(&o);
}
TRIAL(sort_segments, no, 0)

static void check_top(struct ordering *o, uint64_t k) {
    note(" k %" PRIu64, k);
    pick_outputs(o, "values", "places", o->segments.count * k);
    CALL(gpucoll_top(ctx, o->keys.span, o->segments.offsets.span, k, o->order, o->values->span,
                     o->places->span));
    verify_order(o, k);
}

static void try_top(uint64_t n) {
    struct ordering o = pick_keys(n);
    const uint64_t k =
        PICK_FROM(1, 1, 2, 8, 1 + pick(40), 1 + pick(200), 1023 + pick(3), 1 + pick(4200));
    o.segments = optional_segments(&o.length, smaller(pick_segment_count(n), (n + 30000) / k));
    check_top(&o, k);
}
TRIAL(top, no, 0)

void check_order_of(gpucoll_type type, void *keys, uint64_t *offsets, uint64_t segments,
                    uint64_t k) {
    struct length bounds = fixed_length(segments + 1);
    struct ordering o = {.length = fixed_length(offsets[segments]),
                         .order = (gpucoll_order)pick(2)};
    style.plain = true;
    o.keys = input_of("keys", type, keys, &o.length);
    o.segments = (struct segments){input_of("offsets", GPUCOLL_U64, offsets, &bounds), segments,
                                   segments, false};
    k ? check_top(&o, k) : check_sort_segments(&o);
    style.plain = false;
}

/* How many entries lie below this one. */
static uint64_t count_below(const struct entry *entries, uint64_t count, struct entry bound) {
    uint64_t low = 0, high = count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (compare_entries(&entries[middle], &bound) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static uint64_t answer(const struct entry *entries, uint64_t count, uint64_t key, bool bounds,
                       gpucoll_side side) {
    const uint64_t below =
        count_below(entries, count, (struct entry){key, side == GPUCOLL_LEFT ? 0 : NO_INDEX});
    return bounds || (below < count && entries[below].key == key) ? below : NO_INDEX;
}

static void check_search(uint64_t n, bool bounds) {
    struct length rows = pick_length(PICK_FROM(pick(40), n / 7, n), 1), length = pick_length(n, 1);
    gpucoll_type type = one_in(2) ? pick_index_type() : pick_number_type();
    void *keys = draw_keys(type, rows.count), *asked = draw_keys(type, length.count);
    void *unsorted = temporary(rows.live, width_of(type));
    struct entry *entries = entries_of(type, keys, rows.live, GPUCOLL_ASCENDING);
    sort_entries(entries, 0, rows.live);
    move_elements(type, unsorted, 0, keys, 0, rows.live);
    for (uint64_t i = 0; i < rows.live; i++) {
        move_elements(type, keys, i, unsorted, entries[i].place, 1);
    }
    for (uint64_t i = 0; rows.count && i < length.count; i++) {
        if (draw(4)) {
            store(type, asked, i, load(type, keys, draw(rows.count)) + (draw(8) == 0));
        }
    }
    struct input sorted = input_of("sorted", type, keys, &rows);
    struct input queries = input_of("queries", type, asked, &length);
    struct array *out = output("out", pick_index_type(), length.count);
    const gpucoll_side side = bounds && one_in(2) ? GPUCOLL_RIGHT : GPUCOLL_LEFT;
    if (bounds) {
        CALL(gpucoll_search_bound(ctx, sorted.span, queries.span, side, out->span));
    } else {
        CALL(gpucoll_search(ctx, sorted.span, queries.span, out->span));
    }
    for (uint64_t i = 0; i < length.live; i++) {
        put(out, i, answer(entries, rows.live, rank_of(type, value_at(&queries, i)), bounds, side));
    }
    VERIFY();
}

static void try_search(uint64_t n) {
    check_search(n, false);
}
TRIAL(search, no, 0)

static void try_search_bound(uint64_t n) {
    check_search(n, true);
}
TRIAL(search_bound, no, 0)

static void check_row_search(uint64_t n, bool bounds) {
    const uint64_t rows = PICK_FROM(1, 2, 1 + pick(40), n / 5 + 1), width = pick(n / rows + 2);
    const uint64_t asked = n / rows;
    struct length all = fixed_length(rows * width), length = pick_length_within(rows * asked);
    const gpucoll_type type = pick_number_type();
    const void *unsorted = draw_keys(type, all.count);
    void *keys = temporary(all.count, width_of(type)), *sought = draw_keys(type, length.count);
    struct entry *entries = entries_of(type, unsorted, all.count, GPUCOLL_ASCENDING);
    for (uint64_t row = 0; row < rows; row++) {
        sort_entries(entries, row * width, (row + 1) * width);
    }
    for (uint64_t i = 0; i < all.count; i++) {
        move_elements(type, keys, i, unsorted, entries[i].place, 1);
    }
    for (uint64_t i = 0; width && i < length.count; i++) {
        if (draw(4)) {
            move_elements(type, sought, i, keys, i / asked * width + draw(width), 1);
        }
    }
    struct input sorted = input_of("sorted", type, keys, &all);
    struct input queries = input_of("queries", type, sought, &length);
    struct array *out = output("out", pick_index_type(), length.count);
    const gpucoll_side side = bounds && one_in(2) ? GPUCOLL_RIGHT : GPUCOLL_LEFT;
    if (bounds) {
        CALL(gpucoll_search_bound_rows(ctx, sorted.span, queries.span, rows, side, out->span));
    } else {
        CALL(gpucoll_search_rows(ctx, sorted.span, queries.span, rows, out->span));
    }
    for (uint64_t i = 0; i < length.live; i++) {
        put(out, i,
            answer(entries + i / asked * width, width, rank_of(type, value_at(&queries, i)), bounds,
                   side));
    }
    VERIFY();
}

static void try_search_rows(uint64_t n) {
    check_row_search(n, false);
}
TRIAL(search_rows, no, 0)

static void try_search_bound_rows(uint64_t n) {
    check_row_search(n, true);
}
TRIAL(search_bound_rows, no, 0)

static void try_partition(uint64_t n) {
    struct length length = pick_length(n, 1);
    const uint64_t limit = PICK_FROM(pick(3), 64, pick(1000), n, 3 * n);
    const struct input bins = index_input("bins", &length, limit);
    struct array *order = optional_output("order", pick_index_type(), length.count);
    struct array *places = optional_output("places", pick_index_type(), length.count);
    struct array *offsets = exact_output("offsets", pick_index_type(), limit + 1);
    CALL(gpucoll_partition(ctx, bins.span, order->span, places->span, offsets->span));
    uint64_t *next = temporary(limit + 1, sizeof *next);
    for (uint64_t i = 0; i < length.live; i++) {
        const uint64_t bin = index_at(&bins, i, limit);
        next[bin + 1] += bin != NO_INDEX;
    }
    for (uint64_t bin = 0; bin <= limit; bin++) {
        next[bin] += bin ? next[bin - 1] : 0;
        put(offsets, bin, next[bin]);
    }
    for (uint64_t i = 0; i < length.live; i++) {
        const uint64_t bin = index_at(&bins, i, limit);
        put(places, i, bin == NO_INDEX ? NO_INDEX : next[bin]);
        if (bin != NO_INDEX) {
            put(order, next[bin]++, i);
        }
    }
    VERIFY();
}
TRIAL(partition, no, VAST)
