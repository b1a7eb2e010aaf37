#include "../support/segments.h"
#include "trials.h"

struct scan {
    gpucoll_type type;
    gpucoll_op op;
    gpucoll_scan_mode mode;
    struct length length;
    struct input in, init;
    struct array *out, *totals;
};

static struct input operands(const char *name, const struct scan *scan, struct length *length) {
    gpucoll_type type = style.plain || one_in(2) ? scan->type : pick_number_type();
    if (!style.plain && !is_float(scan->type) && one_in(4)) {
        return any_input(name, type, length, length == &scan->length);
    }
    void *values = draw_operands(type, scan->op, is_float(scan->type), length->count);
    return input_of(name, type, values, length);
}

static void pick_input(struct scan *scan, gpucoll_type type, gpucoll_op op, uint64_t n) {
    *scan = (struct scan){
        .type = type, .op = op, .mode = (gpucoll_scan_mode)pick(2), .length = pick_length(n, 1)};
    note(" op%d mode%d", op, scan->mode);
    scan->in = operands("in", scan, &scan->length);
}

static void pick_outputs(struct scan *scan, uint64_t runs) {
    struct length one = fixed_length(1);
    if (one_in(2)) {
        scan->init = operands("init", scan, &one);
    }
    uint64_t count = scan->length.count;
    bool only_totals = one_in(5);
    scan->out =
        only_totals ? absent_array(scan->type, count) : output_over(&scan->in, scan->type, count);
    scan->totals = (only_totals ? output : optional_output)("totals", scan->type, runs);
}

/* The first element starts the run itself: adding it to +0.0 would lose the sign of -0.0. */
static void scan_run(const struct scan *scan, uint64_t run, uint64_t begin, uint64_t end) {
    bool started = scan->init.values != NULL;
    uint64_t sum = started ? convert(scan->init.type, value_at(&scan->init, 0), scan->type)
                           : identity(scan->type, scan->op);
    for (uint64_t i = begin; i < end; i++, started = true) {
        uint64_t before = sum, value = convert(scan->in.type, value_at(&scan->in, i), scan->type);
        sum = started ? apply(scan->type, sum, scan->op, value) : value;
        put(scan->out, i, scan->mode == GPUCOLL_INCLUSIVE ? sum : before);
    }
    put(scan->totals, run, sum);
    read_elements(&scan->in, begin, end - begin);
    scan->out->either_zero = scan->totals->either_zero =
        scan->op == GPUCOLL_OP_MIN || scan->op == GPUCOLL_OP_MAX;
}

void check_scan(gpucoll_type type, gpucoll_op op, uint64_t n) {
    struct scan s;
    pick_input(&s, type, op, n);
    pick_outputs(&s, 1);
    CALL(gpucoll_scan(ctx, s.in.span, op, s.mode, s.init.span, s.out->span, s.totals->span));
    scan_run(&s, 0, 0, s.length.live);
    VERIFY();
}

void check_reduce(gpucoll_type type, gpucoll_op op, uint64_t n) {
    struct scan s;
    pick_input(&s, type, op, n);
    s.out = absent_array(type, s.length.count);
    s.totals = output("total", type, 1);
    CALL(gpucoll_reduce(ctx, s.in.span, op, s.totals->span));
    scan_run(&s, 0, 0, s.length.live);
    VERIFY();
}

void check_width(uint32_t width, gpucoll_type type, gpucoll_op op, uint64_t n) {
    struct scan s;
    note(" width %u", width);
    pick_input(&s, type, op, n);
    pick_outputs(&s, (s.length.count + width - 1) / width);
    CALL(gpucoll_scan_groups(ctx, s.in.span, width, op, s.mode, s.init.span, s.out->span,
                             s.totals->span));
    for (uint64_t begin = 0; begin < s.length.live; begin += width) {
        scan_run(&s, begin / width, begin, smaller(begin + width, s.length.live));
    }
    VERIFY();
}

void check_segments(gpucoll_type type, gpucoll_op op, uint64_t n) {
    struct scan s;
    pick_input(&s, type, op, n);
    const struct segments segments = pick_segments(&s.length, pick_segment_count(n));
    pick_outputs(&s, segments.count);
    CALL(gpucoll_scan_segments(ctx, s.in.span, segments.offsets.span, op, s.mode, s.init.span,
                               s.out->span, s.totals->span));
    sound_segments(&segments, s.out, s.length.count);
    const uint64_t sound = sound_segments(&segments, s.totals, segments.count);
    for (uint64_t k = 0; k < sound; k++) {
        scan_run(&s, k, segment_start(&segments, k), segment_start(&segments, k + 1));
    }
    VERIFY();
}

