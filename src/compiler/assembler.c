#include "assembler.h"

void gc_start_assembly(gc_assembler *as, gc_source_text *source, uint32_t ports) {
    memset(as, 0, offsetof(gc_assembler, prologue));
    memset(as->first_use, 0xFF, sizeof as->first_use);
    as->source = source;
    as->program.ports = ports;
    as->program.masks = 1;
    as->prologue.length = as->rounds.length = 0;
    as->prologue.held = as->rounds.held = GC_NO_PLACE;
}

void gc_require_room(gc_assembler *as, uint32_t used, uint32_t limit, const char *what) {
    if (used >= limit) {
        GC_REJECT(as->source, as->at, "the body is too long: it needs more than %u %s", limit,
                  what);
    }
}

static void require_word(gc_assembler *as) {
    gc_require_room(as, as->prologue.length + as->rounds.length + as->program.uniforms,
                    GC_MAX_INSTRUCTIONS, "instructions and constants");
}

static void use_column(gc_assembler *as, uint32_t column, uint8_t uses) {
    as->first_use[column] = (uint32_t)gc_min(as->first_use[column], as->rounds.length);
    as->last_use[column] = as->rounds.length;
    as->program.port[column].uses |= uses;
}

static bool changes_value(gc_operator op) {
    return gc_operators[op].form == GC_FORM_MOVE
               ? op == GC_DO_LOAD || op == GC_DO_MERGE || op == GC_DO_INDEX || op == GC_DO_GATHER
               : gc_operators[op].form != GC_FORM_TEST;
}

void gc_emit(gc_assembler *as, gc_section *section, gc_operator op, gpucoll_type type,
             gc_instruction instruction) {
    const uint32_t place =
        instruction.operand_kind == GC_OPERAND_PLACE ? instruction.operand : GC_NO_PLACE;
    if (op == GC_DO_LOAD && place == section->held) {
        if (place < GC_MAX_COLUMNS) {
            use_column(as, place, 0);
        }
        return;
    }
    require_word(as);
    if (place < GC_MAX_COLUMNS) {
        const uint8_t uses = as->program.port[place].uses;
        use_column(as, place,
                   (uses & GC_PORT_ALWAYS_STORED ? 0 : GC_PORT_LOADED) |
                       (uses & GC_PORT_STORED ? GC_PORT_REREAD : 0));
    }
    if (op == GC_DO_STORE) {
        use_column(as, instruction.port, GC_PORT_STORED);
    }
    if (op == GC_DO_LOAD || op == GC_DO_KEEP) {
        section->held = place;
    } else if (changes_value(op)) {
        section->held = GC_NO_PLACE;
    }
    instruction.code = gc_code_of(op, type);
    section->at[section->length++] = instruction;
}

uint32_t gc_new_uniform(gc_assembler *as, uint32_t size) {
    gc_require_room(as, as->program.uniforms, GC_MAX_UNIFORMS, "constants");
    require_word(as);
    const uint32_t number = as->program.uniforms++;
    as->uniform[number] = 0;
    as->uniform_size[number] = (uint8_t)size;
    as->is_literal[number] = false;
    return GC_FIRST_UNIFORM + number;
}

uint32_t gc_literal_place(gc_assembler *as, uint32_t size, uint64_t value) {
    value &= gc_low_bits(8 * size);
    for (uint32_t k = 0; k < as->program.uniforms; k++) {
        if (as->is_literal[k] && as->uniform[k] == value && as->uniform_size[k] == size) {
            return GC_FIRST_UNIFORM + k;
        }
    }
    const uint32_t place = gc_new_uniform(as, size);
    as->uniform[place - GC_FIRST_UNIFORM] = value;
    as->is_literal[place - GC_FIRST_UNIFORM] = true;
    return place;
}

uint32_t gc_take_temporary(gc_assembler *as, uint32_t size) {
    const bool is_wide = size == 8;
    gc_require_room(as, gc_popcount(as->taken[is_wide]), GC_MAX_TEMPORARIES, "values at once");
    const uint32_t number = (uint32_t)__builtin_ctzll(~as->taken[is_wide]);
    as->taken[is_wide] |= (uint64_t)1 << number;
    uint32_t *count = is_wide ? &as->program.wide : &as->program.narrow;
    *count = (uint32_t)gc_max(*count, number + 1);
    return (is_wide ? GC_FIRST_WIDE : GC_FIRST_NARROW) + number;
}

void gc_free_temporary(gc_assembler *as, uint32_t place) {
    if (place >= GC_FIRST_NARROW && place < GC_FIRST_UNIFORM) {
        const uint32_t number = (place - GC_FIRST_NARROW) % GC_MAX_TEMPORARIES;
        as->taken[place >= GC_FIRST_WIDE] &= ~((uint64_t)1 << number);
    }
}

uint32_t gc_new_port(gc_assembler *as, gpucoll_type type) {
    gc_require_room(as, as->program.ports, GC_MAX_PORTS, "arrays, with its iterators' tables");
    as->program.port[as->program.ports].type = (uint8_t)type;
    return as->program.ports++;
}
