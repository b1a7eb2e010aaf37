// Rows for the sorts of floats, whole and by segments.
#include "cut_keys.cuh"
#include "peers.cuh"
#include "rows.cuh"
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace {

// CUB gives a giant segment to one block, so that row's peer sorts all keys as one.
bench_row sort_segments(harness &bench, const layout &at, u32 length) {
    const u64 n = at.count;
    const cut_keys data(at, length);
    const buffer<float> sorted(at.room, at.output_skew), expected(n);
    const buffer<u32> places(at.room, at.output_skew), given(n), expected_places(n);
    fill(given.data(), n, [] __device__(u64 i) { return u32(i); });
    const action ours = [&] {
        must(gpucoll_sort_segments(bench.ctx, at.input(data.keys.span()),
                                   length == WHOLE ? GPUCOLL_NONE : data.offsets.span(),
                                   GPUCOLL_ASCENDING, sorted.span(), places.span()));
    };
    const action as_one = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, data.keys.data(),
                                                   expected.data(), given.data(),
                                                   expected_places.data(), int(n));
        });
    };
    const action by_segments = [&] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceSegmentedSort::StableSortPairs(
                scratch, bytes, data.keys.data(), expected.data(), given.data(),
                expected_places.data(), int(n), int(data.segments), data.offsets.data(),
                data.offsets.data() + 1);
        });
    };
    const auto correct = [&] {
        if (length == GIANT) {
            by_segments();
        }
        return same(sorted.data(), expected.data(), n) &&
               same(places.data(), expected_places.data(), n);
    };
    return bench.measure({12.0 * n + at.index_bytes() * data.segments,
                          length == GIANT ? "CUB as one" : "CUB",
                          {ours},
                          {length <= GIANT ? as_one : by_segments},
                          correct});
}

} // namespace

void sort_segment_rows(harness &bench) {
    bench.row("sort F32 with places", 26, RULE, with(sort_segments, WHOLE));
    bench.row("sort_segments of 14", 26, 0.9, with(sort_segments, 14), SIZES);
    bench.row("sort_segments of 37", 26, RULE, with(sort_segments, 37), GENERAL | WIDE | SIZES);
    bench.row("sort_segments of 1000", 26, 3, with(sort_segments, 1000), SIZES | PATTERNS);
    bench.row("sort_segments of 100000", 26, 1.1, with(sort_segments, 100000), PATTERNS);
    bench.row("sort_segments of 200", 26, RULE, with(sort_segments, 200));
    bench.row("sort_segments of 5000", 26, RULE, with(sort_segments, 5000));
    bench.row("sort_segments of 11000", 26, RULE, with(sort_segments, 11000));
    bench.row("sort_segments of 32 and a giant", 26, RULE, with(sort_segments, GIANT));
}
