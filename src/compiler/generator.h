/* Turns trees into instructions. Nothing jumps: a condition narrows the active rounds, and a mask
 * brings the others back. */
#ifndef GC_COMPILER_GENERATOR_H
#define GC_COMPILER_GENERATOR_H

#include "tree.h"

typedef struct gc_generator {
    gc_assembler *as;
    uint32_t masks;    /* in use */
    uint32_t saved;    /* the mask that equals the active rounds, or GC_MAX_MASKS */
    uint32_t branches; /* that are open */
} gc_generator;

/* An `if` in progress. */
typedef struct gc_branch {
    uint32_t outer_masks;
    uint32_t mask;
    uint32_t start;
} gc_branch;

static inline gc_generator gc_start_generator(gc_assembler *as) {
    return (gc_generator){.as = as, .masks = 1};
}

/* With `merges`, the rounds that are not active keep what the place holds. */
void gc_generate_keep(gc_generator *g, uint32_t place, const gc_node *value, bool merges);
void gc_generate_store(gc_generator *g, uint32_t port, const gc_node *value);
void gc_generate_total(gc_generator *g, uint32_t port, const gc_node *term);
/* `index` has 32 or 64 bits. */
void gc_generate_scatter(gc_generator *g, uint32_t port, const gc_node *index,
                         const gc_node *value);

gc_branch gc_generate_if(gc_generator *g, const gc_node *condition);
void gc_generate_else(gc_generator *g, gc_branch *branch);
void gc_generate_end_if(gc_generator *g, const gc_branch *branch);

/* Tells each branch which columns it alone uses, and drops the instructions that do nothing. */
void gc_finish_rounds(gc_assembler *as);

#endif
