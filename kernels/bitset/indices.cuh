// A thread's consecutive indices of a batch, as the words and bits that they name.
#pragma once

#include "common/tile.cuh"
#include "ops/jobs/bitset.h"

namespace gc {

constexpr int PER_THREAD = tuning::bit_indices;

template <class Index> struct bits_plan {
    gc_bits_job job;
    uint64_t limit; // good indices lie below it
    // A set that is larger than L2 is covered in passes, each over one slice of it.
    unsigned slice_shift;
    unsigned pass;
    unsigned passes;
};

// Threads count from the aligned place below the first index.
template <class Index> __host__ __device__ unsigned lead_of(const gc_bits_job &job) {
    return reinterpret_cast<uintptr_t>(job.indices.data) / sizeof(Index) % PER_THREAD;
}

template <class Index> struct thread_indices {
    static constexpr Index NO_WORD = ~Index{0};

    uint64_t first; // its place in the batch, which wraps for the first thread
    uint64_t n;
    Index word[PER_THREAD];
    uint32_t bit[PER_THREAD]; // 0 for an index that is skipped

    GC_DEVICE bool is_whole() const { return first < n && n - first >= PER_THREAD; }

    GC_DEVICE gc_fault load(const bits_plan<Index> &plan) {
        const Index *indices = static_cast<const Index *>(plan.job.indices.data);
        Index index[PER_THREAD];
        if (is_whole()) {
            load_quads<sizeof index>(index, indices + first);
        } else {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                index[k] = first + k < n ? indices[first + k] : NO_WORD;
            }
        }
        Index largest = 0;
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            word[k] = index[k] / 32;
            bit[k] = 1U << index[k] % 32;
            largest = max(largest, index[k]);
        }
        gc_fault fault = 0;
        if (largest >= plan.limit || !is_whole()) {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                if (index[k] >= plan.limit || first + k >= n) {
                    skip(k);
                    fault |= index[k] == NO_WORD ? 0 : GC_BAD_INDEX;
                }
            }
        }
        return fault;
    }

    GC_DEVICE void skip(int k) {
        word[k] = NO_WORD;
        bit[k] = 0;
    }

    GC_DEVICE bool ends_word(int k) const {
        return k + 1 == PER_THREAD || word[k] != word[(k + 1) % PER_THREAD];
    }

    GC_DEVICE void read(const uint32_t *words, uint32_t (&seen)[PER_THREAD]) const {
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            seen[k] = bit[k] ? words[word[k]] : 0;
        }
    }

    // Gives each index what the last of its neighbours in one word saw.
    GC_DEVICE void spread(uint32_t (&seen)[PER_THREAD]) const {
#pragma unroll
        for (int k = 0; k < PER_THREAD - 1; k++) {
            const int j = PER_THREAD - 2 - k;
            seen[j] = ends_word(j) ? seen[j] : seen[j + 1];
        }
    }

    template <class Flag> GC_DEVICE void store(uint8_t *flags, Flag flag) const {
        uint32_t halves[2] = {};
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            if (flag(k)) {
                halves[k / 4] += 1U << k % 4 * 8;
            }
        }
        const uint64_t bytes = (uint64_t)halves[1] << 32 | halves[0];
        if (is_whole() && is_aligned(flags + first, sizeof bytes)) {
            __stcs(reinterpret_cast<uint64_t *>(flags + first), bytes);
        } else {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                if (first + k < n) {
                    flags[first + k] = (uint8_t)(bytes >> 8 * k);
                }
            }
        }
    }
};

// Calls body(mine, fault) for each of this thread's turns. Whole warps stay together.
template <class Index, class Body>
GC_DEVICE void for_indices(const bits_plan<Index> &plan, uint64_t n, Body body) {
    const unsigned lead = lead_of<Index>(plan.job);
    for (uint64_t at = ((uint64_t)blockIdx.x * blockDim.x + threadIdx.x) * PER_THREAD;
         at - lane() * PER_THREAD < n + lead; at += (uint64_t)gridDim.x * blockDim.x * PER_THREAD) {
        thread_indices<Index> mine;
        mine.first = at - lead;
        mine.n = n;
        const gc_fault fault = mine.load(plan);
        body(mine, fault);
    }
}

} // namespace gc
