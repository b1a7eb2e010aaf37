// A row beside CUB's transform.
#pragma once

#include "harness.cuh"
#include <cub/device/device_transform.cuh>

// The peer is given f, and the arrays of which it takes one element each. Results may differ by
// `slack`, relative to 1 more than their size.
template <class Out, class F, class... In>
bench_row against_transform(harness &bench, const layout &at, double slack,
                            const std::function<void(gpucoll_span)> &ours, F f, const In *...in) {
    const buffer<Out> out(at.room, at.output_skew), expected(at.count);
    const action peer = [&] {
        must(cub::DeviceTransform::Transform(cuda::std::make_tuple(in...), expected.data(),
                                             int(at.count), f));
    };
    const Out *got = out.data(), *want = expected.data();
    const auto is_near = [=] __device__(u64 i) {
        return fabs(double(got[i]) - double(want[i])) < slack * (1 + fabs(double(want[i])));
    };
    return bench.measure(
        {double((sizeof(Out) + ... + sizeof(In))) * at.count,
         "CUB",
         {[&] { ours(out.span()); }},
         {peer},
         [&] { return slack ? for_all(at.count, is_near) : same(got, want, at.count); }});
}
