// Rows for the bitset's calls that convert or fill whole words.
#include "rows.cuh"
#include "twin_sets.cuh"

namespace {

bench_row copy_flags(harness &bench, const layout &at) {
    const twin_sets twins(bench, at.count);
    fill_bits(twins, 0.5);
    const buffer<u8> out(at.count, at.output_skew);
    const u32 *words = twins.words.data();
    const u8 *flags = out.data();
    const auto unpacked = [=] __device__(u64 i) {
        return flags[i] == (words[i / 32] >> i % 32 & 1);
    };
    return bench.measure(
        {1.125 * at.count,
         "copy",
         {[&] {
             must(gpucoll_copy(bench.ctx, gpucoll_bitset_flags(twins.set.get()), out.span()));
         }},
         {},
         [&] { return for_all(at.count, unpacked); }});
}

// The peer's thread makes a byte of the set from two quads.
bench_row assign(harness &bench, const layout &at) {
    const twin_sets twins(bench, at.count);
    const buffer<float> in(at.count);
    const auto *quads = reinterpret_cast<const float4 *>(fill_random(in));
    const float c = 71;
    const auto eight = [=] __device__(u64 i) {
        const float4 a = quads[2 * i], b = quads[2 * i + 1];
        return u8((a.x < c) | (a.y < c) << 1 | (a.z < c) << 2 | (a.w < c) << 3 | (b.x < c) << 4 |
                  (b.y < c) << 5 | (b.z < c) << 6 | (b.w < c) << 7);
    };
    const gpucoll_span flags = gpucoll_map(in.span(), GPUCOLL_OP_LT, &c);
    return bench.measure(
        {4.125 * at.count,
         "by hand",
         {[&] { must(gpucoll_bitset_assign(twins.set.get(), flags)); }},
         {[&] { fill(reinterpret_cast<u8 *>(twins.words.data()), at.count / 8, eight); }},
         [&] { return twins.agree(); }});
}

bench_row import(harness &bench, const layout &at) {
    const twin_sets twins(bench, at.count);
    const gpucoll_span bytes = gpucoll_array(GPUCOLL_U8, fill_random(twins.words), at.count / 8);
    return bench.measure({at.count / 4.0,
                          "copy",
                          {[&] { must(gpucoll_bitset_import(twins.set.get(), bytes, 0)); }},
                          {},
                          [&] { return twins.agree(); }});
}

bench_row fill_set(harness &bench, const layout &at) {
    const twin_sets twins(bench, at.count);
    return bench.measure(
        {at.count / 8.0,
         "memset",
         {[&] { must(gpucoll_bitset_fill(twins.set.get(), 0, at.count, GPUCOLL_FILL_SET)); }},
         {[&] { must(cudaMemsetAsync(twins.words.data(), 0xFF, at.count / 8)); }},
         [&] { return twins.agree(); }});
}

} // namespace

void bitset_word_rows(harness &bench) {
    bench.row("copy of a bitset's flags", 30, 0.85, copy_flags, ODD_SIZE | ALL_SLICED | SWEPT);
    bench.row("bitset assign where x < c", 28, RULE, assign, SIZES);
    bench.row("bitset import", 32, RULE, import, SIZES);
    bench.row("bitset fill", 32, RULE, fill_set, SIZES);
}
