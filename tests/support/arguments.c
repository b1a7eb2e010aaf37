#include "arguments.h"

#include <string.h>

static uint64_t spans_until_spoiled = SPOIL_NOTHING;

void spoil_after(uint64_t spans) {
    spans_until_spoiled = spans;
}

gpucoll_span offer(const char *name, gpucoll_span span) {
    if (spans_until_spoiled == SPOIL_NOTHING || spans_until_spoiled-- > 0) {
        return span;
    }
    expect_refusal(name);
    uint64_t how = pick(6);
    note(" (%s spoiled, way %" PRIu64 ")", name, how);
    bool has_memory = span.kind == 0 && span.count > 0 && width_of(span.type) > 1;
    if (how == 0 && has_memory) {
        span.data = NULL;
    } else if (how == 1 && has_memory) {
        span.count = (uint64_t)1 << 63;
    } else if (how == 2 && has_memory && !is_record(span.type)) {
        span.data = (char *)span.data + 1;
    } else if (how == 3 && has_memory) {
        span.type = GPUCOLL_BF16 + 1;
    } else {
        return how == 4 ? gpucoll_live(span, NULL) : gpucoll_slice(span, 1, span.count);
    }
    return span;
}

struct length fixed_length(uint64_t count) {
    return (struct length){.count = count, .live = count};
}

struct length pick_length_within(uint64_t count) {
    struct length length = fixed_length(count);
    length.is_live = !style.plain && one_in(3);
    if (length.is_live) {
        length.live = DRAW_FROM(0, count, count - (count > 0), draw(count), draw(count));
    }
    return length;
}

struct length pick_length(uint64_t n, unsigned inputs) {
    struct length length = pick_length_within(n);
    if (length.is_live) {
        length.count += PICK_FROM(0, 1, 37, n / 2, smaller(9 * n, 70000));
        length.live = draw(2) ? n : length.live;
        length.before_carrier = pick(inputs);
    }
    return length;
}

const uint64_t *live_count_of(uint64_t live) {
    return new_array("live", GPUCOLL_U64, 1, &live)->span.data;
}

gpucoll_span make_live(gpucoll_span span, struct length *length, uint64_t first) {
    if (!length->is_live) {
        return span;
    }
    bool carries = length->before_carrier-- == 0;
    if (!carries && !one_in(3)) {
        return span;
    }
    uint64_t live = first + length->live;
    if (!carries || length->live == length->count) {
        live = DRAW_FROM(live, live + 1, live + ((uint64_t)1 << 32), UINT64_MAX);
    } else if (length->live == 0) {
        live = draw(first + 1);
    }
    const uint64_t *count = live_count_of(live);
    note("=%" PRIu64, live);
    return gpucoll_live(span, count);
}

uint64_t index_at(const struct input *in, uint64_t i, uint64_t limit) {
    uint64_t index = value_at(in, i);
    if (index < limit) {
        return index;
    }
    if (index != convert(GPUCOLL_I64, NO_INDEX, in->type)) {
        expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
    }
    return NO_INDEX;
}

void read_elements(const struct input *in, uint64_t first, uint64_t count) {
    if (in->faulty && memchr(in->faulty + first, true, count)) {
        expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
    }
}

struct spread spread_out(const char *name, gpucoll_type type, const void *values, uint64_t count) {
    const gpucoll_type unit = is_record(type) ? GPUCOLL_U8 : type;
    const size_t width = width_of(type);
    const bool is_large = count * width > 1 << 24;
    struct spread spread = {.stride = width + (is_large ? 0 : PICK_FROM(1, 2, 7)) * width_of(unit)};
    const uint64_t bytes = count ? (count - 1) * spread.stride + width : 0;
    spread.whole = new_array(name, unit, bytes / width_of(unit), NULL);
    spread.span = gpucoll_strided(type, spread.whole->span.data, count, spread.stride);
    for (uint64_t i = 0; values && i < count; i++) {
        move_elements(type, spread_element(&spread, i), 0, values, i, 1);
    }
    note(" with stride %" PRIu64, spread.stride);
    return spread;
}

