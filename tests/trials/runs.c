#include "vectors.h"

/* An optional output that is written up to the call's count. */
static struct array *counted_output(const char *name, gpucoll_type type, uint64_t needed) {
    const uint64_t room = pick_room(needed);
    return one_in(4) ? absent_array(type, 0) : exact_output(name, type, room);
}

/* Whether the output has this place, with the fault if it should have. */
static bool reaches(const struct array *out, uint64_t at) {
    if (is_given(out) && at >= out->count) {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
    }
    return at < out->count;
}

static bool starts_run(const struct input *in, uint64_t i) {
    return i == 0 || !(same_element(in->type, in->values, i, in->values, i - 1) ||
                       (is_float(in->type) && to_double(in->type, value_at(in, i)) ==
                                                  to_double(in->type, value_at(in, i - 1))));
}

/* Neighbouring runs may differ in one bit alone, which for a float may be the sign of a zero. */
static void *draw_runs(gpucoll_type type, uint64_t count) {
    const uint64_t mean = DRAW_FROM(1, 2, 8, 100, 3000, count), width = width_of(type);
    unsigned char *elements = draw_elements(type, count);
    for (uint64_t i = 1; i < count; i++) {
        const bool goes_on = draw(mean) != 0;
        if (goes_on || draw(2)) {
            move_elements(type, elements, i, elements, i - 1, 1);
            elements[i * width + DRAW_FROM(width - 1, draw(width))] ^= goes_on ? 0 : 0x80;
        }
    }
    return elements;
}

static void try_runs(uint64_t n) {
    struct length length = pick_length(n, 1);
    const gpucoll_type type = pick_type(length.count);
    struct input in = one_in(4) ? any_input("in", type, &length, true)
                                : input_of("in", type, draw_runs(type, length.count), &length);
    uint64_t runs = 0;
    for (uint64_t i = 0; i < length.live; i++) {
        runs += starts_run(&in, i);
    }
    struct array *heads = counted_output("heads", type, runs);
    struct array *offsets = counted_output("offsets", pick_index_type(), runs + 1);
    struct array *owners = optional_output("owners", pick_index_type(), length.count);
    struct array *count = count_output(true);
    CALL(gpucoll_runs(ctx, in.span, heads->span, offsets->span, owners->span, count->span.data));
    read_elements(&in, 0, length.live);
    for (uint64_t i = 0, run = 0; i <= length.live; i++) {
        const bool ends = i == length.live, starts = !ends && starts_run(&in, i);
        if (starts && reaches(heads, run)) {
            move_elements(type, heads->want, run, in.values, i, 1);
        }
        if ((starts || ends) && reaches(offsets, run)) {
            put(offsets, run, i);
        }
        run += starts;
        if (!ends) {
            put(owners, i, run - 1);
        }
    }
    put(count, 0, runs);
    VERIFY();
}
TRIAL(runs, no, 0)

static void try_repeat(uint64_t n) {
    struct length length = pick_length(PICK_FROM(n, n, n / 20, pick(5)), 1);
    const uint64_t places = PICK_FROM(n / 50, n, 3 * n + 40) * (length.live > 0);
    const gpucoll_type type = pick_index_type(), rank_type = pick_index_type();
    uint64_t *lengths = temporary(length.count, sizeof *lengths);
    move_elements(GPUCOLL_U64, lengths, 0, draw_lengths(length.live, places), 0, length.live);
    struct input sizes =
        one_in(6)
            ? any_input("sizes", type, &length, true)
            : input_of("sizes", type, draw_sizes(type, lengths, length.count, false), &length);
    struct array *owners = counted_output("owners", pick_index_type(), places);
    struct array *ranks = counted_output("ranks", rank_type, places);
    struct array *count = count_output(true);
    CALL(gpucoll_repeat(ctx, sizes.span, owners->span, ranks->span, count->span.data));
    read_elements(&sizes, 0, length.live);
    uint64_t total = 0;
    for (uint64_t i = 0, size; i < length.live; i++) {
        if (!size_at(&sizes, i, &size)) {
            continue;
        }
        for (uint64_t rank = 0; rank < size && reaches(owners, total + rank); rank++) {
            put(owners, total + rank, i);
        }
        for (uint64_t rank = 0; rank < size && reaches(ranks, total + rank); rank++) {
            put(ranks, total + rank, rank);
        }
        total = saturating_add(total, size);
    }
    put(count, 0, total);
    VERIFY();
}
TRIAL(repeat, no, 0)
