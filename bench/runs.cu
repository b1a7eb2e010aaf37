// Rows for runs and repeat.
#include "peers.cuh"
#include "rows.cuh"
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace {

// Each element starts a run with odds of 1 in `mean`.
template <class T> void fill_runs(const buffer<T> &out, u32 mean) {
    const buffer<u32> numbers(out.size());
    u32 *number = numbers.data();
    fill(number, out.size(), [=] __device__(u64 i) { return chosen_at(i, 0.99999 / mean); });
    cub_inclusive_sum(number, number, out.size());
    fill(out.data(), out.size(), [=] __device__(u64 i) { return T(number[i] % 251); });
}

template <class T> bench_row runs(harness &bench, const layout &at, u32 mean) {
    const u64 n = at.count;
    const buffer<T> in(at.room, at.input_skew), heads(n, at.output_skew), expected(n);
    const buffer<u32> offsets(n + 1, at.output_skew), lengths(n), expected_count(1);
    const buffer<u64> count(1);
    fill_runs(in, mean);
    const action ours = [&] {
        must(gpucoll_runs(bench.ctx, at.input(in.span()), heads.span(), offsets.span(),
                          GPUCOLL_NONE, count.data()));
    };
    const action peer = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceRunLengthEncode::Encode(scratch, bytes, in.data(), expected.data(),
                                                      lengths.data(), expected_count.data(),
                                                      int(n));
        });
    };
    const u32 *offset = offsets.data(), *length = lengths.data();
    const auto spans_its_length = [=] __device__(u64 r) {
        return offset[0] == 0 && offset[r + 1] - offset[r] == length[r];
    };
    const auto correct = [&] {
        return equal("the count", count.at(0), expected_count.at(0)) &&
               same(heads.data(), expected.data(), count.at(0)) &&
               for_all(count.at(0), spans_its_length);
    };
    return bench.measure({(sizeof(T) + (sizeof(T) + 4.0) / mean) * n,
                          "CUB",
                          {ours},
                          {peer},
                          correct,
                          small_scratch(double(sizeof(T)) * n)});
}

struct starts_later_run {
    const u32 *in;
    __device__ u32 operator()(u32 i) const { return i && in[i] != in[i - 1]; }
};

bench_row owners_of_runs(harness &bench, const layout &at) {
    const u64 n = at.count;
    const buffer<u32> in(at.room, at.input_skew), owners(at.room, at.output_skew), expected(n);
    fill_runs(in, 8);
    const action ours = [&] {
        must(gpucoll_runs(bench.ctx, at.input(in.span()), GPUCOLL_NONE, GPUCOLL_NONE, owners.span(),
                          nullptr));
    };
    const auto flags = thrust::make_transform_iterator(thrust::counting_iterator<u32>(0),
                                                       starts_later_run{in.data()});
    const action peer = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceScan::InclusiveSum(scratch, bytes, flags, expected.data(), int(n));
        });
    };
    return bench.measure({8.0 * n,
                          "CUB",
                          {ours},
                          {peer},
                          [&] { return same(owners.data(), expected.data(), n); },
                          small_scratch(4.0 * n)});
}

// The peer's way: the sizes' sums, and then so many threads for each size.
template <class T, unsigned Team> void repeat_by_teams(const u32 *sizes, u64 n, u32 *ends, T *out) {
    cub_inclusive_sum(sizes, ends, n);
    per_thread(n * Team, [=] __device__(u64 thread) {
        const u64 i = thread / Team;
        for (u32 at = ends[i] - sizes[i] + thread % Team, end = ends[i]; at < end; at += Team) {
            out[at] = T(i);
        }
    });
}

// Sizes lie below 32, or else add up to as much in Zipf's shares.
template <class T> bench_row repeat(harness &bench, const layout &at, bool zipf) {
    const u64 n = at.count;
    const int bits = floor_log2(n);
    const index_array sizes(at, at.room, [=] __device__(u64 i) {
        return zipf ? zipf_length(i, bits, 16 * n) : u32(random_at(i) % 32);
    });
    const u32 *size = sizes.data();
    const u64 total = sum_of(n, [=] __device__(u64 i) { return size[i]; });
    const buffer<T> owners(total, at.output_skew), expected(total);
    const buffer<u32> ends(n);
    const action ours = [&] {
        must(gpucoll_repeat(bench.ctx, at.input(sizes.span()), owners.span(), GPUCOLL_NONE,
                            nullptr));
    };
    u32 *end = ends.data();
    const auto owner_at = [=] __device__(u64 at) { return T(count_below(end, n, u32(at) + 1)); };
    const action by_search = [&] {
        cub_inclusive_sum(size, end, n);
        fill(expected.data(), total, owner_at);
    };
    return bench.measure({at.index_bytes() * n + double(sizeof(T)) * total,
                          "CUB + kernel",
                          {ours},
                          {[&] { repeat_by_teams<T, 8>(size, n, end, expected.data()); }},
                          [&] { return same(owners.data(), expected.data(), total); },
                          small_scratch(4.0 * n),
                          GPUCOLL_OK,
                          {by_search}});
}

} // namespace

void run_rows(harness &bench) {
    bench.row("runs of about 8", 28, 1, with(runs<u32>, 8), GENERAL | SIZES);
    bench.row("runs of 1", 28, RULE, with(runs<u32>, 1));
    bench.row("runs of about 1000", 28, RULE, with(runs<u32>, 1000));
    bench.row("runs of about 8, owners", 28, RULE, owners_of_runs);
    bench.sweep("runs of about 8, U8", 28, with(runs<u8>, 8));
    bench.sweep("runs of about 8, F64", 28, with(runs<double>, 8));
    bench.row("repeat below 32 to I64", 22, RULE, with(repeat<i64>, false), GENERAL | WIDE | SIZES);
    bench.row("repeat below 32 to U32", 22, RULE, with(repeat<u32>, false));
    bench.row("repeat Zipf to I64", 22, RULE, with(repeat<i64>, true));
}
