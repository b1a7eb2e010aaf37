// The sort that most batches of keys take.
#pragma once

#include "launch.cuh"

namespace gc {

// CUB's radix sort, for a fixed length below 2^31, no limit, and places of 4 bytes if any.
template <class Key> void radix_sort(gc_run *run, const gc_sort_job &job);

} // namespace gc