gpucoll_span table_of(const char *name, gpucoll_type type, const void *values, uint64_t count) {
    if (!style.plain && one_in(5)) {
        return spread_out(name, type, values, count).span;
    }
    struct array *table = new_array(name, type, count, values);
    bool reachable = place == ON_CPU || table->memory == DEVICE_MEMORY;
    if (!reachable || style.repeatable || !one_in(3)) {
        return table->span;
    }
    note(" as a texture");
    gpucoll_texture *texture = NULL;
    OK(gpucoll_texture_create(ctx, table->span, &texture));
    destroy_later(texture, NULL);
    return gpucoll_texture_span(texture);
}

static gpucoll_span as_slice(const char *name, const struct input *in, struct length *length) {
    uint64_t first = pick(20), count = length->count;
    struct array *whole = new_array(name, in->type, first + count + pick(20), NULL);
    move_elements(in->type, whole->want, first, in->values, 0, count);
    note(" sliced at %" PRIu64, first);
    return gpucoll_slice(make_live(whole->span, length, first), first, count);
}

static gpucoll_span as_map(const char *name, struct input *in, struct length *length) {
    gpucoll_op op = is_float(in->type) ? GPUCOLL_OP_NEG : GPUCOLL_OP_XOR;
    uint64_t key = pick_value(in->type);
    in->home = new_array(name, in->type, length->count, NULL);
    for (uint64_t i = 0; i < length->count; i++) {
        put(in->home, i, apply(in->type, value_at(in, i), op, key));
    }
    note(" mapped");
    return gpucoll_map(make_live(in->home->span, length, 0), op, is_float(in->type) ? NULL : &key);
}

static gpucoll_span as_cast(const char *name, struct input *in, struct length *length) {
    gpucoll_type wide = is_float(in->type) ? GPUCOLL_F64 : GPUCOLL_I64;
    in->home = new_array(name, wide, length->count, NULL);
    for (uint64_t i = 0; i < length->count; i++) {
        put(in->home, i, convert(in->type, value_at(in, i), wide));
    }
    note(" cast to %s", type_name(in->type));
    return make_live(gpucoll_cast(in->home->span, in->type), length, 0);
}

static gpucoll_span as_lookup(const char *name, const struct input *in, struct length *length) {
    uint64_t count = length->count, last = count - 1, back = UINT64_MAX;
    void *reversed = temporary(count, width_of(in->type));
    for (uint64_t i = 0; i < count; i++) {
        move_elements(in->type, reversed, last - i, in->values, i, 1);
    }
    gpucoll_span table = table_of(name, in->type, reversed, count);
    note(" looked up");
    gpucoll_span indices = gpucoll_counting(pick_index_type(), &last, &back, count);
    return gpucoll_lookup(table, make_live(indices, length, 0), (gpucoll_bounds)pick(4));
}

struct input input_of(const char *name, gpucoll_type type, void *values, struct length *length) {
    struct input in = {.type = type, .values = values};
    uint64_t form = style.plain ? 0 : pick(8);
    if (form == 1) {
        in.span = as_slice(name, &in, length);
    } else if (form == 2) {
        in.span = as_lookup(name, &in, length);
    } else if (form == 3 && !is_record(type) && !is_half(type)) {
        in.span = as_map(name, &in, length);
    } else if (form == 4 && !is_record(type)) {
        in.span = as_cast(name, &in, length);
    } else if (form == 5) {
        in.span = make_live(spread_out(name, type, values, length->count).span, length, 0);
    } else {
        in.home = new_array(name, type, length->count, values);
        in.span = make_live(in.home->span, length, 0);
    }
    in.span = offer(name, in.span);
    return in;
}

static struct input constant_record(const char *name, gpucoll_type type, struct length *length) {
    uint64_t record[2] = {pick(UINT64_MAX), pick(UINT64_MAX)};
    struct input in = {.type = type, .values = temporary(length->count, width_of(type))};
    for (uint64_t i = 0; i < length->count; i++) {
        move_elements(type, in.values, i, record, 0, 1);
    }
    note(" %s=constant record%zu[%" PRIu64 "]", name, width_of(type), length->count);
    in.span = offer(name, make_live(gpucoll_constant(type, record, length->count), length, 0));
    return in;
}

