// Copies, for the launchers of any family.
#pragma once

#include "common/picking.cuh"
#include "launch.cuh"

namespace gc {

// out[i] = in[i], for numbers.
void copy_numbers(gc_task *task, const gc_input &in, gc_length length, void *out);

struct records_job {
    gc_input in;
    gc_length length;
    void *out;
    const uint64_t *positions; // optional: where in the input each record is
    const uint64_t *base;      // optional: where in `out` the first goes; `length` counts from 0
};

void copy_records(gc_task *task, const records_job &job);

} // namespace gc
