// One block's part in a pass of the radix sort. It orders its tile by digit in shared memory, so
// that the keys of one digit are written together.
#pragma once

#include "common/tickets.cuh"
#include "digit_look_back.cuh"
#include "passes.cuh"
#include <cuda_pipeline_primitives.h>

namespace gc {

struct no_value {};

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
    static constexpr bool HAS_VALUES = !std::is_same_v<Value, no_value>;
    static constexpr unsigned ROOM = TILE + (Align - 1) * DIGITS;
    using place_type = Place;

    struct alignas(8) digit_run {
        Place shift; // from the tile to the output
        uint16_t start;
        uint16_t count;
    };

    Key keys[ROOM];
    Value values[HAS_VALUES ? ROOM : 1];
    // In `keys`, of each warp's keys with each digit.
    alignas(uint4) uint16_t starts[WARPS][DIGITS];
    digit_run runs[DIGITS];
    uint32_t counts[DIGITS];
    uint32_t warp_totals[WARPS];
    sort_pass pass;

    template <bool NoTies> GC_DEVICE Key ordered(Key key) const {
        const auto infinity = (Key)pass.infinity;
        return NoTies || !infinity ? key : tied(key, infinity);
    }

    // Each key's rank among its warp's keys with its digit, two to a word. `starts` is left with
    // their numbers. `Full` promises that the tile keeps TILE keys, and has no ties.
    template <bool Full>
    GC_DEVICE void rank_in_warp(digit_rule digit_of, const keys_type &mine,
                                uint32_t (&ranks)[N / 2]) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint32_t rank = next_rank<Full>(
                starts[warp()], digit_of(ordered<Full>(mine.key[k])), mine.kept >> k & 1);
            ranks[k / 2] = k % 2 ? ranks[k / 2] + (rank << 16) : rank;
            forget(ranks[k / 2]);
        }
    }

    // `runs` has each digit's place in the output. Returns where the last run ends in the tile. A
    // gap holds a key of a run that it is not in.
    GC_DEVICE unsigned place_runs() {
        const uint32_t lead = runs[0].shift % Align;
        if (threadIdx.x < lead) {
            keys[threadIdx.x] = 0;
        }
        const auto padded = [&](unsigned digit, uint32_t count) {
            const auto apart = (uint32_t)(runs[(digit + 1) % DIGITS].shift - runs[digit].shift);
            return count + (digit + 1 < DIGITS ? (apart - count) % Align : 0);
        };
        return place_digits(
            starts, warp_totals, lead, padded,
            [&](unsigned digit, uint32_t start, uint32_t count, uint32_t room) {
                runs[digit] = {runs[digit].shift - start, (uint16_t)start, (uint16_t)count};
                for (uint32_t i = count; Align > 1 && i < room; i++) {
                    keys[start + i] = 0;
                }
            });
    }

    // The tile's counts are published before its keys are ranked, so that by the time of its own
    // look-back, those of the tiles before have long been. Returns where the last run ends.
    template <bool Full>
    GC_DEVICE unsigned order(digit_rule digit_of, keys_type &mine, uint64_t tile) {
        const auto is_kept = [&](int k) { return Full || mine.kept >> k & 1; };
        const unsigned digit = threadIdx.x;
        const auto look_back = [&] {
            return digit_look_back<Place>{static_cast<Place *>(pass.states)};
        };
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (is_kept(k)) {
                atomicAdd(counts + digit_of(ordered<Full>(mine.key[k])), 1);
            }
            forget(mine.key[k]);
        }
        __syncthreads();
        if (digit < DIGITS) {
            look_back().publish(tile, counts[digit], pass.starts + digit);
            static_cast<Place *>(pass.next_states)[tile * DIGITS + digit] = 0;
        }
        uint32_t ranks[N / 2];
        rank_in_warp<Full>(digit_of, mine, ranks);
