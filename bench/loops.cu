// Rows for single loop bodies, each beside a fused kernel.
#include "fold.cuh"
#include "rows.cuh"
#include "transform.cuh"
#include <cub/device/device_reduce.cuh>
#include <regex>
#include <thrust/iterator/counting_iterator.h>

namespace {

// The body writes `out`. Its peer fuses multiplications with additions.
template <class Out, class F, class... In>
bench_row body_row(harness &bench, const layout &at, const char *body,
                   std::vector<gpucoll_binding> names, F f, const In *...in) {
    names.push_back({"out", GPUCOLL_NONE});
    const auto ours = [&](gpucoll_span out) {
        names.back().span = out;
        must(gpucoll_for_each(bench.ctx, at.room, body, names.data(), names.size()));
    };
    return against_transform<Out>(bench, at, std::is_integral_v<Out> ? 0 : 1e-4, ours, f, in...);
}

// Numbers below `limit`, or for floats below 1.
template <class T> struct column : buffer<T> {
    column(const layout &at, u64 seed, u64 limit = 1 << 24) : buffer<T>(at.room, at.input_skew) {
        draw(this->data(), at.room, seed, limit);
    }
    static void draw(T *out, u64 n, u64 seed, u64 limit) {
        fill(out, n, [=] __device__(u64 i) {
            const T value = T(random_at(i * 8 + seed) % limit);
            return std::is_integral_v<T> ? value : T(value / T(limit));
        });
    }
};

// A formula, as text and as a function.
#define FORMULA(name, ...)                                                                         \
    struct name {                                                                                  \
        static constexpr const char *body = "out[i] = " #__VA_ARGS__;                              \
        template <class T> __device__ T operator()(T x, T y, T z) const { return __VA_ARGS__; }    \
    }

FORMULA(two_operators, x *y + z);
FORMULA(sixteen_operators,
        (((x * 0.3f + y) * x - 0.7f) * x + z) * y + (z * z - x) * 1.5f + (y - 2.f) * z - x);
FORMULA(thirty_operators, ((x * x + y * y + z * z) * 0.5f - (x - z) * (y + 3.f)) *
                                  (max(x * z - y, 0.f) + (y * 0.25f - 1.f) * (x + z)) +
                              min(x + y, z) * (x * y * z - 0.125f) - (z * 2.5f + x) * y + 4.f);
FORMULA(functions, exp(-x *x) * sqrt(y) + z / (y + 1));
FORMULA(hashing, ((x ^ y >> 7) * 0x2545F4914F6CDD1D >> 17) + z % 1000003);

template <class T, class F> bench_row formula(harness &bench, const layout &at) {
    const column<T> a(at, 0), b(at, 1), c(at, 2);
    const std::string body = std::regex_replace(F::body, std::regex("\\b[xyz]\\b"), "$&[i]");
    return body_row<T>(bench, at, body.c_str(),
                       {{"x", at.input(a.span())}, {"y", b.span()}, {"z", c.span()}}, F(), a.data(),
                       b.data(), c.data());
}

struct lookup {
    const float *table;
    __device__ float operator()(i32 index, float weight) const {
        return __ldg(table + index) * weight;
    }
};

// Each index lies within `reach` of a place that moves along the table.
bench_row gather(harness &bench, const layout &at, u64 reach) {
    const u64 rows = 1 << 21, n = at.room;
    const column<float> table({rows, rows}, 0), weight(at, 1);
    const buffer<i32> index(n);
    fill(index.data(), n,
         [=] __device__(u64 i) { return (i * rows / n + random_at(i) % reach) % rows; });
    return body_row<float>(
        bench, at, "out[i] = table[index[i]] * weight[i]",
        {{"table", table.span()}, {"index", index.span()}, {"weight", weight.span()}},
        lookup{table.data()}, index.data(), weight.data());
}

struct alignas(16) ray {
    float x, y, z, length;
};

struct reach_of {
    __device__ float operator()(ray r) const {
        return (r.x * r.x + r.y * r.y + r.z * r.z) * r.length;
    }
};

bench_row fields(harness &bench, const layout &at) {
    const u64 n = at.room;
    const column<float> numbers({4 * n, 4 * n}, 0);
    const auto *rays = reinterpret_cast<const ray *>(numbers.data());
    return body_row<float>(bench, at,
                           "out[i] = (x[i] * x[i] + y[i] * y[i] + z[i] * z[i]) * length[i]",
                           {{"x", GPUCOLL_FIELD(rays, x, n)},
                            {"y", GPUCOLL_FIELD(rays, y, n)},
                            {"z", GPUCOLL_FIELD(rays, z, n)},
                            {"length", GPUCOLL_FIELD(rays, length, n)}},
                           reach_of(), rays);
}

// The columns of TPC-H's lineitem that its queries 1 and 6 read.
struct line_items {
    column<i32> day, quantity, discount;
    column<i64> price;
    column<u8> group;

