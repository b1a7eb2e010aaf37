/* Random chains of iterators, evaluated step by step beside the span that describes them. */
#include "arguments.h"

struct chain {
    gpucoll_span span;
    gpucoll_type type;
    uint64_t count;
    uint64_t *values;
    bool *faulty;
};

static void start_counting(struct chain *chain) {
    gpucoll_type type = chain->type;
    /* Quarters this small are exact, however a float's product and sum are rounded. */
    bool exact = is_float(type);
    uint64_t start = exact ? from_double(type, (double)pick(99) - 50) : pick_value(type);
    uint64_t step = exact ? from_double(type, one_in(2) ? 0.25 : -2) : pick_value(type);
    bool from_zero = one_in(3), by_one = one_in(3);
    chain->span =
        gpucoll_counting(type, from_zero ? NULL : &start, by_one ? NULL : &step, chain->count);
    start = from_zero ? 0 : start;
    step = by_one ? from_double(type, 1) : step;
    for (uint64_t i = 0; i < chain->count; i++) {
        uint64_t offset = apply(type, convert(GPUCOLL_U64, i, type), GPUCOLL_OP_MUL, step);
        chain->values[i] = apply(type, start, GPUCOLL_OP_ADD, offset);
    }
    note(" counting %s from %#" PRIx64 " by %#" PRIx64, type_name(type), start, step);
}

static void start_chain(struct chain *chain) {
    uint64_t source = pick(6);
    if (source == 0) {
        uint64_t value = pick_value(chain->type);
        chain->span = gpucoll_constant(chain->type, &value, chain->count);
        for (uint64_t i = 0; i < chain->count; i++) {
            chain->values[i] = value;
        }
        note(" constant %s %#" PRIx64, type_name(chain->type), value);
    } else if (source == 1 && !is_half(chain->type) && chain->count < 1 << 21) {
        start_counting(chain);
    } else if (source == 2 && !style.repeatable) {
        chain->type = GPUCOLL_U8;
        for (uint64_t i = 0; i < chain->count; i++) {
            chain->values[i] = draw(2);
        }
        struct input flags = {.type = GPUCOLL_U64, .values = chain->values};
        chain->span = bitset_of(&flags, chain->count);
        note(" bitset");
    } else {
        const void *elements = draw_elements(chain->type, chain->count);
        chain->span = source == 3 ? spread_out("source", chain->type, elements, chain->count).span
                                  : new_array("source", chain->type, chain->count, elements)->span;
        for (uint64_t i = 0; i < chain->count; i++) {
            chain->values[i] = load(chain->type, elements, i);
        }
    }
}

static void add_cast(struct chain *chain, gpucoll_type type) {
    for (uint64_t i = 0; i < chain->count; i++) {
        chain->values[i] = convert(chain->type, chain->values[i], type);
    }
    chain->span = gpucoll_cast(chain->span, type);
    chain->type = type;
    note(" cast %s", type_name(type));
}

static void add_map(struct chain *chain) {
    gpucoll_op op = pick_op(chain->type, GPUCOLL_OP_POPCOUNT);
    /* Of two zeros, MIN and MAX may return either. */
    bool avoid_zero = op == GPUCOLL_OP_MIN || op == GPUCOLL_OP_MAX;
    uint64_t operand;
    do {
        operand = pick_value(chain->type);
    } while (!takes_operand(chain->type, op, operand) ||
             (avoid_zero && !is_true(chain->type, operand)));
    for (uint64_t i = 0; i < chain->count; i++) {
        chain->values[i] = apply(chain->type, chain->values[i], op, operand);
    }
    chain->span = gpucoll_map(chain->span, op, op >= GPUCOLL_OP_NEG ? NULL : &operand);
    chain->type = is_comparison(op) ? GPUCOLL_U8 : chain->type;
    note(" op%d %#" PRIx64, op, operand);
}

static void add_lookup(struct chain *chain, gpucoll_type type, bool may_fault) {
    uint64_t length = PICK_FROM(!may_fault, 1, 37, 64, 1000);
    gpucoll_bounds bounds = (gpucoll_bounds)(may_fault ? pick(4) : 1 + pick(3));
    const void *table = draw_elements(type, length);
    for (uint64_t i = 0; i < chain->count; i++) {
        uint64_t at = bounded(chain->type, chain->values[i], length, bounds);
        chain->values[i] = at == NO_INDEX ? 0 : load(type, table, at);
        chain->faulty[i] |= at == NO_INDEX && bounds != GPUCOLL_BOUNDS_ZERO;
    }
    chain->span = gpucoll_lookup(table_of("table", type, table, length), chain->span, bounds);
    chain->type = type;
    note(" bounds%d", bounds);
}

static void add_step(struct chain *chain, bool may_fault) {
    if (is_index(chain->type) && one_in(2)) {
        add_lookup(chain, pick_number_type(), may_fault);
    } else if (is_half(chain->type) || one_in(3)) {
        add_cast(chain, pick_number_type());
    } else {
        add_map(chain);
    }
}

static void add_slice(struct chain *chain, uint64_t first, struct length *length) {
    if (one_in(2)) {
        chain->span = gpucoll_slice(make_live(chain->span, length, first), first, length->count);
    } else {
        chain->span = make_live(gpucoll_slice(chain->span, first, length->count), length, 0);
    }
    chain->count = length->count;
    chain->values += first;
    chain->faulty += first;
    note(" slice %" PRIu64 "+%" PRIu64, first, length->count);
}

struct input random_chain(const char *name, gpucoll_type type, struct length *length,
                          bool may_fault) {
    uint64_t steps = pick(4), sliced_after = pick(steps + 1), first = PICK_FROM(0, pick(70));
    struct chain chain = {.type = one_in(2) ? type : pick_number_type(),
                          .count = first + length->count + pick(3)};
    chain.values = temporary(chain.count, sizeof *chain.values);
    chain.faulty = temporary(chain.count, sizeof *chain.faulty);
    note(" %s=(", name);
    start_chain(&chain);
    for (uint64_t step = 0; step <= steps; step++) {
        if (step == sliced_after) {
            add_slice(&chain, first, length);
        }
        if (step < steps) {
            add_step(&chain, may_fault);
        }
    }
    if (chain.type != type && is_index(chain.type) && one_in(2)) {
        add_lookup(&chain, type, may_fault);
    } else if (chain.type != type) {
        add_cast(&chain, type);
    }
    note(" )");

    struct input in = {.span = offer(name, chain.span), .type = type, .faulty = chain.faulty};
    in.values = temporary(chain.count, width_of(type));
    for (uint64_t i = 0; i < chain.count; i++) {
        store(type, in.values, i, chain.values[i]);
    }
    return in;
}
