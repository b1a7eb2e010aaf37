// Words that a kernel finds zeroed, for tickets, counts and a look-back.
#pragma once

#include "base.cuh"

namespace gc {

struct zeros {
    uint64_t *words;
    uint64_t *stale; // what the kernel before left, which this one zeroes for the next
    uint32_t stale_words;

    // Every thread of the grid calls.
    GC_DEVICE void tidy() const {
        if (blockIdx.x == gridDim.x - 1) {
            for (unsigned i = threadIdx.x; i < stale_words; i += blockDim.x) {
                stale[i] = 0;
            }
        }
    }
};

// Whether `blocks` blocks, this one the last, have called. That one then sees what they all wrote
// before, if it reads past L1. The whole block calls, and `counter` starts at 0. A block may count
// as several.
GC_DEVICE bool is_last_block(uint64_t *counter, uint64_t blocks, uint64_t counts_as = 1) {
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = gpucoll_detail_add64(counter, counts_as) + counts_as == blocks;
        __threadfence();
    }
    return __syncthreads_or(last);
}

} // namespace gc
