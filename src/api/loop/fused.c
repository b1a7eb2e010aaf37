#include "fused.h"

#include "bodies.h"
#include "ops/operators.h"
#include <stdio.h>

static gpucoll_span span_of(const gc_input *in, uint64_t count) {
    gc_recipe recipe = {.source = (uint8_t)in->source,
                        .steps = (uint8_t)in->steps,
                        .source_type = in->source_type,
                        .first = in->first,
                        .value = {in->value[0], in->value[1]}};
    for (uint32_t s = 0; s < in->steps; s++) {
        const gc_step *step = &in->step[s];
        recipe.step[s] = (gc_recipe_step){
            .kind = step->kind, .rule = step->rule, .type = step->type, .operand = step->operand};
        if (step->kind == GC_STEP_LOOKUP) {
            recipe.step[s].table = step->table.data;
            recipe.step[s].count = step->table.count;
        }
    }
    return gc_span_close(gpucoll_array(in->type, in->data, count), &recipe);
}

/* The body names `a`, `b` and `out`. Faults are those that the call has explained. */
static void run(gc_call *call, const char *text, gc_length length, const gc_input *a,
                const gc_input *b, bool is_single, gc_array out) {
    const gpucoll_binding bindings[] = {{"a", span_of(a, length.bound)},
                                        {"b", span_of(b, is_single ? 1 : length.bound)},
                                        {"out", gpucoll_array(out.type, out.data, out.count)}};
    gc_loop loop;
    if (!length.bound || !gc_open_loop(call, text, bindings, 3, length, &loop)) {
        return;
    }
    for (uint32_t s = 0; s < loop.body->spans; s++) {
        const gc_input *in = loop.binding[s] == bindings ? a : b;
        loop.arrays[s].fault = GC_BAD_INDEX;
        for (int k = 0; k < loop.recipe[s]->steps; k++) {
            const uint32_t table = loop.body->span[s].table_port[k];
            if (table && in->step[k].rule != GPUCOLL_BOUNDS_ZERO) {
                loop.arrays[table].fault = (gc_fault)GC_BAD_INDEX << in->step[k].site;
            }
        }
    }
    GC_DO(call, machine->run, &loop.job);
}

void gc_do_fused_zip(gc_call *call, const gc_zip_job *job, const gc_input *a, const gc_input *b) {
    static const char *const signs[] = {
        [GPUCOLL_OP_ADD] = "+",  [GPUCOLL_OP_MUL] = "*",      [GPUCOLL_OP_MIN] = ",",
        [GPUCOLL_OP_MAX] = ",",  [GPUCOLL_OP_AND] = "&",      [GPUCOLL_OP_OR] = "|",
        [GPUCOLL_OP_XOR] = "^",  [GPUCOLL_OP_ANDNOT] = "& ~", [GPUCOLL_OP_SUB] = "-",
        [GPUCOLL_OP_DIV] = "/",  [GPUCOLL_OP_MOD] = "%",      [GPUCOLL_OP_SHL] = "<<",
        [GPUCOLL_OP_SHR] = ">>", [GPUCOLL_OP_EQ] = "==",      [GPUCOLL_OP_NE] = "!=",
        [GPUCOLL_OP_LT] = "<",   [GPUCOLL_OP_LE] = "<=",      [GPUCOLL_OP_GT] = ">",
        [GPUCOLL_OP_GE] = ">="};
    const gpucoll_op op = job->op;
    const char *function = op == GPUCOLL_OP_MIN ? "min" : op == GPUCOLL_OP_MAX ? "max" : "";
    const char *operand = job->single ? "b" : "b[i]";
    char text[96];
    if ((op == GPUCOLL_OP_SHL || op == GPUCOLL_OP_SHR) && gc_size(a->type) < 4) {
        /* C widens a narrow type before it shifts, and a zip does not. */
        snprintf(text, sizeof text, "int y = %s; out[i] = a[i] %s (y < %u ? y : -1)", operand,
                 signs[op], 8 * gc_size(a->type));
    } else {
        snprintf(text, sizeof text, "out[i] = %s(a[i] %s %s)", function, signs[op], operand);
    }
    run(call, text, job->length, a, b, job->single,
        (gc_array){job->out, job->length.bound, gc_result_type(job->op, a->type)});
}

void gc_do_fused_accumulate(gc_call *call, const gc_accumulate_job *job) {
    const char *text = job->op == GPUCOLL_OP_ADD   ? "out[b[i]] += a[i]"
                       : job->op == GPUCOLL_OP_MIN ? "out[b[i]] = min(out[b[i]], a[i])"
                                                   : "out[b[i]] = max(out[b[i]], a[i])";
    run(call, text, job->length, &job->in, &job->indices, false, job->out);
}