struct input any_input(const char *name, gpucoll_type type, struct length *length, bool may_fault) {
    if (!style.plain && !is_record(type) && one_in(2)) {
        return random_chain(name, type, length, may_fault);
    }
    if (!style.plain && is_record(type) && width_of(type) <= 16 && one_in(4)) {
        return constant_record(name, type, length);
    }
    return input_of(name, type, draw_elements(type, length->count), length);
}

struct input absent_input(uint64_t count, uint64_t first, uint64_t step) {
    uint64_t *values = temporary(count, sizeof *values);
    for (uint64_t i = 0; i < count; i++) {
        values[i] = first + i * step;
    }
    return (struct input){.type = GPUCOLL_U64, .values = values};
}

struct input index_input(const char *name, struct length *length, uint64_t limit) {
    gpucoll_type type = pick_index_type();
    if (style.plain || !one_in(10)) {
        return input_of(name, type, draw_indices(type, length->count, limit), length);
    }
    uint64_t first = PICK_FROM(0, pick(limit)), step = pick(3);
    struct input in = absent_input(length->count, first, step);
    note(" %s=%s[%" PRIu64 "] from %" PRIu64 " by %" PRIu64, name, type_name(type), length->count,
         first, step);
    in.span = step ? gpucoll_counting(type, &first, &step, length->count)
                   : gpucoll_constant(type, &first, length->count);
    in.span = offer(name, make_live(in.span, length, 0));
    return in;
}

gpucoll_span bitset_of(const struct input *flags, uint64_t count) {
    uint8_t *bytes = temporary(count / 8 + 1, 1);
    for (uint64_t i = 0; i < count; i++) {
        bytes[i / 8] |= (uint8_t)(flag_at(flags, i) << i % 8);
    }
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, count, &set));
    OK(gpucoll_bitset_import(set, gpucoll_array(GPUCOLL_U8, bytes, count / 8 + 1), 0));
    destroy_later(NULL, set);
    return gpucoll_bitset_flags(set);
}

struct input flag_input(const char *name, struct length *length) {
    gpucoll_type type = one_in(2) ? GPUCOLL_U8 : pick_number_type();
    struct input in = {.type = type, .values = draw_flags(type, length->count)};
    if (style.plain || style.repeatable || !one_in(5)) {
        return input_of(name, type, in.values, length);
    }
    note(" %s=bitset[%" PRIu64 "]", name, length->count);
    in.span = offer(name, make_live(bitset_of(&in, length->count), length, 0));
    return in;
}

struct array *exact_output(const char *name, gpucoll_type type, uint64_t count) {
    struct array *out = new_array(name, type, count, NULL);
    if (!style.plain && one_in(10)) {
        out->span = gpucoll_live(out->span, live_count_of(0));
    }
    out->span = offer(name, out->span);
    return out;
}

struct array *output(const char *name, gpucoll_type type, uint64_t count) {
    return exact_output(name, type, count + PICK_FROM(0, 0, 1, 9));
}

struct array *optional_output(const char *name, gpucoll_type type, uint64_t count) {
    return one_in(3) ? absent_array(type, count) : output(name, type, count);
}

struct array *output_over(const struct input *in, gpucoll_type type, uint64_t count) {
    struct array *home = in->home;
    if (!home || width_of(home->type) != width_of(type) || !one_in(3)) {
        return output("out", type, count);
    }
    note(" in place");
    home->type = type;
    home->span = gpucoll_array(type, home->span.data, home->count);
    return home;
}

struct array *live_output(gpucoll_type type, uint64_t n, uint64_t *room) {
    struct length length = pick_length(n, 1);
    struct array *out = new_array("out", type, length.count, NULL);
    out->span = offer("out", make_live(out->span, &length, 0));
    *room = length.live;
    return out;
}

struct array *count_output(bool optional) {
    return optional && one_in(4) ? absent_array(GPUCOLL_U64, 1)
                                 : new_array("count", GPUCOLL_U64, 1, NULL);
}
