/* Checks a body's bindings, and notes the memory that they touch. */
#include "bodies.h"
#include "core/arguments.h"

#define REFUSE(call, loop, words, cause, ...)                                                      \
    do {                                                                                           \
        gc_message error;                                                                          \
        gc_describe(&error, (loop)->body->text, (words).first, "`%.*s` " cause,                    \
                    GC_WORDS((loop)->body->text, words), __VA_ARGS__);                             \
        gc_fail(&(call)->task, GPUCOLL_ERROR_INVALID_ARGUMENT, "%s", error.text);                  \
    } while (0)

static void check_span(gc_call *call, const gc_loop *loop, uint32_t s) {
    const gc_span_use *use = &loop->body->span[s].use;
    const gpucoll_span *span = &loop->binding[s]->span;
    const uint64_t count = loop->job.length.bound;
    if (use->by_name.length && span->count != 1) {
        REFUSE(call, loop, use->by_name, "has %" PRIu64 " elements, and so needs an index",
               span->count);
    } else if (use->by_round.length && span->count < count) {
        REFUSE(call, loop, use->by_round,
               "has %" PRIu64 " element%s, but the loop has %" PRIu64 " rounds", span->count,
               span->count == 1 ? "" : "s", count);
    } else if (span->live_count && !use->by_round.length) {
        REFUSE(call, loop, loop->body->span[s].name, "is live, %s",
               "and so must be indexed by [i]");
    } else if (use->written.length && loop->recipe[s]->read_only) {
        REFUSE(call, loop, use->written, "is written, %s", "but is for reading only");
    }
}

static gc_region *take_port(gc_call *call, gc_loop *loop, const char *name, uint32_t p) {
    const gc_port *port = &loop->body->program.port[p];
    const uint32_t size = gc_size(port->type);
    const bool is_replaced = port->uses & GC_PORT_ALWAYS_STORED && !(port->uses & GC_PORT_LOADED);
    const gc_role role = is_replaced                    ? GC_ROLE_WRITTEN
                         : port->uses & GC_PORT_WRITTEN ? GC_ROLE_UPDATED
                                                        : GC_ROLE_READ;
    gc_spaced *array = &loop->arrays[p];
    gc_region *region = gc_take_memory(call, name, role, &array->data, array->count, size);
    gc_space_region(region, array->step > 1 ? array->step * size : 0, &array->step, 1);
    return region;
}

/* Once the bits run out, the rest share one that names no span. */
static gc_fault new_fault(gc_call *call, const char *name, const char *phrase, uint64_t count) {
    if (!gc_next_lookup(call)) {
        return GC_BAD_INDEX;
    }
    const gc_fault fault = (gc_fault)GC_BAD_INDEX << call->lookups;
    gc_explain(call, fault, name, phrase, count);
    return fault;
}

static void take_span(gc_call *call, gc_loop *loop, uint32_t s) {
    const gc_named_span *named = &loop->body->span[s];
    const char *name = loop->binding[s]->name;
    const gpucoll_span *span = &loop->binding[s]->span;
    const gc_recipe *recipe = loop->recipe[s];
    gc_take_live_count(call, name, span, recipe->live_skip, &loop->job.length);
    if (loop->arrays[s].count) {
        const bool is_column = recipe->source == GC_SOURCE_ARRAY && !named->use.by_index.length &&
                               !named->use.by_name.length && !named->use.written_elsewhere.length;
        take_port(call, loop, name, s)->extent.length = is_column ? &loop->job.length : NULL;
    }
    if (named->use.by_index.length) {
        loop->arrays[s].fault =
            new_fault(call, name, "is given an index that is negative or not below", span->count);
    }
    if (named->live_port) {
        take_port(call, loop, name, named->live_port);
    }
    for (int k = 0; k < recipe->steps; k++) {
        const uint32_t table = named->table_port[k];
        if (table) {
            take_port(call, loop, name, table);
        }
        if (table && recipe->step[k].rule != GPUCOLL_BOUNDS_ZERO) {
            loop->arrays[table].fault =
                new_fault(call, name, "looks up an index that is negative or not below",
                          recipe->step[k].count);
        }
    }
}

gpucoll_status gpucoll_for_each(gpucoll_context *ctx, uint64_t count, const char *body,
                                const gpucoll_binding *bindings, size_t binding_count) {
    gc_call call;
    gc_loop loop;
    gc_begin(&call, __func__, ctx, "ctx");
    (void)GC_REQUIRE(&call, body, "`body` is NULL");
    (void)GC_REQUIRE(&call, count <= GC_MAX_BYTES, "`count` is %" PRIu64 ", which is above 2^62",
                     count);
    (void)GC_REQUIRE(&call, bindings || !binding_count, "`bindings` is NULL, with a count of %zu",
                     binding_count);
    for (size_t b = 0; bindings && b < binding_count && gc_ok(&call); b++) {
        (void)GC_REQUIRE(&call, bindings[b].name, "the name of binding %zu is NULL", b);
    }
    if (!gc_open_loop(&call, body, bindings, binding_count, gc_fixed(count), &loop)) {
        return gc_finish(&call);
    }
    for (uint32_t s = 0; s < loop.body->spans && gc_ok(&call); s++) {
        check_span(&call, &loop, s);
        take_span(&call, &loop, s);
    }
    const gc_program *program = loop.job.program;
    if (gc_start(&call) && loop.job.length.bound && program->length > program->prologue) {
        gc_explain(&call, GC_BAD_OPERAND, "body", "shifts past a width, or divides by", 0);
        GC_DO(&call, machine->run, &loop.job);
    }
    return gc_finish(&call);
}
