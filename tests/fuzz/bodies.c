/* Any text must compile to a sound program, or be refused with a place. A name's first letter says
 * what it is bound to. */
#include "compiler/compiler.h"

#include <stdlib.h>

static bool shape_by_letter(void *user, uint32_t span, const char *text, gc_words name,
                            gc_shape *shape, gc_message *error) {
    (void)user, (void)span, (void)error;
    const char letter = text[name.first];
    const uint8_t type = GPUCOLL_U8 + letter % GPUCOLL_BF16;
    *shape = (gc_shape){.source_type = type, .is_live = letter == 'L'};
    if (letter == 'B' || letter == 'C') {
        shape->source = letter == 'B' ? GC_SOURCE_BITS : GC_SOURCE_COUNTING;
        shape->source_type = GPUCOLL_U8;
    } else if (letter >= 'D' && letter <= 'K') {
        shape->steps = 3;
        shape->step[0] = (struct gc_shape_step){GC_STEP_CAST, 0, GPUCOLL_I32};
        shape->step[1] = (struct gc_shape_step){GC_STEP_MAP, GPUCOLL_OP_SQUARE, GPUCOLL_I32};
        shape->step[2] = (struct gc_shape_step){GC_STEP_LOOKUP, letter % 4, type};
    } else if (letter == 'V') {
        shape->source = GC_SOURCE_CONSTANT;
    }
    return true;
}

static bool exists(const gc_program *program, uint32_t place) {
    return place < GC_FIRST_NARROW    ? place < program->ports
           : place < GC_FIRST_WIDE    ? place - GC_FIRST_NARROW < program->narrow
           : place < GC_FIRST_UNIFORM ? place - GC_FIRST_WIDE < program->wide
                                      : place - GC_FIRST_UNIFORM < program->uniforms;
}

static void check_program(const gc_program *program) {
    assert(program->length + program->uniforms <= GC_MAX_INSTRUCTIONS);
    for (const gc_instruction *i = program->code; i < program->code + program->length; i++) {
        assert(i->code != GC_NO_CODE && i->code < GC_CODE_COUNT);
        assert(!i->port || i->port < program->ports);
        assert(i->operand_kind != GC_OPERAND_PLACE || exists(program, i->operand));
        assert(i->operand_kind != GC_OPERAND_MASK || i->operand < program->masks);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    gc_body *body = NULL;
    gc_message error;
    if (gc_compile(text, shape_by_letter, NULL, &body, &error) == GPUCOLL_OK) {
        check_program(&body->program);
    } else {
        assert(strncmp(error.text, "line ", 5) == 0);
    }
    free(body);
    free(text);
    return 0;
}
