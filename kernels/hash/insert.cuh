// What the kernels of an insert share.
#pragma once

#include "common/look_back.cuh"
#include "hash.cuh"
#include "ops/jobs/hash/claims.h"

namespace gc {

// It starts as zeros.
struct tally {
    gc_supply supply;
    uint64_t claimed; // slots, so far
    uint64_t earlier; // those that were claimed by earlier launches
    uint64_t reached; // no key from here on has claimed one
    uint64_t refused;
    uint64_t sliced; // whether the rest of the batch goes by slices
};

// Scratch with the lowest gaps, one for each key of the batch; or NULL if the set has had none.
const uint32_t *list_gaps(gc_task *task, const gc_hash_job &job);

constexpr unsigned RANKED_WORDS = THREADS * tuning::hash_ranked_words;

// Calls visit(word, bits, before) for each of `words` words, whose bits come from load(word), and
// `before` counts the set bits of earlier words. Whole warps visit, and so also words past the end,
// which have no bits. It may stop once there are `enough`. The whole grid calls.
template <class Load, class Visit>
GC_DEVICE void rank_words(const look_back &sums, uint64_t words, uint64_t enough, Load load,
                          Visit visit) {
    constexpr int N = tuning::hash_ranked_words;
    __shared__ uint32_t warp_totals[WARPS];
    sums.memory.tidy();
    tickets{sums.memory.words}.while_tiles(gc_div_up(words, RANKED_WORDS), [&](uint64_t tile) {
        const uint64_t first = tile * RANKED_WORDS + threadIdx.x * N;
        uint32_t bits[N], count = 0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            bits[k] = first + k < words ? load(first + k) : 0;
            count += __popc(bits[k]);
        }
        const prefix_sum<uint32_t> place = block_scan(warp_totals, count);
        const uint64_t earlier = sums.before(tile, place.total, nullptr, look_back::VALUE);
        uint64_t before = earlier + place.before;
#pragma unroll
        for (int k = 0; k < N; k++) {
            visit(first + k, bits[k], before);
            before += __popc(bits[k]);
        }
        return earlier + place.total < enough;
    });
}

// An insert by slices, of the keys from `origin` on.
struct sliced_insert {
    gc_hash_job job;
    uint64_t origin = 0; // 0 if the sizes do not suit
    tally *counts = nullptr;
    unsigned slices = 0;
    uint32_t bin_size = 0;
    void *words = nullptr;         // a bin for each slice
    uint32_t *positions = nullptr; // likewise
    // These start as zeros.
    uint32_t *filled = nullptr; // of each bin, and then the next ticket for them
    uint2 *repeats = nullptr; // a bit for each position, and the first occurrences before those 32
    look_back sums = {};

    // Takes the scratch.
    sliced_insert(gc_task *task, const gc_hash_job &job);
    // Decides, once the keys before `origin` have gone in by two equal launches.
    void judge(gc_task *task, tally *batch);
    void finish(gc_task *task) const;
};

} // namespace gc
