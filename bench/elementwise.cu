// Rows for copy and zip.
#include "rows.cuh"
#include "transform.cuh"

namespace {

template <class T> struct plus {
    __device__ T operator()(T a, T b) const { return a + b; }
};

template <class T> struct less {
    __device__ u8 operator()(T a, T b) const { return a < b; }
};

template <class T, class Out, class F>
bench_row zip(harness &bench, const layout &at, gpucoll_op op) {
    const buffer<T> a(at.room, at.input_skew), b(at.room + 16, at.input_skew);
    const T *left = fill_random(a), *right = fill_random(b) + 16;
    const auto ours = [&](gpucoll_span out) {
        must(gpucoll_zip(bench.ctx, at.input(a.span()), op,
                         at.input(gpucoll_slice(b.span(), 16, at.room)), out));
    };
    return against_transform<Out>(bench, at, 0, ours, F(), left, right);
}

struct weighted {
    __device__ float operator()(float a, i16 b) const { return -a * b; }
};

bench_row zip_iterators(harness &bench, const layout &at) {
    const buffer<float> a(at.room);
    const buffer<i16> b(at.room);
    const auto ours = [&](gpucoll_span out) {
        must(gpucoll_zip(bench.ctx, gpucoll_map(a.span(), GPUCOLL_OP_NEG, nullptr), GPUCOLL_OP_MUL,
                         gpucoll_cast(b.span(), GPUCOLL_F32), out));
    };
    return against_transform<float>(bench, at, 0, ours, weighted(), fill_random(a), fill_random(b));
}

template <class In, class Out, class F>
bench_row copy_of(harness &bench, const layout &at, gpucoll_span (*iterator)(gpucoll_span)) {
    const buffer<In> in(at.room, at.input_skew);
    const gpucoll_span given = iterator(at.input(in.span()));
    return against_transform<Out>(
        bench, at, 0, [&](gpucoll_span out) { must(gpucoll_copy(bench.ctx, given, out)); }, F(),
        fill_random(in));
}

template <class In, class Out> struct converted {
    __device__ Out operator()(In x) const { return Out(x); }
};

template <class In, class Out> work cast() {
    return with(copy_of<In, Out, converted<In, Out>>,
                [](gpucoll_span in) { return gpucoll_cast(in, type_of<Out>); });
}

// The peer's divisor is no more a constant than ours.
struct scaled {
    u32 divisor = 10;
    __device__ u32 operator()(u32 x) const { return x / divisor + 1; }
};

gpucoll_span scale(gpucoll_span in) {
    return gpucoll_map_int(gpucoll_map_int(in, GPUCOLL_OP_DIV, 10), GPUCOLL_OP_ADD, 1);
}

bench_row fill_with_constant(harness &bench, const layout &at) {
    const buffer<u32> out(at.count), expected(at.count);
    const u32 value = 7;
    const auto four = [=] __device__(u64) { return uint4{value, value, value, value}; };
    return bench.measure(
        {4.0 * at.count,
         "by hand",
         {[&] {
             must(gpucoll_copy(bench.ctx, gpucoll_constant(GPUCOLL_U32, &value, at.count),
                               out.span()));
         }},
         {[&] { fill(reinterpret_cast<uint4 *>(expected.data()), at.count / 4, four); }},
         [&] { return same(out.data(), expected.data(), at.count); }});
}

} // namespace

void elementwise_rows(harness &bench) {
    const auto sum = GPUCOLL_OP_ADD;
    bench.row("zip F32", 28, RULE, with(zip<float, float, plus<float>>, sum), GENERAL | SIZES);
    bench.row("zip of two iterators", 26, 0.7, zip_iterators);
    bench.sweep("zip U8", 28, with(zip<u8, u8, plus<u8>>, sum));
    bench.sweep("zip I16", 28, with(zip<i16, i16, plus<i16>>, sum));
    bench.sweep("zip F64", 28, with(zip<double, double, plus<double>>, sum));
    bench.sweep("zip LT of I64", 28, with(zip<i64, u8, less<i64>>, GPUCOLL_OP_LT));
    bench.row("copy of U8 cast to F32", 28, RULE, cast<u8, float>(), SIZES);
    bench.sweep("copy of I32 cast to I64", 28, cast<i32, i64>());
    bench.sweep("copy of F64 cast to F32", 28, cast<double, float>());
    bench.sweep("copy of F32 cast to U8", 28, cast<float, u8>());
    bench.sweep("copy of x / c + 1", 28, with(copy_of<u32, u32, scaled>, scale));
    bench.sweep("copy of a constant", 28, fill_with_constant);
}
