#include "generator.h"

static void emit(gc_generator *g, gc_operator op, gpucoll_type type, gc_instruction instruction) {
    gc_emit(g->as, &g->as->rounds, op, type, instruction);
}

static gpucoll_type word_of(const gc_node *node) {
    return gc_unsigned(gc_held_size(node->type));
}

/* ---- Masks ---- */

static void emit_on_mask(gc_generator *g, gc_operator op, uint32_t mask) {
    emit(g, op, GPUCOLL_U32, (gc_instruction){.operand_kind = GC_OPERAND_MASK, .operand = mask});
    g->saved = op == GC_DO_SAVE || op == GC_DO_RESTORE ? mask : GC_MAX_MASKS;
}

/* A mask of the active rounds, which lasts until `release`. */
static uint32_t save(gc_generator *g) {
    if (g->saved >= g->masks) {
        gc_require_room(g->as, g->masks, GC_MAX_MASKS, "conditions at once");
        emit_on_mask(g, GC_DO_SAVE, g->masks++);
        g->as->program.masks = (uint32_t)gc_max(g->as->program.masks, g->masks);
    }
    return g->saved;
}

static void release(gc_generator *g, uint32_t outer_masks) {
    g->masks = outer_masks;
    g->saved = g->saved < outer_masks ? g->saved : GC_MAX_MASKS;
}

/* ---- Expressions ---- */

static void compute(gc_generator *g, const gc_node *node);

static uint32_t set_aside(gc_generator *g, const gc_node *node) {
    compute(g, node);
    const uint32_t place = gc_take_temporary(g->as, gc_held_size(node->type));
    emit(g, GC_DO_KEEP, word_of(node), gc_on_place(place));
    return place;
}

static bool is_held(const gc_generator *g, const gc_node *node) {
    return node->kind == GC_NODE_PLACE && node->place == g->as->rounds.held;
}

/* Whether `a` had better be the operand, and `b` the running value. */
static bool is_better_turned(const gc_generator *g, const gc_node *a, const gc_node *b) {
    if (gc_is_operand(b)) {
        return gc_is_operand(a) && !is_held(g, a) && (is_held(g, b) || gc_is_uniform(a));
    }
    return gc_is_operand(a) || a->need > b->need;
}

/* The needier side comes first, so that few values wait at once. */
static void combine(gc_generator *g, const gc_node *node) {
    const bool turns =
        gc_turned(node->op) < GC_OPERATOR_COUNT && is_better_turned(g, node->a, node->b);
    const gc_node *a = turns ? node->b : node->a;
    const gc_node *b = turns ? node->a : node->b;
    const uint32_t left = !gc_is_operand(b) && a->need > b->need ? set_aside(g, a) : GC_NO_PLACE;
    const uint32_t right = gc_is_operand(b) ? gc_place_of(g->as, b) : set_aside(g, b);
    left == GC_NO_PLACE ? compute(g, a) : emit(g, GC_DO_LOAD, word_of(a), gc_on_place(left));
    gc_instruction instruction = gc_on_place(right);
    instruction.port = (uint8_t)node->place;
    emit(g, turns ? gc_turned(node->op) : node->op, node->op_type, instruction);
    gc_free_temporary(g->as, left);
    if (!gc_is_operand(b)) {
        gc_free_temporary(g->as, right);
    }
}

/* Leaves active only the rounds in which the condition holds. */
static void narrow(gc_generator *g, const gc_node *condition) {
    const uint32_t outer_masks = g->masks;
    if (condition->kind == GC_NODE_TEST) {
        combine(g, condition);
        g->saved = GC_MAX_MASKS;
    } else if (condition->kind == GC_NODE_AND) {
        narrow(g, condition->a);
        narrow(g, condition->b);
    } else if (condition->kind == GC_NODE_NOT) {
        const uint32_t before = save(g);
        narrow(g, condition->a);
        emit_on_mask(g, GC_DO_INVERT, before);
    } else {
        const uint32_t before = save(g);
        narrow(g, condition->a);
        const uint32_t passed = save(g);
        emit_on_mask(g, GC_DO_INVERT, before);
        narrow(g, condition->b);
        emit_on_mask(g, GC_DO_JOIN, passed);
    }
    release(g, outer_masks);
}

static void choose(gc_generator *g, const gc_node *condition, const gc_node *yes,
                   const gc_node *no) {
    const uint32_t outer_masks = g->masks;
    const uint32_t before = save(g);
    narrow(g, condition);
    const bool turns = !gc_is_operand(no) && (gc_is_operand(yes) || no->need > yes->need);
    const gc_node *first = turns ? no : yes;
    const gc_node *second = turns ? yes : no;
    if (turns) {
        emit_on_mask(g, GC_DO_INVERT, before);
    }
    if (gc_is_operand(second)) {
        compute(g, first);
        emit(g, GC_DO_MERGE, word_of(yes), gc_on_place(gc_place_of(g->as, second)));
    } else {
        const uint32_t place = set_aside(g, first);
        emit_on_mask(g, GC_DO_INVERT, before);
        compute(g, second);
        emit(g, GC_DO_MERGE, word_of(yes), gc_on_place(place));
        gc_free_temporary(g->as, place);
    }
    emit_on_mask(g, GC_DO_RESTORE, before);
    release(g, outer_masks);
}

