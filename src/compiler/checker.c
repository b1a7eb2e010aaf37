#include "checker.h"

#include "elements.h"
#include "generator.h"

typedef struct local {
    gc_node value;     /* a temporary, or a uniform that never changes */
    uint32_t branches; /* that were open at its declaration */
} local;

typedef struct checker {
    gc_forest *f;
    gc_generator g;
    gc_named_span *spans;
    local local[GC_MAX_LOCALS];
} checker;

#define REJECT(c, words, format, ...)                                                              \
    GC_REJECT((c)->f->as->source, (words).first, "`%.*s` " format,                                 \
              GC_WORDS((c)->f->as->source->text, words), __VA_ARGS__)

/* C's usual arithmetic conversions. */
static gpucoll_type common_type(gpucoll_type x, gpucoll_type y) {
    static const gpucoll_type ranked[] = {GPUCOLL_F64, GPUCOLL_F32, GPUCOLL_U64, GPUCOLL_I64,
                                          GPUCOLL_U32};
    for (size_t k = 0; k < sizeof ranked / sizeof *ranked; k++) {
        if (x == ranked[k] || y == ranked[k]) {
            return ranked[k];
        }
    }
    return GPUCOLL_I32;
}

/* ---- Expressions ---- */

static const gc_node *check(checker *c, const gc_syntax *expression);

static const gc_node *check_integer(checker *c, const gc_syntax *expression, gc_words user,
                                    const char *role) {
    const gc_node *node = check(c, expression);
    if (gc_is_float(node->type)) {
        REJECT(c, user, "needs an integer %s, not a %s", role, gc_type_spelling(node->type));
    }
    return node;
}

static const gc_node *check_index(checker *c, const gc_syntax *element) {
    return element->a ? check_integer(c, element->a, element->words, "index") : NULL;
}

static const gc_node *check_element(checker *c, const gc_syntax *element) {
    const gc_node *index = check_index(c, element);
    /* An index such as `+i` is no plain [i], and is checked like any other. */
    if (index && index->kind == GC_NODE_ROUND && element->a->kind != GC_SYNTAX_ROUND) {
        index = gc_operate(c->f, GC_DO_OR, index, gc_literal(c->f, index->type, 0));
    }
    const gc_node *node = gc_element_of(c->f, &c->spans[element->span], element->span, index);
    return gc_converted(c->f, node, gc_work_type(node->type));
}

/* The count keeps its own type, so one that is too large must stay so. */
static const gc_node *shift(checker *c, gc_operator op, const gc_node *x, const gc_node *count) {
    if (gc_held_size(count->type) > gc_held_size(x->type)) {
        count = gc_operate(c->f, GC_DO_MIN, gc_converted(c->f, count, GPUCOLL_U64),
                           gc_literal(c->f, GPUCOLL_U64, UINT8_MAX));
    }
    return gc_operate(c->f, op, x, gc_converted(c->f, count, gc_promoted(x->type)));
}

static const gc_node *check_operator(checker *c, const gc_syntax *expression) {
    gc_forest *f = c->f;
    const gc_operator op = expression->op;
    const gc_syntax *operands[2] = {expression->a, expression->b};
    const gc_node *x[2] = {NULL, NULL};
    gpucoll_type type = GPUCOLL_I32;
    for (int k = 0; k < 2 && operands[k]; k++) {
        x[k] = gc_code_of(op, GPUCOLL_F32)
                   ? check(c, operands[k])
                   : check_integer(c, operands[k], expression->words, "operand");
        /* A function of floats takes an integer as a double, as in <tgmath.h>. */
        const bool is_real = gc_is_float(x[k]->type) || gc_code_of(op, GPUCOLL_I32);
        type = common_type(type, is_real ? x[k]->type : GPUCOLL_F64);
    }
    assert(x[0] && (x[1] || gc_arity(op) == 1));
    if (op == GC_DO_POPCOUNT) {
        return gc_bit_count(f, x[0]);
    }
    if (x[1] && gc_operators[op].form == GC_FORM_SHIFT) {
        return shift(c, op, x[0], x[1]);
    }
    const gc_node *a = gc_converted(f, x[0], type);
    return op == GC_DO_ABS ? gc_magnitude_of(f, a)
                           : gc_operate(f, op, a, x[1] ? gc_converted(f, x[1], type) : NULL);
}

