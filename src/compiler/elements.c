#include "elements.h"

typedef struct reader {
    gc_forest *f;
    gc_named_span *span;
    uint32_t port;
} reader;

static const gc_node *fed(const reader *r, int feed, gpucoll_type type) {
    uint16_t *place = &r->span->place[feed];
    *place = *place ? *place : (uint16_t)gc_new_uniform(r->f->as, gc_held_size(type));
    return gc_place_node(r->f, type, *place);
}

static const gc_node *with_literal(gc_forest *f, gc_operator op, const gc_node *a, uint64_t b) {
    return gc_operate(f, op, a, gc_literal(f, gc_promoted(a->type), b));
}

/* `index` is an operand, or i. */
static const gc_node *read_source(const reader *r, const gc_node *index) {
    gc_forest *f = r->f;
    const gpucoll_type type = r->span->shape.source_type;
    if (r->span->shape.source == GC_SOURCE_CONSTANT) {
        return fed(r, GC_FEED_VALUE, type);
    }
    if (r->span->shape.source == GC_SOURCE_ARRAY) {
        return !index                         ? gc_scalar(f, r->port)
               : index->kind == GC_NODE_ROUND ? gc_column(f, r->port)
                                              : gc_gather(f, r->port, index);
    }
    const gc_node *first = fed(r, GC_FEED_FIRST, GPUCOLL_U64);
    const gc_node *position = index ? gc_operate(f, GC_DO_ADD, first, index) : first;
    if (r->span->shape.source == GC_SOURCE_COUNTING) {
        const gc_node *count = gc_converted(f, position, gc_promoted(type));
        const gc_node *offset = gc_operate(f, GC_DO_MUL, count, fed(r, GC_FEED_SECOND_VALUE, type));
        return gc_converted(f, gc_operate(f, GC_DO_ADD, offset, fed(r, GC_FEED_VALUE, type)), type);
    }
    const gc_node *word = gc_gather(f, r->port, with_literal(f, GC_DO_SHR, position, 5));
    const gc_node *shift = with_literal(f, GC_DO_AND, gc_converted(f, position, GPUCOLL_U32), 31);
    const gc_node *bit = gc_operate(f, GC_DO_XOR, gc_operate(f, GC_DO_SHR, word, shift),
                                    fed(r, GC_FEED_VALUE, GPUCOLL_U32));
    return gc_retype(f, with_literal(f, GC_DO_AND, bit, 1), type);
}

/* A value that a tree uses more than once. `share` gives what stands for it, and `let` then wraps
 * the tree. */
static const gc_node *share(gc_forest *f, const gc_node *value) {
    return gc_is_operand(value) ? value : gc_place_node(f, value->type, GC_FIRST_NARROW);
}

static const gc_node *let(gc_forest *f, const gc_node *shared, const gc_node *value,
                          const gc_node *tree) {
    if (shared == value) {
        return tree;
    }
    return gc_plant(
        f, (gc_node){.kind = GC_NODE_LET, .type = tree->type, .a = shared, .b = tree, .c = value});
}

static const gc_node *map(const reader *r, int step, const gc_node *x) {
#define SAME(name) [GPUCOLL_OP_##name] = GC_DO_##name
    static const gc_operator operators[GC_OP_CODES] = {
        SAME(ADD), SAME(MUL), SAME(MIN), SAME(MAX), SAME(AND), SAME(OR),
        SAME(XOR), SAME(SUB), SAME(DIV), SAME(MOD), SAME(SHL), SAME(SHR),
        SAME(EQ),  SAME(NE),  SAME(LT),  SAME(LE),  SAME(GT),  SAME(GE)};
    gc_forest *f = r->f;
    const gpucoll_op op = (gpucoll_op)r->span->shape.step[step].rule;
    switch (op) {
    case GPUCOLL_OP_NEG: return gc_operate(f, GC_DO_NEG, x, NULL);
    case GPUCOLL_OP_ABS: return gc_magnitude_of(f, x);
    case GPUCOLL_OP_POPCOUNT: return gc_bit_count(f, x);
    case GPUCOLL_OP_SQUARE: {
        const gc_node *shared = share(f, x);
        return let(f, shared, x, gc_operate(f, GC_DO_MUL, shared, shared));
    }
    default: {
        const gc_node *y = fed(r, GC_FEED_STEP + step, x->type);
        return op == GPUCOLL_OP_ANDNOT
                   ? gc_operate(f, GC_DO_AND, x, with_literal(f, GC_DO_XOR, y, UINT64_MAX))
                   : gc_operate(f, operators[op], x, y);
    }
    }
}