    explicit line_items(const layout &at)
        : day(at, 0, 2526), quantity(at, 1, 50), discount(at, 2, 11), price(at, 3, 10000000),
          group(at, 4, 6) {}

    void run(harness &bench, const char *body, std::vector<gpucoll_binding> names) const {
        names.insert(names.end(), {{"day", day.span()},
                                   {"quantity", quantity.span()},
                                   {"discount", discount.span()},
                                   {"price", price.span()},
                                   {"group", group.span()}});
        must(gpucoll_for_each(bench.ctx, day.size(), body, names.data(), names.size()));
    }
};

bench_row query_6(harness &bench, const layout &at) {
    const line_items t(at);
    const buffer<i64> revenue(1), expected(1);
    const i32 *day = t.day.data(), *quantity = t.quantity.data(), *discount = t.discount.data();
    const i64 *price = t.price.data();
    const auto term = [=] __device__(u32 i) -> i64 {
        const bool counts =
            (u32(day[i] - 731) < 365) & (u32(discount[i] - 5) < 3) & (quantity[i] < 24);
        return counts ? price[i] * discount[i] : 0;
    };
    const action ours = [&] {
        t.run(bench,
              "if (day[i] >= 731 && day[i] < 1096 && discount[i] >= 5 && discount[i] <= 7 &&"
              "    quantity[i] < 24) revenue += price[i] * discount[i];",
              {{"revenue", revenue.span()}});
    };
    const action peer = [&] {
        fold_each(at.count, term, cuda::std::plus<>(), i64(0), expected.data());
    };
    return bench.measure({12.0 * at.count, "CUB", {ours, [&] { revenue.zero(); }}, {peer}, [&] {
                              return same(revenue.data(), expected.data(), 1);
                          }});
}

constexpr int GROUPS = 6, SUMS = 4;

// Every sum of every group stays in a register.
__global__ void query_1_kernel(u64 n, const i32 *day, const i32 *quantity, const i32 *discount,
                               const i64 *price, const u8 *group, i64 *out) {
    i64 sums[SUMS][GROUPS] = {};
    for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const i64 terms[SUMS] = {quantity[i], price[i], price[i] * (100 - discount[i]), 1};
        const int own = group[i] + (day[i] <= 2480 ? 0 : GROUPS);
        for (int g = 0; g < GROUPS; g++) {
            for (int s = 0; s < SUMS; s++) {
                sums[s][g] += g == own ? terms[s] : 0;
            }
        }
    }
#pragma unroll
    for (int k = 0; k < SUMS * GROUPS; k++) {
        i64 sum = sums[k / GROUPS][k % GROUPS];
        for (int lanes = 1; lanes < 32; lanes *= 2) {
            sum += __shfl_xor_sync(~0U, sum, lanes);
        }
        if (threadIdx.x % 32 == 0) {
            atomicAdd(reinterpret_cast<ull *>(out + k), sum);
        }
    }
}

