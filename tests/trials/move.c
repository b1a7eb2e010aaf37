#include "trials.h"

static void try_copy(uint64_t n) {
    struct length length = pick_length(n, 1);
    gpucoll_type type = pick_type(length.count);
    struct input in = any_input("in", type, &length, true);
    struct array *out = output_over(&in, type, length.count);
    CALL(gpucoll_copy(ctx, in.span, out->span));
    read_elements(&in, 0, length.live);
    move_elements(type, out->want, 0, in.values, 0, length.live);
    VERIFY();
}
TRIAL(copy, no, VAST)

static void try_copy_to_strided(uint64_t n) {
    struct length length = pick_length(n, 1);
    gpucoll_type type = pick_type(length.count);
    struct input in = any_input("in", type, &length, true);
    const struct spread out = spread_out("out", type, NULL, length.count + pick(2));
    const gpucoll_span target = offer("out", out.span);
    CALL(gpucoll_copy(ctx, in.span, target));
    read_elements(&in, 0, length.live);
    for (uint64_t i = 0; i < length.live; i++) {
        move_elements(type, spread_element(&out, i), 0, in.values, i, 1);
    }
    VERIFY();
}
TRIAL(copy_to_strided, no, 0)

static void *draw_right_operands(gpucoll_type type, gpucoll_op op, uint64_t count) {
    void *operands = draw_elements(type, count);
    bool faultless = draw(2);
    for (uint64_t i = 0; faultless && i < count; i++) {
        if (!takes_operand(type, op, load(type, operands, i))) {
            store(type, operands, i, 1 + draw(8 * width_of(type) - 1));
        }
    }
    return operands;
}

void check_zip(gpucoll_type type, gpucoll_op op, uint64_t n) {
    note(" op%d", op);
    bool one_b = one_in(4);
    struct length length = pick_length(n, one_b ? 1 : 2);
    struct length single = one_b ? pick_length_within(1) : fixed_length(1);
    struct length *b_length = one_b ? &single : &length;
    struct input a = any_input("a", type, &length, single.live && !single.is_live);
    struct input b = input_of("b", type, draw_right_operands(type, op, b_length->count), b_length);
    gpucoll_type result = is_comparison(op) ? GPUCOLL_U8 : type;
    struct array *out = output_over(one_b || one_in(2) ? &a : &b, result, length.count);
    out->either_zero = op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX;
    CALL(gpucoll_zip(ctx, a.span, op, b.span, out->span));
    uint64_t live = single.live ? length.live : 0;
    if (!single.is_live) {
        read_elements(&a, 0, live);
    }
    for (uint64_t i = 0; i < live; i++) {
        uint64_t operand = value_at(&b, one_b ? 0 : i);
        if (!takes_operand(type, op, operand)) {
            expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
        }
        put(out, i, apply(type, value_at(&a, i), op, operand));
    }
    VERIFY();
}

static void try_zip(uint64_t n) {
    gpucoll_type type = pick_arithmetic_type();
    check_zip(type, pick_op(type, GPUCOLL_OP_GE), n);
}
TRIAL(zip, no, 0)

static void check_gather(gpucoll_type type, uint64_t rows, const struct input *indices,
                         const struct length *length) {
    gpucoll_bounds bounds = (gpucoll_bounds)pick(4);
    note(" bounds%d", bounds);
    const void *values = draw_elements(type, rows), *zero = temporary(1, width_of(type));
    gpucoll_span table = offer("table", table_of("table", type, values, rows));
    struct array *out = output("out", type, length->count);
    CALL(gpucoll_gather(ctx, table, indices->span, bounds, out->span));
    read_elements(indices, 0, length->live);
    for (uint64_t i = 0; i < length->live; i++) {
        uint64_t at = bounded(indices->type, value_at(indices, i), rows, bounds);
        if (at == NO_INDEX && bounds != GPUCOLL_BOUNDS_ZERO) {
            expect_fault(GPUCOLL_ERROR_OUT_OF_RANGE);
        }
        move_elements(type, out->want, i, at == NO_INDEX ? zero : values, at == NO_INDEX ? 0 : at,
                      1);
    }
    VERIFY();
}

