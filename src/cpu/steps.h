/* The steps of the CPU's machine. Each runs one instruction on a block of rounds, in a loop that
 * the compiler turns into vector code. steps.c is compiled once for each instruction set. */
#ifndef GC_CPU_STEPS_H
#define GC_CPU_STEPS_H

#include "ops/jobs/machine.h"

/* Enough to share the cost of a step's call, and few enough that a body's places stay in L1. */
enum { GC_BLOCK_ROUNDS = 256 };

typedef struct gc_rounds {
    const gc_program *program;
    const gc_instruction *end;
    const gc_spaced *arrays;
    uint64_t contended; /* the ports of totals that other threads update too */
    uint64_t *totals;   /* by port, for those with no index */
    char **place;       /* a column that has no gaps is the array's own memory */
    uint8_t *masks;
    uint64_t first;
    int n;
    const void *value; /* a place, or one of `spare` */
    bool are_all_active;
    gc_fault fault;
    _Alignas(64) uint8_t active[GC_BLOCK_ROUNDS];
    uint64_t spare[3][GC_BLOCK_ROUNDS];
} gc_rounds;

/* Returns the next instruction to run. */
typedef const gc_instruction *gc_machine_step(gc_rounds *m, const gc_instruction *i);

/* By code. */
extern gc_machine_step *const gc_steps_portable[GC_CODE_COUNT];
extern gc_machine_step *const gc_steps_avx2[GC_CODE_COUNT];
extern gc_machine_step *const gc_steps_avx512[GC_CODE_COUNT];

static inline void gc_activate_all(gc_rounds *m) {
    if (!m->are_all_active) {
        memset(m->active, 1, sizeof m->active);
    }
    m->are_all_active = true;
}

#define GC_FOLD_CASE(type, name, expression)                                                       \
    case GC_CODE_##name##_##type: {                                                                \
        typedef gc_##type T;                                                                       \
        T x;                                                                                       \
        T y;                                                                                       \
        memcpy(&x, &a, sizeof x);                                                                  \
        memcpy(&y, &b, sizeof y);                                                                  \
        x = (expression);                                                                          \
        memcpy(&a, &x, sizeof x);                                                                  \
        return a;                                                                                  \
    }
#define GC_FOLD_CASES(name, spelling, precedence, form, types, expression)                         \
    types(GC_FOLD_CASE, name, expression)

/* Combines the bits of two parts of a total. */
GC_INLINE uint64_t gc_fold_bits(uint8_t code, uint64_t a, uint64_t b) {
    switch (code) {
        GC_FOLDS(GC_FOLD_CASES)
    default: return a;
    }
}

#endif
