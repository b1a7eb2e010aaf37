// Gathers by scattered indices from a table that is larger than L2, where a plain gather fetches
// each sector from memory many times over. This one reads the table once, a slice at a time:
//
//   judge    samples the indices, and decides whether the other three run
//   order    sorts each tile of indices by slice, into that tile of the output
//   look_up  takes one slice after another, and replaces its indices in every tile by elements
//   restore  ranks each tile's indices again, and so puts its elements back in their order
#pragma once

#include "common/ranks.cuh"
#include "common/tickets.cuh"
#include "gather_plan.cuh"
#include "launch.cuh"
#include <cmath>

namespace gc::slices {

constexpr unsigned TILE_THREADS = tuning::slice_threads;
constexpr unsigned TILE_WARPS = TILE_THREADS / 32;
constexpr int PER_THREAD = tuning::slice_indices;
constexpr unsigned TILE = TILE_THREADS * PER_THREAD;

constexpr unsigned JUDGE_THREADS = tuning::slice_sample_threads;
constexpr unsigned SAMPLES = tuning::slice_samples;
constexpr unsigned NEAR_ROWS = tuning::slice_near_rows;
constexpr int AT_ONCE = tuning::slice_at_once;

struct progress {
    uint64_t chosen; // the judge's verdict
    uint64_t ticket; // look_up's next
};

struct layout {
    progress *state; // NULL if the sizes do not suit
    uint64_t rows;   // that an index can reach
    unsigned shift;  // from a row to its slice
    unsigned count;
    uint64_t tiles; // of the longest batch
    uint16_t *ends; // for each slice, for each tile: where its run ends in the tile
};

// A bad index stands for the last row until `restore`.
template <class Index> GC_DEVICE uint32_t row_of(const layout &slices, Index index) {
    return (uint32_t)min(index, (Index)(slices.rows - 1));
}

struct criteria {
    uint64_t least_length;
    unsigned window_bits;
    unsigned least_lines; // in the sample
};

// A different number below 2^bits for each such `i`, as far apart as chance would put them.
GC_DEVICE uint32_t shuffled(uint32_t i, unsigned bits) {
    const uint32_t mask = (1U << bits) - 1;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        i = i * 0x9E3779B1 & mask;
        i ^= i >> bits / 2;
    }
    return i;
}

// Whether most of 32 indices lie near the next one. Every warp gets the same answer.
template <class Index> GC_DEVICE bool are_near(const Index *indices, uint64_t n) {
    const Index *pair = indices + n / 32 * lane();
    return __popc(ballot((Index)(pair[1] - pair[0] + NEAR_ROWS) < 2 * NEAR_ROWS)) > 16;
}

// Slices pay only if L2 cannot hold the lines that a window of the batch reads. The fewer those
// are, the more often a sample of the window meets one twice.
template <class Index, class Element>
__global__
__launch_bounds__(JUDGE_THREADS) void judge_kernel(GC_PARAMETER gather_plan<Index, Element> plan,
                                                   layout slices, criteria test) {
    constexpr unsigned SLOTS = 2 * SAMPLES;
    constexpr int N = SAMPLES / JUDGE_THREADS;
    __shared__ uint32_t seen[SLOTS];
    __shared__ uint32_t sums[JUDGE_THREADS / 32];
    const uint64_t n = gc_length_now(&plan.length);
    uint32_t lines = 0;
    if (n >= test.least_length && !are_near(plan.indices, n)) {
        const Index *window = plan.indices + (n - (1U << test.window_bits)) / 2;
        uint32_t line[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint32_t at = shuffled(k * JUDGE_THREADS + threadIdx.x, test.window_bits);
            line[k] = row_of(slices, window[at]) / (LINE_BYTES / sizeof(Element)) + 1;
        }
#pragma unroll
        for (int k = 0; k < (int)(SLOTS / JUDGE_THREADS); k++) {
            seen[k * JUDGE_THREADS + threadIdx.x] = 0;
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < N; k++) {
            uint32_t slot = __umulhi(line[k] * 0x9E3779B1, SLOTS);
            uint32_t held;
            while ((held = atomicCAS(&seen[slot], 0, line[k])) && held != line[k]) {
                slot = (slot + 1) % SLOTS;
            }
            lines += !held;
        }
    }
    lines = sum_warps(sums, warp_sum(lines)).total;
    if (threadIdx.x == 0) {
        *slices.state = {lines >= test.least_lines, 0};
    }
}

template <class Index, class Element>
GC_DEVICE uint64_t length_if_chosen(const gather_plan<Index, Element> &plan, const layout &slices) {
    return slices.state->chosen ? gc_length_now(&plan.length) : 0;
}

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
            row[k] = row_of(slices, index[k]);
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
        const bool works = threadIdx.x < DIGITS;
        uint32_t total = 0;
        if (works) {
#pragma unroll
            for (int k = 0; k < (int)TILE_WARPS; k++) {
                total += starts[k][threadIdx.x];
            }
        }
        const uint32_t through = warp_prefix_sum(total);
        const uint32_t end = sum_warps(warp_totals, from_lane(through, 31)).before + through;
        if (works) {
            uint32_t start = end - total;
#pragma unroll
            for (int k = 0; k < (int)TILE_WARPS; k++) {
                const uint32_t count = starts[k][threadIdx.x];
                starts[k][threadIdx.x] = (uint16_t)start;
                start += count;
            }
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            to[k] = to[k] / DIGITS + mine[to[k] % DIGITS];
            forget(to[k]);
        }
        return end;
    }
};

