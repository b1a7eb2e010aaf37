// Gathers by slices; see slices.cuh.
//
//   order    sorts each tile of indices by slice, into that tile of the output
//   look_up  takes one slice after another, and replaces its indices in every tile by elements
//   restore  ranks each tile's indices again, and so puts its elements back in their order
#pragma once

#include "common/ranks.cuh"
#include "gather_plan.cuh"
#include "slices.cuh"

namespace gc::slices {

constexpr unsigned TILE_THREADS = tuning::slice_threads;
constexpr unsigned TILE_WARPS = TILE_THREADS / 32;
constexpr int PER_THREAD = tuning::slice_indices;
constexpr unsigned TILE = TILE_THREADS * PER_THREAD;

static_assert(DIGITS == MOST);

// A tile in the order of its slices. A warp's indices are consecutive, and its lanes take turns.
struct tile_order {
    uint32_t words[TILE];
    alignas(uint4) uint16_t starts[TILE_WARPS][DIGITS]; // of each warp's indices in each slice
    uint32_t warp_totals[TILE_WARPS];

    static GC_DEVICE unsigned place(int k) { return warp() * PER_THREAD * 32 + k * 32 + lane(); }

    // Places past the end get the last row, and so stay past the end. Returns whether an index
    // needs the rule for bounds.
    template <class Index>
    static GC_DEVICE bool load(const layout &slices, const Index *indices, unsigned valid,
                               uint32_t (&row)[PER_THREAD]) {
        const Index *from = indices + place(0);
        Index index[PER_THREAD];
        if (valid == TILE) {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                index[k] = __ldcs(from + k * 32);
            }
        } else {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                index[k] = place(k) < valid ? from[k * 32] : (Index)(slices.rows - 1);
            }
        }
        Index largest = 0;
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            largest = max(largest, index[k]);
            row[k] = slices.row_of(index[k]);
            forget(row[k]);
        }
        return largest >= slices.rows;
    }

    // Finds each row's place in the order. The first DIGITS threads get the end of a slice each.
    GC_DEVICE unsigned rank(const uint32_t (&row)[PER_THREAD], unsigned shift,
                            uint32_t (&to)[PER_THREAD]) {
        uint16_t *mine = starts[warp()];
        reinterpret_cast<uint4 *>(mine)[lane()] = {};
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const unsigned slice = row[k] >> shift;
            to[k] = next_rank<true>(mine, slice, true) * DIGITS + slice;
            forget(to[k]);
        }
        __syncthreads();
        place_digits(starts, warp_totals, 0);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            to[k] = to[k] / DIGITS + mine[to[k] % DIGITS];
            forget(to[k]);
        }
        return threadIdx.x + 1 < DIGITS ? starts[0][threadIdx.x + 1] : TILE;
    }
};

template <class Index, class Element>
__global__ __launch_bounds__(TILE_THREADS, COMPILED.slice_blocks) void order_indices_kernel(
    GC_PARAMETER gather_plan<Index, Element> plan, layout slices) {
    await_earlier_work();
    __shared__ tile_order tile;
    for_tiles<TILE>(slices.length_if_chosen(plan.length), [&](uint64_t base, unsigned valid) {
        uint32_t row[PER_THREAD];
        uint32_t to[PER_THREAD];
        tile.load(slices, plan.indices + base, valid, row);
        const unsigned end = tile.rank(row, slices.shift, to);
        if (threadIdx.x < slices.count) {
            slices.ends[threadIdx.x * slices.tiles + base / TILE] = (uint16_t)min(end, valid);
        }
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            tile.words[to[k]] = row[k];
        }
        __syncthreads();
        Element *out = plan.out + base;
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const unsigned i = k * TILE_THREADS + threadIdx.x;
            if (i < valid) {
                __stcs(out + i, (Element)tile.words[i]);
            }
        }
    });
}

template <class Index, class Element>
__global__
__launch_bounds__(THREADS) void look_up_kernel(GC_PARAMETER gather_plan<Index, Element> plan,
                                               layout slices) {
    await_earlier_work();
    const auto *table = static_cast<const Element *>(plan.table.data);
    slices.for_runs(plan.length, [&](uint64_t first, unsigned left, unsigned team) {
        Element *elements = plan.out + first;
        Element x[AT_ONCE] = {};
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            if (k * team < left) {
                x[k] = __ldcs(elements + k * team);
            }
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            if (k * team < left) {
                x[k] = __ldg(table + x[k]);
            }
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            if (k * team < left) {
                __stcs(elements + k * team, x[k]);
            }
        }
    });
}

template <class Index, class Element>
__global__ __launch_bounds__(TILE_THREADS, COMPILED.slice_blocks) void restore_kernel(
    GC_PARAMETER gather_plan<Index, Element> plan, layout slices, gc_faults faults) {
    await_earlier_work();
    // Elements of 64 bits pass through shared memory in two pieces, and leave few registers to
    // load.
    constexpr int PIECES = sizeof(Element) / sizeof(uint32_t);
    constexpr int LOADS_AT_ONCE = PIECES == 1 ? PER_THREAD : 2;
    constexpr unsigned PIECE = TILE / PIECES;
    __shared__ tile_order tile;
    auto *staged = reinterpret_cast<Element *>(tile.words);
    const uint64_t n = slices.length_if_chosen(plan.length);
    bool by_rule = false;
    for_tiles<TILE>(n, [&](uint64_t base, unsigned valid) {
        Element *out = plan.out + base;
        if (const unsigned i = threadIdx.x * (LINE_BYTES / sizeof(Element)); i < valid) {
            prefetch_line(out + i);
        }
        uint32_t row[PER_THREAD];
        uint32_t from[PER_THREAD];
        by_rule |= tile.load(slices, plan.indices + base, valid, row);
        tile.rank(row, slices.shift, from);
        Element x[PER_THREAD];
#pragma unroll
        for (unsigned first = 0; first < TILE; first += PIECE) {
            if (first) {
                __syncthreads();
            }
#pragma unroll LOADS_AT_ONCE
            for (unsigned k = 0; k < PER_THREAD / PIECES; k++) {
                const unsigned i = k * TILE_THREADS + threadIdx.x;
                staged[i] = __ldcs(out + min(first + i, valid - 1));
            }
            __syncthreads();
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                if (from[k] >= first) {
                    x[k] = staged[from[k] % PIECE];
                }
            }
        }
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            if (tile.place(k) < valid) {
                __stcs(out + tile.place(k), x[k]);
            }
        }
    });
    // Apart from the loop above, in which ptxas finds no predicate registers for a call.
    for_tiles<TILE>(by_rule ? n : 0, [&](uint64_t base, unsigned valid) {
#pragma unroll 1
        for (int k = 0; k < PER_THREAD && tile.place(k) < valid; k++) {
            const uint64_t i = base + tile.place(k);
            if (plan.indices[i] >= slices.rows) {
                plan.out[i] = fetch_by_rule(plan, plan.indices[i], faults);
            }
        }
    });
}

template <class Index, class Element>
void gather(gc_task *task, const gather_plan<Index, Element> &plan, const layout &slices) {
    const shape by_tile = {blocks_at_most(task, slices.tiles, tuned(task).slice_order_blocks),
                           TILE_THREADS};
    launch(task, order_indices_kernel<Index, Element>, by_tile, plan, slices);
    launch(task, look_up_kernel<Index, Element>, slices.run_grid(task), plan, slices);
    launch(task, restore_kernel<Index, Element>, by_tile, plan, slices, task->faults);
}

} // namespace gc::slices
