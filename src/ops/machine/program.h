/* A compiled loop body. It holds no address and none of the user's values. */
#ifndef GC_OPS_MACHINE_PROGRAM_H
#define GC_OPS_MACHINE_PROGRAM_H

#include "instructions.h"
#include "ops/fault.h"

/* With these limits a program fits a kernel's parameters. */
enum {
    GC_MAX_COLUMNS = 32,
    GC_MAX_PORTS = 64,
    GC_MAX_TEMPORARIES = 64, /* of each width */
    GC_MAX_UNIFORMS = 1024,
    GC_MAX_MASKS = 320,
    GC_MAX_INSTRUCTIONS = 3520 /* less one for each uniform */
};

/* A place holds an operand for each round. Place p below GC_MAX_COLUMNS is the column of port p:
 * element i of its array. Temporaries have 32 or 64 bits. A uniform is the same in every round. */
enum {
    GC_FIRST_NARROW = GC_MAX_COLUMNS,
    GC_FIRST_WIDE = GC_FIRST_NARROW + GC_MAX_TEMPORARIES,
    GC_FIRST_UNIFORM = GC_FIRST_WIDE + GC_MAX_TEMPORARIES,
    GC_NO_PLACE = GC_FIRST_UNIFORM + GC_MAX_UNIFORMS
};

typedef enum gc_operand_kind {
    GC_OPERAND_NONE,
    GC_OPERAND_PLACE,
    GC_OPERAND_MASK, /* mask 0 is set for every round that exists */
    GC_OPERAND_COLUMNS
} gc_operand_kind;

typedef struct gc_instruction {
    uint8_t code;
    uint8_t port;
    union {
        uint8_t index_type;    /* of a scatter's operand: I32, U32 or I64 */
        bool is_unconditional; /* of a store */
    };
    uint8_t operand_kind;
    uint32_t operand;
} gc_instruction;
static_assert(GC_CODE_COUNT <= UINT8_MAX, "a code is a byte");

/* What a program does with an array. */
enum {
    GC_PORT_LOADED = 1 << 0, /* it needs what the column held before */
    GC_PORT_STORED = 1 << 1,
    GC_PORT_ALWAYS_STORED = 1 << 2,
    GC_PORT_REREAD = 1 << 3, /* it reads the column after a store */
    GC_PORT_SCATTERED = 1 << 4,
    GC_PORT_SCALAR = 1 << 5, /* its one element is a uniform, extended with zeros */
    GC_PORT_TOTAL = 1 << 6,  /* with GC_PORT_SCATTERED, through an index */
    GC_PORT_WRITTEN = GC_PORT_STORED | GC_PORT_SCATTERED | GC_PORT_TOTAL
};

typedef struct gc_port {
    uint8_t uses;
    uint8_t type;
    uint8_t fold;     /* a total's code, or GC_NO_CODE */
    uint16_t uniform; /* a scalar's number */
} gc_port;

/* The prologue is the start of the code. It works out uniforms from others, and cannot fault. */
typedef struct gc_program {
    const gc_instruction *code;
    const uint8_t *uniform_size;
    uint32_t length;
    uint32_t prologue;
    uint32_t uniforms;
    uint32_t narrow;
    uint32_t wide;
    uint32_t masks;
    uint32_t ports;
    gc_port port[GC_MAX_PORTS];
} gc_program;

#define GC_NEUTRAL_CASE(type, name)                                                                \
    case GC_CODE_##name##_##type:                                                                  \
        return gc_neutral(GPUCOLL_OP_##name, GPUCOLL_##type);
#define GC_NEUTRAL_CASES(name, spelling, precedence, form, types, ...) types(GC_NEUTRAL_CASE, name)

/* The bits that a total's fold starts from. */
GC_INLINE uint64_t gc_fold_neutral(uint8_t code) {
    switch (code) {
        GC_FOLDS(GC_NEUTRAL_CASES)
    default: return 0;
    }
}

/* Whether its result depends on the order of its terms, and has to repeat. */
GC_INLINE bool gc_is_ordered_total(const gc_port *port) {
    return !(port->uses & GC_PORT_SCATTERED) &&
           (port->fold == GC_CODE_ADD_F32 || port->fold == GC_CODE_ADD_F64);
}

#endif
