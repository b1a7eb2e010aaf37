// Sorts short segments in shared memory, and lists the long ones for the passes.
//
// A block takes the short segments that start in one window of the keys, however many those are. If
// all are tiny, a key's place is the number before it in its segment. Otherwise the block sorts
// them all together, by the digits of their keys and then by those of their segments' numbers.
#include "common/tile.cuh"
#include "passes.cuh"
#include "shared_keys.cuh"
#include "sort.cuh"

namespace gc {
namespace {

// A short segment is no longer than a window, so it ends in the next one at the latest.
constexpr unsigned WINDOW = tuning::sort_window;
constexpr unsigned ROOM = 2 * WINDOW;
constexpr unsigned HEAD_WORDS = ROOM / 32;

// A warp's offsets ascend, so lanes that share a word are neighbours, and one of them writes it.
GC_DEVICE void mark_heads(uint32_t *heads, uint64_t offset, bool marks) {
    const uint64_t word = marks ? offset / 32 : GC_NO_INDEX;
    const uint32_t cuts = ballot(word != from_below(word, 1));
    const uint32_t bits =
        warp_scan([](uint32_t x, uint32_t y) { return x | y; }, 1U << offset % 32, cuts);
    if (marks && (lane() == 31 || cuts >> lane() & 2)) {
        atomicOr(heads + word, bits);
    }
}

// The whole warp calls, with each lane's segment.
GC_DEVICE void list_long(const segment_list &list, gc_range range, unsigned tile) {
    const uint64_t length = range.end - range.begin;
    uint64_t before = GC_NO_INDEX;
    if (length > WINDOW) {
        before = gpucoll_detail_add64(&list.counts->listed, 1ULL << 32 | gc_div_up(length, tile));
    }
    // Only bad offsets make more.
    const bool listed = before >> 32 < list.most;
    for (uint32_t left = ballot(listed); left; left &= left - 1) {
        auto *words = reinterpret_cast<uint64_t *>(
            list.survey(from_lane(before, __ffs((int)left) - 1) >> 32));
        for (unsigned i = lane(); i < list.survey_words; i += 32) {
            words[i] = 0;
        }
    }
    __syncwarp();
    if (listed) {
        sort_survey *survey = list.survey(before >> 32);
        survey->origin = range.begin;
        survey->kept = length;
        survey->first_tile = (uint32_t)before;
    }
}

__global__ __launch_bounds__(THREADS) void list_kernel(GC_PARAMETER gc_segments segments,
                                                       gc_length length, segment_list list,
                                                       unsigned tile, gc_faults faults) {
    const uint64_t n = gc_length_now(&length);
    const uint64_t count = gc_segments_now(&segments);
    gc_fault fault = 0;
    for (uint64_t first = grid_warp() * 32; first <= count; first += grid_warps() * 32) {
        const uint64_t s = first + lane();
        const gc_range range = s < count ? gc_segment(&segments, s, n) : gc_range{n, n};
        fault |= s <= count ? gc_check_offset(&segments, s, n) : 0;
        mark_heads(list.heads, range.begin, s <= count);
        list_long(list, range, tile);
    }
    if (fault) {
        list.counts->has_bad_offsets = 1;
    }
    gc_report(faults, fault);
}

// Places count from the window's start. The whole block calls each function.
template <class Key> struct window_sorter {
    static constexpr int N = ROOM / THREADS;
    static_assert(ROOM <= 1 << 12, "a place, a digit and a rank share a word");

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
            unsigned place = segment.begin;
#pragma unroll 4
            for (unsigned j = segment.begin; j < segment.end; j++) {
                place += ranked<Key>{keys[j], j} < mine;
            }
            order[place] = (uint16_t)i;
        }
        __syncthreads();
    }

    GC_DEVICE void place_digits(unsigned begin) {
        uint32_t total = 0;
#pragma unroll
        for (unsigned w = 0; w < WARPS; w++) {
            total += starts[w][threadIdx.x];
        }
        const uint32_t through = warp_prefix_sum(total);
        uint32_t start =
            begin + sum_warps(warp_totals, from_lane(through, 31)).before + through - total;
#pragma unroll
        for (unsigned w = 0; w < WARPS; w++) {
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
                held[k] = i | digit << 12 |
                          next_rank<false>(starts[warp()], digit, first + k * 32 < at.end) << 20;
            }
        }
        __syncthreads();
        place_digits(at.begin);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (k < stripes && first + k * 32 < at.end) {
                order[starts[warp()][held[k] >> 12 & 0xFF] + (held[k] >> 20)] = held[k] & 0xFFF;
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
        if (threadIdx.x < HEAD_WORDS) {
            heads[threadIdx.x] = all_heads[base / 32 + threadIdx.x];
        } else if (threadIdx.x < HEAD_WORDS + 2) {
            differing[threadIdx.x - HEAD_WORDS] = 0;
        }
        __syncthreads();
        const extent at = measure();
        if (at.begin < at.end) {
            const uint32_t size = gc_size(job.keys.type);
            share_keys(static_cast<const char *>(job.keys.data) + base * size, size, rule, at.begin,
                       at.end, keys);
            are_tiny(at) ? order_by_counting(at) : order_by_digits(at);
            write(job, base, at);
        }
        __syncthreads();
    }
};

template <class Key>
__global__ __launch_bounds__(THREADS, COMPILED.sort_window_blocks) void window_kernel(
    GC_PARAMETER gc_sort_job job, gc_key_rule rule, segment_list list) {
    __shared__ window_sorter<Key> self;
    for_tiles<WINDOW>(list.counts->has_bad_offsets ? 0 : gc_length_now(&job.length),
                      [&](uint64_t base, unsigned)
                          GC_IN_LINE { self.sort(job, rule, list.heads, base); });
}

} // namespace

segment_list list_segments(gc_task *task, const gc_sort_job &job, unsigned tile,
                           uint64_t survey_words) {
    const uint64_t n = job.length.bound;
    const uint64_t offsets = gc_most_segments(&job.segments) + 1;
    segment_list list = {};
    list.survey_words = survey_words;
    list.most = gc_min(offsets, n / (WINDOW + 1));
    constexpr uint64_t TALLY_WORDS = sizeof *list.counts / sizeof(uint64_t);
    const uint64_t head_words = n / 64 + HEAD_WORDS;
    const uint64_t cleared = TALLY_WORDS + head_words + survey_words;
    const uint64_t owner_words = list.most ? (n / tile + list.most) / 2 + 1 : 0;
    uint64_t *words = scratch<uint64_t>(task, cleared + list.most * survey_words + owner_words);
    if (words) {
        list.counts = reinterpret_cast<segment_list::tally *>(words);
        list.heads = reinterpret_cast<uint32_t *>(words + TALLY_WORDS);
        list.surveys = words + cleared;
        list.owners = reinterpret_cast<uint32_t *>(list.surveys + list.most * survey_words);
    }
    clear(task, words, cleared * sizeof *words);
    launch(task, list_kernel, {blocks_for(task, gc_div_up(offsets, THREADS), true)}, job.segments,
           job.length, list, tile, task->faults);
    return list;
}

void sort_short_segments(gc_task *task, const gc_sort_job &job, const segment_list &list) {
    launch(task, gc_size(job.keys.type) == 8 ? window_kernel<uint64_t> : window_kernel<uint32_t>,
           {blocks_for(task, job.length, WINDOW)}, job,
           gc_ordered_rule(job.keys.type, job.descending), list);
}

} // namespace gc
