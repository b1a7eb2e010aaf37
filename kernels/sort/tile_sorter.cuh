// One block's part in a pass of the radix sort. It orders its tile by digit in shared memory, so
// that the keys of one digit are written together.
#pragma once

#include "common/ranks.cuh"
#include "ops/array.h"
#include "scan/count_scan_write.cuh"

namespace gc {

struct sort_pass {
    gc_array keys;
    gc_length length;
    uint64_t largest; // keys above it are dropped
    bool drops_all;
    const void *values; // NULL for each key's place
    void *sorted;
    void *moved;     // optional
    uint64_t *sizes; // if given, counts the keys, and `sorted` is not written
    gc_array home;   // takes the place of `moved` if it holds `*kept` values
    const uint64_t *kept;
    unsigned shift;
    unsigned mask;
    unsigned tile;      // its size
    tile_counts counts; // for each digit, for each tile
};

// A thread's keys of one tile. A warp's are consecutive, and its lanes take turns.
template <class Key, unsigned Threads, int N> struct tile_keys {
    static constexpr unsigned TILE = Threads * N;
    static constexpr uint32_t ALL = UINT32_MAX >> (32 - N);

    Key key[N];
    uint32_t kept = ALL;

    static GC_DEVICE unsigned place(int k) { return warp() * N * 32 + lane() + k * 32; }

    template <class Raw>
    GC_DEVICE gc_fault load_as(const sort_pass &pass, uint64_t base, unsigned valid) {
        const Raw *keys = static_cast<const Raw *>(pass.keys.data) + base + place(0);
        const Raw largest = (Raw)gc_min(pass.largest, ~Raw{0});
        Raw raw[N];
        if (valid == TILE) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                raw[k] = keys[k * 32];
            }
        } else {
#pragma unroll
            for (int k = 0; k < N; k++) {
                raw[k] = place(k) < valid ? keys[k * 32] : ~Raw{0};
            }
        }
        Raw highest = 0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            key[k] = (Key)raw[k];
            highest = max(highest, raw[k]);
        }
        gc_fault fault = 0;
        if (highest > largest || valid < TILE || pass.drops_all) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (raw[k] > largest || place(k) >= valid || pass.drops_all) {
                    kept ^= 1U << k;
                    fault |= raw[k] == ~Raw{0} ? 0 : GC_BAD_INDEX;
                }
            }
        }
        return fault;
    }

    GC_DEVICE gc_fault load(const sort_pass &pass, uint64_t base, unsigned valid) {
        return GC_IS_WIDE_INDEX(pass.keys.type) ? load_as<uint64_t>(pass, base, valid)
                                                : load_as<uint32_t>(pass, base, valid);
    }
};

template <class Key> GC_DEVICE unsigned digit_of(const sort_pass &pass, Key key) {
    return (unsigned)(key >> pass.shift) & pass.mask;
}

// `Place` holds any place in the output.
//
// A write to part of a sector costs L2 several times as much as a whole one. So each digit's run
// starts in the tile where it will start in a group of `Align` places of the output, and a warp's
// stripe splits no sector within a run.
template <class Key, class Value, class Place, unsigned Threads, int N, unsigned Align>
struct tile_sorter {
    using keys_type = tile_keys<Key, Threads, N>;
    static constexpr unsigned THREADS = Threads;
    static constexpr unsigned WARPS = Threads / 32;
    static constexpr unsigned TILE = keys_type::TILE;

    struct alignas(sizeof(Key) + sizeof(Value) == 8 ? 8 : 16) pair {
        Key key;
        Value value;
    };
    struct alignas(8) digit_run {
        Place shift; // from the tile to the output
        uint16_t start;
        uint16_t count;
    };

    pair pairs[TILE + (Align - 1) * DIGITS];
    // In `pairs`, of each warp's keys with each digit.
    alignas(uint4) uint16_t starts[WARPS][DIGITS];
    digit_run runs[DIGITS];
    uint32_t warp_totals[WARPS];

