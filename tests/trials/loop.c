/* Each way in which a body uses a span, on any arguments. tests/bodies/ tries the language. */
#include "trials.h"

/* An array or a strided span that the loop writes. */
static struct spread written(const char *name, gpucoll_type type, const void *values,
                             uint64_t count) {
    struct spread out;
    if (!style.plain && one_in(3)) {
        out = spread_out(name, type, values, count);
    } else {
        out.whole = new_array(name, type, count, values);
        out.span = out.whole->span;
        out.stride = width_of(type);
    }
    out.span = offer(name, out.span);
    return out;
}

static void assign(const struct spread *out, uint64_t i, gpucoll_type from, uint64_t value) {
    const gpucoll_type work = is_half(from) ? GPUCOLL_F32 : from;
    const gpucoll_type to = out->span.type;
    store(to, spread_element(out, i), 0, convert(work, convert(from, value, work), to));
}

/* Rare flags make the GPU load the other columns late. */
static struct input some_flags(struct length *length) {
    uint8_t *flags = draw_flags(GPUCOLL_U8, length->count);
    const uint64_t rarity = DRAW_FROM(1, 1, 50);
    for (uint64_t i = 0; i < length->count; i++) {
        flags[i] = draw(rarity) ? 0 : flags[i];
    }
    return input_of("flags", GPUCOLL_U8, flags, length);
}

static void try_loop_over_elements(uint64_t n) {
    struct length length = pick_length(n, 2);
    const bool always = one_in(2);
    length.before_carrier = always ? 0 : length.before_carrier;
    const struct input in = any_input("in", pick_number_type(), &length, true);
    const struct input flags = always ? in : some_flags(&length);
    const struct spread out = written("out", pick_number_type(), NULL, length.count + pick(2));
    const gpucoll_binding names[] = {{"in", in.span}, {"flags", flags.span}, {"out", out.span}};
    const char *body = always ? "out[i] = in[i]" : "if (flags[i]) out[i] = in[i]";
    CALL(gpucoll_for_each(ctx, length.count, body, names, COUNT_OF(names)));
    for (uint64_t i = 0; i < length.live; i++) {
        if (always || flag_at(&flags, i)) {
            read_elements(&in, i, 1);
            assign(&out, i, in.type, value_at(&in, i));
        }
    }
    VERIFY();
}
TRIAL(loop_over_elements, no, VAST)

static void try_loop_that_gathers(uint64_t n) {
    struct length length = pick_length(n, 2);
    struct length rows = fixed_length(PICK_FROM(pick(3), pick(300), n));
    const struct input table = any_input("table", pick_number_type(), &rows, true);
    const struct input at = index_input("at", &length, rows.count);
    const struct input flags = some_flags(&length);
    const struct spread out = written("out", pick_number_type(), NULL, length.count);
    const gpucoll_binding names[] = {
        {"table", table.span}, {"at", at.span}, {"flags", flags.span}, {"out", out.span}};
    CALL(gpucoll_for_each(ctx, length.count, "if (flags[i]) out[i] = table[at[i]]", names,
                          COUNT_OF(names)));
    for (uint64_t i = 0; i < length.live; i++) {
        const uint64_t row = value_at(&at, i);
        if (flag_at(&flags, i)) {
            row < rows.count ? read_elements(&table, row, 1)
                             : expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
            assign(&out, i, table.type, row < rows.count ? value_at(&table, row) : 0);
        }
    }
    VERIFY();
}
TRIAL(loop_that_gathers, no, 0)

static void try_loop_that_scatters(uint64_t n) {
    struct length length = pick_length(n, 2);
    const uint64_t rows = PICK_FROM(pick(3), pick(300), n);
    const struct input at = index_input("at", &length, rows);
    const struct input flags = some_flags(&length);
    const struct spread out = written("out", pick_number_type(), NULL, rows);
    const gpucoll_binding names[] = {{"at", at.span}, {"flags", flags.span}, {"out", out.span}};
    CALL(gpucoll_for_each(ctx, length.count, "if (flags[i]) out[at[i]] = (int)at[i] * 3", names,
                          COUNT_OF(names)));
    for (uint64_t i = 0; i < length.live; i++) {
        const uint64_t row = flag_at(&flags, i) ? index_at(&at, i, rows) : NO_INDEX;
        if (row != NO_INDEX) {
            assign(&out, row, GPUCOLL_I32, row * 3);
        }
    }
    VERIFY();
}
TRIAL(loop_that_scatters, no, 0)

static void update(const struct spread *total, uint64_t i, gpucoll_op op, uint64_t term) {
    const gpucoll_type type = total->span.type;
    void *element = spread_element(total, i);
    store(type, element, 0, apply(type, load(type, element, 0), op, term));
}

static void try_loop_with_totals(uint64_t n) {
    static const char *const bodies[] = {
        [GPUCOLL_OP_ADD] = "if (flags[i]) { all += in[i]; by[at[i]] += in[i]; }",
        [GPUCOLL_OP_SUB] = "if (flags[i]) { all -= in[i]; by[at[i]] -= in[i]; }",
        [GPUCOLL_OP_MIN] =
            "if (flags[i]) { all = min(all, in[i]); by[at[i]] = min(in[i], by[at[i]]); }",
        [GPUCOLL_OP_MAX] =
            "if (flags[i]) { all = max(in[i], all); by[at[i]] = max(by[at[i]], in[i]); }"};
    struct length length = pick_length(n, 3);
    const gpucoll_type type = pick_wide_type();
    const gpucoll_op op =
        (gpucoll_op)PICK_FROM(GPUCOLL_OP_ADD, GPUCOLL_OP_SUB, GPUCOLL_OP_MIN, GPUCOLL_OP_MAX);
    const gpucoll_op kind = op == GPUCOLL_OP_SUB ? GPUCOLL_OP_ADD : op;
    const uint64_t rows = PICK_FROM(pick(3), 6, pick(300), 2000, n);
    note(" op%d", op);
    const struct input in =
        input_of("in", type, draw_operands(type, kind, true, length.count), &length);
    const struct input at = index_input("at", &length, rows);
    const struct input flags = some_flags(&length);
    const struct spread all = written("all", type, draw_operands(type, kind, true, 1), 1);
    const struct spread by = written("by", type, draw_operands(type, kind, true, rows), rows);
    all.whole->either_zero = by.whole->either_zero = kind != GPUCOLL_OP_ADD;
    const gpucoll_binding names[] = {{"in", in.span},
                                     {"at", at.span},
                                     {"flags", flags.span},
                                     {"all", all.span},
                                     {"by", by.span}};
    CALL(gpucoll_for_each(ctx, length.count, bodies[op], names, COUNT_OF(names)));
    for (uint64_t i = 0; i < length.live; i++) {
        if (!flag_at(&flags, i)) {
            continue;
        }
        const uint64_t row = index_at(&at, i, rows);
        update(&all, 0, op, value_at(&in, i));
        if (row != NO_INDEX) {
            update(&by, row, op, value_at(&in, i));
        }
    }
    VERIFY();
}
TRIAL(loop_with_totals, no, VAST)
