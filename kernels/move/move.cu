// Moves elements: copies of iterators, zips, gathers and scatters. Blocks never wait for one
// another. A call takes the first of these that applies:
//
//   records.cu         records, in the widest pieces that their size and addresses allow
//   gather_slices.cuh  a gather by scattered indices from a table that is larger than L2
//   gather.cu          any other gather of 4 or 8 bytes by a plain array of indices
//   elementwise.cu     any iterator of numbers, interpreted step by step; zips of arrays too
//   scatter_slices.cu  either scatter, by scattered indices into an output that is larger than L2
//   scatter.cu         any other scatter
//   accumulate.cu      any other scatter_reduce
//
// A copy of a plain array never gets here, as it is a transfer.
#include "common/values.cuh"
#include "copy.cuh"
#include "move.cuh"
#include "ops/operators.h"

namespace gc {

void cuda_copy(gc_task *task, const gc_copy_job *job) {
    if (gc_is_record(job->in.type)) {
        copy_records(task, {job->in, job->length, job->out, nullptr, nullptr});
    } else if (gc_is_gather(&job->in) && gc_size(job->in.type) >= 4) {
        gather(task, *job);
    } else {
        copy_numbers(task, job->in, job->length, job->out);
    }
}

void cuda_scatter(gc_task *task, const gc_scatter_job *job) {
    gc_moves_whole(gc_size(job->out.type), job->in, job->out.data) ? scatter_numbers(task, *job)
                                                                   : scatter_records(task, *job);
}

static bool can_accumulate(const gc_accumulate_job *job) {
    return !gc_is_float_product(job->op, job->out.type);
}

// Where the output fits a block's table. A longer one gains more from accumulate.cu's cache of
// crowded places, and from slices.
static bool prefers_fusing(const gc_accumulate_job *job) {
    const bool is_constant = job->in.source == GC_SOURCE_CONSTANT && !job->in.steps;
    const bool writes_out = !(is_constant || gc_is_plain(&job->in)) ||
                            !(gc_is_plain(&job->indices) || is_narrow(job->indices));
    const bool is_total =
        job->op == GPUCOLL_OP_ADD || job->op == GPUCOLL_OP_MIN || job->op == GPUCOLL_OP_MAX;
    return writes_out && is_total &&
           job->out.count * gc_size(job->out.type) <= tuning::machine_table_bytes;
}

} // namespace gc

extern "C" const gc_move_ops gc_cuda_move_ops = {
    GC_MOVE_OPERATIONS(GC_LAUNCHER_ENTRY) gc::can_accumulate, gc::prefers_fusing, true};
