// Rows for the bitset.
#include "peers.cuh"
#include "rows.cuh"
#include "twin_sets.cuh"

namespace {

bench_row count_bits(harness &bench, const layout &at) {
    const twin_sets twins(bench, at.count);
    fill_bits(twins, 0.5);
    const buffer<u64> count(1);
    return bench.measure({at.count / 8.0,
                          "copy",
                          {[&] { must(gpucoll_bitset_count(twins.set.get(), count.data())); }},
                          {},
                          [&] { return equal("the count", count.at(0), ones(twins)); },
                          small_scratch(at.count / 8.0)});
}

bench_row combine(harness &bench, const layout &at) {
    const twin_sets a(bench, at.count), b(bench, at.count), both(bench, at.count);
    fill_bits(a, 0.5);
    fill_bits(b, 0.5, at.count);
    const u32 *left = a.words.data(), *right = b.words.data();
    fill(both.words.data(), both.words.size(),
         [=] __device__(u64 i) { return left[i] & right[i]; });
    const action ours = [&] {
        must(gpucoll_bitset_combine(both.set.get(), a.set.get(), GPUCOLL_OP_AND, b.set.get(),
                                    nullptr));
    };
    return bench.measure({3 * (at.count / 8.0), "copy", {ours}, {}, [&] { return both.agree(); }});
}

bench_row to_indices(harness &bench, const layout &at, double density) {
    const twin_sets twins(bench, at.count);
    fill_bits(twins, density);
    const u64 found = ones(twins);
    const buffer<u32> narrow(at.wide ? 0 : found, at.output_skew), expected(found);
    const buffer<u64> wide(at.wide ? found : 0), count(1);
    const buffer<u32> starts(twins.words.size());
    const u32 *words = twins.words.data();
    const action ours = [&] {
        must(gpucoll_bitset_to_indices(twins.set.get(), at.wide ? wide.span() : narrow.span(),
                                       count.data()));
    };
    const auto correct = [&] {
        return equal("the count", count.at(0), found) &&
               same(narrow.data(), expected.data(), narrow.size()) &&
               same(wide.data(), expected.data(), wide.size());
    };
    return bench.measure(
        {at.count / 8.0 + at.index_bytes() * found,
         "CUB",
         {ours},
         {[&] { cub_scan_words(words, starts.data(), expected.data(), at.count); }},
         correct,
         small_scratch(at.count / 8.0),
         GPUCOLL_OK,
         {[&] { cub_select_bits(words, expected.data(), starts.data(), at.count); }}});
}

// Batches are random in a set of 2^log_bits, or else sorted, with one bit of every two.
constexpr int SORTED = 0;

u64 set_size(const layout &at, int log_bits) {
    return log_bits == SORTED ? 2 * at.room : 1ULL << log_bits;
}

index_array batch(const layout &at, int log_bits) {
    if (log_bits != SORTED) {
        return keys_below(at, set_size(at, log_bits));
    }
    return index_array(at, at.room, [] __device__(u64 i) { return u32(2 * i + random_at(i) % 2); });
}

enum change { SET, RESET, SET_AND_TELL };

bench_row change_batch(harness &bench, const layout &at, int log_bits, change kind) {
    const u64 n = at.count, bits = set_size(at, log_bits);
    const twin_sets twins(bench, bits);
    const index_array indices = batch(at, log_bits);
    const buffer<u8> changed(kind == SET_AND_TELL ? at.room : 0), their_flags(changed.size());
    gpucoll_bitset *set = twins.set.get();
    const auto call = kind == RESET ? gpucoll_bitset_reset_batch : gpucoll_bitset_set_batch;
    const side ours = {
        [&] {
            must(call(set, at.input(indices.span()),
                      changed.size() ? changed.span() : GPUCOLL_NONE));
        },
        [&] {
            must(gpucoll_bitset_fill(set, 0, bits,
                                     kind == RESET ? GPUCOLL_FILL_SET : GPUCOLL_FILL_RESET));
        }};
    u32 *words = twins.words.data();
    u8 *tells = their_flags.data();
    const u32 *bit = indices.data();
    const auto change_one = [=] __device__(u64 i) {
        const u32 mask = 1U << bit[i] % 32;
        if (kind == SET) {
            atomicOr(words + bit[i] / 32, mask);
        } else if (kind == RESET) {
            atomicAnd(words + bit[i] / 32, ~mask);
        } else {
            tells[i] = !(atomicOr(words + bit[i] / 32, mask) & mask);
        }
    };
    const side peer = {
        [&] { per_thread(n, change_one); },
        [&] { must(cudaMemsetAsync(words, kind == RESET ? 0xFF : 0, twins.words.size() * 4)); }};
    const u8 *told = changed.data();
    const auto flag = [=] __device__(u64 i) { return told[i]; };
    return bench.measure(
        {(at.index_bytes() + (kind == SET_AND_TELL)) * n, "atomics", ours, peer, [&] {
             return twins.agree() &&
                    (!changed.size() || equal("the number changed", sum_of(n, flag), ones(twins)));
         }});
}

bench_row test_batch(harness &bench, const layout &at, int log_bits) {
    const twin_sets twins(bench, set_size(at, log_bits));
    fill_bits(twins, 0.5);
    const index_array indices = batch(at, log_bits);
    const buffer<u8> out(at.room, at.output_skew), expected(at.count);
    const action ours = [&] {
        must(gpucoll_bitset_test_batch(twins.set.get(), at.input(indices.span()), out.span()));
    };
    const u32 *words = twins.words.data(), *bit = indices.data();
    u8 *answers = expected.data();
    const auto test_one = [=] __device__(u64 i) {
        answers[i] = words[bit[i] / 32] >> bit[i] % 32 & 1;
    };
    return bench.measure({(at.index_bytes() + 1) * at.count,
                          "by hand",
                          {ours},
                          {[&] { per_thread(at.count, test_one); }},
                          [&] { return same(out.data(), answers, at.count); }});
}

} // namespace

