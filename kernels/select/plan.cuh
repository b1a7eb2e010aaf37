// A select's job as its kernels take it.
#pragma once

#include "common/picking.cuh"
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

struct select_plan : picking {
    gc_length length;
    output_range range;
    uint32_t lead; // the place of the output's first element in its stripe
    gc_input flags;
};

} // namespace gc
