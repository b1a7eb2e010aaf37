// One block's sort of the short segments that start in a window of the keys, however many those
// are. If each fits a thread's registers, it is sorted there. If all are tiny, a key's place is the
// number before it in its segment. Otherwise the block sorts them all together, by the digits of
// their keys and then by those of their segments' numbers.
#pragma once

#include "common/ranks.cuh"
#include "passes.cuh"
#include "segments/borders.cuh"
#include "shared_keys.cuh"

namespace gc {

// Places count from the window's start. The whole block calls each function.
template <class Key, unsigned Threads> struct window_sorter {
    static constexpr unsigned THREADS = Threads, WARPS = Threads / 32;
    // A short segment is no longer than a window, so it ends in the next one at the latest.
    static constexpr unsigned WINDOW = Threads * tuning::sort_window_keys;
    static constexpr unsigned ROOM = 2 * WINDOW, HEAD_WORDS = ROOM / 32;
    static constexpr int N = ROOM / THREADS;
    static constexpr unsigned HELD = tuning::sort_held_keys;
    static constexpr bool HOLDS = Threads == gc::THREADS && sizeof(Key) == 4;
    static constexpr unsigned PLACE_BITS = 14, RANK_SHIFT = PLACE_BITS + DIGIT_BITS;
    static_assert(ROOM <= 1 << PLACE_BITS && N * 32 <= 1 << (32 - RANK_SHIFT),
                  "a place, a digit and a rank share a word");

    Key keys[ROOM];
    uint16_t order[ROOM]; // where the key for each place lies
    alignas(uint4) uint16_t starts[WARPS][DIGITS];
    uint32_t heads[HEAD_WORDS];
    uint16_t heads_before[HEAD_WORDS];
    uint32_t warp_totals[WARPS];
    uint32_t differing[2]; // a bit for each byte of the keys, and of the segments' numbers
    sort_survey *survey;   // of the long segment that starts in this window, if one does

    gc_range borders;
    struct extent {
        unsigned begin;
        unsigned end;
    } window; // the keys of its short segments

    // True up to a length of 64, and never from 96.
    GC_DEVICE bool are_tiny(extent at) const {
        const unsigned w = at.begin / 32 + threadIdx.x;
        return !__syncthreads_or(w + 1 < at.end / 32 && !heads[w] && !heads[w + 1]);
    }

    GC_DEVICE extent tiny_segment_of(unsigned i) {
        const uint32_t through = (2U << i % 32) - 1;
        unsigned low = i / 32, high = low;
        uint32_t below = heads[low] & through, above = heads[low] & ~through;
        while (!below) {
            below = heads[--low];
        }
        while (!above) {
            above = heads[++high];
        }
        return {low * 32 + top_bit(below), high * 32 + __ffs((int)above) - 1};
    }

    GC_DEVICE void order_by_counting(extent at) {
#pragma unroll 1
        for (unsigned i = at.begin + threadIdx.x; i < at.end; i += THREADS) {
            const extent segment = tiny_segment_of(i);
            const Key mine = keys[i];
            unsigned place = segment.end - 1, j = segment.begin;
            // Places count from j, so that the others' are constants.
            const auto compare = [&](unsigned count) GC_IN_LINE {
#pragma unroll
                for (unsigned k = 0; k < count; k++) {
                    place =
                        less_if_before<Key>(place, {mine, i + ROOM - j}, {(keys + j)[k], ROOM + k});
                }
                j += count;
            };
#pragma unroll 1
            while (j + 8 <= segment.end) {
                compare(8);
            }
#pragma unroll
            for (int bit = 2; bit >= 0; bit--) {
                if (j + (1 << bit) <= segment.end) {
                    compare(1 << bit);
                }
            }
            order[place] = (uint16_t)i;
        }
        __syncthreads();
    }

    GC_DEVICE void order_in_registers(unsigned begin, unsigned length) {
        ranked<Key> held[HELD];
#pragma unroll
        for (unsigned k = 0; k < HELD; k++) {
            held[k] = {k < length ? (keys + begin)[k] : ~Key{0}, k};
        }
        sort_in_registers(held);
#pragma unroll
        for (unsigned k = 0; k < HELD; k++) {
            if (k < length) {
                (order + begin)[k] = (uint16_t)(begin + held[k].place);
            }
        }
    }

    GC_DEVICE void order_by_byte(extent at, unsigned byte) {
        const unsigned stripes = from_lane((at.end - at.begin + THREADS - 1) / THREADS, 0);
        const unsigned first = at.begin + warp() * stripes * 32 + lane();
        const uint8_t *digits = reinterpret_cast<const uint8_t *>(keys) + byte;
        uint32_t held[N];
        reinterpret_cast<uint4 *>(starts)[threadIdx.x] = {};
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (k < stripes) {
                const uint32_t i = order[min(first + k * 32, at.end - 1)];
                const uint32_t digit = digits[i * sizeof(Key)];
                held[k] = i | digit << PLACE_BITS |
                          next_rank<false>(starts[warp()], digit, first + k * 32 < at.end)
                              << RANK_SHIFT;
            }
        }
        __syncthreads();
        place_digits(starts, warp_totals, at.begin);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (k < stripes && first + k * 32 < at.end) {
                order[starts[warp()][held[k] >> PLACE_BITS & 0xFF] + (held[k] >> RANK_SHIFT)] =
                    held[k] % (1 << PLACE_BITS);
            }
        }
        __syncthreads();
    }

    GC_DEVICE void order_by_keys(extent at, uint32_t &bytes) {
        Key bits = 0;
        for (unsigned i = at.begin + threadIdx.x; i < at.end; i += THREADS) {
            bits |= keys[i] ^ keys[at.begin];
        }
        uint32_t mine = 0;
#pragma unroll
        for (unsigned byte = 0; byte < sizeof(Key); byte++) {
            mine |= (ballot(bits >> 8 * byte & 0xFF) != 0) << byte;
        }
        if (lane() == 0) {
            atomicOr(&bytes, mine);
        }
        __syncthreads();
#pragma unroll 1
        for (uint32_t left = from_lane(bytes, 0); left; left &= left - 1) {
            order_by_byte(at, __ffs((int)left) - 1);
        }
    }

    GC_DEVICE void order_by_digits(extent at) {
        const uint32_t own = threadIdx.x < HEAD_WORDS ? __popc(heads[threadIdx.x]) : 0;
        const uint32_t before = block_scan(warp_totals, own).before;
        if (threadIdx.x < HEAD_WORDS) {
            heads_before[threadIdx.x] = (uint16_t)before;
        }
#pragma unroll 1
        for (int by_segment = 0; by_segment < 2; by_segment++) {
            for (unsigned i = at.begin + threadIdx.x; i < at.end; i += THREADS) {
                if (by_segment) {
                    keys[i] = heads_before[i / 32] + __popc(heads[i / 32] << (31 - i % 32));
                } else {
                    order[i] = (uint16_t)i;
                }
            }
            __syncthreads();
            order_by_keys(at, differing[by_segment]);
        }
    }

    // Keys in shared memory have lost the bits of zeros and NaNs, so they come from the cache.
    GC_DEVICE void write(const gc_sort_job &job, uint64_t base, extent at) const {
        constexpr int BATCH = tuning::sort_shared_at_once / 2;
        const gc_array places = {static_cast<char *>(job.moved.data) +
                                     base * gc_size(job.moved.type),
                                 0, job.moved.type};
        with_raw<Key>(gc_size(job.keys.type), [&](auto raw) {
            using Raw = decltype(raw);
            const Raw *from = static_cast<const Raw *>(job.keys.data) + base;
            Raw *to = static_cast<Raw *>(job.sorted.data) + base;
#pragma unroll 1
            for (unsigned first = at.begin / 32 * 32 + threadIdx.x; first < at.end;
                 first += BATCH * THREADS) {
                unsigned source[BATCH];
                Raw x[BATCH];
#pragma unroll
                for (int k = 0; k < BATCH; k++) {
                    source[k] = order[min(max(first + k * THREADS, at.begin), at.end - 1)];
                    x[k] = job.drops_keys ? raw : from[source[k]];
                }
#pragma unroll
                for (int k = 0; k < BATCH; k++) {
                    const unsigned i = first + k * THREADS;
                    if (i >= at.begin && i < at.end) {
                        if (!job.drops_keys) {
                            to[i] = x[k];
                        }
                        gc_put_index(&places, i, base + source[k]);
                    }
                }
            }
        });
    }

    // One warp calls. It leaves the window empty if its offsets are bad.
    GC_DEVICE void measure(const segment_list &list, const border_index &index, uint64_t base) {
        const gc_segments &segments = index.segments;
        const gc_range found = index.range_of<WINDOW>(base);
        const uint64_t wanted = lane() ? found.end - lane() % 2 : found.begin;
        const uint64_t own =
            found.begin < found.end
                ? offset_at(segments, gc_min(wanted, gc_segments_now(&segments))) - base
                : WINDOW;
        const uint64_t first = from_lane(own, 0), last = from_lane(own, 1),
                       next = from_lane(own, 2);
        if (lane() == 0) {
            const bool is_good =
                first <= last && last < WINDOW && last <= next && next <= index.n - base;
            const bool is_long = is_good && next - last > WINDOW;
            borders = found;
            window =
                is_good ? extent{(unsigned)first, (unsigned)(is_long ? last : next)} : extent{};
            survey = is_long ? list.add({base + last, base + next}) : nullptr;
            differing[0] = differing[1] = 0;
        }
    }

    // Returns false, having done nothing, unless each of the `count` segments fits a thread.
    GC_DEVICE bool order_by_threads(const uint16_t *begins, unsigned count) {
        bool fit = true;
        for (unsigned s = threadIdx.x; s < count; s += THREADS) {
            fit &= (unsigned)(begins[s + 1] - begins[s]) <= HELD;
        }
        if (!__syncthreads_and(fit)) {
            return false;
        }
#pragma unroll 1
        for (unsigned s = threadIdx.x; s < count; s += THREADS) {
            order_in_registers(begins[s], begins[s + 1] - begins[s]);
        }
        __syncthreads();
        return true;
    }

    GC_DEVICE void sort(const gc_sort_job &job, gc_key_rule rule, const segment_list &list,
                        const border_index &index, uint64_t base) {
        const uint32_t size = gc_size(job.keys.type);
        const char *from = static_cast<const char *>(job.keys.data) + base * size;
        if (warp() == 0) {
            measure(list, index, base);
        } else if (threadIdx.x - 32 < HEAD_WORDS) {
            heads[threadIdx.x - 32] = 0;
        }
        // Most keys are on their way while the offsets are read.
        if (const unsigned line = (THREADS - 1 - threadIdx.x) * LINE_BYTES;
            line < gc_min(WINDOW, index.n - base) * size) {
            prefetch_line(from + line);
        }
        __syncthreads();
        if (survey) {
            list.clear(survey);
        }
        if (const extent at = window; at.begin < at.end) {
            const auto count = (unsigned)gc_min(borders.end - borders.begin, ROOM);
            const bool are_few = HOLDS && count <= 2 * THREADS && at.end - at.begin <= count * HELD;
            uint16_t *const begins = &starts[0][0];
            const auto mark = [&](uint64_t j, unsigned i) {
                atomicOr(heads + i / 32, 1U << i % 32);
                if (are_few) {
                    begins[j - borders.begin] = (uint16_t)i;
                }
            };
            visit_borders<WINDOW, THREADS>(job.segments, borders, base, mark);
            if (threadIdx.x == 0) {
                mark(borders.end, at.end);
                atomicOr(heads + at.begin / 32, 1U << at.begin % 32);
            }
            share_keys<THREADS>(from, size, rule, at.begin, at.end, keys);
            __syncthreads();
            if (!(are_few && order_by_threads(begins, count))) {
                are_tiny(at) ? order_by_counting(at) : order_by_digits(at);
            }
            write(job, base, at);
        }
        __syncthreads();
    }
};

} // namespace gc
