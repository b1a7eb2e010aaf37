/* Typed expressions, in the machine's own operators. Every conversion is a node. Work that is the
 * same in every round goes to the prologue as it is built, and leaves a uniform in the tree. */
#ifndef GC_COMPILER_TREE_H
#define GC_COMPILER_TREE_H

#include "assembler.h"

typedef enum gc_node_kind {
    GC_NODE_LITERAL,
    GC_NODE_PLACE,
    GC_NODE_ROUND,
    GC_NODE_APPLY,  /* a op b, or op a */
    GC_NODE_GATHER, /* port[a] */
    GC_NODE_CHOICE, /* a ? b : c */
    GC_NODE_LET,    /* b, while the place of `a` holds `c` */
    /* Conditions, whose value is 0 or 1. */
    GC_NODE_TEST,
    GC_NODE_AND,
    GC_NODE_OR,
    GC_NODE_NOT
} gc_node_kind;

typedef struct gc_node {
    gc_node_kind kind;
    gpucoll_type type; /* a half is held as its bits */
    gc_operator op;
    gpucoll_type op_type; /* that its instruction works in */
    uint32_t place;       /* or port */
    uint32_t need;        /* of temporaries, as Sethi and Ullman count them */
    uint64_t value;
    const struct gc_node *a, *b, *c;
} gc_node;

enum { GC_MAX_NODES = 3 * GC_MAX_INSTRUCTIONS };

typedef struct gc_forest {
    gc_assembler *as;
    uint32_t nodes; /* may go back to 0 between statements */
    gc_node node[GC_MAX_NODES];
} gc_forest;

static inline uint32_t gc_held_size(gpucoll_type type) {
    return gc_size(gc_promoted(type));
}

static inline bool gc_is_uniform(const gc_node *node) {
    return node->kind == GC_NODE_LITERAL ||
           (node->kind == GC_NODE_PLACE && node->place >= GC_FIRST_UNIFORM);
}

/* Whether an instruction can name it. */
static inline bool gc_is_operand(const gc_node *node) {
    return node->kind == GC_NODE_LITERAL ||
           (node->kind == GC_NODE_PLACE && gc_size(node->op_type) >= 4);
}

uint32_t gc_place_of(gc_assembler *as, const gc_node *operand);

/* A copy of `node`, with its need worked out. */
const gc_node *gc_plant(gc_forest *f, gc_node node);
const gc_node *gc_literal(gc_forest *f, gpucoll_type type, uint64_t value);
/* A temporary or a uniform. */
const gc_node *gc_place_node(gc_forest *f, gpucoll_type type, uint32_t place);
/* Element i of a port, element 0 of one that is a scalar, and element `index`. */
const gc_node *gc_column(gc_forest *f, uint32_t port);
const gc_node *gc_scalar(gc_forest *f, uint32_t port);
const gc_node *gc_gather(gc_forest *f, uint32_t port, const gc_node *index);

/* The operands have one promoted type, which is the result's too, unless that is a condition. */
const gc_node *gc_operate(gc_forest *f, gc_operator op, const gc_node *a, const gc_node *b);
/* The same bits, as another type of that held size. */
const gc_node *gc_retype(gc_forest *f, const gc_node *node, gpucoll_type type);
const gc_node *gc_converted(gc_forest *f, const gc_node *node, gpucoll_type type);
const gc_node *gc_condition(gc_forest *f, const gc_node *node);
const gc_node *gc_choice(gc_forest *f, const gc_node *condition, const gc_node *yes,
                         const gc_node *no);
const gc_node *gc_magnitude_of(gc_forest *f, const gc_node *node);
/* Of the bits of its own type, as an I32. */
const gc_node *gc_bit_count(gc_forest *f, const gc_node *node);

#endif
