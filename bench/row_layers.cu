// Rows for arg_rows, dot_rows and scan_affine_rows. A size counts the numbers of one input's terms.
#include "cells.cuh"
#include "rows.cuh"

namespace {

// A thread takes V neighbouring columns of a segment.
template <int V>
__global__ void max_by_hand(const float *in, u32 lanes, const u32 *offsets, u64 rows, float *out,
                            u32 *places) {
    const u64 unit = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (unit >= rows * lanes) {
        return;
    }
    const u32 row = u32(unit) / lanes, lane = u32(unit) % lanes, begin = offsets[row];
    cells<float, V> best;
    cells<u32, V> at;
#pragma unroll 4
    for (u32 j = begin; j < offsets[row + 1]; j++) {
        const auto term = reinterpret_cast<const cells<float, V> *>(in)[u64(j) * lanes + lane];
        for (int v = 0; v < V; v++) {
            if (j == begin || (!(term.at[v] <= best.at[v]) && best.at[v] == best.at[v])) {
                best.at[v] = term.at[v];
                at.at[v] = j;
            }
        }
    }
    reinterpret_cast<cells<float, V> *>(out)[unit] = best;
    reinterpret_cast<cells<u32, V> *>(places)[unit] = at;
}

// Segments of 16 rows.
bench_row max_pool(harness &bench, const layout &at, u32 width) {
    const u64 n = at.count / width, rows = (n + 15) / 16;
    const buffer<float> in(n * width), out(rows * width), expected(rows * width);
    const buffer<u32> places(rows * width), expected_places(rows * width);
    const index_array offsets(at, rows + 1, [=] __device__(u64 s) { return u32(min(16 * s, n)); });
    fill(in.data(), in.size(), [] __device__(u64 i) { return float(random_at(i) % 100); });
    const action ours = [&] {
        must(gpucoll_arg_rows(bench.ctx, in.span(), width, GPUCOLL_NONE, offsets.span(),
                              GPUCOLL_OP_MAX, out.span(), places.span()));
    };
    const u32 lanes = width % 4 ? width : width / 4;
    const action peer = [&] {
        (width % 4 ? max_by_hand<1> : max_by_hand<4>)<<<(rows * lanes + 255) / 256, 256>>>(
            in.data(), lanes, offsets.data(), rows, expected.data(), expected_places.data());
    };
    return bench.measure({4.0 * width * (n + 2 * rows), "by hand", {ours}, {peer}, [&] {
                              return same(out.data(), expected.data(), out.size()) &&
                                     same(places.data(), expected_places.data(), places.size());
                          }});
}

// A team of lanes takes a head of a term.
template <class T, u32 Part, u32 Heads>
__global__ void dot_by_hand(const T *a, const u32 *a_indices, const T *b, const u32 *b_indices,
                            u64 n, float *out) {
    constexpr u32 V = Part * sizeof(T) % 16 ? 1 : 16 / sizeof(T), LANES = Part / V;
    constexpr u32 TEAM = V == 1 ? 1 : LANES < 32 ? LANES : 32;
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const u64 unit = min(thread / TEAM, n * Heads - 1), j = unit / Heads;
    const auto *x = reinterpret_cast<const cells<T, V> *>(a) +
                    (u64(a_indices[j]) * Heads + unit % Heads) * LANES;
    const auto *y = reinterpret_cast<const cells<T, V> *>(b) +
                    (u64(b_indices[j]) * Heads + unit % Heads) * LANES;
    float sum = 0;
#pragma unroll 4
    for (u32 c = thread % TEAM; c < LANES; c += TEAM) {
        const cells<T, V> left = x[c], right = y[c];
        for (u32 v = 0; v < V; v++) {
            sum += float(left.at[v]) * float(right.at[v]);
        }
    }
    for (u32 distance = 1; distance < TEAM; distance *= 2) {
        sum += __shfl_xor_sync(~0U, sum, distance);
    }
    if (thread == unit * TEAM) {
        out[unit] = sum;
    }
}

// The scores of edges that are sorted by one end, 16 to a vertex. The other end is random, in a
// table with a row for so many edges.
template <class T, u32 Part, u32 Heads>
bench_row edge_scores(harness &bench, const layout &at, u32 edges_each) {
    constexpr u32 WIDTH = Part * Heads;
    const u64 n = at.count / WIDTH, rows = (n + 15) / 16,
              others = (n + edges_each - 1) / edges_each;
    const buffer<T> a(rows * WIDTH), b(others * WIDTH);
    const buffer<float> out(n * Heads), expected(n * Heads);
    const index_array targets(at, n, [] __device__(u64 j) { return u32(j / 16); });
    const index_array sources(at, n, [=] __device__(u64 j) { return u32(random_at(j) % others); });
    fill_cells(a);
    fill_cells(b, 7);
    const action ours = [&] {
        must(gpucoll_dot_rows(bench.ctx, a.span(), targets.span(), b.span(), sources.span(), WIDTH,
                              Heads, out.span()));
    };
    const u64 team = Part * sizeof(T) % 16 ? 1 : std::min<u64>(Part * sizeof(T) / 16, 32);
    const action peer = [&] {
        dot_by_hand<T, Part, Heads><<<(n * Heads * team + 255) / 256, 256>>>(
            a.data(), targets.data(), b.data(), sources.data(), n, expected.data());
    };
    const double bytes =
        sizeof(T) * double(a.size() + b.size()) + (2 * at.index_bytes() + 4 * Heads) * n;
    return bench.measure({bytes, "by hand", {ours}, {peer}, [&] {
                              return same(out.data(), expected.data(), out.size());
                          }});
}

// Three rows, each with itself. Their few ones make the sums exact.
bench_row long_dots(harness &bench, const layout &at) {
    const u64 width = at.count / 3;
    const buffer<float> a(3 * width), b(3 * width), out(3);
    for (const buffer<float> *side : {&a, &b}) {
        fill(side->data(), 3 * width, [=] __device__(u64 i) { return float(i % width % 64 == 0); });
    }
    const action ours = [&] {
        must(gpucoll_dot_rows(bench.ctx, a.span(), GPUCOLL_NONE, b.span(), GPUCOLL_NONE, width, 1,
                              out.span()));
    };
    const float *sums = out.data();
    const auto is_right = [=] __device__(u64 j) { return sums[j] == float((width + 63) / 64); };
    return bench.measure({24.0 * width, "copy", {ours}, {}, [&] { return for_all(3, is_right); }});
}

// A thread takes a column of a segment, and loads many rows before it uses any.
template <class T>
__global__ void recur_by_hand(const T *a, const T *b, u32 width, u64 length, u64 segments,
                              bool reversed, T *out) {
    constexpr u32 AHEAD = 32;
    const u64 unit = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const i64 step = reversed ? -i64(width) : width;
    i64 cell = i64((unit / width * length + (reversed ? length - 1 : 0)) * width + unit % width);
    float value = 0;
    for (u64 t = 0; unit < segments * width && t < length; t += AHEAD, cell += AHEAD * step) {
        T factors[AHEAD], terms[AHEAD];
#pragma unroll
        for (u32 k = 0; k < AHEAD; k++) {
            factors[k] = t + k < length ? a[cell + k * step] : T();
            terms[k] = t + k < length ? b[cell + k * step] : T();
        }
#pragma unroll
        for (u32 k = 0; k < AHEAD; k++) {
            value = float(factors[k]) * value + float(terms[k]);
            if (t + k < length) {
                out[cell + k * step] = T(value);
            }
        }
    }
}

struct sequences {
    u32 width;
    u64 length;
    bool listed; // whether the offsets are in memory
    gpucoll_order order;
};

// Where the columns of all segments are too few to fill the GPU, the peer is a copy.
template <class T> bench_row recurrence(harness &bench, const layout &at, sequences shape) {
    const u64 length = std::min(shape.length, std::max<u64>(at.count / shape.width, 1));
    const u64 segments = std::max<u64>(at.count / shape.width / length, 1);
    const u64 n = segments * length * shape.width;
    const buffer<T> a(n), b(n), out(n), expected(n);
    const index_array listed(at, segments + 1, [=] __device__(u64 s) { return u32(s * length); });
    const gpucoll_span offsets =
        shape.listed ? listed.span()
                     : gpucoll_counting(GPUCOLL_U64, nullptr, &length, segments + 1);
    fill(a.data(), n, [] __device__(u64 i) { return T(random_at(i) % 2 ? 1.0F : -1.0F); });
    fill_cells(b);
    const action ours = [&] {
        must(gpucoll_scan_affine_rows(bench.ctx, a.span(), b.span(), shape.width, offsets,
                                      GPUCOLL_NONE, shape.order, out.span()));
    };
    const action peer = [&] {
        recur_by_hand<<<(segments * shape.width + 63) / 64, 64>>>(
            a.data(), b.data(), shape.width, length, segments, shape.order == GPUCOLL_DESCENDING,
            expected.data());
    };
    const bool peer_is_fast = shape.width >= 32 && segments * shape.width >= 8192;
    const T *got = out.data(), *want = expected.data();
    const auto is_right = [=] __device__(u64 i) { return float(got[i]) == float(want[i]); };
    return bench.measure({3.0 * sizeof(T) * n,
                          peer_is_fast ? "by hand" : "copy",
                          {ours},
                          peer_is_fast ? side{peer} : side{},
                          [&] { return peer(), for_all(n, is_right); }});
}

} // namespace

