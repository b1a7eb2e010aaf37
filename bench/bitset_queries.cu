// Rows for rank, select, find and claim, in a set with four bits for each query.
#include "peers.cuh"
#include "rows.cuh"
#include "twin_sets.cuh"

namespace {

enum query { RANK, SELECT, FIND };

// The peers of rank and select scan the words' counts. That of find walks the words, which suits a
// set this dense.
bench_row queries(harness &bench, const layout &at, query kind) {
    const u64 n = at.count, bits = 4 * n, words_count = bits / 32;
    const twin_sets twins(bench, bits);
    fill_bits(twins, 0.5);
    const index_array asked = keys_below(at, kind == SELECT ? ones(twins) : bits);
    const buffer<u32> out(n), expected(n), directory(words_count);
    const u32 *words = twins.words.data(), *in = asked.data(), *starts = directory.data();
    const auto rank = [=] __device__(u64 i) {
        return starts[in[i] / 32] + __popc(words[in[i] / 32] & ((1U << in[i] % 32) - 1));
    };
    const auto select = [=] __device__(u64 i) {
        const u32 word = u32(count_below(starts, words_count, in[i] + 1) - 1);
        return word * 32 + __fns(words[word], 0, int(in[i] - starts[word] + 1));
    };
    const auto find = [=] __device__(u64 i) {
        u32 word = in[i] / 32, found = words[word] & ~0U << in[i] % 32;
        while (!found) {
            found = words[word = word + 1 < words_count ? word + 1 : 0];
        }
        return word * 32 + __ffs(found) - 1;
    };
    const action peer = [&] {
        if (kind != FIND) {
            cub_word_starts(words, directory.data(), bits);
        }
        u32 *to = expected.data();
        kind == RANK ? fill(to, n, rank) : kind == SELECT ? fill(to, n, select) : fill(to, n, find);
    };
    const gpucoll_bitset *set = twins.set.get();
    const action ours = [&] {
        must(kind == RANK ? gpucoll_bitset_rank_batch(set, asked.span(), out.span())
             : kind == SELECT
                 ? gpucoll_bitset_select_batch(set, asked.span(), out.span())
                 : gpucoll_bitset_find_batch(set, 1, GPUCOLL_FORWARD, asked.span(), out.span()));
    };
    return bench.measure({8.5 * n, kind == FIND ? "by hand" : "CUB", {ours}, {peer}, [&] {
                              return same(out.data(), expected.data(), n);
                          }});
}

// The peer lists the clear bits, and sets as many as are wanted.
bench_row claim(harness &bench, const layout &at) {
    const u64 n = at.count, bits = 4 * n;
    const twin_sets twins(bench, bits), start(bench, bits);
    fill_bits(start, 0.5);
    const buffer<u32> out(n), expected(bits), clear(bits / 32), directory(bits / 32);
    const buffer<u64> count(1);
    u32 *words = twins.words.data();
    const u32 *listed = expected.data();
    const auto inverse = [=] __device__(u64 i) { return ~words[i]; };
    const auto take = [=] __device__(u64 i) {
        const u32 last = listed[n - 1];
        words[i] |= i < last / 32 ? ~0U : i == last / 32 ? ~0U >> (31 - last % 32) : 0;
    };
    const side peer = {[&] {
                           cub_scan_words(clear.data(), directory.data(), expected.data(), bits);
                           per_thread(bits / 32, take);
                       },
                       [&] {
                           copy(words, start.words.data(), bits / 32);
                           fill(clear.data(), bits / 32, inverse);
                       }};
    const side ours = {
        [&] { must(gpucoll_bitset_claim_batch(twins.set.get(), out.span(), count.data())); },
        [&] { must(gpucoll_bitset_copy(twins.set.get(), start.set.get())); }};
    return bench.measure(
        {4.5 * n, "CUB", ours, peer, [&] { return twins.agree() && same(out.data(), listed, n); }});
}

} // namespace

void bitset_query_rows(harness &bench) {
    bench.row("rank_batch", 26, RULE, with(queries, RANK), SIZES | PATTERNS);
    bench.row("select_batch", 26, RULE, with(queries, SELECT), SIZES | PATTERNS);
    bench.row("find_batch", 26, RULE, with(queries, FIND), SIZES | PATTERNS);
    bench.row("claim_batch", 26, RULE, claim, SIZES);
}
