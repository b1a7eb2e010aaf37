// Rows for the largest k keys, of all and of each segment.
#include "cut_keys.cuh"
#include "peers.cuh"
#include "rows.cuh"
#include <cub/block/block_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

namespace {

constexpr int SHORT_ROW = 128, BLOCK = 1024;

// The peer for short rows: a warp holds one, and takes out its largest key k times.
__global__ void top_by_warps(const float *keys, u64 rows, u32 k, float *values, u32 *places) {
    const u64 row = (u64(blockIdx.x) * blockDim.x + threadIdx.x) / 32;
    const u32 lane = threadIdx.x % 32;
    if (row >= rows) {
        return;
    }
    const float4 quad = reinterpret_cast<const float4 *>(keys)[row * 32 + lane];
    float held[] = {quad.x, quad.y, quad.z, quad.w};
    u32 mine = 0;
    for (u32 rank = 0; rank < k; rank++) {
        const float own = fmaxf(fmaxf(held[0], held[1]), fmaxf(held[2], held[3]));
        float best = own;
        for (int distance = 1; distance < 32; distance *= 2) {
            best = fmaxf(best, __shfl_xor_sync(~0U, best, distance));
        }
        const u32 owner = __ffs(int(__ballot_sync(~0U, own == best))) - 1;
        const u32 at = held[0] == own ? 0 : held[1] == own ? 1 : held[2] == own ? 2 : 3;
#pragma unroll
        for (u32 i = 0; i < 4; i++) {
            held[i] = lane == owner && i == at ? -INFINITY : held[i];
        }
        const u32 place = __shfl_sync(~0U, lane * 4 + at, int(owner));
        mine = lane == rank ? place : mine;
    }
    if (lane < k) {
        values[row * k + lane] = keys[row * SHORT_ROW + mine];
        places[row * k + lane] = u32(row * SHORT_ROW + mine);
    }
}

// The peer for long rows: the kth largest of a block's maxima is a threshold, and a second read
// collects the keys that reach it. It counts on few ties.
__global__ __launch_bounds__(BLOCK) void top_by_blocks(const float *keys, u32 length, u32 k,
                                                       float *values, u32 *places) {
    using sorter = cub::BlockRadixSort<float, BLOCK, 1>;
    __shared__ sorter::TempStorage storage;
    __shared__ float threshold, found[BLOCK];
    __shared__ u32 count, found_at[BLOCK];
    const float *row = keys + u64(blockIdx.x) * length;
    float largest[] = {-INFINITY};
#pragma unroll 8
    for (u32 i = threadIdx.x; i < length; i += BLOCK) {
        largest[0] = fmaxf(largest[0], row[i]);
    }
    const float own = largest[0];
    sorter(storage).SortDescending(largest);
    if (threadIdx.x == k - 1) {
        threshold = largest[0];
        count = 0;
    }
    __syncthreads();
#pragma unroll 8
    for (u32 i = own < threshold ? length : threadIdx.x; i < length; i += BLOCK) {
        if (const float key = row[i]; key >= threshold) {
            const u32 slot = min(atomicAdd(&count, 1), BLOCK - 1);
            found[slot] = key;
            found_at[slot] = i;
        }
    }
    __syncthreads();
    const u32 all = min(count, BLOCK);
    if (threadIdx.x < all) {
        u32 rank = 0;
        for (u32 i = 0; i < all; i++) {
            rank += found[i] > found[threadIdx.x];
        }
        if (rank < k) {
            values[blockIdx.x * k + rank] = found[threadIdx.x];
            places[blockIdx.x * k + rank] = blockIdx.x * length + found_at[threadIdx.x];
        }
    }
}

// The results are in order, and no other key of their segment comes before the last.
bool is_top(const cut_keys &data, u64 n, u32 k, const float *values, const u32 *places) {
    const float *keys = data.keys.data();
    const u32 *offsets = data.offsets.data();
    const u64 segments = data.segments;
    const auto is_in_order = [=] __device__(u64 i) {
        const u32 at = places[i];
        return at >= offsets[i / k] && at < offsets[i / k + 1] && values[i] == keys[at] &&
               (i % k == 0 || values[i - 1] > values[i] ||
                (values[i - 1] == values[i] && places[i - 1] < at));
    };
    const auto is_within = [=] __device__(u64 i) {
        const u64 last = u64(count_below(offsets, segments, u32(i) + 1)) * k - 1;
        return keys[i] > values[last] || (keys[i] == values[last] && i <= places[last]);
    };
    return for_all(segments * k, is_in_order) &&
           equal("the keys up to the last", sum_of(n, is_within), segments * k);
}

// CUB's top-k leaves its results in any order, and breaks ties in any way.
bench_row top(harness &bench, const layout &at, u32 k, u32 length) {
    const u64 n = at.count;
    const cut_keys data(at, length);
    const u64 rows = data.segments;
    const float *keys = data.keys.data();
    const buffer<float> values(rows * k), peer_values(rows * k);
    const buffer<u32> places(rows * k), peer_places(rows * k);
    const action ours = [&] {
        must(gpucoll_top(bench.ctx, at.input(data.keys.span()),
                         length == WHOLE ? GPUCOLL_NONE : data.offsets.span(), k,
                         GPUCOLL_DESCENDING, values.span(), places.span()));
    };
    contest sides = {4.0 * n + 8.0 * k * rows,
                     "copy",
                     {ours},
                     {},
                     [&] { return is_top(data, n, k, values.data(), places.data()); },
                     small_scratch(4.0 * at.room)};
    if (length == WHOLE && k == 1) {
        sides.peer_name = "CUB";
        sides.peer = {[&] {
            with_scratch([&](void *scratch, size_t &bytes) {
                return cub::DeviceReduce::ArgMax(scratch, bytes, keys, peer_values.data(),
                                                 peer_places.data(), i64(n));
            });
        }};
    } else if (length == WHOLE) {
        sides.peer = {cccl_top(keys, n, k, peer_values.data(), peer_places.data())};
        sides.peer_name = sides.peer.run ? "unsorted CUB" : "copy";
    } else if (length != GIANT && k < BLOCK / 2) {
        sides.peer_name = "by hand";
        sides.peer = {[&] {
            if (length == SHORT_ROW) {
                top_by_warps<<<(rows + 7) / 8, 256>>>(keys, rows, k, peer_values.data(),
                                                      peer_places.data());
            } else {
                top_by_blocks<<<rows, BLOCK>>>(keys, length, k, peer_values.data(),
                                               peer_places.data());
            }
        }};
    }
    return bench.measure(sides);
}

} // namespace

void top_rows(harness &bench) {
    bench.row("top 100", 28, 1.4, with(top, 100, WHOLE), GENERAL_INPUT | SIZES | PATTERNS);
    bench.row("top 1", 28, RULE, with(top, 1, WHOLE), SIZES | PATTERNS);
    bench.row("top 1000", 28, RULE, with(top, 1000, WHOLE));
    bench.row("top 4096", 28, RULE, with(top, 4096, WHOLE), PATTERNS);
    bench.row("top 2048 of rows of 2^17", 26, 0, with(top, 2048, 1 << 17), PATTERNS);
    bench.row("top 1024 of rows of 16384", 26, 0, with(top, 1024, 16384), PATTERNS);
    bench.row("top 8 of rows of 128", 26, RULE, with(top, 8, SHORT_ROW), SIZES | PATTERNS);
    bench.row("top 50 of rows of 2^17", 26, RULE, with(top, 50, 1 << 17), PATTERNS);
    bench.row("top 10 of rows of 4096", 26, RULE, with(top, 10, 4096));
    bench.row("top 8 of rows of 32 and a giant", 26, 0, with(top, 8, GIANT));
}
