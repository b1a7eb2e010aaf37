// The GPU benchmark: each call beside its peer, in one run, with the outputs checked first.
#include "rows.cuh"

namespace {

bench_row first_scan(harness &bench, const layout &at) {
    const buffer<u32> in(at.count), out(at.count);
    fill(in.data(), at.count, [] __device__(u64) { return 1; });
    bench_row result = {};
    result.us = bench.context_us + wall_us([&] {
                    must(gpucoll_scan(bench.ctx, in.span(), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE,
                                      GPUCOLL_NONE, out.span(), GPUCOLL_NONE));
                    must(gpucoll_context_sync(bench.ctx));
                });
    const u32 *sums = out.data();
    if (!for_all(at.count, [=] __device__(u64 i) { return sums[i] == i + 1; })) {
        throw std::runtime_error("wrong result");
    }
    result.bytes = 8.0 * at.count;
    result.peer = "10 ms";
    result.peer_us = 10000;
    return result;
}

} // namespace

int main(int argc, char **argv) try {
    harness bench(argc, argv);
    bench.row("new context and its first scan", 20, 1, first_scan);
    scan_rows(bench);
    affine_rows(bench);
    reduce_rows(bench);
    elementwise_rows(bench);
    loop_rows(bench);
    loop_job_rows(bench);
    select_rows(bench);
    gather_rows(bench);
    record_rows(bench);
    scatter_rows(bench);
    order_rows(bench);
    sort_segment_rows(bench);
    top_rows(bench);
    row_sum_rows(bench);
    row_layer_rows(bench);
    hash_rows(bench);
    hash_life_rows(bench);
    run_rows(bench);
    bitset_rows(bench);
    bitset_word_rows(bench);
    bitset_query_rows(bench);
    vector_rows(bench);
    vector_move_rows(bench);
    view_rows(bench);
    search_rows(bench);
    sharing_rows(bench);
    memory_rows(bench);
    return bench.close();
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
