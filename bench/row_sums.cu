// Rows for reduce_rows and scatter_reduce_rows. A size counts the numbers that are summed.
#include "cells.cuh"
#include "peers.cuh"
#include "rows.cuh"

namespace {

// The peers' way: a thread takes V neighbouring columns of every Team-th term of a row of `out`.
template <class T, int V, int Team>
__global__ void sum_by_teams(const T *in, u32 width, const u32 *indices, const float *weights,
                             u32 heads, const u32 *offsets, u64 rows, bool updates, T *out) {
    using quad = cells<T, V>;
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const u32 lanes = width / V, unit = u32(min(thread / Team, rows * lanes - 1));
    const u32 row = unit / lanes, lane = unit % lanes, end = offsets[row + 1];
    const u32 head = heads > 1 ? lane / (lanes / heads) : 0;
    float sums[V] = {};
#pragma unroll 4
    for (u32 j = offsets[row] + thread % Team; j < end; j += Team) {
        const quad term =
            reinterpret_cast<const quad *>(in)[u64(indices ? indices[j] : j) * lanes + lane];
        for (int v = 0; v < V; v++) {
            sums[v] += (weights ? weights[j * heads + head] : 1) * float(term.at[v]);
        }
    }
    quad result = updates ? reinterpret_cast<quad *>(out)[unit] : quad{};
    for (int v = 0; v < V; v++) {
        for (int distance = 1; distance < Team; distance *= 2) {
            sums[v] += __shfl_xor_sync(~0U, sums[v], distance);
        }
        result.at[v] = T(sums[v] + float(result.at[v]));
    }
    if (thread == u64(unit) * Team) {
        reinterpret_cast<quad *>(out)[unit] = result;
    }
}

template <class T>
void sum_by_hand(const T *in, u32 width, const u32 *indices, const float *weights, u32 heads,
                 const u32 *offsets, u64 rows, bool updates, T *out) {
    constexpr int V = 16 / sizeof(T);
    const u64 threads = rows * (width == 1 ? 4 : width % V ? width : width / V);
    const auto kernel = width == 1  ? sum_by_teams<T, 1, 4>
                        : width % V ? sum_by_teams<T, 1, 1>
                                    : sum_by_teams<T, V, 1>;
    kernel<<<(threads + 255) / 256, 256>>>(in, width, indices, weights, heads, offsets, rows,
                                           updates, out);
}

struct bags {
    u32 width;
    u32 heads = 1;
    u32 terms = 16;      // in a segment
    u32 terms_each = 16; // for a row of the table
};

// Segments of terms that name random rows of a table.
template <class T> bench_row sum_segments(harness &bench, const layout &at, bags shape) {
    const u32 width = shape.width, terms = shape.terms;
    const u64 n = at.count / width, rows = (n + terms - 1) / terms;
    const u64 named = (n + shape.terms_each - 1) / shape.terms_each;
    const buffer<T> table(named * width), out(rows * width, at.output_skew), expected(rows * width);
    const buffer<float> weights(at.room / width * shape.heads, at.input_skew);
    const index_array indices(at, at.room / width,
                              [=] __device__(u64 i) { return u32(random_at(i) % named); });
    const index_array offsets(at, rows + 1,
                              [=] __device__(u64 s) { return u32(min(terms * s, n)); });
    fill_cells(table);
    fill_cells(weights);
    const action ours = [&] {
        must(gpucoll_reduce_rows(bench.ctx, table.span(), width, at.input(indices.span()),
                                 weights.span(), offsets.span(), GPUCOLL_OP_ADD, out.span()));
    };
    const action peer = [&] {
        sum_by_hand(table.data(), width, indices.data(), weights.data(), shape.heads,
                    offsets.data(), rows, false, expected.data());
    };
    const T *got = out.data(), *want = expected.data();
    const auto is_right = [=] __device__(u64 i) { return float(got[i]) == float(want[i]); };
    return bench.measure({(at.index_bytes() + 4 * shape.heads) * n + at.index_bytes() * rows +
                              sizeof(T) * double(table.size() + out.size()),
                          "by hand",
                          {ours},
                          {peer},
                          [&] { return for_all(out.size(), is_right); }});
}

// The product of a vector and the matrix of a cube's 7-point stencil, beside a thread for each row.
bench_row stencil(harness &bench, const layout &, u32 side) {
    const u32 rows = side * side * side;
    const auto neighbour = [=] __device__(u32 row, int k) -> i64 {
        const u32 step = k % 6 == 0 ? side * side : k % 4 == 1 ? side : k != 3;
        const u32 along = k == 3 ? 1 : row / step % side;
        return k < 3 ? along ? i64(row - step) : -1 : along + 1 < side ? i64(row + step) : -1;
    };
    const buffer<u32> offsets(rows + 1);
    u32 *starts = offsets.data();
    fill(starts, rows + 1, [=] __device__(u64 end) {
        u32 terms = 0;
        for (int k = 0; k < 7 && end; k++) {
            terms += neighbour(u32(end - 1), k) >= 0;
        }
        return terms;
    });
    cub_inclusive_sum(starts, starts, rows + 1);
    const u64 n = 7ULL * rows - 6 * side * side;
    const buffer<u32> indices(n);
    const buffer<float> table(rows), weights(n), out(rows), expected(rows);
    u32 *columns = indices.data();
    per_thread(rows, [=] __device__(u64 row) {
        for (u32 k = 0, j = starts[row]; k < 7; k++) {
            if (const i64 column = neighbour(u32(row), k); column >= 0) {
                columns[j++] = u32(column);
            }
        }
    });
    fill_cells(table);
    fill_cells(weights);
    const action ours = [&] {
        must(gpucoll_reduce_rows(bench.ctx, table.span(), 1, indices.span(), weights.span(),
                                 offsets.span(), GPUCOLL_OP_ADD, out.span()));
    };
    const action peer = [&] {
        sum_by_teams<float, 1, 1><<<(rows + 255) / 256, 256>>>(
            table.data(), 1, columns, weights.data(), 1, starts, rows, false, expected.data());
    };
    return bench.measure({8.0 * n + 12.0 * rows, "by hand", {ours}, {peer}, [&] {
                              return same(out.data(), expected.data(), rows);
                          }});
}

// Sixteen long rows in five segments, of which one is empty. The peer has the other four.
bench_row with_an_empty_segment(harness &bench, const layout &at) {
    const u64 width = at.count / 16;
    const buffer<float> in(at.count), out(5 * width), expected(4 * width);
    const index_array full({}, 5, [] __device__(u64 s) { return u32(4 * s); });
    const index_array gapped({}, 6, [] __device__(u64 s) { return u32(4 * (s - (s > 0))); });
    fill_cells(in);
    const auto sum = [&](const index_array &offsets, const buffer<float> &to) {
        must(gpucoll_reduce_rows(bench.ctx, in.span(), width, GPUCOLL_NONE, GPUCOLL_NONE,
                                 offsets.span(), GPUCOLL_OP_ADD, to.span()));
    };
    const float *first = out.data();
    const auto is_zero = [=] __device__(u64 i) { return first[i] == 0; };
    return bench.measure({84.0 * width,
                          "none empty",
                          {[&] { sum(gapped, out); }},
                          {[&] { sum(full, expected); }},
                          [&] {
                              return for_all(width, is_zero) &&
                                     same(first + width, expected.data(), 4 * width);
                          }});
}

// Sixteen updates for each row of the output; with `hot`, one row takes a tenth of them all. The
// peer sorts too, since sums by atomics do not repeat.
template <class T> bench_row scatter_rows(harness &bench, const layout &at, u32 width, bool hot) {
    const u64 n = at.count / width;
    const int bits = std::max(floor_log2(n) - 4, 1);
    const u64 rows = 1ULL << bits;
    const pattern keys = at.keys;
    const buffer<T> in(n * width), out(rows * width), expected(rows * width);
    const index_array indices(at, n, [=] __device__(u64 i) {
        return hot && chosen_at(~i, 0.1) ? u32(rows / 3) : key_at(keys, i, n, rows);
    });
    const index_array places({}, n, [] __device__(u64 i) { return u32(i); });
    fill_cells(in);
    const bool rides = width == 1 && sizeof(T) == 4;
    const u32 *carried = rides ? reinterpret_cast<const u32 *>(in.data()) : places.data();
    const sorted_pairs sorted(indices.data(), carried, bits, n);
    const action ours = [&] {
        must(gpucoll_scatter_reduce_rows(bench.ctx, in.span(), width, indices.span(),
                                         GPUCOLL_OP_ADD, out.span()));
    };
    const action peer = [&] {
        sorted.sort(indices.data(), carried, bits);
        sum_by_hand(rides ? reinterpret_cast<const T *>(sorted.values.data()) : in.data(), width,
                    rides ? nullptr : sorted.values.data(), nullptr, 1, sorted.starts.data(), rows,
                    true, expected.data());
    };
    // On a long segment, that peer is too slow to count.
    const side timed_peer = hot || keys != pattern::uniform ? side{} : side{peer};
    const auto correct = [&] {
        expected.zero();
        peer();
        return same_bytes(out.data(), expected.data(), out.size() * sizeof(T));
    };
    return bench.measure({sizeof(T) * width * (n + 2.0 * rows) + at.index_bytes() * n,
                          timed_peer.run ? "CUB + kernel" : "copy",
                          {ours, [&] { out.zero(); }},
                          timed_peer,
                          correct});
}

} // namespace