/* Leaves it in the running value, and the active rounds as they were. */
static void compute(gc_generator *g, const gc_node *node) {
    static const gc_node one = {.type = GPUCOLL_I32, .op_type = GPUCOLL_U32, .value = 1};
    static const gc_node zero = {.type = GPUCOLL_I32, .op_type = GPUCOLL_U32};
    switch (node->kind) {
    case GC_NODE_LITERAL:
    case GC_NODE_PLACE:
        emit(g, GC_DO_LOAD, node->op_type, gc_on_place(gc_place_of(g->as, node)));
        break;
    case GC_NODE_ROUND: emit(g, GC_DO_INDEX, GPUCOLL_U64, (gc_instruction){0}); break;
    case GC_NODE_APPLY:
        if (node->b) {
            combine(g, node);
        } else {
            compute(g, node->a);
            emit(g, node->op, node->op_type, (gc_instruction){0});
        }
        break;
    case GC_NODE_GATHER:
        compute(g, node->a);
        emit(g, GC_DO_GATHER, node->op_type, gc_on_port(node->place));
        break;
    case GC_NODE_CHOICE: choose(g, node->a, node->b, node->c); break;
    case GC_NODE_LET:
        ((gc_node *)node->a)->place = set_aside(g, node->c);
        compute(g, node->b);
        gc_free_temporary(g->as, node->a->place);
        break;
    default: choose(g, node, &one, &zero);
    }
}

/* ---- Statements ---- */

void gc_generate_keep(gc_generator *g, uint32_t place, const gc_node *value, bool merges) {
    compute(g, value);
    if (merges) {
        emit(g, GC_DO_MERGE, word_of(value), gc_on_place(place));
    }
    emit(g, GC_DO_KEEP, word_of(value), gc_on_place(place));
}

void gc_generate_store(gc_generator *g, uint32_t port, const gc_node *value) {
    const uint32_t size = gc_size(g->as->program.port[port].type);
    compute(g, value);
    gc_instruction store = gc_on_port(port);
    store.is_unconditional = !g->branches;
    emit(g, GC_DO_STORE, gc_unsigned(size), store);
    if (!g->branches) {
        g->as->program.port[port].uses |= GC_PORT_ALWAYS_STORED;
        g->as->rounds.held = size >= 4 ? port : g->as->rounds.held;
    }
}

void gc_generate_total(gc_generator *g, uint32_t port, const gc_node *term) {
    compute(g, term);
    emit(g, GC_DO_TOTAL, GPUCOLL_U32, gc_on_port(port));
}

void gc_generate_scatter(gc_generator *g, uint32_t port, const gc_node *index,
                         const gc_node *value) {
    const bool is_ready = gc_is_operand(index) && !gc_is_uniform(index);
    gc_instruction instruction = gc_on_place(is_ready ? index->place : set_aside(g, index));
    instruction.port = (uint8_t)port;
    instruction.index_type =
        gc_held_size(index->type) == 8 ? GPUCOLL_I64 : gc_promoted(index->type);
    compute(g, value);
    emit(g, GC_DO_SCATTER, GPUCOLL_U32, instruction);
    g->as->program.port[port].uses |= GC_PORT_SCATTERED;
    if (!is_ready) {
        gc_free_temporary(g->as, instruction.operand);
    }
}

/* Until gc_finish_rounds, a FETCH holds where its branch ends. */
static void open_branch(gc_generator *g, gc_branch *branch) {
    branch->start = g->as->rounds.length;
    emit(g, GC_DO_FETCH, GPUCOLL_U32, (gc_instruction){.operand_kind = GC_OPERAND_COLUMNS});
}

static void close_branch(gc_generator *g, const gc_branch *branch) {
    g->as->rounds.at[branch->start].operand = g->as->rounds.length;
}

gc_branch gc_generate_if(gc_generator *g, const gc_node *condition) {
    gc_branch branch = {.outer_masks = g->masks};
    branch.mask = save(g);
    narrow(g, condition);
    open_branch(g, &branch);
    g->branches++;
    return branch;
}

void gc_generate_else(gc_generator *g, gc_branch *branch) {
    close_branch(g, branch);
    emit_on_mask(g, GC_DO_INVERT, branch->mask);
    open_branch(g, branch);
}

void gc_generate_end_if(gc_generator *g, const gc_branch *branch) {
    close_branch(g, branch);
    emit_on_mask(g, GC_DO_RESTORE, branch->mask);
    release(g, branch->outer_masks);
    g->branches--;
}

/* Going backwards, the innermost branch claims a column first. */
static void assign_fetches(gc_assembler *as) {
    uint32_t claimed = 0;
    for (uint32_t at = as->rounds.length; at--;) {
        gc_instruction *fetch = &as->rounds.at[at];
        if (fetch->code != GC_CODE_FETCH_U32) {
            continue;
        }
        uint32_t columns = 0;
        for (uint32_t c = 0; c < gc_min(as->program.ports, GC_MAX_COLUMNS); c++) {
            const bool is_within = as->first_use[c] > at && as->last_use[c] < fetch->operand;
            columns |= (uint32_t)(is_within && as->program.port[c].uses & GC_PORT_LOADED) << c;
        }
        fetch->operand = columns & ~claimed;
        claimed |= columns;
    }
}

void gc_finish_rounds(gc_assembler *as) {
    assign_fetches(as);
    gc_instruction *code = as->rounds.at;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < as->rounds.length; at++) {
        const bool replaces = code[at].code == GC_CODE_RESTORE_U32 && kept &&
                              code[kept - 1].code == GC_CODE_RESTORE_U32;
        if (code[at].code != GC_CODE_FETCH_U32 || code[at].operand) {
            kept -= replaces;
            code[kept++] = code[at];
        }
    }
    as->rounds.length = kept - (kept && code[kept - 1].code == GC_CODE_RESTORE_U32);
}