template <class Index, class Element>
__global__ __launch_bounds__(TILE_THREADS, COMPILED.slice_blocks) void order_kernel(
    GC_PARAMETER gather_plan<Index, Element> plan, layout slices) {
    __shared__ tile_order tile;
    for_tiles<TILE>(length_if_chosen(plan, slices), [&](uint64_t base, unsigned valid) {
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

// 2^`team_bits` threads share a run. Tickets keep all blocks at about the same slice.
template <class Index, class Element>
__global__
__launch_bounds__(THREADS) void look_up_kernel(GC_PARAMETER gather_plan<Index, Element> plan,
                                               layout slices, unsigned team_bits) {
    const uint64_t tiles = gc_div_up(length_if_chosen(plan, slices), TILE);
    const auto per_slice = (uint32_t)gc_div_up(tiles << team_bits, THREADS);
    const auto *table = static_cast<const Element *>(plan.table.data);
    const unsigned team = 1U << team_bits;
    tickets{&slices.state->ticket}.for_tiles(
        (uint64_t)per_slice * slices.count, [&](uint64_t turn) {
            const auto slice = (uint32_t)(turn / per_slice);
            const uint64_t tile = (turn % per_slice * THREADS + threadIdx.x) >> team_bits;
            if (tile < tiles) {
                const uint16_t *ends = slices.ends + slice * slices.tiles + tile;
                const unsigned begin = slice ? *(ends - slices.tiles) : 0;
                const unsigned end = *ends;
                Element *elements = plan.out + tile * TILE;
#pragma unroll 1
                for (unsigned i = begin + threadIdx.x % team; i < end; i += AT_ONCE * team) {
                    Element x[AT_ONCE];
#pragma unroll
                    for (int k = 0; k < AT_ONCE; k++) {
                        if (i + k * team < end) {
                            x[k] = __ldcs(elements + i + k * team);
                        }
                    }
#pragma unroll
                    for (int k = 0; k < AT_ONCE; k++) {
                        if (i + k * team < end) {
                            x[k] = __ldg(table + x[k]);
                        }
                    }
#pragma unroll
                    for (int k = 0; k < AT_ONCE; k++) {
                        if (i + k * team < end) {
                            __stcs(elements + i + k * team, x[k]);
                        }
                    }
                }
            }
            __syncthreads();
        });
}

template <class Index, class Element>
__global__ __launch_bounds__(TILE_THREADS, COMPILED.slice_blocks) void restore_kernel(
    GC_PARAMETER gather_plan<Index, Element> plan, layout slices, gc_faults faults) {
    // Elements of 64 bits pass through shared memory in two pieces, and leave few registers to
    // load.
    constexpr int PIECES = sizeof(Element) / sizeof(uint32_t);
    constexpr int LOADS_AT_ONCE = PIECES == 1 ? PER_THREAD : 2;
    constexpr unsigned PIECE = TILE / PIECES;
    __shared__ tile_order tile;
    auto *staged = reinterpret_cast<Element *>(tile.words);
    const uint64_t n = length_if_chosen(plan, slices);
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

// Queues the judge where the sizes suit slices: the table is twice L2, and the batch comes back to
// each sector and is long enough to bear four more launches.
template <class Index, class Element>
layout judge(gc_task *task, const gather_plan<Index, Element> &plan) {
    const uint64_t l2 = gc_gpu_of(task)->l2_bytes;
    const uint64_t rows = gc_min(plan.table.count, gc_largest_index(plan.index_type) + 1);
    const uint64_t bytes = rows * sizeof(Element);
    const uint64_t least_length = gc_max(2 * bytes / SECTOR_BYTES, l2 / 4);
    const unsigned shift = floor_log2(l2 / 2 / sizeof(Element));
    const uint64_t count = gc_div_up(rows, 1ULL << shift);
    if (bytes < 2 * l2 || plan.length.bound < least_length || count > DIGITS || rows > UINT32_MAX) {
        return {};
    }
    const uint64_t tiles = gc_div_up(plan.length.bound, TILE);
    uint64_t *words = scratch<uint64_t>(task, 2 + gc_div_up(count * tiles, 4));
    if (!words) {
        return {};
    }
    const layout slices = {
        reinterpret_cast<progress *>(words),    rows, shift, (unsigned)count, tiles,
        reinterpret_cast<uint16_t *>(words + 2)};
    // The sample must meet as many lines as it would among enough to overfill L2.
    const double lines = tuned(task).slice_l2_fills * (double)l2 / LINE_BYTES;
    launch(task, judge_kernel<Index, Element>, {1, JUDGE_THREADS}, plan, slices,
           {least_length, floor_log2(gc_max(l2 / SECTOR_BYTES, SAMPLES)),
            (unsigned)(-lines * std::expm1(-(SAMPLES / lines)))});
    return slices;
}

template <class Index, class Element>
void gather(gc_task *task, const gather_plan<Index, Element> &plan, const layout &slices) {
    const shape by_tile = {blocks_at_most(task, slices.tiles, tuned(task).slice_order_blocks),
                           TILE_THREADS};
    launch(task, order_kernel<Index, Element>, by_tile, plan, slices);
    launch(task, look_up_kernel<Index, Element>,
           {blocks_at_most(task, slices.tiles * slices.count, tuned(task).slice_look_up_blocks)},
           plan, slices, floor_log2(gc_min(TILE / slices.count / 4, THREADS)));
    launch(task, restore_kernel<Index, Element>, by_tile, plan, slices, task->faults);
}

} // namespace gc::slices
