#include "ops/jobs/move.h"
#include "api/loop/fused.h"
#include "api/shared/compose.h"
#include "api/shared/scatter_rows.h"
#include "core/recipe.h"
#include "ops/jobs/bitset.h"
#include "ops/jobs/rows.h"
#include "ops/jobs/select.h"
#include "ops/operators.h"
#include <gpucoll/move.h>

gpucoll_status gpucoll_copy(gpucoll_context *ctx, gpucoll_span in, gpucoll_span out) {
    gc_call call;
    gc_length length = GC_ANY_LENGTH;
    gc_input source;
    gc_array target;
    uint64_t stride = 0;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "in", &in, GC_IN_PLACE, &length, &source);
    gc_take_spaced_output(&call, "out", &out, GC_IN_PLACE, gc_one_each(&length), &target, &stride);
    gc_require_type(&call, "out", out.type, in.type);
    call.staging.skipped = gc_is_plain(&source) && !stride;
    if (!gc_start(&call)) {
        return gc_finish(&call);
    }
    if (stride) {
        const uint32_t size = gc_size(in.type);
        const gc_respace_job job = gc_respacing(
            target.data, stride, gc_plain(&call, &source, length).data, size, size, length);
        GC_DO(&call, respace, &job);
    } else {
        gc_do_first_copy(&call, &source, length, target.data);
    }
    return gc_finish(&call);
}

/* Arrays have a kernel of their own, which is twice as fast on bytes and starts sooner. */
static void zip(gc_call *call, gc_zip_job *job, const gc_input *a, const gc_input *b) {
    const bool has_iterator = !gc_is_plain(a) || !(job->single || gc_is_plain(b));
    if (has_iterator && gc_can_fuse(a) && gc_can_fuse(b) && !gc_is_live(&job->b_length)) {
        gc_do_fused_zip(call, job, a, b);
        return;
    }
    job->a = gc_plain(call, a, job->length).data;
    job->b = gc_plain(call, b, job->single ? job->b_length : job->length).data;
    GC_DO(call, move->zip, job);
}

gpucoll_status gpucoll_zip(gpucoll_context *ctx, gpucoll_span a, gpucoll_op op, gpucoll_span b,
                           gpucoll_span out) {
    gc_call call;
    gc_zip_job job = {.type = a.type,
                      .length = GC_ANY_LENGTH,
                      .b_length = GC_ANY_LENGTH,
                      .op = op,
                      .single = b.count == 1 && a.count != 1};
    gc_length *b_length = job.single ? &job.b_length : &job.length;
    gc_input values;
    gc_input operands;
    gc_array target;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_input(&call, "a", &a, GC_NUMBERS | GC_IN_PLACE, &job.length, &values);
    (void)GC_REQUIRE(&call, a.count != 1 || b.count <= 1,
                     "`a` has 1 element and `b` has %" PRIu64
                     ", but only a `b` of one element serves every i",
                     b.count);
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
        job.out = target.data;
        zip(&call, &job, &values, &operands);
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

/* Flags one element for each place: the one that gets to set its bit. */
static const uint8_t *find_winners(gc_call *call, const gc_scatter_job *job) {
    const uint64_t words = gc_div_up(job->out.count, GC_BLOCK_BITS) * GC_BLOCK_WORDS;
    const gc_bits_job claims = {gc_scratch(&call->task, words, sizeof(uint64_t)),
                                job->out.count,
                                job->indices,
                                job->length,
                                true,
                                gc_scratch(&call->task, job->length.bound, 1)};
    GC_DO(call, clear, claims.words, words * sizeof(uint64_t));
    GC_DO(call, bitset->change_bits, &claims);
    return claims.flags;
}

static void store(gc_call *call, const gc_input *in, const gc_input *indices, gc_length length,
                  gc_array out) {
    const uint32_t size = gc_size(out.type);
    gc_scatter_job job = {.length = length, .out = out, .may_fail = true};
    job.in = gc_plain(call, in, length).data;
    job.indices = gc_plain(call, indices, length);
    job.collides = !gc_moves_whole(size, job.in, out.data);
    if (job.collides && call->task.backend->move->needs_winners) {
        job.winners = find_winners(call, &job);
    }
    GC_DO(call, move->scatter, &job);
}

static void accumulate(gc_call *call, const gc_accumulate_job *job) {
    const gc_move_ops *ops = call->task.backend->move;
    if (ops->prefers_fusing && ops->prefers_fusing(job) && gc_can_fuse(&job->in) &&
        gc_can_fuse(&job->indices)) {
        gc_do_fused_accumulate(call, job);
        return;
    }
    if (ops->can_accumulate(job)) {
        GC_DO(call, move->scatter_reduce, job);
        return;
    }
    const uint64_t n = job->length.bound;
    gc_rows_job rows = {.rows = n,
                        .width = 1,
                        .length = job->length,
                        .most_terms = n,
                        .op = job->op,
                        .out = job->out};
    rows.in = gc_plain(call, &job->in, job->length);
    rows.targets = gc_plain(call, &job->indices, job->length);
    gc_do_scatter_rows(call, &rows);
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
        op ? accumulate(&call, &(gc_accumulate_job){source, places, length, target, *op})
           : store(&call, &source, &places, length, target);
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
