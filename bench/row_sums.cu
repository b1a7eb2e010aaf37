// Rows for reduce_rows and scatter_reduce_rows. A size counts the numbers that are summed.
#include "peers.cuh"
#include "rows.cuh"
#include <cuda_bf16.h>

template <> inline constexpr gpucoll_type type_of<__nv_bfloat16> = GPUCOLL_BF16;

namespace {

// The peers' way: a thread takes V neighbouring columns of every Team-th term of a row of `out`.
template <class T, int V, int Team>
__global__ void sum_by_teams(const T *in, u32 width, const u32 *indices, const float *weights,
                             const u32 *offsets, u64 rows, bool updates, T *out) {
    struct alignas(V * sizeof(T)) cells {
        T at[V];
    };
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const u32 lanes = width / V, unit = u32(min(thread / Team, rows * lanes - 1));
    const u32 row = unit / lanes, lane = unit % lanes, end = offsets[row + 1];
    float sums[V] = {};
#pragma unroll 4
    for (u32 j = offsets[row] + thread % Team; j < end; j += Team) {
        const cells term =
            reinterpret_cast<const cells *>(in)[u64(indices ? indices[j] : j) * lanes + lane];
        for (int v = 0; v < V; v++) {
            sums[v] += (weights ? weights[j] : 1) * float(term.at[v]);
        }
    }
    cells result = updates ? reinterpret_cast<cells *>(out)[unit] : cells{};
    for (int v = 0; v < V; v++) {
        for (int distance = 1; distance < Team; distance *= 2) {
            sums[v] += __shfl_xor_sync(~0U, sums[v], distance);
        }
        result.at[v] = T(sums[v] + float(result.at[v]));
    }
    if (thread == u64(unit) * Team) {
        reinterpret_cast<cells *>(out)[unit] = result;
    }
}

template <class T>
void sum_by_hand(const T *in, u32 width, const u32 *indices, const float *weights,
                 const u32 *offsets, u64 rows, bool updates, T *out) {
    constexpr int V = 16 / sizeof(T);
    const u64 threads = rows * (width == 1 ? 4 : width % V ? width : width / V);
    const auto kernel = width == 1  ? sum_by_teams<T, 1, 4>
                        : width % V ? sum_by_teams<T, 1, 1>
                                    : sum_by_teams<T, V, 1>;
    kernel<<<(threads + 255) / 256, 256>>>(in, width, indices, weights, offsets, rows, updates,
                                           out);
}

// Small whole numbers, whose sums are exact in any order.
template <class T> void fill_cells(const buffer<T> &cells) {
    fill(cells.data(), cells.size(),
         [] __device__(u64 i) { return T(float(random_at(~i) % 5) - 2); });
}

// Segments of 16 terms, which name random rows of a table with as many rows as the output.
bench_row sum_segments(harness &bench, const layout &at, u32 width) {
    const u64 n = at.count / width, rows = (n + 15) / 16;
    const buffer<float> table(rows * width), weights(at.room / width, at.input_skew),
        out(rows * width, at.output_skew), expected(rows * width);
    const index_array indices(at, weights.size(),
                              [=] __device__(u64 i) { return u32(random_at(i) % rows); });
    const index_array offsets(at, rows + 1, [=] __device__(u64 s) { return u32(min(16 * s, n)); });
    fill_cells(table);
    fill_cells(weights);
    const action ours = [&] {
        must(gpucoll_reduce_rows(bench.ctx, table.span(), width, at.input(indices.span()),
                                 weights.span(), offsets.span(), GPUCOLL_OP_ADD, out.span()));
    };
    const action peer = [&] {
        sum_by_hand(table.data(), width, indices.data(), weights.data(), offsets.data(), rows,
                    false, expected.data());
    };
    return bench.measure({(at.index_bytes() + 4) * n + (8.0 * width + at.index_bytes()) * rows,
                          "by hand",
                          {ours},
                          {peer},
                          [&] { return same(out.data(), expected.data(), out.size()); }});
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
            table.data(), 1, columns, weights.data(), starts, rows, false, expected.data());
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
                    rides ? nullptr : sorted.values.data(), nullptr, sorted.starts.data(), rows,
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
    bench.row("reduce_rows of 1, weighted", 26, RULE, with(sum_segments, 1),
              GENERAL | WIDE | SIZES);
    bench.row("reduce_rows of a stencil, 160^3", 25, 0.9, with(stencil, 160));
    bench.row("reduce_rows of a stencil, 32^3", 18, RULE, with(stencil, 32));
    bench.row("reduce_rows of 16 long rows, with an empty segment", 26, 0.6, with_an_empty_segment);
    for (const u32 width : {3, 64, 4096}) {
        bench.row("reduce_rows of " + std::to_string(width) + ", weighted", 28, RULE,
                  with(sum_segments, width));
    }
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
