/* The compiler's view of the table in ops/machine/instructions.h, and of the types of a body. */
#ifndef GC_COMPILER_OPERATORS_H
#define GC_COMPILER_OPERATORS_H

#include "ops/machine/instructions.h"

/* The one type of a body that no array has. */
enum { GC_BOOL = GC_TYPE_CODES - 1 };

typedef struct gc_operator_row {
    const char *name;
    const char *spelling;
    uint8_t precedence;
    uint8_t form;
    uint8_t code[GC_TYPE_CODES]; /* GC_NO_CODE for the types that it lacks */
} gc_operator_row;

extern const gc_operator_row gc_operators[GC_OPERATOR_COUNT];

static inline uint8_t gc_code_of(gc_operator op, gpucoll_type type) {
    const uint8_t *code = gc_operators[op].code;
    return code[type] || !gc_is_signed(type) ? code[type] : code[gc_unsigned(gc_size(type))];
}

/* C's integer promotion, which also gives the type that the machine holds a value in. */
static inline gpucoll_type gc_promoted(gpucoll_type type) {
    return type == GC_BOOL || gc_size(type) < 4 ? GPUCOLL_I32 : type;
}

static inline int gc_arity(gc_operator op) {
    const gc_form form = (gc_form)gc_operators[op].form;
    return form == GC_FORM_UNARY || form == GC_FORM_LONG_UNARY || op == GC_DO_ISNAN ? 1 : 2;
}

/* The operator that gives the same with its operands swapped, or GC_OPERATOR_COUNT. */
gc_operator gc_turned(gc_operator op);

/* As a body spells it, or NULL. */
const char *gc_type_spelling(gpucoll_type type);

#endif