void row_layer_rows(harness &bench) {
    using bf16 = __nv_bfloat16;
    constexpr gpucoll_order UP = GPUCOLL_ASCENDING, DOWN = GPUCOLL_DESCENDING;
    bench.row("arg_rows of 64", 27, RULE, with(max_pool, 64), WIDE | SIZES);
    bench.row("arg_rows of 1", 26, RULE, with(max_pool, 1));
    bench.row("dot_rows of 4 heads of 32", 28, RULE, with(edge_scores<float, 32, 4>, 16),
              WIDE | SIZES);
    bench.row("dot_rows of 3", 26, RULE, with(edge_scores<float, 3, 1>, 16));
    bench.row("dot_rows of 4096 BF16", 28, RULE, with(edge_scores<bf16, 4096, 1>, 1));
    bench.row("dot_rows of 3 long rows", 27, RULE, long_dots);
    const auto recur = [&](const char *name, const work &run, unsigned variants = NO_VARIANTS) {
        bench.row(std::string("scan_affine_rows, ") + name, 26, RULE, run, variants);
    };
    recur("4096 steps of 1536", with(recurrence<float>, sequences{1536, 4096, false, UP}));
    recur("4096 steps of 1536 BF16, descending",
          with(recurrence<bf16>, sequences{1536, 4096, false, DOWN}));
    recur("listed segments of 14 steps of 64", with(recurrence<float>, sequences{64, 14, true, UP}),
          SIZES);
    recur("one segment of 256", with(recurrence<float>, sequences{256, 1 << 18, false, UP}));
    recur("2^16 steps of 4", with(recurrence<float>, sequences{4, 1 << 16, false, UP}));
    recur("2^16 steps of 1, descending",
          with(recurrence<float>, sequences{1, 1 << 16, false, DOWN}));
}
