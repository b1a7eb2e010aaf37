// Count, scan, write: one kernel counts what each tile will write, a scan turns the counts into
// places, and a second kernel writes there. It reads its input twice where a look-back reads it
// once, and suits work with many counts for a tile, or with tiles too quick to hide a look-back.
#pragma once

#include "launch.cuh"

namespace gc {

// What the two kernels see.
struct tile_counts {
    uint64_t *at;   // counts for the first kernel to write, and their exclusive sums for the second
    uint64_t *used; // how many there are

    // The first kernel's threads all call this, as only they know a live length.
    GC_DEVICE void announce(uint64_t count) const {
        if (blockIdx.x + threadIdx.x == 0) {
            *used = count;
        }
    }
};

// It takes its scratch once, and can then run many times.
class count_scan_write {
  public:
    // For up to `most` counts, and a `sum` of up to `longest`. The caller gets `extra` words of the
    // same allocation.
    count_scan_write(gc_task *task, uint64_t most, uint64_t longest, uint64_t extra)
        : task_(task), most_(most), state_(state_words(task, gc_max(most, longest))),
          words_(scratch<uint64_t>(task, state_ + most + 1 + extra)) {}

    // These two are for a task that has not failed.
    tile_counts counts() const { return {words_ + state_, words_ + state_ + most_}; }
    uint64_t *extra() const { return counts().used + 1; }

    // `count` and `write` launch the kernels. `total` is optional.
    template <class Count, class Write>
    void operator()(Count count, uint64_t *total, Write write) const {
        count();
        sum(counts().at, counts().at, gc_live(most_, counts().used), total);
        write();
    }

    // The scan alone: the sum before each count, which may replace it.
    void sum(const uint64_t *counts, uint64_t *sums, gc_length length, uint64_t *total) const;

  private:
    gc_task *task_;
    uint64_t most_;
    uint64_t state_; // the first words, which are the scan's own
    uint64_t *words_;

    static uint64_t state_words(const gc_task *task, uint64_t counts);
};

} // namespace gc