void bitset_rows(harness &bench) {
    const unsigned listed = GROWTH | ODD_SIZE | ALL_SLICED | WIDE;
    const unsigned batched = GENERAL_INPUT | WIDE;
    bench.row("bitset count", 33, 0.95, count_bits, GROWTH | ODD_SIZE);
    bench.row("bitset combine", 33, 0.95, combine, GROWTH | ODD_SIZE);
    bench.row("to_indices 50%", 30, 2.5, with(to_indices, 0.5), listed | SIZES);
    bench.row("to_indices 1%", 30, 2, with(to_indices, 0.01), listed);
    bench.row("to_indices 0.01%", 30, 2.5, with(to_indices, 0.0001), GROWTH);
    bench.row("set_batch sorted", 26, 6, with(change_batch, SORTED, SET), batched);
    bench.row("set_batch random in 2^20 bits", 26, 3, with(change_batch, 20, SET), batched);
    bench.row("set_batch random in 2^27 bits", 26, 0.97, with(change_batch, 27, SET),
              GROWTH | SIZES | PATTERNS);
    bench.row("set_batch random in 2^30 bits", 26, 2.5, with(change_batch, 30, SET),
              batched | PATTERNS);
    bench.row("set_batch with changed in 2^27 bits", 26, RULE, with(change_batch, 27, SET_AND_TELL),
              SIZES | PATTERNS);
    bench.row("reset_batch random in 2^20 bits", 26, 3, with(change_batch, 20, RESET),
              SIZES | PATTERNS);
    bench.row("test_batch sorted", 26, 2, with(test_batch, SORTED), GENERAL | WIDE);
    bench.row("test_batch random in 2^27 bits", 26, 0.97, with(test_batch, 27),
              GENERAL | WIDE | SIZES | PATTERNS);
}
