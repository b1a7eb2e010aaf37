// What gathers and scatters share when their table is larger than L2, and their indices scattered.
// Done plainly, those fetch each sector from memory many times over. Instead, each tile of indices
// is put in the order of the table's slices, and the slices are then visited one after another.
#pragma once

#include "common/tickets.cuh"
#include "common/warp.cuh"
#include "launch.cuh"
#include "ops/array.h"

namespace gc::slices {

constexpr unsigned MOST = 1 << tuning::digit_bits;
constexpr int AT_ONCE = tuning::slice_at_once;

struct progress {
    uint64_t chosen; // the judge's verdict
    uint64_t ticket; // the next of for_runs
};

struct layout {
    progress *state; // NULL if the sizes do not suit
    uint64_t rows;   // that an index can reach
    unsigned shift;  // from a row to its slice
    unsigned count;
    unsigned tile;      // its size
    unsigned team_bits; // 2 to this many threads share a run
    uint64_t tiles;     // of the longest batch
    uint16_t *ends;     // for each slice, for each tile: where its run ends in the tile

    // A bad index stands for the last row.
    template <class Index> GC_DEVICE uint32_t row_of(Index index) const {
        return (uint32_t)min(index, (Index)(rows - 1));
    }

    GC_DEVICE uint64_t length_if_chosen(const gc_length &length) const {
        return state->chosen ? gc_length_now(&length) : 0;
    }

    // Calls visit(first, left, team) for this thread's elements of the runs: those at
    // first + k * team, for k below AT_ONCE and k * team below `left`. Tickets keep all blocks at
    // about the same slice.
    template <class Visit> GC_DEVICE void for_runs(const gc_length &length, Visit visit) const {
        const uint64_t live = gc_div_up(length_if_chosen(length), tile);
        const auto per_slice = (uint32_t)gc_div_up(live << team_bits, THREADS);
        const unsigned team = 1U << team_bits;
        tickets{&state->ticket}.for_tiles((uint64_t)per_slice * count, [&](uint64_t turn) {
            const auto slice = (uint32_t)(turn / per_slice);
            const uint64_t mine = (turn % per_slice * THREADS + threadIdx.x) >> team_bits;
            if (mine < live) {
                const uint16_t *at = ends + slice * tiles + mine;
                const unsigned begin = slice ? *(at - tiles) : 0;
                const unsigned end = *at;
#pragma unroll 1
                for (unsigned i = begin + threadIdx.x % team; i < end; i += AT_ONCE * team) {
                    visit(mine * tile + i, end - i, team);
                }
            }
            __syncthreads();
        });
    }

    shape run_grid(const gc_task *task) const {
        return {blocks_at_most(task, tiles * count, tuned(task).slice_run_blocks)};
    }
};

// For the plain kernel, which is launched either way.
GC_DEVICE bool were_chosen(const progress *state) {
    return state && __ldg(&state->chosen);
}

// Takes the scratch of slices where the sizes suit them: the table of `rows` elements of `size`
// bytes is twice L2, and the batch comes back to each sector and is long enough to bear four more
// launches. It then queues the judge, which samples the indices.
layout judge(gc_task *task, gc_array indices, gc_length length, uint64_t rows, unsigned size,
             unsigned tile);

} // namespace gc::slices
