// Rows for the hash set, beside a map of cuCollections that is half full. That map has no dense ids
// to give: it is timed with each key's position as its value.
#include "peers.cuh"
#include "rows.cuh"
#include <gpucoll/device.cuh>

namespace {

// Keys of some kinds, and the ids that they should get. Sorted keys are consecutive numbers,
// strided ones differ only in their high bits, and the others are scattered. None is all ones,
// which the peer reserves.
template <class Key> struct keyed {
    const u64 n, kinds;
    const buffer<Key> keys;
    const buffer<u32> ids, expected, found;
    const std::unique_ptr<gpucoll_hashset, void (*)(gpucoll_hashset *)> set;

    keyed(harness &bench, const layout &at, int log_kinds)
        : n(at.count), kinds(log_kinds ? std::min<u64>(1ULL << log_kinds, n) : n),
          keys(at.room, at.input_skew), ids(at.room, at.output_skew), expected(n), found(n),
          set(own(gpucoll_hashset_destroy, gpucoll_hashset_create, bench.ctx, type_of<Key>,
                  kinds)) {
        draw(at.keys);
    }

    void draw(pattern shape) const {
        const u64 count = n, places = kinds;
        const int spare_bits = 8 * sizeof(Key) - 2 - floor_log2(places);
        const auto kind = [=] __device__(u64 i) -> u64 {
            return shape == pattern::uniform && places == count ? i
                                                                : key_at(shape, i, count, places);
        };
        fill(keys.data(), keys.size(), [=] __device__(u64 i) {
            const u64 k = kind(i % count);
            return Key(shape == pattern::sorted    ? k
                       : shape == pattern::strided ? k << spare_bits
                       : sizeof(Key) == 8          ? random_at(k) >> 1
                                                   : shuffled(k, 31));
        });
        const buffer<u32> firsts(places);
        u32 *first = firsts.data(), *through = found.data();
        per_thread(n, [=] __device__(u64 i) { atomicMin(first + kind(i), u32(i)); });
        fill(through, n, [=] __device__(u64 i) { return first[kind(i)] == i; });
        cub_inclusive_sum(through, through, n);
        fill(expected.data(), n, [=] __device__(u64 i) { return through[first[kind(i)]] - 1; });
    }

    std::array<peer_map, 2> peers() const { return cuco_maps(keys.data(), n, kinds, found.data()); }
    double bytes() const { return (sizeof(Key) + 4.0) * n; }
    bool has_ids() const { return same(ids.data(), expected.data(), n); }
};

const char *peer_name() {
    return has_cuco() ? "cuCollections" : "copy";
}

template <class Key> bench_row insert(harness &bench, const layout &at, int log_kinds) {
    const keyed<Key> data(bench, at, log_kinds);
    const auto maps = data.peers();
    const auto inserts_and_finds = [](const peer_map &map) {
        return map.insert ? side{[&] { map.insert(), map.find(); }, map.clear} : side{};
    };
    const side ours = {[&] {
                           must(gpucoll_hashset_insert_batch(data.set.get(),
                                                             at.input(data.keys.span()),
                                                             data.ids.span(), GPUCOLL_NONE));
                       },
                       [&] { must(gpucoll_hashset_clear(data.set.get())); }};
    return bench.measure({data.bytes(), peer_name(), ours, inserts_and_finds(maps[0]),
                          [&] { return data.has_ids(); }, 0, GPUCOLL_OK,
                          inserts_and_finds(maps[1])});
}

enum class asking { held, missing, by_view };

template <class Key> bench_row find(harness &bench, const layout &at, int log_kinds, asking how) {
    const keyed<Key> data(bench, at, log_kinds);
    const auto maps = data.peers();
    Key *keys = data.keys.data();
    u32 *ids = data.ids.data();
    must(gpucoll_hashset_insert_batch(data.set.get(), at.input(data.keys.span()), GPUCOLL_NONE,
                                      GPUCOLL_NONE));
    for (const peer_map &map : maps) {
        if (map.insert) {
            map.insert();
        }
    }
    if (how == asking::missing) {
        fill(keys, data.n, [=] __device__(u64 i) { return keys[i] | ~(~Key(0) >> 1); });
        fill(data.expected.data(), data.n, [] __device__(u64) { return ~0U; });
    }
    const gpucoll::hashset_ref<const Key> ref(gpucoll_hashset_get_view(data.set.get()));
    const auto by_view = [=] __device__(u64 i) { ids[i] = u32(ref.find(keys[i])); };
    const action ours = [&] {
        how == asking::by_view ? per_thread(data.n, by_view)
                               : must(gpucoll_hashset_find_batch(
                                     data.set.get(), at.input(data.keys.span()), data.ids.span()));
    };
    return bench.measure({data.bytes(),
                          peer_name(),
                          {ours},
                          {maps[0].find},
                          [&] { return data.has_ids(); },
                          0,
                          GPUCOLL_OK,
                          {maps[1].find}});
}

// Ids are in order of arrival, so the peer has only to insert.
bench_row insert_by_view(harness &bench, const layout &at, int log_kinds) {
    const keyed<u64> data(bench, at, log_kinds);
    const auto maps = data.peers();
    const u64 *keys = data.keys.data(), *held = elements<u64>(gpucoll_hashset_keys(data.set.get()));
    u32 *ids = data.ids.data();
    const gpucoll::hashset_ref<u64> ref(gpucoll_hashset_get_view(data.set.get()));
    const auto by_view = [=] __device__(u64 i) { ids[i] = u32(ref.insert(keys[i])); };
    const auto is_held = [=] __device__(u64 i) {
        return ids[i] < ref.size() && held[ids[i]] == keys[i];
    };
    return bench.measure({data.bytes(),
                          peer_name(),
                          {[&] { per_thread(data.n, by_view); },
                           [&] { must(gpucoll_hashset_clear(data.set.get())); }},
                          {maps[0].insert, maps[0].clear},
                          [&] { return for_all(data.n, is_held); },
                          0,
                          GPUCOLL_OK,
                          {maps[1].insert, maps[1].clear}});
}

} // namespace