static void try_gather(uint64_t n) {
    struct length length = pick_length(n, 1);
    uint64_t rows = PICK_FROM(pick(3), pick(300), n, n, 2 * n + 5);
    gpucoll_type type = pick_type(larger(rows, length.count));
    struct input indices = one_in(4) ? any_input("indices", pick_index_type(), &length, true)
                                     : index_input("indices", &length, rows);
    check_gather(type, rows, &indices, &length);
}
TRIAL(gather, no, 0)

/* Even over the table, but for a crowd in one place and some that lie outside. */
static void *scattered_indices(gpucoll_type type, uint64_t count, uint64_t rows) {
    void *indices = temporary(count, width_of(type));
    uint64_t crowd = pick(count / 4), odds = PICK_FROM(200, 5000, UINT64_MAX);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t outside = DRAW_FROM(rows, NO_INDEX, draw_value(type), (1ULL << 32) + 1);
        store(type, indices, i, i < crowd ? rows / 2 + i % 7 : draw(odds) ? draw(rows) : outside);
    }
    return indices;
}

static struct input scattered_input(struct length *length, uint64_t rows) {
    struct input indices = {.type = pick_index_type()};
    indices.values = scattered_indices(indices.type, length->count, rows);
    gpucoll_span array = new_array("indices", indices.type, length->count, indices.values)->span;
    indices.span = offer("indices", make_live(array, length, 0));
    return indices;
}

void check_scattered_gather(uint64_t table_bytes, uint64_t n) {
    struct length length = pick_length(n, 1);
    gpucoll_type type = pick_wide_type();
    uint64_t rows = table_bytes / width_of(type);
    struct input indices = scattered_input(&length, rows);
    check_gather(type, rows, &indices, &length);
}

/* On a GPU whose L2 holds less than half of the table, this goes by slices. */
static void try_scattered_gather(uint64_t n) {
    check_scattered_gather(8 * n, n);
}
TRIAL(scattered_gather, no, 0)

static void check_scatter(gpucoll_type type, uint64_t places, struct input indices,
                          struct length length) {
    struct input in = any_input("in", type, &length, false);
    struct array *out = exact_output("out", type, places);
    CALL(gpucoll_scatter(ctx, in.span, indices.span, out->span));
    bool *written = temporary(places, sizeof *written);
    for (uint64_t i = 0; i < length.live; i++) {
        uint64_t at = index_at(&indices, i, places);
        if (at == NO_INDEX || (written[at] && !same_element(type, out->got, at, in.values, i))) {
            continue;
        }
        written[at] = true;
        move_elements(type, out->want, at, in.values, i, 1);
    }
    VERIFY();
}

static void try_scatter(uint64_t n) {
    struct length length = pick_length(n, 2);
    uint64_t places = PICK_FROM(pick(40), n, n, 2 * n + 5);
    gpucoll_type type = pick_type(larger(places, length.count));
    struct input indices = index_input("indices", &length, places);
    check_scatter(type, places, indices, length);
}
TRIAL(scatter, no, 0)

/* At times they are all the same, and given as a constant. */
static struct input updates_input(gpucoll_type type, gpucoll_op op, struct length *length) {
    void *values = draw_operands(type, op, is_float(type), length->count);
    if (style.plain || !one_in(4)) {
        return input_of("in", type, values, length);
    }
    const uint64_t value = is_float(type) ? from_double(type, -1) : pick_value(type);
    for (uint64_t i = 0; i < length->count; i++) {
        store(type, values, i, value);
    }
    const gpucoll_span constant = gpucoll_constant(type, &value, length->count);
    return (struct input){
        .span = offer("in", make_live(constant, length, 0)), .type = type, .values = values};
}

