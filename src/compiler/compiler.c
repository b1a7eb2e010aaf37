#include "compiler.h"

#include "checker.h"
#include "parser.h"
#include <stdio.h>
#include <stdlib.h>

/* Its long lists are touched only as far as a body needs them. */
typedef struct workshop {
    gc_source_text source;
    gc_named_span spans[GC_MAX_SPANS];
    gc_parsed parsed;
    gc_assembler as;
    gc_forest forest;
} workshop;

/* Copies to `*end`, and moves that on. */
static const void *append(char **end, const void *from, size_t bytes) {
    const void *copy = memcpy(*end, from, bytes);
    *end += bytes;
    return copy;
}

static gc_body *pack(const workshop *w) {
    const gc_assembler *as = &w->as;
    const size_t text_length = strlen(w->source.text);
    const uint32_t length = as->prologue.length + as->rounds.length;
    const uint32_t uniforms = as->program.uniforms;
    gc_body *body = malloc(sizeof *body + length * sizeof(gc_instruction) +
                           uniforms * (sizeof(uint64_t) + 1) + text_length + 1);
    if (!body) {
        return NULL;
    }
    char *end = (char *)(body + 1);
    body->program = as->program;
    body->program.prologue = as->prologue.length;
    body->program.length = length;
    body->program.code =
        append(&end, as->prologue.at, as->prologue.length * sizeof(gc_instruction));
    append(&end, as->rounds.at, as->rounds.length * sizeof(gc_instruction));
    body->uniforms = append(&end, as->uniform, uniforms * sizeof(uint64_t));
    body->program.uniform_size = append(&end, as->uniform_size, uniforms);
    body->text = append(&end, w->source.text, text_length + 1);
    body->text_length = text_length;
    body->spans = w->parsed.spans;
    memcpy(body->span, w->spans, body->spans * sizeof *body->span);
    return body;
}

static bool translate(workshop *w, gc_shape_finder *find, void *user) {
    if (setjmp(w->source.escape)) {
        return false;
    }
    if (strnlen(w->source.text, GC_MAX_TEXT + 1) > GC_MAX_TEXT) {
        GC_REJECT(&w->source, GC_MAX_TEXT, "the body is longer than %d bytes", GC_MAX_TEXT);
    }
    gc_span_use uses[GC_MAX_SPANS];
    gc_parse(&w->source, &w->parsed);
    gc_find_uses(&w->source, &w->parsed, uses);
    for (uint32_t s = 0; s < w->parsed.spans; s++) {
        gc_named_span *span = &w->spans[s];
        *span = (gc_named_span){.name = w->parsed.span_name[s], .use = uses[s]};
        if (!find(user, s, w->source.text, span->name, &span->shape, &w->source.error)) {
            return false;
        }
    }
    gc_start_assembly(&w->as, &w->source, w->parsed.spans);
    w->forest.as = &w->as;
    gc_check(&w->forest, &w->parsed, w->spans);
    return true;
}

gpucoll_status gc_compile(const char *text, gc_shape_finder *find, void *user, gc_body **body,
                          gc_message *error) {
    *body = NULL;
    workshop *w = malloc(sizeof *w);
    if (w) {
        w->source.text = text;
        if (!translate(w, find, user)) {
            *error = w->source.error;
            free(w);
            return GPUCOLL_ERROR_INVALID_ARGUMENT;
        }
        *body = pack(w);
        free(w);
    }
    if (!*body) {
        snprintf(error->text, sizeof error->text, "no host memory to compile the body in");
    }
    return *body ? GPUCOLL_OK : GPUCOLL_ERROR_OUT_OF_MEMORY;
}