    // Each key's rank among its warp's keys with its digit, two to a word. `starts` is left with
    // their numbers. `Full` promises that the tile keeps TILE keys.
    template <bool Full>
    GC_DEVICE void rank_in_warp(const sort_pass &pass, const keys_type &mine,
                                uint32_t (&ranks)[N / 2]) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint32_t rank =
                next_rank<Full>(starts[warp()], digit_of(pass, mine.key[k]), mine.kept >> k & 1);
            ranks[k / 2] = k % 2 ? ranks[k / 2] + (rank << 16) : rank;
            forget(ranks[k / 2]);
        }
    }

    // Turns the numbers into starts, two digits to a thread. `runs` has each digit's place in the
    // output. Returns where the last run ends.
    GC_DEVICE unsigned place_digits() {
        const bool works = threadIdx.x < DIGITS / 2;
        const auto both = [&](int k) {
            return reinterpret_cast<uint32_t *>(starts[k]) + threadIdx.x;
        };
        const unsigned digit = 2 * threadIdx.x;
        const uint32_t lead = runs[0].shift % Align;
        uint32_t totals = 0;
        Place target[3] = {};
        if (works) {
#pragma unroll
            for (int k = 0; k < (int)WARPS; k++) {
                totals += *both(k);
            }
#pragma unroll
            for (int k = 0; k < 3; k++) {
                target[k] = runs[min(digit + k, DIGITS - 1)].shift;
            }
        }
        const uint32_t count[2] = {totals & 0xFFFF, totals >> 16};
        uint32_t padded[2];
#pragma unroll
        for (int k = 0; k < 2; k++) {
            padded[k] = count[k] + (digit + k + 1 < DIGITS
                                        ? (uint32_t)(target[k + 1] - target[k] - count[k]) % Align
                                        : 0);
        }
        const uint32_t through = warp_prefix_sum(padded[0] + padded[1]);
        const warp_place<uint32_t> place = sum_warps(warp_totals, from_lane(through, 31));
        if (works) {
            const uint32_t second = lead + place.before + through - padded[1];
            const uint32_t start[2] = {second - padded[0], second};
#pragma unroll
            for (int k = 0; k < 2; k++) {
                runs[digit + k] =
                    (digit_run{target[k] - start[k], (uint16_t)start[k], (uint16_t)count[k]});
            }
            uint32_t running = start[0] | start[1] << 16;
#pragma unroll
            for (int k = 0; k < (int)WARPS; k++) {
                const uint32_t counts = *both(k);
                *both(k) = running;
                running += counts;
            }
            // A gap holds a key of a run that it is not in.
            if constexpr (Align > 1) {
#pragma unroll
                for (int k = 0; k < 2; k++) {
                    for (uint32_t i = count[k]; i < padded[k]; i++) {
                        pairs[start[k] + i].key = 0;
                    }
                }
                if (threadIdx.x < lead) {
                    pairs[threadIdx.x].key = 0;
                }
            }
        }
        return lead + place.total;
    }

    // Returns where the last run ends.
    template <bool Full>
    GC_DEVICE unsigned order(const sort_pass &pass, keys_type &mine, uint64_t base) {
        const auto is_kept = [&](int k) { return Full || mine.kept >> k & 1; };
        uint32_t ranks[N / 2];
        rank_in_warp<Full>(pass, mine, ranks);
#pragma unroll
        for (int k = 0; k < N; k++) {
            forget(mine.key[k]);
        }
        Value value[N];
        const uint64_t first = base + keys_type::place(0);
        if (const Value *given = static_cast<const Value *>(pass.values)) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                value[k] = is_kept(k) ? __ldcs(given + first + k * 32) : 0;
            }
        } else {
#pragma unroll
            for (int k = 0; k < N; k++) {
                value[k] = (Value)first + k * 32;
            }
        }
        __syncthreads();
        const unsigned end = place_digits();
        __syncthreads();
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (is_kept(k)) {
                const uint32_t rank = ranks[k / 2] >> k % 2 * 16 & 0xFFFF;
                pairs[starts[warp()][digit_of(pass, mine.key[k])] + rank] =
                    (pair{mine.key[k], value[k]});
            }
        }
        __syncthreads();
        return end;
    }

    // In the last pass equal keys are neighbours, so only the two ends of their run need to count.
    GC_DEVICE void count(uint64_t *sizes, Key key, unsigned i, digit_run run) const {
        const bool first = i == run.start || pairs[i - 1].key != key;
        const bool last = i + 1 == run.start + run.count || pairs[i + 1].key != key;
        const int change = (last ? i + 1 : 0) - (first ? i : 0);
        if (change) {
            atomicAdd(reinterpret_cast<unsigned long long *>(sizes + key), (int64_t)change);
        }
    }

    template <bool Counts> GC_DEVICE void write(const sort_pass &pass, unsigned end) const {
        const bool fits = pass.home.type && *pass.kept <= pass.home.count;
        Value *moved = static_cast<Value *>(fits ? pass.home.data : pass.moved);
#pragma unroll 4
        for (unsigned i = threadIdx.x; i < end; i += Threads) {
            const pair one = pairs[i];
            const digit_run run = runs[digit_of(pass, one.key)];
            if (Align == 1 || i - run.start < run.count) {
                const Place to = run.shift + i;
                if (moved) {
                    moved[to] = one.value;
                }
                if (Counts) {
                    count(pass.sizes, one.key, i, run);
                } else {
                    static_cast<Key *>(pass.sorted)[to] = one.key;
                }
            }
        }
    }

    GC_DEVICE void sort(const sort_pass &pass, uint64_t n) {
        const uint64_t base = (uint64_t)blockIdx.x * TILE;
        const unsigned digit = threadIdx.x;
        const Place target =
            digit > pass.mask ? 0 : (Place)pass.counts.at[digit * gc_div_up(n, TILE) + blockIdx.x];
        keys_type mine;
        mine.load(pass, base, (unsigned)gc_min(n - base, TILE));
        // The values are on their way while the keys are ranked.
        const unsigned line = threadIdx.x * (LINE_BYTES / sizeof(Value));
        static_assert(N * sizeof(Value) <= LINE_BYTES);
        if (pass.values && line < gc_min(n - base, TILE)) {
            prefetch_line(static_cast<const Value *>(pass.values) + base + line);
        }
        reinterpret_cast<uint4 *>(starts)[threadIdx.x] = {};
        if (digit < DIGITS) {
            runs[digit].shift = target;
        }
        // The vote shows the compiler that a warp stays together.
        const bool full = ballot(__syncthreads_and(mine.kept == mine.ALL));
        const unsigned end = full ? order<true>(pass, mine, base) : order<false>(pass, mine, base);
        pass.sizes ? write<true>(pass, end) : write<false>(pass, end);
    }
};

} // namespace gc
