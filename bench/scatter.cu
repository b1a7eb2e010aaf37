// Rows for scatter and scatter_reduce.
#include "peers.cuh"
#include "rows.cuh"
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <thrust/scatter.h>
#include <thrust/system/cuda/execution_policy.h>

namespace {

// Uniform keys are a permutation. Values depend on their place alone, so that any write may win.
template <class T> bench_row scatter(harness &bench, const layout &at) {
    const u64 n = at.count;
    const pattern keys = at.keys;
    const int bits = floor_log2(n);
    const index_array indices(at, n, [=] __device__(u64 i) {
        return keys == pattern::uniform ? shuffled(i, bits) : key_at(keys, i, n, n);
    });
    const buffer<T> in(n), out(n), expected(n);
    const u32 *places = indices.data();
    fill(in.data(), n, [=] __device__(u64 i) { return T(random_at(places[i])); });
    return bench.measure(
        {(at.index_bytes() + 2 * sizeof(T)) * n,
         "Thrust",
         {[&] { must(gpucoll_scatter(bench.ctx, in.span(), indices.span(), out.span())); }},
         {[&] {
             thrust::scatter(thrust::cuda::par_nosync, in.data(), in.data() + n, places,
                             expected.data());
         }},
         [&] { return same(out.data(), expected.data(), n); }});
}

template <class T>
side reduce_into(harness &bench, gpucoll_span in, gpucoll_span indices, gpucoll_op op,
                 const buffer<T> &out) {
    return {
        [=, &bench, &out] { must(gpucoll_scatter_reduce(bench.ctx, in, indices, op, out.span())); },
        [&out] { out.zero(); }};
}

// Values are small whole numbers, half of them negative, so that float sums are exact.
template <class T> bench_row sums(harness &bench, const layout &at, int log_places, bool zipf) {
    const u64 n = at.count, places = 1ULL << log_places;
    const index_array indices = keys_below(at, places, zipf);
    const buffer<T> in(at.room, at.input_skew), out(places), expected(places);
    fill(in.data(), at.room, [] __device__(u64 i) { return T(int(random_at(~i) % 4) * 2 - 3); });
    using word = std::conditional_t<std::is_same_v<T, i64>, ull, T>;
    const word *values = reinterpret_cast<word *>(in.data());
    word *theirs = reinterpret_cast<word *>(expected.data());
    const u32 *keys = indices.data();
    const auto add_one = [=] __device__(u64 i) { atomicAdd(theirs + keys[i], values[i]); };
    return bench.measure(
        {(at.index_bytes() + sizeof(T)) * n,
         "atomics",
         reduce_into(bench, at.input(in.span()), at.input(indices.span()), GPUCOLL_OP_ADD, out),
         {[&] { per_thread(n, add_one); }, [&] { expected.zero(); }},
         [&] { return same(out.data(), expected.data(), places); }});
}

// The peer is our own call, on values that have been cast already.
template <class T> bench_row sums_of_iterator(harness &bench, const layout &at, u64 places) {
    const u64 n = at.count;
    const index_array indices = keys_below(at, places);
    const buffer<i32> in(n);
    const buffer<T> cast(n), out(places), expected(places);
    const auto value = [] __device__(u64 i) { return int(random_at(~i) % 4) * 2 - 3; };
    fill(in.data(), n, value);
    fill(cast.data(), n, value);
    return bench.measure({8.0 * n, "of an array",
                          reduce_into(bench, gpucoll_cast(in.span(), type_of<T>), indices.span(),
                                      GPUCOLL_OP_ADD, out),
                          reduce_into(bench, cast.span(), indices.span(), GPUCOLL_OP_ADD, expected),
                          [&] { return same(out.data(), expected.data(), places); }});
}

// CUB's call clears its bins, so ours does too.
template <class Key> bench_row histogram(harness &bench, const layout &at) {
    constexpr int BINS = 256;
    const u64 n = at.count;
    const pattern keys = at.keys;
    const buffer<Key> in(n);
    const buffer<u32> out(BINS), expected(BINS);
    fill(in.data(), n, [=] __device__(u64 i) { return Key(key_at(keys, i, n, BINS)); });
    const u32 one = 1;
    const gpucoll_span indices = sizeof(Key) < 4 ? gpucoll_cast(in.span(), GPUCOLL_U32) : in.span();
    const side ours =
        reduce_into(bench, gpucoll_constant(GPUCOLL_U32, &one, n), indices, GPUCOLL_OP_ADD, out);
    const action peer = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.data(), expected.data(),
                                                       BINS + 1, 0, BINS, int(n));
        });
    };
    return bench.measure(
        {double(sizeof(Key)) * n, "CUB", {[&] { ours.prepare(), ours.run(); }}, {peer}, [&] {
             return same(out.data(), expected.data(), BINS);
         }});
}

