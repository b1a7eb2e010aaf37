#include "listing.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct label {
    char text[96];
} label;

#define LABEL(result, ...) (snprintf((result).text, sizeof(result).text, __VA_ARGS__), (result))

static label name_port(const gc_body *body, uint32_t port) {
    label name;
    return port < body->spans ? LABEL(name, "%.*s", GC_WORDS(body->text, body->span[port].name))
                              : LABEL(name, "array %u", port);
}

/* A literal is shown in the type of its instruction. */
static label name_uniform(const gc_body *body, uint32_t place, gpucoll_type type) {
    const gc_program *program = &body->program;
    const uint32_t number = place - GC_FIRST_UNIFORM;
    label name;
    for (uint32_t port = 0; port < program->ports; port++) {
        if (program->port[port].uses & GC_PORT_SCALAR && program->port[port].uniform == number) {
            return name_port(body, port);
        }
        for (int feed = 0; port < body->spans && feed < GC_FEEDS; feed++) {
            if (body->span[port].place[feed] == place) {
                return feed ? LABEL(name, "%.60s.%d", name_port(body, port).text, feed)
                            : name_port(body, port);
            }
        }
    }
    for (const gc_instruction *i = program->code; i < program->code + program->prologue; i++) {
        if (i->operand == place && (i->code == GC_CODE_KEEP_U32 || i->code == GC_CODE_KEEP_U64)) {
            return LABEL(name, "uniform %u", number);
        }
    }
    const uint64_t value = body->uniforms[number];
    return gc_is_float(type) ? LABEL(name, "%g", gc_f64(gc_convert(type, GPUCOLL_F64, value)))
                             : LABEL(name, "%" PRId64, (int64_t)gc_wrap(type, value));
}

static label name_operand(const gc_body *body, gc_instruction i, gpucoll_type type) {
    label name = {""};
    switch (i.operand_kind) {
    case GC_OPERAND_NONE: return name;
    case GC_OPERAND_MASK: return LABEL(name, "mask %u", i.operand);
    case GC_OPERAND_COLUMNS: return LABEL(name, "columns %#x", i.operand);
    default:
        return i.operand < GC_FIRST_NARROW
                   ? LABEL(name, "%.60s[i]", name_port(body, i.operand).text)
               : i.operand < GC_FIRST_WIDE ? LABEL(name, "narrow %u", i.operand - GC_FIRST_NARROW)
               : i.operand < GC_FIRST_UNIFORM ? LABEL(name, "wide %u", i.operand - GC_FIRST_WIDE)
                                              : name_uniform(body, i.operand, type);
    }
}

static void log_instruction(const gc_body *body, gc_instruction i) {
    for (gc_operator op = 0; op < GC_OPERATOR_COUNT; op++) {
        const uint8_t *code = memchr(gc_operators[op].code, i.code, GC_TYPE_CODES);
        if (!code) {
            continue;
        }
        const bool has_port = op >= GC_DO_GATHER && op <= GC_DO_INSIDE;
        const gpucoll_type type = (gpucoll_type)(code - gc_operators[op].code);
        const gpucoll_type shown = has_port ? body->program.port[i.port].type : type;
        gc_log("    %-9s %-4s %s%s%s", gc_operators[op].name,
               op >= GC_DO_SAVE ? "" : gc_name_type(shown).text,
               has_port ? name_port(body, i.port).text : "", has_port && i.operand_kind ? ", " : "",
               name_operand(body, i, type).text);
    }
}

void gc_log_listing(const gc_body *body) {
    const gc_program *program = &body->program;
    if (!gc_is_logging()) {
        return;
    }
    gc_log("gpucoll_for_each compiles: %s", body->text);
    for (uint32_t at = 0; at < program->length; at++) {
        if (at == 0 || at == program->prologue) {
            gc_log("  %s", at < program->prologue ? "once:" : "in each round:");
        }
        log_instruction(body, program->code[at]);
    }
}
