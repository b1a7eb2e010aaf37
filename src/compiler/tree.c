#include "tree.h"

uint32_t gc_place_of(gc_assembler *as, const gc_node *operand) {
    return operand->kind == GC_NODE_LITERAL
               ? gc_literal_place(as, gc_held_size(operand->type), operand->value)
               : operand->place;
}

/* Of two values that are needed at once, the first waits in a temporary. */
static uint32_t need_of_both(const gc_node *x, const gc_node *y) {
    const bool waits = !gc_is_operand(x) && !gc_is_operand(y) && x->need == y->need;
    return (uint32_t)gc_max(x->need, y->need) + waits;
}

const gc_node *gc_plant(gc_forest *f, gc_node node) {
    gc_require_room(f->as, f->nodes, GC_MAX_NODES, "steps in one statement");
    if (node.c) {
        node.need = (uint32_t)gc_max(node.a->need, need_of_both(node.b, node.c));
    } else if (node.a) {
        node.need = node.b ? need_of_both(node.a, node.b) : node.a->need;
    }
    f->node[f->nodes] = node;
    return &f->node[f->nodes++];
}

const gc_node *gc_literal(gc_forest *f, gpucoll_type type, uint64_t value) {
    return gc_plant(f, (gc_node){.kind = GC_NODE_LITERAL,
                                 .type = type,
                                 .op_type = gc_unsigned(gc_held_size(type)),
                                 .value = value});
}

const gc_node *gc_place_node(gc_forest *f, gpucoll_type type, uint32_t place) {
    return gc_plant(f, (gc_node){.kind = GC_NODE_PLACE,
                                 .type = type,
                                 .op_type = gc_unsigned(gc_held_size(type)),
                                 .place = place});
}

const gc_node *gc_retype(gc_forest *f, const gc_node *node, gpucoll_type type) {
    if (node->type == type) {
        return node;
    }
    gc_node copy = *node;
    copy.type = type;
    return gc_plant(f, copy);
}

static bool may_fault(gc_operator op, gpucoll_type type, const gc_node *b) {
    const gc_form form = (gc_form)gc_operators[op].form;
    return (form == GC_FORM_SHIFT || (form == GC_FORM_DIVISION && !gc_is_float(type))) &&
           (b->kind != GC_NODE_LITERAL ||
            gc_is_bad_operand(form == GC_FORM_SHIFT ? GPUCOLL_OP_SHL : GPUCOLL_OP_DIV, type,
                              b->value));
}

static const gc_node *hoist(gc_forest *f, const gc_node *work) {
    gc_assembler *as = f->as;
    const uint32_t size = gc_held_size(work->type);
    const uint32_t place = gc_new_uniform(as, size);
    gc_emit(as, &as->prologue, GC_DO_LOAD, work->a->op_type, gc_on_place(gc_place_of(as, work->a)));
    gc_emit(as, &as->prologue, work->op, work->op_type,
            work->b ? gc_on_place(gc_place_of(as, work->b)) : (gc_instruction){0});
    gc_emit(as, &as->prologue, GC_DO_KEEP, gc_unsigned(size), gc_on_place(place));
    return gc_place_node(f, work->type, place);
}

static const gc_node *apply(gc_forest *f, gc_operator op, gpucoll_type op_type, const gc_node *a,
                            const gc_node *b, gpucoll_type result) {
    const gc_node work = {
        .kind = GC_NODE_APPLY, .type = result, .op = op, .op_type = op_type, .a = a, .b = b};
    const bool is_uniform = gc_is_uniform(a) && (!b || gc_is_uniform(b));
    return is_uniform && !(b && may_fault(op, op_type, b)) ? hoist(f, &work) : gc_plant(f, work);
}

const gc_node *gc_operate(gc_forest *f, gc_operator op, const gc_node *a, const gc_node *b) {
    const gpucoll_type type = gc_promoted(a->type);
    if (gc_operators[op].form == GC_FORM_TEST) {
        return gc_plant(f, (gc_node){.kind = GC_NODE_TEST,
                                     .type = GPUCOLL_I32,
                                     .op = op,
                                     .op_type = type,
                                     .a = a,
                                     .b = b ? b : gc_literal(f, type, 0)});
    }
    if (op == GC_DO_NEG && a->kind == GC_NODE_LITERAL) {
        return gc_literal(f, type, gc_apply(GPUCOLL_OP_NEG, type, a->value, 0));
    }
    return apply(f, op, type, a, b, type);
}

const gc_node *gc_condition(gc_forest *f, const gc_node *node) {
    return node->kind >= GC_NODE_TEST ? node : gc_operate(f, GC_DO_NE, node, NULL);
}

const gc_node *gc_choice(gc_forest *f, const gc_node *condition, const gc_node *yes,
                         const gc_node *no) {
    return gc_plant(
        f, (gc_node){.kind = GC_NODE_CHOICE, .type = yes->type, .a = condition, .b = yes, .c = no});
}

/* ---- Conversions ---- */

static gc_operator conversion_to(gpucoll_type type) {
    static const gc_operator conversions[GC_TYPE_CODES] = {
#define CONVERSION(name, size, traits, unused) [GPUCOLL_##name] = GC_DO_TO_##name,
        GC_TYPES(CONVERSION, )};
    return conversions[type];
}

