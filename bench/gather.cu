// Rows for gather.
#include "peers.cuh"
#include "rows.cuh"
#include <thrust/gather.h>
#include <thrust/system/cuda/execution_policy.h>

namespace {

template <class T> void thrust_gather(const T *table, const u32 *indices, T *out, u64 n) {
    thrust::gather(thrust::cuda::par_nosync, indices, indices + n, table, out);
}

enum reading { SMALL_TABLE, NEAR, RANDOM };

class texture_object {
  public:
    cudaTextureObject_t handle = 0;

    explicit texture_object(const buffer<u32> &table) {
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {table.data(), cudaCreateChannelDesc<u32>(), table.size() * 4};
        const cudaTextureDesc plain_reads = {};
        must(cudaCreateTextureObject(&handle, &resource, &plain_reads, nullptr));
    }
    texture_object(const texture_object &) = delete;
    ~texture_object() { cudaDestroyTextureObject(handle); }
};

void fetch_each(cudaTextureObject_t table, const u32 *indices, u32 *out, u64 n) {
    fill(out, n, [=] __device__(u64 i) { return tex1Dfetch<u32>(table, int(indices[i])); });
}

bench_row gather(harness &bench, const layout &at, reading reads, bool through_texture) {
    const u64 n = at.count;
    const u64 length = reads == SMALL_TABLE ? 1 << 12 : n;
    const buffer<u32> table(length), out(at.room, at.output_skew), expected(n);
    fill_random(table);
    const index_array indices(at, at.room, [=] __device__(u64 i) {
        return u32((reads == NEAR ? i + random_at(i) % 64 : random_at(i)) % length);
    });
    const auto against = [&](gpucoll_span source, const char *peer_name, const action &peer) {
        const action ours = [&] {
            must(gpucoll_gather(bench.ctx, source, at.input(indices.span()), GPUCOLL_BOUNDS_REPORT,
                                out.span()));
        };
        return bench.measure({(at.index_bytes() + 4) * n + 4.0 * length,
                              peer_name,
                              {ours},
                              {peer},
                              [&] { return same(out.data(), expected.data(), n); },
                              small_scratch(at.index_bytes() * at.room)});
    };
    if (!through_texture) {
        return against(table.span(), "Thrust",
                       [&] { thrust_gather(table.data(), indices.data(), expected.data(), n); });
    }
    const auto ours = own(gpucoll_texture_destroy, gpucoll_texture_create, bench.ctx, table.span());
    const texture_object theirs(table);
    return against(gpucoll_texture_span(ours.get()), "tex1Dfetch",
                   [&] { fetch_each(theirs.handle, indices.data(), expected.data(), n); });
}

template <class T> bench_row gather_of(harness &bench, const layout &at, u64 most_rows) {
    const u64 n = at.count, rows = std::min(n, most_rows);
    const buffer<T> table(rows), out(n), expected(n);
    fill_bytes(table.data(), rows * sizeof(T));
    const index_array indices = keys_below(at, rows);
    const action ours = [&] {
        must(gpucoll_gather(bench.ctx, table.span(), indices.span(), GPUCOLL_BOUNDS_REPORT,
                            out.span()));
    };
    return bench.measure(
        {(4.0 + sizeof(T)) * n + double(sizeof(T)) * rows,
         "Thrust",
         {ours},
         {[&] { thrust_gather(table.data(), indices.data(), expected.data(), n); }},
         [&] { return same_bytes(out.data(), expected.data(), n * sizeof(T)); }});
}

bench_row gather_lines(harness &bench, const layout &at) {
    constexpr u64 WORDS = 32;
    const u64 n = at.count;
    const buffer<u32> table(n * WORDS), out(at.room * WORDS);
    fill_random(table);
    const index_array indices(at, at.room, [=] __device__(u64 i) { return u32(random_at(i) % n); });
    const gpucoll_type row = GPUCOLL_RECORD(WORDS * 4);
    const u32 *from = table.data(), *to = out.data(), *places = indices.data();
    const action ours = [&] {
        must(gpucoll_gather(bench.ctx, gpucoll_array(row, from, n), at.input(indices.span()),
                            GPUCOLL_BOUNDS_REPORT, gpucoll_array(row, to, at.room)));
    };
    const auto correct = [=] {
        return for_all(n * WORDS, [=] __device__(u64 i) {
            return to[i] == from[places[i / WORDS] * WORDS + i % WORDS];
        });
    };
    return bench.measure({(8 * WORDS + at.index_bytes()) * n,
                          "copy",
                          {ours},
                          {},
                          correct,
                          small_scratch(4.0 * WORDS * at.room)});
}

} // namespace

void gather_rows(harness &bench) {
    bench.row("gather from 4096", 28, 1.15, with(gather, SMALL_TABLE, false),
              GENERAL | WIDE | SIZES);
    bench.row("gather near", 28, 1.2, with(gather, NEAR, false), GENERAL | WIDE);
    bench.row("gather random", 28, 0.97, with(gather, RANDOM, false), GENERAL | WIDE);
    bench.row("texture gather from 4096", 28, 1.1, with(gather, SMALL_TABLE, true), GROWTH);
    bench.row("texture gather near", 28, 1.2, with(gather, NEAR, true), GENERAL | WIDE);
    bench.row("texture gather random", 28, 0.97, with(gather, RANDOM, true), GROWTH);
    bench.row("gather rows of 128 bytes", 23, 0.75, gather_lines, GROWTH | ODD_SIZE | LIVE | WIDE);
    bench.row("gather records of 12 bytes", 26, RULE, with(gather_of<uint3>, UINT64_MAX), SIZES);
    bench.sweep("gather records of 12 bytes from 4096", 26, with(gather_of<uint3>, 4096));
    bench.sweep("gather U8 from 4096", 28, with(gather_of<u8>, 4096));
    bench.sweep("gather U32", 28, with(gather_of<u32>, UINT64_MAX), PATTERNS);
    bench.sweep("gather U64", 26, with(gather_of<u64>, UINT64_MAX));
}