void row_sum_rows(harness &bench) {
    bench.row("reduce_rows of 1, weighted", 26, RULE, with(sum_segments<float>, bags{1}),
              GENERAL | WIDE | SIZES);
    bench.row("reduce_rows of a stencil, 160^3", 25, 0.9, with(stencil, 160));
    bench.row("reduce_rows of a stencil, 32^3", 18, RULE, with(stencil, 32));
    bench.row("reduce_rows of 16 long rows, with an empty segment", 26, 0.6, with_an_empty_segment);
    for (const u32 width : {3, 64, 4096}) {
        bench.row("reduce_rows of " + std::to_string(width) + ", weighted", 28, RULE,
                  with(sum_segments<float>, bags{width}));
    }
    bench.row("reduce_rows of 4 heads of 32, weighted", 28, RULE,
              with(sum_segments<float>, bags{128, 4}));
    bench.row("reduce_rows of 4096 BF16, 8 terms each", 28, RULE,
              with(sum_segments<__nv_bfloat16>, bags{4096, 1, 8, 1}));
    bench.row("reduce_rows of 4096 BF16, 1 term each", 28, RULE,
              with(sum_segments<__nv_bfloat16>, bags{4096, 1, 1, 8}));
    for (const u32 width : {1, 3, 64, 4096}) {
        const std::string name = "scatter_reduce_rows of " + std::to_string(width);
        const int size = width < 64 ? 26 : 28;
        bench.row(name, size, RULE, with(scatter_rows<float>, width, false),
                  width == 1 || width == 64 ? SIZES | ZIPF : NO_VARIANTS);
        bench.row(name + ", a tenth to one row", size, 0, with(scatter_rows<float>, width, true));
    }
    bench.row("scatter_reduce_rows of 1024 BF16", 28, RULE,
              with(scatter_rows<__nv_bfloat16>, 1024, false), ZIPF);
}