void hash_rows(harness &bench) {
    const double scale = has_cuco();
    constexpr unsigned ALL = GENERAL | SIZES | PATTERNS;
    bench.row("hash find U64, 2^10 distinct", 26, 1.1 * scale, with(find<u64>, 10, asking::held));
    bench.row("hash find U64, 2^20 distinct", 26, 1.1 * scale, with(find<u64>, 20, asking::held),
              ALL);
    bench.row("hash find U64, all distinct", 26, 1.1 * scale, with(find<u64>, 0, asking::held),
              PATTERNS);
    bench.row("hash find U64, all missing", 26, RULE * scale, with(find<u64>, 0, asking::missing));
    bench.row("hash find U32, 2^20 distinct", 26, RULE * scale, with(find<u32>, 20, asking::held));
    bench.row("hash insert U64, 2^10 distinct", 26, 1.2 * scale, with(insert<u64>, 10));
    bench.row("hash insert U64, 2^20 distinct", 26, 1.15 * scale, with(insert<u64>, 20), ALL);
    bench.row("hash insert U64, all distinct", 26, 1.1 * scale, with(insert<u64>, 0),
              PATTERNS | SIZES);
    bench.row("hash insert U32, all distinct", 26, RULE * scale, with(insert<u32>, 0));
    bench.row("hash insert U64, 2^25 kinds", 26, RULE * scale, with(insert<u64>, 25));
    bench.row("hash insert U32, 2^20 distinct", 26, RULE * scale, with(insert<u32>, 20));
    bench.row("view hash find, 2^20 distinct", 26, RULE * scale,
              with(find<u64>, 20, asking::by_view));
    bench.row("view hash insert, 2^20 distinct", 26, 0, with(insert_by_view, 20));
}