static void check_updates(gpucoll_type type, gpucoll_op op, uint64_t places, struct input indices,
                          struct length length) {
    note(" op%d", op);
    struct input in = updates_input(type, op, &length);
    struct array *out = exact_output("out", type, places);
    move_elements(type, out->want, 0, draw_operands(type, op, is_float(type), places), 0, places);
    out->either_zero = op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX;
    CALL(gpucoll_scatter_reduce(ctx, in.span, indices.span, op, out->span));
    for (uint64_t i = 0; i < length.live; i++) {
        uint64_t at = index_at(&indices, i, places);
        if (at != NO_INDEX) {
            put(out, at, apply(type, load(type, out->want, at), op, value_at(&in, i)));
        }
    }
    VERIFY();
}

void check_scatter_reduce(gpucoll_type type, gpucoll_op op, uint64_t n) {
    struct length length = pick_length(n, 2);
    uint64_t places = PICK_FROM(1, pick(40), 256, 5000, n / 8, n);
    struct input indices = one_in(6) ? any_input("indices", pick_index_type(), &length, false)
                                     : index_input("indices", &length, places);
    check_updates(type, op, places, indices, length);
}

void check_scattered_writes(uint64_t out_bytes, uint64_t n) {
    struct length length = pick_length(n, 2);
    gpucoll_type type = pick_wide_type();
    uint64_t places = out_bytes / width_of(type);
    struct input indices = scattered_input(&length, places);
    one_in(2) ? check_scatter(type, places, indices, length)
              : check_updates(type, pick_op(type, GPUCOLL_OP_XOR), places, indices, length);
}

static void try_scatter_reduce(uint64_t n) {
    gpucoll_type type = pick_wide_type();
    check_scatter_reduce(type, pick_op(type, GPUCOLL_OP_XOR), n);
}
TRIAL(scatter_reduce, no, 0)

static void check_select(struct input in, struct input flags, struct length length) {
    const gpucoll_type type = in.type;
    uint64_t chosen = 0;
    for (uint64_t i = 0; i < length.live; i++) {
        chosen += flag_at(&flags, i);
    }
    struct array *out = exact_output("out", type, pick_room(chosen)), *count = count_output(true);
    CALL(gpucoll_select(ctx, in.span, flags.span, out->span, count->span.data));
    read_elements(&flags, 0, length.live);
    for (uint64_t i = 0, at = 0; i < length.live && at < out->count; i++) {
        if (flag_at(&flags, i)) {
            read_elements(&in, i, 1);
            move_elements(type, out->want, at++, in.values, i, 1);
        }
    }
    if (chosen > out->count) {
        expect_fault(GPUCOLL_ERROR_OVERFLOW);
    }
    put(count, 0, chosen);
    VERIFY();
}

static void try_select(uint64_t n) {
    struct length length = pick_length(n, 2);
    struct input in = any_input("in", pick_type(length.count), &length, true);
    struct input flags = one_in(4) ? any_input("flags", pick_number_type(), &length, true)
                                   : flag_input("flags", &length);
    check_select(in, flags, length);
}
TRIAL(select, no, VAST)

/* The flags are the values themselves, or a map of them. */
static void try_select_where(uint64_t n) {
    struct length length = pick_length(n, 1);
    const gpucoll_type type = one_in(4) ? pick_arithmetic_type() : pick_wide_type();
    struct input in = {.type = type, .values = draw_elements(type, length.count)};
    const gpucoll_span array = new_array("in", type, length.count, in.values)->span;
    in.span = offer("in", make_live(array, &length, 0));
    struct input flags = in;
    const gpucoll_op op = pick_op(type, GPUCOLL_OP_GE);
    const uint64_t operand = pick_value(type);
    if (takes_operand(type, op, operand) && !one_in(8)) {
        note(" op%d %#" PRIx64, op, operand);
        flags.type = is_comparison(op) ? GPUCOLL_U8 : type;
        flags.span = gpucoll_map(in.span, op, &operand);
        void *mapped = temporary(length.count, width_of(flags.type));
        for (uint64_t i = 0; i < length.count; i++) {
            store(flags.type, mapped, i, apply(type, value_at(&in, i), op, operand));
        }
        flags.values = mapped;
    }
    check_select(in, flags, length);
}
TRIAL(select_where, no, VAST)