static const gc_node *look_up(const reader *r, int step, const gc_node *index) {
    gc_forest *f = r->f;
    const struct gc_shape_step *lookup = &r->span->shape.step[step];
    uint8_t *port = &r->span->table_port[step];
    *port = *port ? *port : (uint8_t)gc_new_port(f->as, lookup->type);
    if (lookup->rule == GPUCOLL_BOUNDS_CLAMP || lookup->rule == GPUCOLL_BOUNDS_WRAP) {
        const gpucoll_type type = index->type == GPUCOLL_U64 ? GPUCOLL_U64 : GPUCOLL_I64;
        /* An empty table is then read at 0, which is its fault. */
        const gc_node *rows = with_literal(f, GC_DO_MAX, fed(r, GC_FEED_STEP + step, type), 1);
        index = gc_converted(f, index, type);
        if (lookup->rule == GPUCOLL_BOUNDS_CLAMP) {
            index = gc_operate(f, GC_DO_MIN, with_literal(f, GC_DO_MAX, index, 0),
                               with_literal(f, GC_DO_SUB, rows, 1));
        } else {
            index = gc_operate(f, GC_DO_ADD, gc_operate(f, GC_DO_MOD, index, rows), rows);
            index = gc_operate(f, GC_DO_MOD, index, rows);
        }
    }
    return gc_gather(f, *port, index);
}

static const gc_node *read_chain(const reader *r, const gc_node *index) {
    const gc_node *x = read_source(r, index);
    for (int s = 0; s < r->span->shape.steps; s++) {
        const struct gc_shape_step *step = &r->span->shape.step[s];
        x = step->kind == GC_STEP_MAP      ? map(r, s, x)
            : step->kind == GC_STEP_LOOKUP ? look_up(r, s, x)
                                           : x;
        x = gc_converted(r->f, x, step->type);
    }
    return x;
}

/* As gc_length_now. */
static const gc_node *length_of(const reader *r) {
    gc_forest *f = r->f;
    const gc_node *count = fed(r, GC_FEED_COUNT, GPUCOLL_I64);
    if (!r->span->shape.is_live) {
        return count;
    }
    uint8_t *port = &r->span->live_port;
    *port = *port ? *port : (uint8_t)gc_new_port(f->as, GPUCOLL_U64);
    const gc_node *live = with_literal(f, GC_DO_MIN, gc_scalar(f, *port), INT64_MAX - 1);
    live = gc_operate(f, GC_DO_SUB, gc_retype(f, live, GPUCOLL_I64),
                      fed(r, GC_FEED_LIVE_SKIP, GPUCOLL_I64));
    return gc_operate(f, GC_DO_MIN, with_literal(f, GC_DO_MAX, live, 0), count);
}

const gc_node *gc_element_of(gc_forest *f, gc_named_span *span, uint32_t port,
                             const gc_node *index) {
    const reader r = {f, span, port};
    if (!index || index->kind == GC_NODE_ROUND) {
        return read_chain(&r, index);
    }
    if (span->shape.source == GC_SOURCE_ARRAY && !span->shape.steps && !span->shape.is_live) {
        return gc_gather(f, port, index);
    }
    index = gc_converted(f, index, GPUCOLL_U64);
    const gc_node *shared = share(f, index);
    const gc_node *inside = gc_plant(f, (gc_node){.kind = GC_NODE_TEST,
                                                  .op = GC_DO_INSIDE,
                                                  .op_type = GPUCOLL_U64,
                                                  .place = port,
                                                  .a = shared,
                                                  .b = length_of(&r)});
    const gc_node *element = read_chain(&r, shared);
    return let(f, shared, index, gc_choice(f, inside, element, gc_literal(f, element->type, 0)));
}
