// Rows for select and gather.
#include "flagged.cuh"
#include "rows.cuh"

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

enum pattern { SMALL_TABLE, NEAR, RANDOM };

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

bench_row gather(harness &bench, const layout &at, pattern reads, bool through_texture) {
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

bench_row gather_rows(harness &bench, const layout &at) {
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

void move_rows(harness &bench) {
    bench.row("select 50%", 28, 1.15, with(select_flagged, 0.5), GENERAL | SWEEP);
    bench.row("select 1%", 28, 2, with(select_flagged, 0.01), GENERAL);
    bench.row("select 0.01%", 28, 4, with(select_flagged, 0.0001), GROWTH);
    bench.row("gather from 4096", 28, 1.15, with(gather, SMALL_TABLE, false),
              GENERAL | WIDE | SWEEP);
    bench.row("gather near", 28, 1.2, with(gather, NEAR, false), GENERAL | WIDE);
    bench.row("gather random", 28, 0.97, with(gather, RANDOM, false), GENERAL | WIDE);
    bench.row("texture gather from 4096", 28, 1.1, with(gather, SMALL_TABLE, true), GROWTH);
    bench.row("texture gather near", 28, 1.2, with(gather, NEAR, true), GENERAL | WIDE);
    bench.row("texture gather random", 28, 0.97, with(gather, RANDOM, true), GROWTH);
    bench.row("gather rows of 128 bytes", 23, 0.75, gather_rows, GROWTH | ODD_SIZE | LIVE | WIDE);
}
