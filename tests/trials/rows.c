#include "../support/segments.h"
#include "trials.h"

/* What the calls have in common. */
struct rows {
    const char *name, *indices_name;
    gpucoll_type type, work;
    gpucoll_op op;
    uint64_t width;
    struct length terms;
    struct input in;
};

static struct rows pick_rows(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n) {
    note(" op%d width %" PRIu64, op, width);
    const uint64_t terms = PICK_FROM(n / width, smaller(n, 100000 / width));
    struct length length = pick_length(terms, 1);
    length.count = smaller(length.count, 2 * terms + 1);
    return (struct rows){.name = "in",
                         .indices_name = "indices",
                         .type = type,
                         .work = is_half(type) ? GPUCOLL_F32 : type,
                         .op = op,
                         .width = width,
                         .terms = length};
}

/* A product of floats may overflow, and then it would matter when it met a zero. */
static void *draw_cells(const struct rows *rows, uint64_t count) {
    void *cells = draw_operands(rows->type, rows->op, is_float(rows->type), count);
    for (uint64_t i = 0; rows->op == GPUCOLL_OP_MUL && i < count; i++) {
        if (!is_true(rows->type, load(rows->type, cells, i))) {
            store(rows->type, cells, i, from_double(rows->type, 1));
        }
    }
    return cells;
}

/* The length of a row for each term. If it carries the live length, that may end within a row. */
static struct length cells_of(struct length *terms, uint64_t width, bool carry) {
    struct length cells = fixed_length(terms->count * width);
    if (carry && terms->is_live) {
        cells.is_live = true;
        cells.live = smaller(terms->live * width + draw(width), cells.count);
        terms->is_live = false;
    }
    return cells;
}

static void pick_terms(struct rows *rows, bool carry) {
    struct length cells = cells_of(&rows->terms, rows->width, carry);
    rows->in = input_of(rows->name, rows->type, draw_cells(rows, cells.count), &cells);
}

static uint64_t cell_of(const struct rows *rows, uint64_t row, uint64_t column) {
    return convert(rows->type, value_at(&rows->in, row * rows->width + column), rows->work);
}

static uint64_t pick_divisor(uint64_t width) {
    uint64_t divisor = PICK_FROM(1, 1, 4, 1 + pick(width));
    while (width % divisor) {
        divisor--;
    }
    return divisor;
}

/* They come last, and so carry the live length if nothing else has. */
static struct input pick_weights(struct rows *rows, uint64_t heads) {
    const gpucoll_type type = one_in(2) ? rows->work : pick_number_type();
    struct length cells = cells_of(&rows->terms, heads, true);
    void *values = draw_operands(type, GPUCOLL_OP_ADD, is_float(rows->work), cells.count);
    return input_of("weights", type, values, &cells);
}

/* Makes `in`, which is a `table` of rows for the indices that it returns, or else the terms. */
static struct input pick_table(struct rows *rows, bool carry, uint64_t *table) {
    const uint64_t count = rows->terms.count;
    if (one_in(2)) {
        *table = count;
        pick_terms(rows, carry);
        return absent_input(count, 0, 1);
    }
    *table = PICK_FROM(pick(5), count / 9, count);
    struct length cells = fixed_length(*table * rows->width),
                  terms = cells_of(&rows->terms, 1, carry);
    rows->in = input_of(rows->name, rows->type, draw_cells(rows, cells.count), &cells);
    return index_input(rows->indices_name, &terms, *table);
}

static struct segments pick_row_segments(const struct rows *rows, uint64_t n) {
    const uint64_t count = pick_segment_count(rows->terms.count);
    return pick_segments(&rows->terms, smaller(count, (n + 30000) / rows->width));
}

void check_reduce_rows(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n) {
    const bool weighted = op == GPUCOLL_OP_ADD && one_in(2);
    struct rows rows = pick_rows(type, op, width, n);
    const uint64_t heads = pick_divisor(width);
    uint64_t table = 0;
    const struct input indices = pick_table(&rows, !weighted || one_in(2), &table);
    const struct input weights = weighted ? pick_weights(&rows, heads) : (struct input){0};
    const struct segments segments = pick_row_segments(&rows, n);
    struct array *out = exact_output("out", type, (segments.count + pick(2)) * width);
    CALL(gpucoll_reduce_rows(ctx, rows.in.span, width, indices.span, weights.span,
                             segments.offsets.span, op, out->span));
    const uint64_t sound = sound_segments(&segments, out, segments.count * width);
    for (uint64_t cell = 0; cell < sound * width; cell++) {
        uint64_t sum = identity(rows.work, op);
        bool started = false;
        for (uint64_t j = segment_start(&segments, cell / width);
             j < segment_start(&segments, cell / width + 1); j++) {
            const uint64_t row = index_at(&indices, j, table);
            if (row == NO_INDEX) {
                continue;
            }
            uint64_t term = cell_of(&rows, row, cell % width);
            if (weighted) {
                const uint64_t weight =
                    value_at(&weights, j * heads + cell % width / (width / heads));
                term = apply(rows.work, convert(weights.type, weight, rows.work), GPUCOLL_OP_MUL,
                             term);
            }
            sum = started ? apply(rows.work, sum, op, term) : term;
            started = true;
        }
        put(out, cell, convert(rows.work, sum, type));
    }
    out->either_zero = indices.span.type || op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX;
    VERIFY();
}