bench_row query_1(harness &bench, const layout &at) {
    const line_items t(at);
    const buffer<i64> sums(SUMS * GROUPS), expected(SUMS * GROUPS);
    const auto part = [&](int s) { return gpucoll_slice(sums.span(), s * GROUPS, GROUPS); };
    const action ours = [&] {
        t.run(bench,
              "if (day[i] <= 2480) { auto g = group[i]; pieces[g] += quantity[i];"
              "gross[g] += price[i]; net[g] += price[i] * (100 - discount[i]); lines[g] += 1; }",
              {{"pieces", part(0)}, {"gross", part(1)}, {"net", part(2)}, {"lines", part(3)}});
    };
    // Blocks that fill the GPU evenly leave no tail.
    int multiprocessors = 0;
    must(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    const action peer = [&] {
        query_1_kernel<<<std::min<u64>(at.count / 1024, 4 * multiprocessors), 256>>>(
            at.count, t.day.data(), t.quantity.data(), t.discount.data(), t.price.data(),
            t.group.data(), expected.data());
    };
    return bench.measure({21.0 * at.count,
                          "by hand",
                          {ours, [&] { sums.zero(); }},
                          {peer, [&] { expected.zero(); }},
                          [&] { return same(sums.data(), expected.data(), sums.size()); }});
}

// The peer is the library's own call, which beats CUB's histogram.
bench_row count_keys(harness &bench, const layout &at, u64 bins) {
    const index_array keys = keys_below(at, bins);
    const buffer<u32> counts(bins), expected(bins);
    const u32 one = 1;
    const action ours = [&] {
        must(GPUCOLL_FOR_EACH(bench.ctx, at.count, "counts[keys[i]] += 1", {"keys", keys.span()},
                              {"counts", counts.span()}));
    };
    const action peer = [&] {
        must(gpucoll_scatter_reduce(bench.ctx, gpucoll_constant(GPUCOLL_U32, &one, at.count),
                                    keys.span(), GPUCOLL_OP_ADD, expected.span()));
    };
    return bench.measure({4.0 * at.count,
                          "scatter_reduce",
                          {ours, [&] { counts.zero(); }},
                          {peer, [&] { expected.zero(); }},
                          [&] { return same(counts.data(), expected.data(), bins); }});
}

// What zip and copy would cost as loop bodies.
template <class In, class Out>
bench_row beside_a_call(harness &bench, const layout &at, bool zips) {
    const column<In> a(at, 0), b(at, 1);
    const buffer<Out> out(at.count), expected(at.count);
    const action ours = [&] {
        must(GPUCOLL_FOR_EACH(bench.ctx, at.count, zips ? "out[i] = a[i] + b[i]" : "out[i] = a[i]",
                              {"a", a.span()}, {"b", b.span()}, {"out", out.span()}));
    };
    const action peer = [&] {
        must(zips ? gpucoll_zip(bench.ctx, a.span(), GPUCOLL_OP_ADD, b.span(), expected.span())
                  : gpucoll_copy(bench.ctx, gpucoll_cast(a.span(), type_of<Out>), expected.span()));
    };
    return bench.measure({double((1 + zips) * sizeof(In) + sizeof(Out)) * at.count,
                          zips ? "zip" : "copy",
                          {ours},
                          {peer},
                          [&] { return same(out.data(), expected.data(), at.count); }});
}

__global__ void empty_kernel() {}

// The host's time for each call, while the queue has room.
bench_row host_time(harness &bench, const layout &at, bool are_new) {
    constexpr int CALLS = 300;
    const column<float> x(at, 0), y(at, 1);
    const float a = 2;
    int serial = 0;
    const auto each_us = [&](const action &call) {
        double least = 1e9;
        for (int round = 0; round < 5; round++) {
            least = std::min(least, wall_us([&] {
                                 for (int k = 0; k < CALLS; k++) {
                                     call();
                                 }
                             }));
            must(gpucoll_context_sync(bench.ctx));
        }
        return least / CALLS;
    };
    std::string body = "y[i] = a * x[i] + y[i] * 0.5f;";
    bench_row result = {};
    result.us = each_us([&] {
        if (are_new) {
            body = body.substr(0, body.find(';') + 1) + " // " + std::to_string(serial++);
        }
        must(GPUCOLL_FOR_EACH(bench.ctx, at.count, body.c_str(), {"x", x.span()}, {"y", y.span()},
                              {"a", GPUCOLL_VALUE(a)}));
    });
    result.peer = are_new ? "50 us" : "empty launch";
    result.peer_us = are_new ? 50 : each_us([] { empty_kernel<<<1, 1>>>(); });
    return result;
}

} // namespace

void loop_rows(harness &bench) {
    bench.row("loop of 2 operators", 26, 0.95, formula<float, two_operators>, GENERAL | SIZES);
    bench.row("loop of 16 operators", 26, 0.95, formula<float, sixteen_operators>);
    bench.row("loop of 30 operators", 26, 0.7, formula<float, thirty_operators>);
    bench.row("loop of exp, sqrt and a division", 26, 0.7, formula<float, functions>);
    bench.row("loop that hashes I64", 26, 0.7, formula<i64, hashing>);
    bench.row("loop over 4 fields", 26, 0.95, fields);
    bench.row("loop that gathers nearby", 26, 0.8, with(gather, 256));
    bench.row("loop that gathers at random", 26, 0.95, with(gather, 1 << 21));
    bench.row("loop of TPC-H 6", 26, 0.7, query_6);
    bench.row("loop of TPC-H 1", 26, 0.7, query_1);
    bench.row("loop that counts into 256 bins", 26, 0.7, with(count_keys, 256), PATTERNS);
    bench.row("loop that counts into 2^20 bins", 26, 0.7, with(count_keys, 1 << 20), PATTERNS);
    bench.row("loop that adds F32", 28, 0.7, with(beside_a_call<float, float>, true), SIZES);
    bench.row("loop that adds U8", 28, 0.7, with(beside_a_call<u8, u8>, true));
    bench.row("loop that casts U8 to F32", 28, 0.7, with(beside_a_call<u8, float>, false));
    bench.row("loop that casts F64 to F32", 28, 0.7, with(beside_a_call<double, float>, false));
    bench.row("loop on the host, for a known body", 10, 1 / 1.5, with(host_time, false));
    bench.row("loop on the host, for a new body", 10, 1, with(host_time, true));
}