static const gc_node *check_condition(checker *c, const gc_syntax *expression) {
    return expression ? gc_condition(c->f, check(c, expression)) : NULL;
}

static const gc_node *check_logic(checker *c, gc_node_kind kind, const gc_syntax *expression) {
    const gc_node *a = check_condition(c, expression->a);
    const gc_node *b = check_condition(c, expression->b);
    return gc_plant(c->f, (gc_node){.kind = kind, .type = GPUCOLL_I32, .a = a, .b = b});
}

static const gc_node *check_choice(checker *c, const gc_syntax *expression) {
    const gc_node *condition = check_condition(c, expression->a);
    const gc_node *yes = check(c, expression->b);
    const gc_node *no = check(c, expression->c);
    const gpucoll_type type = common_type(yes->type, no->type);
    yes = gc_converted(c->f, yes, type);
    return gc_choice(c->f, condition, yes, gc_converted(c->f, no, type));
}

static const gc_node *check(checker *c, const gc_syntax *expression) {
    gc_forest *f = c->f;
    switch (expression->kind) {
    case GC_SYNTAX_LITERAL: return gc_literal(f, expression->type, expression->value);
    case GC_SYNTAX_ROUND: return gc_plant(f, (gc_node){.kind = GC_NODE_ROUND, .type = GPUCOLL_I64});
    case GC_SYNTAX_LOCAL: return &c->local[expression->declaration->local].value;
    case GC_SYNTAX_SPAN: return check_element(c, expression);
    case GC_SYNTAX_OPERATOR: return check_operator(c, expression);
    case GC_SYNTAX_CAST: return gc_converted(f, check(c, expression->a), expression->type);
    case GC_SYNTAX_PLUS: {
        const gc_node *x = check(c, expression->a);
        return gc_retype(f, x, gc_promoted(x->type));
    }
    case GC_SYNTAX_COMPLEMENT: {
        const gc_node *x = check_integer(c, expression->a, expression->words, "operand");
        const gpucoll_type type = gc_promoted(x->type);
        return gc_operate(f, GC_DO_XOR, x, gc_literal(f, type, gc_wrap(type, UINT64_MAX)));
    }
    case GC_SYNTAX_NOT: return check_logic(c, GC_NODE_NOT, expression);
    case GC_SYNTAX_AND: return check_logic(c, GC_NODE_AND, expression);
    case GC_SYNTAX_OR: return check_logic(c, GC_NODE_OR, expression);
    default: return check_choice(c, expression);
    }
}

/* ---- Statements ---- */

static void declare(checker *c, const gc_syntax *declaration) {
    const gc_node *value = check(c, declaration->a);
    value = gc_converted(c->f, value, declaration->type ? declaration->type : value->type);
    if (declaration->is_assigned || !gc_is_uniform(value)) {
        const uint32_t place = gc_take_temporary(c->f->as, gc_held_size(value->type));
        gc_generate_keep(&c->g, place, value, false);
        value = gc_place_node(c->f, value->type, place);
    }
    c->local[declaration->local] = (local){*value, c->g.branches};
}

/* A store cuts an integer down by itself. */
static const gc_node *check_stored(checker *c, const gc_syntax *expression, gpucoll_type type) {
    const gc_node *value = check(c, expression);
    const bool wraps = type != GC_BOOL && !gc_is_float(type) && !gc_is_float(value->type);
    return gc_converted(c->f, value, wraps ? gc_promoted(type) : type);
}

