// Rows for recurrences.
#include "peers.cuh"
#include "rows.cuh"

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

} // namespace

void affine_rows(harness &bench) {
    bench.row("scan_affine", 28, 1.25, with(scan_affine<float>, 0), GENERAL | SIZES);
    bench.row("scan_affine in segments of 1000", 28, RULE, with(scan_affine<float>, 1000));
    bench.row("scan_affine F64", 28, RULE, with(scan_affine<double>, 0));
}