// No instruction multiplies in memory, so the peer sorts and then reduces by key.
bench_row products(harness &bench, const layout &at) {
    constexpr int LOG_PLACES = 4, PLACES = 1 << LOG_PLACES;
    const u64 n = at.count;
    const index_array indices = keys_below(at, PLACES);
    const buffer<u32> in(n), out(PLACES), keys(n), values(n), met(PLACES), totals(PLACES), runs(1);
    fill(in.data(), n, [] __device__(u64 i) { return u32(random_at(~i)) | 1; });
    side ours = reduce_into(bench, in.span(), indices.span(), GPUCOLL_OP_MUL, out);
    const auto one = [] __device__(u64) { return 1; };
    ours.prepare = [&] { fill(out.data(), PLACES, one); };
    const action peer = [&] {
        cub_sort_pairs(indices.data(), in.data(), LOG_PLACES, keys.data(), values.data(), n);
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.data(), met.data(),
                                                  values.data(), totals.data(), runs.data(),
                                                  cuda::std::multiplies<u32>(), int(n));
        });
    };
    const u32 *got = out.data(), *key = met.data(), *total = totals.data();
    const auto agrees = [=] __device__(u64 i) { return got[key[i]] == total[i]; };
    return bench.measure(
        {8.0 * n, "CUB sort", ours, {peer}, [&] { return for_all(runs.at(0), agrees); }});
}

} // namespace

void scatter_rows(harness &bench) {
    bench.row("scatter_reduce of an iterator of I64 into 8", 26, 0.7,
              with(sums_of_iterator<i64>, 8));
    bench.row("scatter_reduce of an iterator of I64 into 1024", 26, 0.7,
              with(sums_of_iterator<i64>, 1024), PATTERNS);
    bench.row("scatter_reduce of an iterator of F32 into 256", 26, 0.7,
              with(sums_of_iterator<float>, 256), PATTERNS);
    bench.row("scatter by a permutation", 26, 1.5, scatter<u32>, WIDE | SIZES | PATTERNS);
    bench.sweep("scatter U8", 26, scatter<u8>);
    bench.sweep("scatter U64", 26, scatter<u64>);
    bench.row("scatter_reduce into 2^8", 26, 60, with(sums<u32>, 8, false),
              GENERAL_INPUT | WIDE | SIZES | PATTERNS);
    bench.row("scatter_reduce of a constant into 2^8", 26, 1.2, histogram<u32>, SIZES | PATTERNS);
    bench.sweep("scatter_reduce of a constant by U8", 28, histogram<u8>);
    bench.row("scatter_reduce into 2^16", 26, RULE, with(sums<u32>, 16, false), SIZES | PATTERNS);
    bench.row("scatter_reduce into 2^16, Zipf", 26, 4, with(sums<u32>, 16, true));
    bench.row("scatter_reduce into 2^25", 26, 1.5, with(sums<u32>, 25, false), SIZES | PATTERNS);
    bench.row("scatter_reduce into 2^25, Zipf", 26, 4, with(sums<u32>, 25, true));
    bench.sweep("scatter_reduce F32 into 2^8", 26, with(sums<float>, 8, false), PATTERNS);
    bench.sweep("scatter_reduce F32 into 2^12", 26, with(sums<float>, 12, false), PATTERNS);
    bench.sweep("scatter_reduce F64 into 2^20", 26, with(sums<double>, 20, false), PATTERNS);
    bench.sweep("scatter_reduce I64 into 2^8", 26, with(sums<i64>, 8, false), PATTERNS);
    bench.row("scatter_reduce MUL into 16", 18, RULE, products, PATTERNS);
    bench.sweep("scatter_reduce MUL into 16", 26, products, PATTERNS);
}
