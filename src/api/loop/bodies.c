#include "bodies.h"

#include "compiler/compiler.h"
#include "compiler/listing.h"
#include <stdlib.h>

#define OBJECT(cause, ...)                                                                         \
    (gc_describe(error, text, name.first, "`%.*s` " cause, GC_WORDS(text, name), __VA_ARGS__),     \
     false)

static void take_shape(const gpucoll_span *span, const gc_recipe *recipe, gc_shape *shape) {
    *shape = (gc_shape){.source = recipe->source,
                        .source_type = (uint8_t)recipe->source_type,
                        .steps = recipe->steps,
                        .is_live = span->live_count != NULL};
    for (int s = 0; s < recipe->steps; s++) {
        const gc_recipe_step *step = &recipe->step[s];
        shape->step[s] = (struct gc_shape_step){step->kind, step->rule, (uint8_t)step->type};
    }
    const gc_recipe_step *only = recipe->step;
    shape->holds_bools = recipe->source_type == GPUCOLL_U8 && recipe->steps == 1 &&
                         only->kind == GC_STEP_MAP && only->rule == GPUCOLL_OP_NE && !only->operand;
}

static bool bind(void *user, uint32_t s, const char *text, gc_words name, gc_shape *shape,
                 gc_message *error) {
    gc_loop *loop = user;
    size_t found = 0;
    for (const gpucoll_binding *b = loop->bindings; b < loop->bindings + loop->binding_count; b++) {
        if (gc_spells(text, name, b->name)) {
            loop->binding[s] = b;
            found++;
        }
    }
    if (found != 1) {
        return OBJECT("is %s", found ? "bound more than once" : "neither a local nor a binding");
    }
    loop->recipe[s] = gc_recipe_of_numbers(&loop->binding[s]->span);
    if (loop->recipe[s]) {
        take_shape(&loop->binding[s]->span, loop->recipe[s], shape);
        return true;
    }
    gpucoll_span span = loop->binding[s]->span;
    gc_recipe recipe;
    return gc_span_open(&span, &recipe)
               ? OBJECT("is %s: bind its members with GPUCOLL_FIELD", gc_name_type(span.type).text)
               : OBJECT("is refused: %s", gc_span_reason(&span));
}

static bool serves(const gc_body *body, const char *text, size_t length, gc_loop *loop) {
    if (body->text_length != length || memcmp(body->text, text, length) != 0) {
        return false;
    }
    gc_shape shapes[GC_MAX_SPANS];
    for (uint32_t s = 0; s < body->spans; s++) {
        gc_message unused;
        if (!bind(loop, s, text, body->span[s].name, &shapes[s], &unused)) {
            return false;
        }
    }
    /* Comparing a shape just after its bytes were written would stall. */
    for (uint32_t s = 0; s < body->spans; s++) {
        if (memcmp(&shapes[s], &body->span[s].shape, sizeof *shapes) != 0) {
            return false;
        }
    }
    return true;
}

/* The list runs from the latest used. */
static const gc_body *find_body(gc_call *call, const char *text, gc_loop *loop) {
    gc_body **kept = call->ctx->bodies;
    const size_t length = strnlen(text, GC_MAX_TEXT + 1);
    int place = 0;
    while (place < GC_KEPT_BODIES && kept[place] && !serves(kept[place], text, length, loop)) {
        place++;
    }
    gc_body *body = place < GC_KEPT_BODIES ? kept[place] : NULL;
    if (!body) {
        gc_message error;
        const gpucoll_status status = gc_compile(text, bind, loop, &body, &error);
        if (status) {
            gc_fail(&call->task, status, "%s", error.text);
            return NULL;
        }
        gc_log_listing(body);
        place -= place == GC_KEPT_BODIES;
        free(kept[place]);
    }
    for (; place; place--) {
        kept[place] = kept[place - 1];
    }
    return kept[0] = body;
}

static void feed(gc_loop *loop, const gc_named_span *named, int which, uint64_t value) {
    if (named->place[which]) {
        loop->uniforms[named->place[which] - GC_FIRST_UNIFORM] = value;
    }
}

static void connect(gc_loop *loop, uint32_t port, const void *data, uint64_t count,
                    uint64_t stride) {
    const uint64_t step = stride ? stride / gc_size(loop->body->program.port[port].type) : 1;
    loop->arrays[port] = (gc_spaced){(void *)data, count, step, 0};
}

/* Gives the program a span's memory and values. */
static void open_span(gc_loop *loop, uint32_t s) {
    const gc_named_span *named = &loop->body->span[s];
    const gpucoll_span *span = &loop->binding[s]->span;
    const gc_recipe *recipe = loop->recipe[s];
    const uint64_t count = recipe->source == GC_SOURCE_ARRAY ? span->count
                           : recipe->source == GC_SOURCE_BITS
                               ? gc_words_of_bits(recipe->first, span->count)
                               : 0;
    connect(loop, s, span->data, count, recipe->stride);
    if (named->live_port) {
        connect(loop, named->live_port, span->live_count, 1, 0);
    }
    feed(loop, named, GC_FEED_VALUE, recipe->value[0]);
    feed(loop, named, GC_FEED_SECOND_VALUE, recipe->value[1]);
    feed(loop, named, GC_FEED_FIRST, recipe->first);
    feed(loop, named, GC_FEED_COUNT, span->count);
    feed(loop, named, GC_FEED_LIVE_SKIP, (uint64_t)recipe->live_skip);
    for (int k = 0; k < recipe->steps; k++) {
        const gc_recipe_step *step = &recipe->step[k];
        const uint32_t table = named->table_port[k];
        feed(loop, named, GC_FEED_STEP + k, table ? step->count : step->operand);
        if (table) {
            connect(loop, table, step->table, step->count, gc_table_stride(step));
        }
    }
}

bool gc_open_loop(gc_call *call, const char *text, const gpucoll_binding *bindings,
                  size_t binding_count, gc_length length, gc_loop *loop) {
    loop->bindings = bindings;
    loop->binding_count = binding_count;
    loop->body = gc_ok(call) ? find_body(call, text, loop) : NULL;
    if (!loop->body) {
        return false;
    }
    const gc_program *program = &loop->body->program;
    loop->job = (gc_machine_job){program, loop->arrays, loop->uniforms, length};
    memcpy(loop->uniforms, loop->body->uniforms, program->uniforms * sizeof *loop->uniforms);
    for (uint32_t s = 0; s < loop->body->spans; s++) {
        open_span(loop, s);
    }
    return true;
}
