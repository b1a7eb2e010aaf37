// Rows for recurrences, and for products of floats.
#include "peers.cuh"
#include "rows.cuh"
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace {

// The peer restarts a segment by a factor of 0, and so reads no offsets.
template <class T> bench_row scan_affine(harness &bench, const layout &at, u32 length) {
    const u64 n = at.count;
    const buffer<T> a(at.room, at.input_skew), b(at.room, at.input_skew),
        out(at.room, at.output_skew), expected(n);
    const index_array offsets(at, length ? (n + length - 1) / length + 1 : 0,
                              [=] __device__(u64 s) { return u32(min(s * length, n)); });
    fill(a.data(), at.room, [=] __device__(u64 i) {
        return length && i % length == 0 ? 0 : T(random_at(i) % 1000) / 1000;
    });
    fill_random(b);
    const action ours = [&] {
        must(gpucoll_scan_affine(bench.ctx, at.input(a.span()), b.span(),
                                 length ? offsets.span() : GPUCOLL_NONE, GPUCOLL_NONE, out.span()));
    };
    return bench.measure({3.0 * sizeof(T) * n,
                          "CUB",
                          {ours},
                          {[&] { cccl_scan_affine(a.data(), b.data(), expected.data(), n); }},
                          [&] { return near(out.data(), expected.data(), n); },
                          small_scratch(2.0 * sizeof(T) * at.room)});
}

// Factors of 1/2 and 2 take turns, with random signs, so that the peer's product stays in range
// too.
template <class T> bench_row product(harness &bench, const layout &at, bool scans) {
    const u64 n = at.count, results = scans ? n : 1;
    const buffer<T> in(n), out(results), expected(results);
    fill(in.data(), n,
         [] __device__(u64 i) { return T(i % 2 ? 2 : 0.5) * (random_at(i) % 2 ? 1 : -1); });
    const action ours = [&] {
        must(scans ? gpucoll_scan(bench.ctx, in.span(), GPUCOLL_OP_MUL, GPUCOLL_INCLUSIVE,
                                  GPUCOLL_NONE, out.span(), GPUCOLL_NONE)
                   : gpucoll_reduce(bench.ctx, in.span(), GPUCOLL_OP_MUL, out.span()));
    };
    const action peer = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            const cuda::std::multiplies<T> times;
            return scans ? cub::DeviceScan::InclusiveScan(scratch, bytes, in.data(),
                                                          expected.data(), times, int(n))
                         : cub::DeviceReduce::Reduce(scratch, bytes, in.data(), expected.data(),
                                                     int(n), times, T(1));
        });
    };
    return bench.measure({double(sizeof(T)) * (n + results),
                          "CUB",
                          {ours},
                          {peer},
                          [&] { return same(out.data(), expected.data(), results); },
                          small_scratch(double(sizeof(T)) * n)});
}

} // namespace

void affine_rows(harness &bench) {
    bench.row("scan_affine", 28, 1.25, with(scan_affine<float>, 0), GENERAL | SIZES);
    bench.row("scan_affine in segments of 1000", 28, RULE, with(scan_affine<float>, 1000));
    bench.row("scan_affine F64", 28, RULE, with(scan_affine<double>, 0));
    bench.row("scan MUL of F32", 28, RULE, with(product<float>, true));
    bench.row("scan MUL of F64", 27, RULE, with(product<double>, true));
    bench.row("reduce MUL of F32", 28, 0.7, with(product<float>, false));
}