/* Whether a later number takes the place of the best so far. */
static bool beats(gpucoll_type type, gpucoll_op op, uint64_t later, uint64_t best) {
    return apply(type, best, GPUCOLL_OP_EQ, best) &&
           !apply(type, best, op == GPUCOLL_OP_MIN ? GPUCOLL_OP_LE : GPUCOLL_OP_GE, later);
}

void check_arg_rows(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n) {
    struct rows rows = pick_rows(type, op, width, n);
    uint64_t table = 0;
    const struct input indices = pick_table(&rows, true, &table);
    const struct segments segments = pick_row_segments(&rows, n);
    const uint64_t cells = segments.count * width;
    struct array *out = one_in(3) ? absent_array(type, cells) : exact_output("out", type, cells);
    struct array *places = exact_output("places", pick_index_type(), cells + pick(2) * width);
    CALL(gpucoll_arg_rows(ctx, rows.in.span, width, indices.span, segments.offsets.span, op,
                          out->span, places->span));
    sound_segments(&segments, places, cells);
    const uint64_t sound = sound_segments(&segments, out, cells);
    for (uint64_t cell = 0; cell < sound * width; cell++) {
        uint64_t best = identity(rows.work, op), place = NO_INDEX;
        for (uint64_t j = segment_start(&segments, cell / width);
             j < segment_start(&segments, cell / width + 1); j++) {
            const uint64_t row = index_at(&indices, j, table);
            if (row != NO_INDEX &&
                (place == NO_INDEX ||
                 beats(rows.work, op, cell_of(&rows, row, cell % width), best))) {
                best = cell_of(&rows, row, cell % width);
                place = j;
            }
        }
        put(out, cell, convert(rows.work, best, type));
        put(places, cell, place);
    }
    VERIFY();
}

void check_scatter_rows(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n) {
    struct rows rows = pick_rows(type, op, width, n);
    const uint64_t count = rows.terms.count;
    const uint64_t places = PICK_FROM(pick(5), count / 100, count / 9, count, 2 * count);
    pick_terms(&rows, one_in(2));
    const struct input indices = index_input("indices", &rows.terms, places);
    struct array *out = exact_output("out", type, places * width);
    move_elements(type, out->want, 0, draw_cells(&rows, out->count), 0, out->count);
    CALL(gpucoll_scatter_reduce_rows(ctx, rows.in.span, width, indices.span, op, out->span));
    uint64_t *sums = temporary(out->count, sizeof *sums);
    for (uint64_t cell = 0; cell < out->count; cell++) {
        sums[cell] = convert(type, load(type, out->want, cell), rows.work);
    }
    for (uint64_t i = 0; i < rows.terms.live; i++) {
        const uint64_t row = index_at(&indices, i, places);
        for (uint64_t column = 0; row != NO_INDEX && column < width; column++) {
            uint64_t *sum = &sums[row * width + column];
            *sum = apply(rows.work, *sum, op, cell_of(&rows, i, column));
            put(out, row * width + column, convert(rows.work, *sum, type));
        }
    }
    out->either_zero = op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX;
    VERIFY();
}

static uint64_t pick_width(void) {
    return PICK_FROM(1, 1, 1, 2, 3, 4, 1 + pick(40), 64, 1 + pick(300), 4096);
}

static gpucoll_type pick_cell_type(void) {
    return one_in(3) ? PICK_FROM(GPUCOLL_F16, GPUCOLL_BF16) : pick_wide_type();
}

static gpucoll_type pick_float_type(void) {
    return PICK_FROM(GPUCOLL_F32, GPUCOLL_F32, GPUCOLL_F64, GPUCOLL_F16, GPUCOLL_BF16);
}

static void try_any_rows(rows_trial *trial, uint64_t n) {
    const gpucoll_type type = pick_cell_type();
    const gpucoll_op op = one_in(2) ? GPUCOLL_OP_ADD : pick_op(type, GPUCOLL_OP_XOR);
    trial(type, op, pick_width(), n);
}

static void try_reduce_rows(uint64_t n) {
    try_any_rows(check_reduce_rows, n);
}
TRIAL(reduce_rows, no, 0)

static void try_scatter_reduce_rows(uint64_t n) {
    try_any_rows(check_scatter_rows, n);
}
TRIAL(scatter_reduce_rows, no, 0)