#pragma unroll
        for (int k = 0; k < N; k++) {
            forget(mine.key[k]);
        }
        if (digit < DIGITS) {
            runs[digit].shift = look_back().resolve(tile, counts[digit], pass.starts + digit);
        }
        __syncthreads();
        const unsigned end = place_runs();
        __syncthreads();
        // Values go straight to their places, and so take no registers.
        const uint64_t first = pass.origin + tile * TILE + keys_type::first_place();
        const auto put = [&](auto put_value) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (is_kept(k)) {
                    const uint32_t rank = ranks[k / 2] >> k % 2 * 16 & 0xFFFF;
                    const uint32_t to = starts[warp()][digit_of(ordered<Full>(mine.key[k]))] + rank;
                    put_value(values + to, k * 32);
                    keys[to] = mine.key[k];
                }
            }
        };
        if constexpr (!HAS_VALUES) {
            put([](Value *, int) {});
        } else if (const Value *given = static_cast<const Value *>(pass.values)) {
            put([&](Value *to, int i) {
                __pipeline_memcpy_async(to, given + first + i, sizeof *to);
            });
            __pipeline_commit();
            __pipeline_wait_prior(0);
        } else {
            put([&](Value *to, int i) { *to = (Value)first + i; });
        }
        __syncthreads();
        return end;
    }

    // In the last pass equal keys are neighbours, so only the two ends of their run need to count.
    GC_DEVICE void count(uint64_t *sizes, Key key, unsigned i, digit_run run) const {
        const bool first = i == run.start || keys[i - 1] != key;
        const bool last = i + 1 == run.start + run.count || keys[i + 1] != key;
        const int change = (last ? i + 1 : 0) - (first ? i : 0);
        if (change) {
            atomicAdd(reinterpret_cast<unsigned long long *>(sizes + key), (int64_t)change);
        }
    }

    // What `write` may count on. Each promises what those before it do.
    enum promise {
        NOTHING,
        USUAL_KEYS,  // they have no ties, and are written at their own width
        PLAIN_PAIRS, // keys are written, values stay as they are, and nothing is counted
        PLAIN_BITS   // keys are not unfolded
    };

    template <promise Promise> GC_DEVICE void write(digit_rule digit_of, unsigned end) const {
        constexpr bool USUAL = Promise >= USUAL_KEYS, PLAIN = Promise >= PLAIN_PAIRS;
        Key *sorted = static_cast<Key *>(pass.sorted);
        void *moved = pass.moved;
        uint64_t *sizes = pass.sizes;
        const bool widens = pass.widens;
        const bool unfolds = Promise < PLAIN_BITS && pass.unfolds;
        const uint32_t key_size = USUAL || sizeof(Key) == 8 ? sizeof(Key) : pass.key_size;
#pragma unroll(USUAL ? 4 : 1)
        for (unsigned i = threadIdx.x; i < end; i += Threads) {
            const Key key = keys[i];
            const digit_run run = runs[digit_of(ordered<USUAL>(key))];
            if (Align == 1 || i - run.start < run.count) {
                const Place to = run.shift + i;
                if constexpr (HAS_VALUES) {
                    if (!PLAIN && widens) {
                        static_cast<uint64_t *>(moved)[to] = values[i];
                    } else {
                        static_cast<Value *>(moved)[to] = values[i];
                    }
                }
                const Key bits = unfolds ? folded(key, key_size) : key;
                if (key_size == sizeof(Key) && (PLAIN || sorted)) {
                    sorted[to] = bits;
                } else if (sorted) {
                    gc_store_bits(sorted, key_size, to, bits);
                }
                if (!PLAIN && sizes) {
                    count(sizes, key, i, run);
                }
            }
        }
    }

    GC_DEVICE void sort_tile(digit_rule digit_of, uint64_t tile) {
        const uint64_t base = pass.origin + tile * TILE;
        const auto valid = (unsigned)gc_min(pass.end - base, TILE);
        keys_type mine;
        mine.template load<HAS_VALUES>(pass.from, base, valid);
        // The values are on their way while the keys are ranked.
        if constexpr (HAS_VALUES) {
            const unsigned line = threadIdx.x * (LINE_BYTES / sizeof(Value));
            static_assert(N * sizeof(Value) <= LINE_BYTES);
            if (pass.values && line < valid) {
                prefetch_line(static_cast<const Value *>(pass.values) + base + line);
            }
        }
        reinterpret_cast<uint4 *>(starts)[threadIdx.x] = {};
        if (threadIdx.x < DIGITS) {
            counts[threadIdx.x] = 0;
        }
        // The vote shows the compiler that a warp stays together. Only large tiles are worth more
        // code.
        const bool full =
            ballot(__syncthreads_and(mine.kept == mine.ALL && !pass.infinity)) && Align > 1;
        const unsigned end =
            full ? order<true>(digit_of, mine, tile) : order<false>(digit_of, mine, tile);
        if (pass.infinity || pass.key_size != sizeof(Key)) {
            write<NOTHING>(digit_of, end);
        } else if (Align == 1 || !pass.sorted || pass.sizes || (sizeof(Value) < 8 && pass.widens)) {
            write<USUAL_KEYS>(digit_of, end);
        } else {
            pass.unfolds ? write<PLAIN_PAIRS>(digit_of, end) : write<PLAIN_BITS>(digit_of, end);
        }
    }

    GC_DEVICE void take_up(const sort_plan &plan, const sort_survey *survey, unsigned number) {
        if (threadIdx.x == 0) {
            pass = sort_pass::of<Key, Place>(plan, survey, number);
        }
        __syncthreads();
    }

    GC_DEVICE void sort(const sort_plan &plan, unsigned number) {
        const segment_list &list = plan.list;
        take_up(plan, plan.survey(), number);
        tickets{plan.survey()->tickets + number}.for_tiles(
            list.most ? list.tiles() : gc_div_up(pass.end, TILE), [&](uint64_t tile) GC_IN_LINE {
                if (list.most) {
                    take_up(plan, list.survey(list.owners[tile]), number);
                }
                if (ballot(pass.is_made)) {
                    sort_tile(plan.digit[number], tile - pass.first_tile);
                }
            });
    }
};

} // namespace gc
