// Rows for reduce, the totals of segments, and votes.
#include "peers.cuh"
#include "rows.cuh"
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <thrust/iterator/transform_iterator.h>

namespace {

template <class T> struct squared {
    __host__ __device__ T operator()(T x) const { return x * x; }
};

template <class In, class Total, class Peer>
bench_row reduce_as(harness &bench, const layout &at, gpucoll_op op, bool squares, Peer peer) {
    const buffer<In> in(at.room, at.input_skew);
    const buffer<Total> total(1), expected(1);
    fill_random(in);
    const gpucoll_span plain = at.input(in.span());
    const gpucoll_span given = squares ? gpucoll_map(plain, GPUCOLL_OP_SQUARE, nullptr) : plain;
    const action theirs = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return peer(scratch, bytes, in.data(), expected.data(), int(at.count));
        });
    };
    return bench.measure({double(sizeof(In)) * at.count,
                          "CUB",
                          {[&] { must(gpucoll_reduce(bench.ctx, given, op, total.span())); }},
                          {theirs},
                          [&] { return near(total.data(), expected.data(), 1); },
                          small_scratch(double(sizeof(In)) * at.room)});
}

template <class In, class Total = In> bench_row sum(harness &bench, const layout &at) {
    return reduce_as<In, Total>(bench, at, GPUCOLL_OP_ADD, false,
                                [](auto &&...all) { return cub::DeviceReduce::Sum(all...); });
}

template <class In, class Total = In> bench_row largest(harness &bench, const layout &at) {
    return reduce_as<In, Total>(bench, at, GPUCOLL_OP_MAX, false,
                                [](auto &&...all) { return cub::DeviceReduce::Max(all...); });
}

bench_row sum_of_squares(harness &bench, const layout &at) {
    return reduce_as<float, float>(
        bench, at, GPUCOLL_OP_ADD, true,
        [](void *scratch, size_t &bytes, const float *in, float *total, int n) {
            const auto squares = thrust::make_transform_iterator(in, squared<float>());
            return cub::DeviceReduce::Sum(scratch, bytes, squares, total, n);
        });
}

// Short segments take a warp each, as CUB would give each a block.
__global__ void warp_totals(const u32 *in, const u32 *offsets, u32 *totals, u64 segments) {
    __shared__ cub::WarpReduce<u32>::TempStorage storage[8];
    const u64 segment = u64(blockIdx.x) * 8 + threadIdx.x / 32;
    if (segment < segments) {
        u32 total = 0;
        for (u32 i = offsets[segment] + threadIdx.x % 32; i < offsets[segment + 1]; i += 32) {
            total += in[i];
        }
        total = cub::WarpReduce<u32>(storage[threadIdx.x / 32]).Sum(total);
        if (threadIdx.x % 32 == 0) {
            totals[segment] = total;
        }
    }
}

bench_row segment_totals(harness &bench, const layout &at, u32 length) {
    const u64 n = at.count, segments = (n + length - 1) / length;
    const buffer<u32> in(at.room, at.input_skew), totals(segments), expected(segments);
    fill_random(in);
    const index_array offsets(at, segments + 1,
                              [=] __device__(u64 i) { return u32(min(i * length, n)); });
    const action ours = [&] {
        must(gpucoll_scan_segments(bench.ctx, at.input(in.span()), offsets.span(), GPUCOLL_OP_ADD,
                                   GPUCOLL_INCLUSIVE, GPUCOLL_NONE, GPUCOLL_NONE, totals.span()));
    };
    const action by_block = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in.data(), expected.data(),
                                                   int(segments), offsets.data(),
                                                   offsets.data() + 1);
        });
    };
    contest sides = {4.0 * n + 8.0 * segments,
                     "CUB",
                     {ours},
                     {by_block},
                     [&] { return same(totals.data(), expected.data(), segments); },
                     small_scratch(4.0 * (at.room + segments))};
    sides.second_peer = {[&] {
        warp_totals<<<(segments + 7) / 8, 256>>>(in.data(), offsets.data(), expected.data(),
                                                 segments);
    }};
    return bench.measure(sides);
}

// The peer's thread reads its group of 32 flags as two quads.
bench_row vote_groups(harness &bench, const layout &at) {
    const u64 groups = at.count / 32;
    const buffer<u8> flags(at.count), out(groups), expected(groups);
    fill(flags.data(), at.count, [] __device__(u64 i) { return chosen_at(i, 0.02); });
    const auto *quads = reinterpret_cast<const uint4 *>(flags.data());
    const auto any = [=] __device__(u64 i) {
        const uint4 a = quads[2 * i], b = quads[2 * i + 1];
        return (a.x | a.y | a.z | a.w | b.x | b.y | b.z | b.w) != 0;
    };
    return bench.measure(
        {double(at.count + groups),
         "by hand",
         {[&] {
             must(gpucoll_vote_groups(bench.ctx, flags.span(), 32, GPUCOLL_VOTE_ANY, out.span()));
         }},
         {[&] { fill(expected.data(), groups, any); }},
         [&] { return same(out.data(), expected.data(), groups); }});
}

} // namespace

void reduce_rows(harness &bench) {
    bench.row("reduce U32", 28, RULE, sum<u32>, GENERAL_INPUT | SIZES);
    bench.row("reduce U8 into U32", 28, RULE, sum<u8, u32>, SLICED_INPUT | SIZES);
    bench.sweep("reduce F64", 28, sum<double>);
    bench.sweep("reduce I32 into I64", 28, sum<i32, i64>);
    bench.sweep("reduce MAX of I16 into I32", 28, largest<i16, i32>);
    bench.sweep("reduce MAX of F32", 28, largest<float>);
    bench.sweep("reduce of squares of F32", 28, sum_of_squares);
    bench.row("totals of segments of 5000", 28, RULE, with(segment_totals, 5000), SIZES);
    bench.sweep("totals of segments of 37", 28, with(segment_totals, 37));
    bench.row("vote_groups of 32", 28, RULE, vote_groups, SIZES);
}