static void try_arg_rows(uint64_t n) {
    const gpucoll_type type = pick_cell_type();
    const gpucoll_op op = PICK_FROM(GPUCOLL_OP_MIN, GPUCOLL_OP_MAX);
    check_arg_rows(type, op, pick_width(), n);
}
TRIAL(arg_rows, no, 0)

static void try_dot_rows(uint64_t n) {
    const gpucoll_type type = pick_float_type();
    const uint64_t width = one_in(8) ? 1 + pick(n / 2) : pick_width(), heads = pick_divisor(width);
    struct rows a = pick_rows(type, GPUCOLL_OP_ADD, width, n);
    uint64_t a_table = 0, b_table = 0;
    a.name = "a";
    a.indices_name = "a_indices";
    const struct input a_indices = pick_table(&a, one_in(2), &a_table);
    struct rows b = a;
    b.name = "b";
    b.indices_name = "b_indices";
    const struct input b_indices = pick_table(&b, true, &b_table);
    struct array *out = output("out", one_in(2) ? type : a.work, a.terms.count * heads);
    CALL(gpucoll_dot_rows(ctx, a.in.span, a_indices.span, b.in.span, b_indices.span, width, heads,
                          out->span));
    for (uint64_t i = 0; i < a.terms.live * heads; i++) {
        const uint64_t a_row = index_at(&a_indices, i / heads, a_table);
        const uint64_t b_row = index_at(&b_indices, i / heads, b_table);
        const uint64_t first = i % heads * (width / heads);
        double sum = 0;
        for (uint64_t c = first;
             a_row != NO_INDEX && b_row != NO_INDEX && c < first + width / heads; c++) {
            sum +=
                to_double(a.work, cell_of(&a, a_row, c)) * to_double(a.work, cell_of(&b, b_row, c));
        }
        put(out, i, from_double(out->type, sum));
    }
    out->either_zero = true;
    VERIFY();
}
TRIAL(dot_rows, no, 0)

/* Signs and a few zeros, under which no order of the operations rounds. */
static struct input pick_factors(gpucoll_type type, struct length *cells) {
    const uint64_t rarity = DRAW_FROM(3, 100, cells->count + 1);
    void *values = temporary(cells->count, width_of(type));
    for (uint64_t i = 0; i < cells->count; i++) {
        store(type, values, i, from_double(type, !draw(rarity) ? 0 : draw(2) ? -1 : 1));
    }
    return input_of("a", type, values, cells);
}

static struct input pick_starts(const struct rows *rows, uint64_t count) {
    const gpucoll_type type = one_in(2) ? rows->type : pick_number_type();
    struct length cells = fixed_length(count);
    return input_of("init", type, draw_operands(type, GPUCOLL_OP_ADD, true, count), &cells);
}

static void try_scan_affine_rows(uint64_t n) {
    const gpucoll_type type = pick_float_type();
    const uint64_t width = pick_width();
    struct rows b = pick_rows(type, GPUCOLL_OP_ADD, width, n);
    const bool shares_a = one_in(4) && b.terms.count != 1, shares_init = one_in(2);
    const gpucoll_order order = PICK_FROM(GPUCOLL_ASCENDING, GPUCOLL_DESCENDING);
    struct length factors = shares_a ? fixed_length(width) : cells_of(&b.terms, width, one_in(2));
    const struct input a = pick_factors(one_in(2) ? type : b.work, &factors);
    b.name = "b";
    pick_terms(&b, true);
    const struct segments segments = one_in(4) ? whole_segment(&b.terms) : pick_row_segments(&b, n);
    const struct input init = one_in(3)
                                  ? absent_input(segments.count * width + width, 0, 0)
                                  : pick_starts(&b, (shares_init ? 1 : segments.count) * width);
    struct array *out = output_over(shares_a || one_in(2) ? &b.in : &a, one_in(2) ? type : b.work,
                                    b.terms.count * width);
    CALL(gpucoll_scan_affine_rows(ctx, a.span, b.in.span, width, segments.offsets.span, init.span,
                                  order, out->span));
    const uint64_t sound = sound_segments(&segments, out, b.terms.live * width);
    for (uint64_t cell = 0; cell < sound * width; cell++) {
        const uint64_t begin = segment_start(&segments, cell / width), c = cell % width;
        const uint64_t end = segment_start(&segments, cell / width + 1);
        uint64_t x = convert(init.type, value_at(&init, shares_init ? c : cell), b.work);
        for (uint64_t k = begin; k < end; k++) {
            const uint64_t t = order == GPUCOLL_DESCENDING ? end - 1 - (k - begin) : k;
            const uint64_t factor = value_at(&a, shares_a ? c : t * width + c);
            x = apply(b.work, convert(a.type, factor, b.work), GPUCOLL_OP_MUL, x);
            x = apply(b.work, x, GPUCOLL_OP_ADD, cell_of(&b, t, c));
            put(out, t * width + c, convert(b.work, x, out->type));
        }
    }
    out->either_zero = true;
    VERIFY();
}
TRIAL(scan_affine_rows, no, 0)
