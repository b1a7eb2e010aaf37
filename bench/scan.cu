// Rows for the scans.
#include "peers.cuh"
#include "rows.cuh"
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/transform_iterator.h>
#include <type_traits>

namespace {

// A row's input, our output and the peer's.
template <class T> struct arrays {
    buffer<T> in, out, expected;

    explicit arrays(const layout &at)
        : in(at.room, at.input_skew), out(at.room, at.output_skew), expected(at.count) {
        fill_random(in);
    }
    bool agree() const { return same(out.data(), expected.data(), expected.size()); }
};

action inclusive_sum(harness &bench, const gpucoll_span &in, const gpucoll_span &out) {
    return [=, &bench] {
        must(gpucoll_scan(bench.ctx, in, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, out,
                          GPUCOLL_NONE));
    };
}

// Float sums are near the peer's, which adds in another order, and the same on 20 runs.
template <class T> bool near_and_repeatable(const arrays<T> &data, const action &run) {
    const u64 n = data.expected.size();
    const T *out = data.out.data();
    T *expected = data.expected.data();
    bool good = near(out, expected, n);
    copy(expected, out, n);
    for (int runs = 1; good && runs < 20; runs++) {
        data.out.zero();
        run();
        good = same(reinterpret_cast<const u32 *>(out), reinterpret_cast<const u32 *>(expected),
                    n * sizeof(T) / 4);
        if (!good) {
            fprintf(stderr, "run %d gave other bits than the first\n", runs + 1);
        }
    }
    return good;
}

template <class T> bench_row scan(harness &bench, const layout &at) {
    const arrays<T> data(at);
    const action ours = inclusive_sum(bench, at.input(data.in.span()), data.out.span());
    const double bytes = double(at.count) * sizeof(T);
    return bench.measure(
        {2 * bytes,
         "CUB",
         {ours},
         {[&] { cub_inclusive_sum(data.in.data(), data.expected.data(), at.count); }},
         [&] {
             if constexpr (std::is_integral_v<T>) {
                 return data.agree();
             } else {
                 return near_and_repeatable(data, ours);
             }
         },
         small_scratch(double(at.room) * sizeof(T))});
}

bench_row scan_mapped(harness &bench, const layout &at) {
    const arrays<u32> data(at);
    const u32 factor = 3;
    const u32 *in = data.in.data();
    u32 *expected = data.expected.data();
    fill(expected, at.count, [=] __device__(u64 i) { return in[i] * factor; });
    cub_inclusive_sum(expected, expected, at.count);
    const gpucoll_span mapped = gpucoll_map(at.input(data.in.span()), GPUCOLL_OP_MUL, &factor);
    return bench.measure({8.0 * at.count,
                          "copy",
                          {inclusive_sum(bench, mapped, data.out.span())},
                          {},
                          [&] { return data.agree(); },
                          small_scratch(4.0 * at.room)});
}

template <class In, class Out> struct widened {
    __host__ __device__ Out operator()(In x) const { return x; }
};

template <class In, class Out, class Op>
bench_row scan_into(harness &bench, const layout &at, gpucoll_op op) {
    const buffer<In> in(at.room, at.input_skew);
    const buffer<Out> out(at.room, at.output_skew), expected(at.count);
    const auto cast = thrust::make_transform_iterator(fill_random(in), widened<In, Out>());
    const action ours = [&] {
        must(gpucoll_scan(bench.ctx, at.input(in.span()), op, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                          out.span(), GPUCOLL_NONE));
    };
    const action peer = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceScan::InclusiveScan(scratch, bytes, cast, expected.data(), Op(),
                                                  int(at.count));
        });
    };
    return bench.measure({double(sizeof(In) + sizeof(Out)) * at.count,
                          "CUB",
                          {ours},
                          {peer},
                          [&] { return same(out.data(), expected.data(), at.count); },
                          small_scratch(double(sizeof(In)) * at.room)});
}

struct larger {
    __device__ i32 operator()(i32 a, i32 b) const { return max(a, b); }
};

