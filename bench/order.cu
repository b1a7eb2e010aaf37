// Rows for sort, partition and search.
#include "peers.cuh"
#include "rows.cuh"
#include <cub/device/device_radix_sort.cuh>
#include <thrust/binary_search.h>
#include <thrust/system/cuda/execution_policy.h>

namespace {

// Keys lie below 2^bits, or anywhere if that is their width. The peer is not told.
template <class Key, bool Order> bench_row sort(harness &bench, const layout &at, int bits) {
    const u64 n = at.count;
    const pattern keys = at.keys;
    const buffer<Key> in(at.room, at.input_skew), sorted(at.room, at.output_skew), expected(n);
    const buffer<u32> order(Order ? at.room : 0, at.output_skew), places(Order ? n : 0),
        expected_order(places.size());
    fill(in.data(), at.room, [=] __device__(u64 i) {
        const u64 key = key_at(keys, i, n, 1ULL << min(bits, 32));
        return Key(bits > 32 ? key << 32 | u32(random_at(key)) : key);
    });
    const action ours = [&] {
        must(gpucoll_sort(bench.ctx, at.input(in.span()), sorted.span(),
                          Order ? order.span() : GPUCOLL_NONE));
    };
    const auto place = [] __device__(u64 i) { return u32(i); };
    const action peer = [&] {
        fill(places.data(), places.size(), place);
        with_scratch([&](void *scratch, size_t &bytes) {
            if constexpr (Order) {
                return cub::DeviceRadixSort::SortPairs(scratch, bytes, in.data(), expected.data(),
                                                       places.data(), expected_order.data(),
                                                       int(n));
            } else {
                return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.data(), expected.data(),
                                                      int(n));
            }
        });
    };
    return bench.measure({(2.0 * sizeof(Key) + 4 * Order) * n, "CUB", {ours}, {peer}, [&] {
                              return same(sorted.data(), expected.data(), n) &&
                                     same(order.data(), expected_order.data(), places.size());
                          }});
}

bench_row partition(harness &bench, const layout &at, int bits) {
    const u64 n = at.count, bins = 1ULL << bits;
    const index_array keys = keys_below(at, bins);
    const buffer<u32> order(at.room), offsets(bins + 1), places(n);
    const auto place = [] __device__(u64 i) { return u32(i); };
    fill(places.data(), n, place);
    const sorted_pairs expected(keys.data(), places.data(), bits, n);
    const action ours = [&] {
        must(gpucoll_partition(bench.ctx, at.input(keys.span()), order.span(), GPUCOLL_NONE,
                               offsets.span()));
    };
    const action peer = [&] {
        fill(places.data(), n, place);
        expected.sort(keys.data(), places.data(), bits);
    };
    return bench.measure({8.0 * n, "CUB", {ours}, {peer}, [&] {
                              return same(order.data(), expected.values.data(), n) &&
                                     same(offsets.data(), expected.starts.data(), bins + 1);
                          }});
}

// Every query is there, and the peer need not check that. A `log_keys` of 0 asks for as many keys
// as queries.
template <class Key, bool Bound = false>
bench_row search(harness &bench, const layout &at, int log_keys) {
    const u64 n = at.count, size = log_keys ? 1ULL << log_keys : n;
    const pattern keys = at.keys;
    const buffer<Key> sorted(size, at.input_skew), queries(at.room, at.input_skew);
    const buffer<u32> out(at.room, at.output_skew), expected(n);
    Key *table = sorted.data();
    fill(table, size, [=] __device__(u64 i) {
        return std::is_integral_v<Key> ? Key(i * 7 + random_at(i) % 7) : Key(i) - Key(size / 2);
    });
    fill(queries.data(), at.room,
         [=] __device__(u64 i) { return table[key_at(keys, i % n, n, size)]; });
    const action peer = [&] {
        thrust::lower_bound(thrust::cuda::par_nosync, table, table + size, queries.data(),
                            queries.data() + n, expected.data());
    };
    return bench.measure(
        {(sizeof(Key) + 4.0) * n + double(sizeof(Key)) * size,
         "Thrust",
         {[&] {
             const gpucoll_span asked = at.input(queries.span());
             must(Bound ? gpucoll_search_bound(bench.ctx, sorted.span(), asked, GPUCOLL_LEFT,
                                               out.span())
                        : gpucoll_search(bench.ctx, sorted.span(), asked, out.span()));
         }},
         {peer},
         [&] { return same(out.data(), expected.data(), n); }});
}

// As many queries as keys in each row. The peer is a binary search in each thread, for that length.
template <u32 Width, bool Bound> bench_row search_rows_of(harness &bench, const layout &at) {
    const u64 n = at.count;
    const buffer<float> sorted(n), queries(n);
    const buffer<u32> out(n), expected(n);
    fill(sorted.data(), n,
         [] __device__(u64 i) { return float(i % Width * 7 + random_at(i) % 7); });
    const float *keys = sorted.data(), *asked = queries.data();
    fill(queries.data(), n,
         [=] __device__(u64 i) { return keys[i - i % Width + random_at(~i) % Width]; });
    const auto place = [=] __device__(u64 i) {
        const float *row = keys + (i - i % Width);
        return u32(thrust::lower_bound(thrust::seq, row, row + Width, asked[i]) - row);
    };
    const action ours = [&] {
        must(Bound ? gpucoll_search_bound_rows(bench.ctx, sorted.span(), queries.span(), n / Width,
                                               GPUCOLL_LEFT, out.span())
                   : gpucoll_search_rows(bench.ctx, sorted.span(), queries.span(), n / Width,
                                         out.span()));
    };
    return bench.measure(
        {12.0 * n, "by hand", {ours}, {[&] { fill(expected.data(), n, place); }}, [&] {
             return same(out.data(), expected.data(), n);
         }});
}

} // namespace

void order_rows(harness &bench) {
    bench.row("partition into 64 bins", 26, 1.2, with(partition, 6), PATTERNS);
    bench.row("partition into 2^21 bins", 26, 0.95, with(partition, 21), PATTERNS);
    bench.row("sort I32", 26, RULE, with(sort<i32, false>, 32), GENERAL | SIZES | PATTERNS);
    bench.row("sort I64 with order", 26, RULE, with(sort<i64, true>, 64), SIZES | PATTERNS);
    bench.row("sort I64 below 2^22 with order", 26, 2, with(sort<i64, true>, 22));
    bench.sweep("sort I32 with order", 26, with(sort<i32, true>, 32));
    bench.sweep("sort I64", 26, with(sort<i64, false>, 64));
    bench.row("search in 2^20", 26, 1.8, with(search<u32>, 20), GENERAL | SIZES | PATTERNS);
    bench.row("search in as many", 26, 2.5, with(search<u32>, 0), SIZES | PATTERNS);
    bench.row("search_bound in 2^20 F32", 26, RULE, with(search<float, true>, 20));
    bench.row("search_rows of 4096 F32", 26, 0.7, search_rows_of<4096, false>);
    bench.row("search_bound_rows of 64 F32", 26, 0.7, search_rows_of<64, true>);
    bench.sweep("search in as many I64", 26, with(search<i64>, 0));
}
