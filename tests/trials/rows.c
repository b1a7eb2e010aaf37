#include "../support/segments.h"
#include "trials.h"

/* What both calls have. */
struct rows {
    gpucoll_type type, work;
    gpucoll_op op;
    uint64_t width;
    struct length terms;
    struct input in;
};

static struct rows pick_rows(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n,
                             unsigned inputs) {
    note(" op%d width %" PRIu64, op, width);
    const uint64_t terms = PICK_FROM(n / width, smaller(n, 100000 / width));
    struct length length = pick_length(terms, inputs);
    length.count = smaller(length.count, 2 * terms + 1);
    return (struct rows){.type = type,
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

/* A row for each term. If these carry the live length, it may end within a row. */
static void pick_terms(struct rows *rows, bool carry) {
    struct length cells = fixed_length(rows->terms.count * rows->width);
    if (carry && rows->terms.is_live) {
        cells.is_live = true;
        cells.live = smaller(rows->terms.live * rows->width + draw(rows->width), cells.count);
        rows->terms.is_live = false;
    }
    rows->in = input_of("in", rows->type, draw_cells(rows, cells.count), &cells);
}

static uint64_t cell_of(const struct rows *rows, uint64_t row, uint64_t column) {
    return convert(rows->type, value_at(&rows->in, row * rows->width + column), rows->work);
}

static struct input pick_weights(struct rows *rows) {
    const gpucoll_type type = one_in(2) ? rows->work : pick_number_type();
    void *values = draw_operands(type, GPUCOLL_OP_ADD, is_float(rows->work), rows->terms.count);
    return input_of("weights", type, values, &rows->terms);
}

void check_reduce_rows(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n) {
    const bool indexed = one_in(2), weighted = op == GPUCOLL_OP_ADD && one_in(2);
    struct rows rows = pick_rows(type, op, width, n, indexed + weighted);
    const uint64_t count = rows.terms.count;
    const uint64_t table = indexed ? PICK_FROM(pick(5), count / 9, count) : count;
    struct input indices = absent_input(count, 0, 1), weights = {0};
    if (indexed) {
        struct length cells = fixed_length(table * width);
        rows.in = input_of("in", type, draw_cells(&rows, cells.count), &cells);
        indices = index_input("indices", &rows.terms, table);
    } else {
        pick_terms(&rows, !weighted || one_in(2));
    }
    if (weighted) {
        weights = pick_weights(&rows);
    }
    const struct segments segments =
        pick_segments(&rows.terms, smaller(pick_segment_count(count), (n + 30000) / width));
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
                term = apply(rows.work, convert(weights.type, value_at(&weights, j), rows.work),
                             GPUCOLL_OP_MUL, term);
            }
            sum = started ? apply(rows.work, sum, op, term) : term;
            started = true;
        }
        put(out, cell, convert(rows.work, sum, type));
    }
    out->either_zero = indexed || op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX;
    VERIFY();
}

void check_scatter_rows(gpucoll_type type, gpucoll_op op, uint64_t width, uint64_t n) {
    struct rows rows = pick_rows(type, op, width, n, 1);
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

static void try_any_rows(rows_trial *trial, uint64_t n) {
    const gpucoll_type type = one_in(3) ? PICK_FROM(GPUCOLL_F16, GPUCOLL_BF16) : pick_wide_type();
    const gpucoll_op op = one_in(2) ? GPUCOLL_OP_ADD : pick_op(type, GPUCOLL_OP_XOR);
    trial(type, op, PICK_FROM(1, 1, 1, 2, 3, 4, 1 + pick(40), 64, 1 + pick(300), 4096), n);
}

static void try_reduce_rows(uint64_t n) {
    try_any_rows(check_reduce_rows, n);
}
TRIAL(reduce_rows, no, 0)

static void try_scatter_reduce_rows(uint64_t n) {
    try_any_rows(check_scatter_rows, n);
}
TRIAL(scatter_reduce_rows, no, 0)
