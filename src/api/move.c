#include "ops/jobs/move.h"
#include "api/shared/compose.h"
#include "core/recipe.h"
#include "ops/jobs/select.h"
#include "ops/operators.h"
#include <gpucoll/move.h>

gpucoll_status gpucoll_copy(gpucoll_context *ctx, gpucoll_span in, gpucoll_span out) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    gc_array target;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "in", &in, GC_IN_PLACE, &length, &source);
    gc_take_output(&call, "out", &out, GC_IN_PLACE, gc_one_each(&length), &target);
    gc_require_type(&call, "out", out.type, in.type);
    call.staging.skipped = gc_is_plain(&source);
    if (gc_start(&call)) {
        gc_do_first_copy(&call, &source, length, target.data);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_zip(gpucoll_context *ctx, gpucoll_span a, gpucoll_op op, gpucoll_span b,
                           gpucoll_span out) {
    gc_call call;
    gc_zip_job job = {.length = GC_ANY_LENGTH,
                      .b_length = GC_ANY_LENGTH,
                      .op = op,
                      .single = b.count == 1 && a.count != 1};
    gc_length *b_length = job.single ? &job.b_length : &job.length;
    gc_input operands;
    gc_array target;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "a", &a, GC_NUMBERS | GC_IN_PLACE, &job.length, &job.a);
    gc_take_input(&call, "b", &b, job.single ? 0 : GC_IN_PLACE, b_length, &operands);
    gc_require_type(&call, "b", b.type, a.type);
    const char *objection = gc_op_objection(op, a.type);
    (void)GC_REQUIRE(&call, !objection && !gc_op_is(op, GC_OP_UNARY), "`op` is %d, which %s",
                     (int)op, objection ? objection : "is for maps only");
    gc_take_output(&call, "out", &out, GC_IN_PLACE, gc_one_each(&job.length), &target);
    gc_require_type(&call, "out", out.type, gc_result_type(op, a.type));
    if (gc_start(&call)) {
        job.length.bound = b_length->bound ? job.length.bound : 0;
        const bool shifts = op == GPUCOLL_OP_SHL || op == GPUCOLL_OP_SHR;
        gc_explain(&call, GC_BAD_OPERAND, "b",
                   shifts ? "holds a shift that is negative or not below" : "holds a divisor of",
                   shifts ? 8 * gc_size(a.type) : 0);
        job.b = gc_plain(&call, &operands, *b_length).data;
        job.out = target.data;
        GC_DO(&call, move->zip, &job);
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_gather(gpucoll_context *ctx, gpucoll_span table, gpucoll_span indices,
                              gpucoll_bounds bounds, gpucoll_span out) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_table rows = {0};
    gc_input source;
    gc_array target;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_table(&call, "table", &table, &rows);
    gc_take_input(&call, "indices", &indices, GC_INDICES, &length, &source);
    gc_require_enum(&call, "bounds", (int)bounds, GPUCOLL_BOUNDS_WRAP, "gpucoll_bounds");
    gc_take_output(&call, "out", &out, 0, gc_one_each(&length), &target);
    gc_require_type(&call, "out", out.type, table.type);
    if (gc_start(&call)) {
        gc_explain_indices(&call, "indices", table.count);
        gc_add_lookup(&source, table.type, rows, bounds);
        gc_do_first_copy(&call, &source, length, target.data);
    }
    return gc_finish(&call);
}

/* `op` is NULL for a plain scatter. */
static gpucoll_status scatter(const char *name, gpucoll_context *ctx, const gpucoll_span *in,
                              const gpucoll_span *indices, const gpucoll_op *op,
                              const gpucoll_span *out) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    gc_input places;
    gc_array target;
    gc_begin(&call, name, ctx, "ctx");
    gc_take_input(&call, "in", in, op ? GC_WIDE : 0, &length, &source);
    gc_take_input(&call, "indices", indices, GC_INDICES, &length, &places);
    if (op) {
        gc_require_scan_op(&call, *op, in->type);
    }
    gc_take_output(&call, "out", out, GC_UPDATED, (gc_extent){0}, &target);
    gc_require_type(&call, "out", out->type, in->type);
    if (gc_start(&call)) {
        gc_explain_indices(&call, "indices", out->count);
        if (op) {
            GC_DO(&call, move->scatter_reduce,
                  &(gc_accumulate_job){source, places, length, target, *op});
        } else {
            const gc_array values = gc_plain(&call, &source, length);
            const gc_array where = gc_plain(&call, &places, length);
            GC_DO(&call, move->scatter,
                  &(gc_scatter_job){length, values.data, where, target, true});
        }
    }
    return gc_finish(&call);
}

gpucoll_status gpucoll_scatter(gpucoll_context *ctx, gpucoll_span in, gpucoll_span indices,
                               gpucoll_span out) {
    return scatter(__func__, ctx, &in, &indices, NULL, &out);
}

gpucoll_status gpucoll_scatter_reduce(gpucoll_context *ctx, gpucoll_span in, gpucoll_span indices,
                                      gpucoll_op op, gpucoll_span out) {
    return scatter(__func__, ctx, &in, &indices, &op, &out);
}

gpucoll_status gpucoll_select(gpucoll_context *ctx, gpucoll_span in, gpucoll_span flags,
                              gpucoll_span out, uint64_t *count) {
    gc_call call;
    gc_select_job job = {.length = GC_ANY_LENGTH, .room = gc_fixed(out.count)};
    gc_array target;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "in", &in, 0, &job.length, &job.in);
    gc_take_input(&call, "flags", &flags, GC_NUMBERS, &job.length, &job.flags);
    gc_take_output(&call, "out", &out, GC_COUNTED, gc_one_each(&job.length), &target);
    gc_require_type(&call, "out", out.type, in.type);
    gc_take_stored_count(&call, "count", &count);
    if (gc_start(&call)) {
        job.out = target.data;
        gc_explain_room(&call, "out", out.count);
        job.count = gc_count_word(&call, count, false);
        gc_do_select(&call, &job);
    }
    return gc_finish(&call);
}
