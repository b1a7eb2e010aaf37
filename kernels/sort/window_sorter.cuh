// One block's sort of the short segments that start in a window of the keys, however many those
// are. If all are tiny, a key's place is the number before it in its segment. Otherwise the block
// sorts them all together, by the digits of their keys and then by those of their segments'
// numbers.
#pragma once

#include "common/ranks.cuh"
#include "ops/jobs/sort.h"
#include "shared_keys.cuh"

namespace gc {

// Places count from the window's start. The whole block calls each function.
template <class Key, unsigned Threads> struct window_sorter {
    static constexpr unsigned THREADS = Threads, WARPS = Threads / 32;
    // A short segment is no longer than a window, so it ends in the next one at the latest.
    static constexpr unsigned WINDOW = Threads * tuning::sort_window_keys;
    static constexpr unsigned ROOM = 2 * WINDOW, HEAD_WORDS = ROOM / 32;
    static constexpr int N = ROOM / THREADS;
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

    // The keys of this window's short segments.
    struct extent {
        unsigned begin;
        unsigned end;
    };

    GC_DEVICE extent measure() const {
        unsigned first = ROOM, last = 0, next = UINT32_MAX;
#pragma unroll
        for (unsigned w = lane(); w < HEAD_WORDS / 2; w += 32) {
            const uint32_t own = heads[w], later = heads[w + HEAD_WORDS / 2];
            first = own ? min(first, w * 32 + __ffs((int)own) - 1) : first;
            last = own ? w * 32 + 31 - __clz((int)own) : last;
            next = later ? min(next, WINDOW + w * 32 + __ffs((int)later) - 1) : next;
        }
        last = warp_max(last);
        next = warp_min(next);
        const unsigned begin = warp_min(first);
        return {begin, begin == ROOM ? ROOM : next - last <= WINDOW ? next : last};
    }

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
        return {low * 32 + 31 - __clz((int)below), high * 32 + __ffs((int)above) - 1};
    }

    GC_DEVICE void order_by_counting(extent at) {
#pragma unroll 1
        for (unsigned i = at.begin + threadIdx.x; i < at.end; i += THREADS) {
            const extent segment = tiny_segment_of(i);
            const ranked<Key> mine = {keys[i], i};
            unsigned place = segment.end - 1;
#pragma unroll 4
            for (unsigned j = segment.begin; j < segment.end; j++) {
                place = less_if_before(place, mine, {keys[j], j});
            }
            order[place] = (uint16_t)i;
        }
        __syncthreads();
    }

    GC_DEVICE void place_digits(unsigned begin) {
        const bool has_digit = THREADS == DIGITS || threadIdx.x < DIGITS;
        uint32_t total = 0;
#pragma unroll
        for (unsigned w = 0; has_digit && w < WARPS; w++) {
            total += starts[w][threadIdx.x];
        }
        const uint32_t through = warp_prefix_sum(total);
        uint32_t start =
            begin + sum_warps(warp_totals, from_lane(through, 31)).before + through - total;
#pragma unroll
        for (unsigned w = 0; has_digit && w < WARPS; w++) {
            const uint32_t count = starts[w][threadIdx.x];
            starts[w][threadIdx.x] = (uint16_t)start;
            start += count;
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
        place_digits(at.begin);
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
        const uint32_t through = warp_prefix_sum(own);
        const uint32_t before =
            sum_warps(warp_totals, from_lane(through, 31)).before + through - own;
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
                        gc_put_index(&job.moved, base + i, base + source[k]);
                    }
                }
            }
        });
    }

    GC_DEVICE void sort(const gc_sort_job &job, gc_key_rule rule, const uint32_t *all_heads,
                        uint64_t base) {
        const uint32_t size = gc_size(job.keys.type);
        const char *from = static_cast<const char *>(job.keys.data) + base * size;
        // Most keys are on their way while the heads are read.
        if (const unsigned line = threadIdx.x * LINE_BYTES;
            line < gc_min(WINDOW, job.length.bound - base) * size) {
            prefetch_line(from + line);
        }
        if (threadIdx.x < HEAD_WORDS) {
            heads[threadIdx.x] = all_heads[base / 32 + threadIdx.x];
        } else if (threadIdx.x < HEAD_WORDS + 2) {
            differing[threadIdx.x - HEAD_WORDS] = 0;
        }
        __syncthreads();
        const extent at = measure();
        if (at.begin < at.end) {
            share_keys<THREADS>(from, size, rule, at.begin, at.end, keys);
            are_tiny(at) ? order_by_counting(at) : order_by_digits(at);
            write(job, base, at);
        }
        __syncthreads();
    }
};

} // namespace gc