void check_groups(gpucoll_type type, gpucoll_op op, uint64_t n) {
    check_width(1U << pick(11), type, op, n);
}

static void try_any_op(operator_trial *trial, uint64_t n) {
    gpucoll_type type = pick_wide_type();
    trial(type, one_in(3) ? GPUCOLL_OP_ADD : pick_op(type, GPUCOLL_OP_XOR), n);
}

static void try_scan(uint64_t n) {
    try_any_op(check_scan, n);
}
TRIAL(scan, no, VAST)

static void try_scan_groups(uint64_t n) {
    try_any_op(check_groups, n);
}
TRIAL(scan_groups, no, 0)

static void try_scan_segments(uint64_t n) {
    try_any_op(check_segments, n);
}
TRIAL(scan_segments, no, VAST)

static void try_reduce(uint64_t n) {
    try_any_op(check_reduce, n);
}
TRIAL(reduce, no, VAST)

/* Under factors of 1, -1 and 0, no order of float operations rounds. */
static struct input factors(struct scan *scan) {
    const gpucoll_type type = style.plain || one_in(2) ? scan->type : pick_number_type();
    const uint64_t count = scan->length.count, rarity = DRAW_FROM(3, 100, count + 1);
    void *values = draw_operands(type, GPUCOLL_OP_MUL, false, count);
    for (uint64_t i = 0; is_float(scan->type) && i < count; i++) {
        const double sign = (is_signed(type) || is_float(type)) && draw(2) ? -1 : 1;
        store(type, values, i, from_double(type, draw(rarity) ? sign : 0));
    }
    return input_of("a", type, values, &scan->length);
}

static void try_scan_affine(uint64_t n) {
    struct scan s = {.type = pick_wide_type(), .op = GPUCOLL_OP_ADD, .length = pick_length(n, 2)};
    struct length one = fixed_length(1);
    const struct input a = factors(&s), b = operands("b", &s, &s.length);
    const struct segments segments = optional_segments(&s.length, pick_segment_count(n));
    const struct input init = one_in(2) ? operands("init", &s, &one) : absent_input(1, 0, 0);
    struct array *out = output_over(one_in(2) ? &a : &b, s.type, s.length.count);
    CALL(gpucoll_scan_affine(ctx, a.span, b.span, segments.offsets.span, init.span, out->span));
    const uint64_t sound = sound_segments(&segments, out, s.length.count);
    for (uint64_t k = 0; k < sound; k++) {
        uint64_t x = convert(init.type, value_at(&init, 0), s.type);
        for (uint64_t i = segment_start(&segments, k); i < segment_start(&segments, k + 1); i++) {
            x = apply(s.type, convert(a.type, value_at(&a, i), s.type), GPUCOLL_OP_MUL, x);
            x = apply(s.type, x, GPUCOLL_OP_ADD, convert(b.type, value_at(&b, i), s.type));
            put(out, i, x);
        }
    }
    read_elements(&b, 0, s.length.live);
    out->either_zero = true;
    VERIFY();
}
TRIAL(scan_affine, no, VAST)

static void try_vote_groups(uint64_t n) {
    struct length length = pick_length(n, 1);
    uint32_t width = 1U << pick(11);
    gpucoll_vote vote = (gpucoll_vote)pick(2);
    note(" width %u vote%d", width, vote);
    struct input flags = flag_input("flags", &length);
    struct array *out = output("out", GPUCOLL_U8, (length.count + width - 1) / width);
    CALL(gpucoll_vote_groups(ctx, flags.span, width, vote, out->span));
    for (uint64_t begin = 0; begin < length.live; begin += width) {
        uint64_t end = smaller(begin + width, length.live), ayes = 0;
        for (uint64_t i = begin; i < end; i++) {
            ayes += flag_at(&flags, i);
        }
        put(out, begin / width, vote == GPUCOLL_VOTE_ANY ? ayes > 0 : ayes == end - begin);
    }
    VERIFY();
}
TRIAL(vote_groups, no, 0)