bench_row scan_groups(harness &bench, const layout &at, u32 width) {
    const arrays<u32> data(at);
    const action ours = [&] {
        must(gpucoll_scan_groups(bench.ctx, at.input(data.in.span()), width, GPUCOLL_OP_ADD,
                                 GPUCOLL_INCLUSIVE, GPUCOLL_NONE, data.out.span(), GPUCOLL_NONE));
    };
    const action peer = [&] {
        cub_warp_sums(data.in.data(), width, data.expected.data(), at.count);
    };
    return bench.measure({8.0 * at.count,
                          "CUB WarpScan",
                          {ours},
                          {peer},
                          [&] { return data.agree(); },
                          small_scratch(4.0 * at.room)});
}

// A `length` of 0 asks for Zipf lengths, 64 on average.
template <class T> bench_row scan_segments(harness &bench, const layout &at, u32 length) {
    const arrays<T> data(at);
    const u64 n = at.count;
    const int bits = floor_log2(n / 64);
    const u64 runs = length ? (n + length - 1) / length : 1ULL << bits;
    const buffer<u32> run_ends(runs), run_keys(n);
    u32 *ends = run_ends.data();
    u32 *keys = run_keys.data();
    fill(ends, runs, [=] __device__(u64 i) {
        return length ? u32(min(ull(length), ull(n - i * length))) : zipf_length(i, bits, n);
    });
    cub_inclusive_sum(ends, ends, runs);
    const index_array offsets(at, runs + 1, [=] __device__(u64 i) { return i ? ends[i - 1] : 0; });
    run_keys.zero();
    per_thread(runs, [=] __device__(u64 i) {
        if (ends[i] < n) {
            keys[ends[i]] = 1;
        }
    });
    cub_inclusive_sum(keys, keys, n);

    const action ours = [&] {
        must(gpucoll_scan_segments(bench.ctx, at.input(data.in.span()), offsets.span(),
                                   GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, data.out.span(),
                                   GPUCOLL_NONE));
    };
    const action peer = [&] { cub_sum_by_key(keys, data.in.data(), data.expected.data(), n); };
    const double offset_bytes = at.index_bytes() * runs;
    return bench.measure(
        {2.0 * sizeof(T) * n + offset_bytes,
         "CUB",
         {ours},
         {peer},
         [&] { return data.agree(); },
         small_scratch(double(sizeof(T)) * at.room + offset_bytes),
         GPUCOLL_OK,
         {cccl_segmented_sum(data.in.data(), offsets.data(), runs, data.expected.data())}});
}

} // namespace

void scan_rows(harness &bench) {
    bench.row("scan U32", 28, 1.15, scan<u32>, GENERAL | SIZES);
    bench.row("scan F32, the same bits 20 times", 28, 1.15, scan<float>, GENERAL);
    bench.row("scan U64", 27, 1.05, scan<u64>, GENERAL);
    bench.row("scan F64, the same bits 20 times", 27, 1.05, scan<double>, GROWTH);
    bench.sweep("scan F64", 28, scan<double>);
    bench.row("scan U32", 14, 1.2, scan<u32>);
    bench.row("scan U32", 20, 1.2, scan<u32>);
    bench.row("scan of a mapped array", 28, 0.85, scan_mapped, GENERAL);
    const auto sum = GPUCOLL_OP_ADD;
    bench.row("scan U8 into U32", 28, RULE, with(scan_into<u8, u32, cuda::std::plus<u32>>, sum),
              SIZES);
    bench.sweep("scan I32 into I64", 28, with(scan_into<i32, i64, cuda::std::plus<i64>>, sum));
    bench.sweep("scan MAX of I32", 28, with(scan_into<i32, i32, larger>, GPUCOLL_OP_MAX));
    bench.row("scan_groups of 4", 28, RULE, with(scan_groups, 4), GROWTH);
    bench.row("scan_groups of 32", 28, RULE, with(scan_groups, 32), GENERAL | SIZES);
    bench.row("scan_segments of 37", 28, RULE, with(scan_segments<u32>, 37),
              GENERAL | WIDE | SIZES);
    bench.row("scan_segments of 1000", 28, RULE, with(scan_segments<u32>, 1000), SIZES);
    bench.sweep("scan_segments of 1000 U64", 28, with(scan_segments<u64>, 1000));
    bench.row("scan_segments of Zipf lengths", 28, RULE, with(scan_segments<u32>, 0),
              GROWTH | SIZES);
}
