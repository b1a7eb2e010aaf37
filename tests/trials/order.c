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

static struct entry *sorted_entries(gpucoll_type type, const void *keys, uint64_t count) {
    struct entry *entries = temporary(count, sizeof *entries);
    for (uint64_t i = 0; i < count; i++) {
        entries[i] = (struct entry){rank_of(type, load(type, keys, i)), i};
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    return entries;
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

static void try_sort(uint64_t n) {
    struct length length = pick_length(n, 1);
    gpucoll_type type = pick_index_type();
    struct input keys = one_in(4) ? any_input("keys", type, &length, true)
                                  : input_of("keys", type, draw_keys(type, length.count), &length);
    struct array *sorted = optional_output("sorted", type, length.count);
    struct array *order =
        (is_given(sorted) ? optional_output : output)("order", pick_index_type(), length.count);
    CALL(gpucoll_sort(ctx, keys.span, sorted->span, order->span));
    read_elements(&keys, 0, length.live);
    const struct entry *entries = sorted_entries(type, keys.values, length.live);
    for (uint64_t i = 0; i < length.live; i++) {
        put(sorted, i, value_at(&keys, entries[i].place));
        put(order, i, entries[i].place);
    }
    VERIFY();
}
TRIAL(sort, no, 0)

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

static void check_search(uint64_t n, bool bounds) {
    struct length rows = pick_length(PICK_FROM(pick(40), n / 7, n), 1), length = pick_length(n, 1);
    gpucoll_type type = one_in(2) ? pick_index_type() : pick_number_type();
    void *keys = draw_keys(type, rows.count), *asked = draw_keys(type, length.count);
    void *unsorted = temporary(rows.live, width_of(type));
    const struct entry *entries = sorted_entries(type, keys, rows.live);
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
        const uint64_t key = rank_of(type, value_at(&queries, i));
        const uint64_t below = count_below(
            entries, rows.live, (struct entry){key, side == GPUCOLL_LEFT ? 0 : NO_INDEX});
        put(out, i, bounds || (below < rows.live && entries[below].key == key) ? below : NO_INDEX);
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
