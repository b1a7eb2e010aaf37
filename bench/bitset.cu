// Rows for the bitset.
#include "peers.cuh"
#include "rows.cuh"

namespace {

// Our bitset, and the same bits in the peer's words.
struct twin_sets {
    buffer<u32> words;
    std::unique_ptr<gpucoll_bitset, void (*)(gpucoll_bitset *)> set;

    twin_sets(harness &bench, u64 bits)
        : words((bits + 31) / 32),
          set(own(gpucoll_bitset_destroy, gpucoll_bitset_create, bench.ctx, bits)) {}
    gpucoll_span bytes() const { return gpucoll_bitset_bytes(set.get()); }
    bool agree() const {
        return same(elements<u8>(bytes()), reinterpret_cast<u8 *>(words.data()), bytes().count);
    }
};

void fill_bits(const twin_sets &twins, double density, u64 seed = 0) {
    const u64 bits = gpucoll_bitset_size(twins.set.get());
    fill(twins.words.data(), twins.words.size(), [=] __device__(u64 i) {
        u32 word = density == 0.5 ? u32(random_at(seed + i)) : 0;
        for (u32 bit = 0; density != 0.5 && bit < 32; bit++) {
            word |= u32(chosen_at(seed + i * 32 + bit, density)) << bit;
        }
        return bits - i * 32 < 32 ? word & ((1U << bits % 32) - 1) : word;
    });
    const gpucoll_span bytes =
        gpucoll_array(GPUCOLL_U8, twins.words.data(), twins.words.size() * 4);
    must(gpucoll_bitset_import(twins.set.get(), bytes, 0));
}

u64 ones(const twin_sets &twins) {
    const u32 *words = twins.words.data();
    return sum_of(twins.words.size(), [=] __device__(u64 i) { return __popc(words[i]); });
}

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
    const u64 bits = set_size(at, log_bits);
    return index_array(at, at.room, [=] __device__(u64 i) {
        return u32(log_bits == SORTED ? 2 * i + random_at(i) % 2 : random_at(i) % bits);
    });
}

bench_row set_batch(harness &bench, const layout &at, int log_bits) {
    const u64 bits = set_size(at, log_bits);
    const twin_sets twins(bench, bits);
    const index_array indices = batch(at, log_bits);
    gpucoll_bitset *set = twins.set.get();
    const side ours = {
        [&] { must(gpucoll_bitset_set_batch(set, at.input(indices.span()), GPUCOLL_NONE)); },
        [&] { must(gpucoll_bitset_fill(set, 0, bits, GPUCOLL_FILL_RESET)); }};
    u32 *words = twins.words.data();
    const u32 *bit = indices.data();
    const auto set_one = [=] __device__(u64 i) {
        atomicOr(words + bit[i] / 32, 1U << bit[i] % 32);
    };
    const side peer = {[&] { per_thread(at.count, set_one); }, [&] { twins.words.zero(); }};
    return bench.measure(
        {at.index_bytes() * at.count, "per-thread", ours, peer, [&] { return twins.agree(); }});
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
                          "per-thread",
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
    bench.row("to_indices 50%", 30, 2.5, with(to_indices, 0.5), listed | SWEEP);
    bench.row("to_indices 1%", 30, 2, with(to_indices, 0.01), listed);
    bench.row("to_indices 0.01%", 30, 2.5, with(to_indices, 0.0001), GROWTH);
    bench.row("set_batch sorted", 26, 6, with(set_batch, SORTED), batched);
    bench.row("set_batch random in 2^20 bits", 26, 3, with(set_batch, 20), batched);
    bench.row("set_batch random in 2^27 bits", 26, 0.97, with(set_batch, 27), GROWTH);
    bench.row("set_batch random in 2^30 bits", 26, 2.5, with(set_batch, 30), batched);
    bench.row("test_batch sorted", 26, 2, with(test_batch, SORTED), GENERAL | WIDE);
    bench.row("test_batch random in 2^27 bits", 26, 0.97, with(test_batch, 27), GENERAL | WIDE);
}
