#include "compose.h"

#include "ops/jobs/move.h"
#include "ops/jobs/scan.h"
#include "ops/jobs/select.h"
#include "ops/operators.h"

gc_array gc_scratch_array(gc_call *call, gpucoll_type type, uint64_t count) {
    return (gc_array){gc_scratch(&call->task, count, gc_size(type)), count, type};
}

uint64_t *gc_scratch_words(gc_call *call, uint64_t count) {
    return gc_scratch(&call->task, count, sizeof(uint64_t));
}

gpucoll_type gc_position_type(uint64_t positions) {
    return positions <= UINT32_MAX ? GPUCOLL_U32 : GPUCOLL_U64;
}

static void add_step(gc_input *in, gc_step step) {
    in->step[in->steps++] = step;
    in->type = step.type;
}

void gc_add_map(gc_input *in, gpucoll_op op, uint64_t operand) {
    add_step(in, (gc_step){.kind = GC_STEP_MAP,
                           .rule = (uint8_t)op,
                           .type = gc_result_type(op, in->type),
                           .operand = operand});
}

void gc_add_cast(gc_input *in, gpucoll_type type) {
    if (gc_is_plain(in) && gc_is_index(in->type) && gc_is_index(type) &&
        gc_size(type) == gc_size(in->type)) {
        in->type = in->source_type = type;
    } else if (in->type != type) {
        add_step(in, (gc_step){.kind = GC_STEP_CAST, .type = type});
    }
}

void gc_add_lookup(gc_input *in, gpucoll_type type, gc_table table, gpucoll_bounds bounds) {
    add_step(
        in,
        (gc_step){.kind = GC_STEP_LOOKUP, .rule = (uint8_t)bounds, .type = type, .table = table});
}

void gc_move_as_numbers(gc_input *in, const void *out) {
    const uint32_t size = gc_size(in->type);
    if (!gc_is_record(in->type) || !gc_moves_whole(size, gc_rows(in), out)) {
        return;
    }
    in->type = gc_unsigned(size);
    if (in->steps) {
        in->step[in->steps - 1].type = in->type;
    } else {
        in->source_type = in->type;
    }
}

static void copy(gc_call *call, const gc_input *in, gc_length length, void *out, bool may_fail) {
    if (!length.bound || (gc_is_plain(in) && in->data == out)) {
        return;
    }
    if (gc_is_plain(in) && !gc_is_live(&length)) {
        GC_DO(call, transfer, out, in->data, length.bound * gc_size(in->type));
        return;
    }
    gc_copy_job job = {*in, length, out, may_fail};
    gc_move_as_numbers(&job.in, out);
    GC_DO(call, move->copy, &job);
}

void gc_do_copy(gc_call *call, const gc_input *in, gc_length length, void *out) {
    copy(call, in, length, out, false);
}

void gc_do_first_copy(gc_call *call, const gc_input *in, gc_length length, void *out) {
    copy(call, in, length, out, true);
}

void gc_do_select(gc_call *call, gc_select_job *job) {
    gc_move_as_numbers(&job->in, job->out);
    GC_DO(call, select->select, job);
}

gc_array gc_plain(gc_call *call, const gc_input *in, gc_length length) {
    if (gc_is_plain(in)) {
        return (gc_array){(void *)in->data, length.bound, in->type};
    }
    const gc_array array = gc_scratch_array(call, in->type, length.bound);
    gc_do_first_copy(call, in, length, array.data);
    return array;
}

uint64_t gc_step_from_zero(const gc_input *in) {
    const uint64_t step = in->value[1];
    const bool counts =
        in->source == GC_SOURCE_COUNTING && !in->steps && in->value[0] + in->first * step == 0;
    return counts ? step : 0;
}

bool gc_may_fault(const gc_input *in) {
    for (const gc_step *step = in->step; step < in->step + in->steps; step++) {
        if (step->kind == GC_STEP_LOOKUP && step->rule != GPUCOLL_BOUNDS_ZERO &&
            (step->rule == GPUCOLL_BOUNDS_REPORT || !step->table.count)) {
            return true;
        }
    }
    return false;
}

gc_array gc_plain_quietly(gc_call *call, const gc_input *in, gc_length length) {
    const gc_faults faults = call->task.faults;
    if (gc_may_fault(in)) {
        call->task.faults.word = gc_scratch_words(call, 1);
        GC_DO(call, clear, call->task.faults.word, sizeof(uint64_t));
    }
    const gc_array values = gc_plain(call, in, length);
    call->task.faults = faults;
    return values;
}

void gc_do_sums(gc_call *call, gc_input in, gc_length length, uint64_t *sums, uint64_t *total) {
    gc_add_cast(&in, GPUCOLL_U64);
    GC_DO(call, scan->scan,
          &(gc_scan_job){.in = in,
                         .length = length,
                         .op = GPUCOLL_OP_ADD,
                         .exclusive = true,
                         .out = sums,
                         .totals = total});
}

void gc_do_reduce(gc_call *call, const uint64_t *in, uint64_t count, gpucoll_op op,
                  uint64_t *total) {
    GC_DO(call, scan->reduce,
          &(gc_scan_job){.in = gc_array_input(GPUCOLL_U64, in),
                         .length = gc_fixed(count),
                         .op = op,
                         .totals = total});
}

bool gc_can_ride(gc_array values, const void *target) {
    const uint32_t size = gc_size(values.type);
    return (size == 4 || size == 8) && gc_unit(size, values.data, target) == size;
}