static void add_to_total(checker *c, const gc_syntax *assignment) {
    const gc_syntax *target = assignment->a;
    const gc_span_use *use = &c->spans[target->span].use;
    gc_port *port = &c->f->as->program.port[target->span];
    if (gc_size(port->type) < 4) {
        REJECT(c, target->words, "is a total, which needs 32 or 64 bits, and not %s",
               gc_name_type(port->type).text);
    }
    port->uses |= GC_PORT_TOTAL;
    port->fold = gc_code_of(use->fold, port->type);
    const gc_node *index = check_index(c, target);
    const gc_node *term = gc_converted(c->f, check(c, gc_term_of(assignment)), port->type);
    if (assignment->b->op == GC_DO_SUB) {
        term = gc_operate(c->f, GC_DO_NEG, term, NULL);
    }
    if (use->by_index.length || use->by_round.length) {
        gc_generate_scatter(&c->g, target->span, index ? index : gc_literal(c->f, GPUCOLL_I32, 0),
                            term);
    } else {
        gc_generate_total(&c->g, target->span, term);
    }
}

static void assign(checker *c, const gc_syntax *assignment) {
    const gc_syntax *target = assignment->a;
    if (target->kind == GC_SYNTAX_LOCAL) {
        const local *to = &c->local[target->declaration->local];
        const gc_node *value = gc_converted(c->f, check(c, assignment->b), to->value.type);
        gc_generate_keep(&c->g, to->value.place, value, c->g.branches > to->branches);
        return;
    }
    const gc_named_span *span = &c->spans[target->span];
    const gpucoll_type type = span->shape.holds_bools ? GC_BOOL : span->shape.source_type;
    if (span->shape.source != GC_SOURCE_ARRAY || (span->shape.steps && type != GC_BOOL)) {
        REJECT(c, target->words, "is written, and so must be an array, not %s",
               span->shape.source == GC_SOURCE_CONSTANT ? "a value" : "an iterator");
    }
    if (span->use.totalled.length) {
        add_to_total(c, assignment);
    } else if (span->use.written_elsewhere.length) {
        const gc_node *index = check_index(c, target);
        gc_generate_scatter(&c->g, target->span, index, check_stored(c, assignment->b, type));
    } else {
        gc_generate_store(&c->g, target->span, check_stored(c, assignment->b, type));
    }
}

static void check_statements(checker *c, const gc_syntax *first) {
    for (const gc_syntax *statement = first; statement; statement = statement->next) {
        c->f->nodes = 0;
        c->f->as->at = statement->words.first;
        if (statement->kind == GC_SYNTAX_DECLARE) {
            declare(c, statement);
        } else if (statement->kind == GC_SYNTAX_ASSIGN) {
            assign(c, statement);
        } else if (statement->kind == GC_SYNTAX_BLOCK) {
            check_statements(c, statement->a);
        } else {
            gc_branch branch = gc_generate_if(&c->g, check_condition(c, statement->a));
            check_statements(c, statement->b);
            if (statement->c) {
                gc_generate_else(&c->g, &branch);
                check_statements(c, statement->c);
            }
            gc_generate_end_if(&c->g, &branch);
        }
    }
    for (const gc_syntax *statement = first; statement; statement = statement->next) {
        if (statement->kind == GC_SYNTAX_DECLARE) {
            gc_free_temporary(c->f->as, c->local[statement->local].value.place);
        }
    }
}

void gc_check(gc_forest *f, const gc_parsed *parsed, gc_named_span *spans) {
    checker c = {.f = f, .g = gc_start_generator(f->as), .spans = spans};
    for (uint32_t s = 0; s < parsed->spans; s++) {
        const bool has_bits = spans[s].shape.source == GC_SOURCE_BITS;
        f->as->program.port[s].type = has_bits ? GPUCOLL_U32 : spans[s].shape.source_type;
    }
    check_statements(&c, parsed->statements);
    gc_finish_rounds(f->as);
}
