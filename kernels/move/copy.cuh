// Copies, for the launchers of any family.
#pragma once

#include "launch.cuh"
#include "ops/array.h"
#include "ops/input.h"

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

// The widest piece in which an input's records move. A constant's lies among a kernel's parameters.
inline uint32_t record_unit(const gc_input &in, const void *out) {
    const bool constant = in.source == GC_SOURCE_CONSTANT && !in.steps;
    return constant ? gc_unit(gc_size(in.type) | sizeof(uint64_t), nullptr, out)
                    : gc_unit(gc_size(in.type), gc_rows(&in), out);
}

} // namespace gc
