// A select's job as its kernels take it.
#pragma once

#include "common/base.cuh"
#include "ops/jobs/select.h"

namespace gc {

// The places of the output that a select fills, and where it says how many it needed.
struct output_range {
    gc_length limit;
    const uint64_t *base;
    uint64_t *count;
    bool quiet;
    bool rebased; // the output starts at place 0, though `base` still counts against the room

    GC_DEVICE uint64_t skipped() const { return base ? *base : 0; }
    GC_DEVICE uint64_t start() const { return rebased ? 0 : skipped(); }
    GC_DEVICE uint64_t room() const { return gc_length_now(&limit) - (rebased ? skipped() : 0); }

    // One thread calls, with the number flagged.
    GC_DEVICE gc_fault close(uint64_t total) const {
        if (count) {
            *count = total;
        }
        return !quiet && start() + total > room() ? GC_NO_ROOM : 0;
    }
};

// Positions count from some integer, and an array has elements of 4 or 8 bytes. Both have short
// code.
enum class value_form { positions, array, iterator, records };

struct select_plan {
    gc_input in;
    gc_input flags;
    gc_length length;
    void *out;
    output_range range;
    value_form values;
    uint32_t unit; // of records
    uint32_t lead; // the place of the output's first element in its stripe
};

} // namespace gc