static const gc_node *convert_bits(gc_forest *f, const gc_node *node, gpucoll_type type) {
    return apply(f, conversion_to(type), GPUCOLL_U32, node, NULL, type);
}

static const gc_node *convert_directly(gc_forest *f, const gc_node *node, gpucoll_type type) {
    return apply(f, conversion_to(type), gc_promoted(node->type), node, NULL, type);
}

/* What is wider than an F32 is first cut to an odd one, so that it rounds just once. */
static const gc_node *round_to_half(gc_forest *f, const gc_node *node, gpucoll_type type) {
    if (node->type != GPUCOLL_F32) {
        node = gc_held_size(node->type) == 8 ? node : gc_converted(f, node, GPUCOLL_F64);
        node = apply(f, GC_DO_TO_ODD, node->type, node, NULL, GPUCOLL_F32);
    }
    return convert_bits(f, node, type);
}

static const gc_node *saturate(gc_forest *f, const gc_node *node, gpucoll_type type) {
    if (gc_size(type) >= 4) {
        return convert_directly(f, node, type);
    }
    node = convert_directly(f, node, GPUCOLL_I32);
    node = gc_operate(f, GC_DO_MAX, node, gc_literal(f, type, gc_neutral(GPUCOLL_OP_MAX, type)));
    node = gc_operate(f, GC_DO_MIN, node, gc_literal(f, type, gc_neutral(GPUCOLL_OP_MIN, type)));
    return gc_retype(f, node, type);
}

static const gc_node *resize(gc_forest *f, const gc_node *node, gpucoll_type type) {
    const gpucoll_type from = gc_promoted(node->type);
    if (gc_size(from) < gc_size(type)) {
        node = convert_directly(f, node, gc_is_signed(from) ? GPUCOLL_I64 : GPUCOLL_U64);
    } else if (gc_size(from) > gc_held_size(type)) {
        node = convert_directly(f, node, GPUCOLL_U32);
    }
    return gc_size(type) < 4 && node->kind < GC_NODE_TEST ? convert_bits(f, node, type)
                                                          : gc_retype(f, node, type);
}

const gc_node *gc_converted(gc_forest *f, const gc_node *node, gpucoll_type type) {
    if (node->type == type) {
        return node;
    }
    if (gc_is_half(node->type)) {
        const gc_operator op = node->type == GPUCOLL_F16 ? GC_DO_FROM_F16 : GC_DO_FROM_BF16;
        return gc_converted(f, apply(f, op, GPUCOLL_U32, node, NULL, GPUCOLL_F32), type);
    }
    if (type == GC_BOOL) {
        return gc_retype(f, gc_condition(f, node), type);
    }
    if (node->kind == GC_NODE_LITERAL) {
        return gc_literal(f, type, gc_convert(gc_promoted(node->type), type, node->value));
    }
    return gc_is_half(type)          ? round_to_half(f, node, type)
           : gc_is_float(type)       ? convert_directly(f, node, type)
           : gc_is_float(node->type) ? saturate(f, node, type)
                                     : resize(f, node, type);
}

const gc_node *gc_magnitude_of(gc_forest *f, const gc_node *node) {
    const gpucoll_type type = gc_promoted(node->type);
    return gc_code_of(GC_DO_ABS, type) ? gc_operate(f, GC_DO_ABS, node, NULL) : node;
}

const gc_node *gc_bit_count(gc_forest *f, const gc_node *node) {
    if (node->type != GC_BOOL) {
        node = gc_converted(f, node, gc_unsigned(gc_size(node->type)));
    }
    return apply(f, GC_DO_POPCOUNT, gc_promoted(node->type), node, NULL, GPUCOLL_I32);
}

/* ---- Arrays ---- */

/* An element comes extended with zeros. */
static const gc_node *extended(gc_forest *f, const gc_node *element) {
    const bool has_sign = gc_is_signed(element->type) && gc_size(element->type) < 4;
    return has_sign ? convert_bits(f, element, element->type) : element;
}

static const gc_node *element(gc_forest *f, gc_node_kind kind, uint32_t port,
                              const gc_node *index) {
    const gpucoll_type type = f->as->program.port[port].type;
    return extended(f, gc_plant(f, (gc_node){.kind = kind,
                                             .type = type,
                                             .op_type = gc_unsigned(gc_size(type)),
                                             .place = port,
                                             .a = index}));
}

const gc_node *gc_column(gc_forest *f, uint32_t port) {
    return element(f, GC_NODE_PLACE, port, NULL);
}

const gc_node *gc_gather(gc_forest *f, uint32_t port, const gc_node *index) {
    return element(f, GC_NODE_GATHER, port, gc_converted(f, index, GPUCOLL_U64));
}

const gc_node *gc_scalar(gc_forest *f, uint32_t port) {
    gc_port *scalar = &f->as->program.port[port];
    if (!(scalar->uses & GC_PORT_SCALAR)) {
        scalar->uses |= GC_PORT_SCALAR;
        scalar->uniform =
            (uint16_t)(gc_new_uniform(f->as, gc_held_size(scalar->type)) - GC_FIRST_UNIFORM);
    }
    return extended(f, gc_place_node(f, scalar->type, GC_FIRST_UNIFORM + scalar->uniform));
}
