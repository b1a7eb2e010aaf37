// Rows for select.
#include "flagged.cuh"
#include "rows.cuh"
#include <cub/device/device_select.cuh>
#include <thrust/iterator/transform_iterator.h>

namespace {

bench_row select_flagged(harness &bench, const layout &at, double density) {
    const flagged_values in(at, density);
    const buffer<u32> out(at.room, at.output_skew);
    const buffer<u64> count(1);
    const action ours = [&] {
        must(gpucoll_select(bench.ctx, at.input(in.values.span()), at.input(in.flags.span()),
                            out.span(), count.data()));
    };
    return bench.measure({in.bytes(),
                          "CUB",
                          {ours},
                          {[&] { in.select(); }},
                          [&] { return in.selected_in(out.data(), count.at(0)); },
                          small_scratch(5.0 * at.room)});
}

// About half is kept. peer(scratch, bytes, out, count) is CUB's call.
template <class T, class Peer>
bench_row select_half(harness &bench, const layout &at, const buffer<T> &in, gpucoll_span flags,
                      Peer peer, double flag_bytes) {
    const buffer<T> out(at.count), expected(at.count);
    const buffer<u64> count(1);
    const buffer<u32> selected(1);
    const action theirs = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return peer(scratch, bytes, expected.data(), selected.data());
        });
    };
    return bench.measure(
        {(1.5 * sizeof(T) + flag_bytes) * at.count,
         "CUB",
         {[&] { must(gpucoll_select(bench.ctx, in.span(), flags, out.span(), count.data())); }},
         {theirs},
         [&] {
             return equal("the count", count.at(0), selected.at(0)) &&
                    same_bytes(out.data(), expected.data(), count.at(0) * sizeof(T));
         },
         small_scratch(double(sizeof(T)) * at.count)});
}

template <class T> bench_row select_by_bytes(harness &bench, const layout &at) {
    const buffer<T> in(at.count);
    const buffer<u8> flags(at.count);
    fill_bytes(in.data(), at.count * sizeof(T));
    fill_flags(flags, 0.5);
    return select_half(
        bench, at, in, flags.span(),
        [&](void *scratch, size_t &bytes, T *out, u32 *count) {
            return cub::DeviceSelect::Flagged(scratch, bytes, in.data(), flags.data(), out, count,
                                              int(at.count));
        },
        1);
}

template <class T> struct below {
    T limit;
    __host__ __device__ bool operator()(T x) const { return x < limit; }
};

// The flags come from other values than those that are kept.
bench_row select_by_keys(harness &bench, const layout &at) {
    const buffer<u32> in(at.count);
    const buffer<i64> keys(at.count);
    const i64 limit = 0;
    fill_random(in);
    const auto flags = thrust::make_transform_iterator(fill_random(keys), below<i64>{limit});
    return select_half(
        bench, at, in, gpucoll_map(keys.span(), GPUCOLL_OP_LT, &limit),
        [&](void *scratch, size_t &bytes, u32 *out, u32 *count) {
            return cub::DeviceSelect::Flagged(scratch, bytes, in.data(), flags, out, count,
                                              int(at.count));
        },
        sizeof limit);
}

template <class T> bench_row select_below(harness &bench, const layout &at, T limit) {
    const buffer<T> in(at.count);
    fill_random(in);
    return select_half(
        bench, at, in, gpucoll_map(in.span(), GPUCOLL_OP_LT, &limit),
        [&](void *scratch, size_t &bytes, T *out, u32 *count) {
            return cub::DeviceSelect::If(scratch, bytes, in.data(), out, count, int(at.count),
                                         below<T>{limit});
        },
        0);
}

} // namespace

void select_rows(harness &bench) {
    bench.row("select 50%", 28, 1.15, with(select_flagged, 0.5), GENERAL | SIZES);
    bench.row("select 1%", 28, 2, with(select_flagged, 0.01), GENERAL);
    bench.row("select 0.01%", 28, 4, with(select_flagged, 0.0001), GROWTH);
    bench.row("select F32 where x < c", 28, 1.05, with(select_below<float>, 71.0F), SIZES);
    bench.sweep("select I64 where x < c", 28, with(select_below<i64>, 0));
    bench.sweep("select U32 where an I64 < c", 28, select_by_keys);
    bench.row("select records of 12 bytes", 26, RULE, select_by_bytes<uint3>, SIZES);
    bench.sweep("select U8", 28, select_by_bytes<u8>);
    bench.sweep("select U64", 28, select_by_bytes<u64>);
}
