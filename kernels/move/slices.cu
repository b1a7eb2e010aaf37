// Decides whether a batch goes by slices.
#include "common/block.cuh"
#include "slices.cuh"
#include <cmath>

namespace gc::slices {
namespace {

constexpr unsigned JUDGE_THREADS = tuning::slice_sample_threads;
constexpr unsigned SAMPLES = tuning::slice_samples;
constexpr unsigned NEAR_ROWS = tuning::slice_near_rows;

struct criteria {
    uint64_t least_length;
    unsigned line_shift; // from a row to its line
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
template <class Index>
__global__ __launch_bounds__(JUDGE_THREADS) void judge_kernel(const void *data, gc_length length,
                                                              layout slices, criteria test) {
    await_earlier_work();
    constexpr unsigned SLOTS = 2 * SAMPLES;
    constexpr int N = SAMPLES / JUDGE_THREADS;
    __shared__ uint32_t seen[SLOTS];
    __shared__ uint32_t sums[JUDGE_THREADS / 32];
    const auto *indices = static_cast<const Index *>(data);
    const uint64_t n = gc_length_now(&length);
    uint32_t lines = 0;
    if (n >= test.least_length && !are_near(indices, n)) {
        const Index *window = indices + (n - (1U << test.window_bits)) / 2;
        uint32_t line[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint32_t at = shuffled(k * JUDGE_THREADS + threadIdx.x, test.window_bits);
            line[k] = (slices.row_of(window[at]) >> test.line_shift) + 1;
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

} // namespace

layout judge(gc_task *task, gc_array indices, gc_length length, uint64_t rows, unsigned size,
             unsigned tile) {
    const uint64_t l2 = gc_gpu_of(task)->l2_bytes;
    rows = gc_min(rows, gc_largest_index(indices.type) + 1);
    const uint64_t least_length = gc_max(2 * rows * size / SECTOR_BYTES, l2 / 4);
    const unsigned shift = floor_log2(l2 / 2 / size);
    const uint64_t count = gc_div_up(rows, 1ULL << shift);
    if (rows * size < 2 * l2 || length.bound < least_length || count > MOST || rows >= UINT32_MAX) {
        return {};
    }
    const uint64_t tiles = gc_div_up(length.bound, tile);
    uint64_t *words = scratch<uint64_t>(task, 2 + gc_div_up(count * tiles, 4));
    if (!words) {
        return {};
    }
    const layout slices = {reinterpret_cast<progress *>(words),
                           rows,
                           shift,
                           (unsigned)count,
                           tile,
                           floor_log2(gc_min(tile / count / 4, THREADS)),
                           tiles,
                           reinterpret_cast<uint16_t *>(words + 2)};
    // The sample must meet as many lines as it would among enough to overfill L2.
    const double lines = tuned(task).slice_l2_fills * (double)l2 / LINE_BYTES;
    launch(task, GC_IS_WIDE_INDEX(indices.type) ? judge_kernel<uint64_t> : judge_kernel<uint32_t>,
           {1, JUDGE_THREADS}, indices.data, length, slices,
           {least_length, floor_log2(LINE_BYTES / size),
            floor_log2(gc_max(l2 / SECTOR_BYTES, SAMPLES)),
            (unsigned)(-lines * std::expm1(-(SAMPLES / lines)))});
    return slices;
}

} // namespace gc::slices
