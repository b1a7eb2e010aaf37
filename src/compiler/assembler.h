/* The program as it grows: its instructions, places and ports. */
#ifndef GC_COMPILER_ASSEMBLER_H
#define GC_COMPILER_ASSEMBLER_H

#include "operators.h"
#include "ops/machine/program.h"
#include "source.h"

typedef struct gc_section {
    uint32_t length;
    uint32_t held; /* the place that the running value equals, or GC_NO_PLACE */
    gc_instruction at[GC_MAX_INSTRUCTIONS];
} gc_section;

typedef struct gc_assembler {
    gc_source_text *source;
    uint32_t at; /* in the text, for an error */
    gc_program program;
    uint64_t taken[2]; /* the narrow and the wide temporaries in use */
    /* The instructions of `rounds` that use each column lie in this range. */
    uint32_t first_use[GC_MAX_COLUMNS];
    uint32_t last_use[GC_MAX_COLUMNS];
    gc_section prologue;
    gc_section rounds;
    uint64_t uniform[GC_MAX_UNIFORMS];
    uint8_t uniform_size[GC_MAX_UNIFORMS];
    bool is_literal[GC_MAX_UNIFORMS];
} gc_assembler;

/* The first ports are those of the body's spans. */
void gc_start_assembly(gc_assembler *as, gc_source_text *source, uint32_t ports);
/* Ends the compilation unless `used` is below `limit`. */
void gc_require_room(gc_assembler *as, uint32_t used, uint32_t limit, const char *what);

static inline gc_instruction gc_on_place(uint32_t place) {
    return (gc_instruction){.operand_kind = GC_OPERAND_PLACE, .operand = place};
}

static inline gc_instruction gc_on_port(uint32_t port) {
    return (gc_instruction){.port = (uint8_t)port};
}

/* `instruction` has all but its code. */
void gc_emit(gc_assembler *as, gc_section *section, gc_operator op, gpucoll_type type,
             gc_instruction instruction);

uint32_t gc_new_uniform(gc_assembler *as, uint32_t size);
uint32_t gc_literal_place(gc_assembler *as, uint32_t size, uint64_t value);
uint32_t gc_take_temporary(gc_assembler *as, uint32_t size);
/* Any other place is left alone. */
void gc_free_temporary(gc_assembler *as, uint32_t place);
uint32_t gc_new_port(gc_assembler *as, gpucoll_type type);

#endif
