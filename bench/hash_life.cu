// Rows for a hash set that lives long: it erases, grows, is saved and restored, and is destroyed.
// Where no rival does the like, the peer is the set's own easiest case.
#include "peers.cuh"
#include "rows.cuh"
#include <algorithm>
#include <chrono>

namespace {

auto new_set(const harness &bench, u64 capacity, gpucoll_type type = GPUCOLL_U64) {
    return own(gpucoll_hashset_destroy, gpucoll_hashset_create, bench.ctx, type, capacity);
}

// Distinct, and below the keys that cuCollections reserves.
__device__ u64 key_number(u64 k) {
    return u64(shuffled(k, 31)) << 32 | random_at(k) >> 32;
}

void fill_keys(const buffer<u64> &keys, u64 first = 0) {
    fill(keys.data(), keys.size(), [=] __device__(u64 i) { return key_number(first + i); });
}

void insert(gpucoll_hashset *set, gpucoll_span keys, gpucoll_span ids = GPUCOLL_NONE) {
    must(gpucoll_hashset_insert_batch(set, keys, ids, GPUCOLL_NONE));
}

u64 keys_held(const gpucoll_hashset *set) {
    gpucoll_usage usage;
    must(gpucoll_hashset_usage(set, &usage));
    return usage.used;
}

bool count_up(const buffer<u32> &numbers) {
    const u32 *found = numbers.data();
    return for_all(numbers.size(), [=] __device__(u64 i) { return found[i] == i; });
}

// A quarter of the keys: the oldest, or any. The peer gives no ids, and leaves tombstones.
bench_row erase(harness &bench, const layout &at, bool oldest) {
    const u64 n = at.count, all = 4 * n;
    const int bits = floor_log2(all);
    const buffer<u64> keys(all), gone(n);
    const buffer<u32> ids(n);
    const auto id_at = [=] __device__(u64 i) -> u64 { return oldest ? i : shuffled(i, bits); };
    fill_keys(keys);
    fill(gone.data(), n, [=] __device__(u64 i) { return key_number(id_at(i)); });
    const auto set = new_set(bench, all);
    const auto maps = cuco_maps(keys.data(), all, all, nullptr);
    const auto erases = [&](const peer_map &map) {
        return map.erase
                   ? side{[&] { map.erase(gone.data(), n); }, [&] { map.clear(), map.insert(); }}
                   : side{};
    };
    const side ours = {
        [&] { must(gpucoll_hashset_erase_batch(set.get(), gone.span(), ids.span())); },
        [&] { must(gpucoll_hashset_clear(set.get())), insert(set.get(), keys.span()); }};
    const u32 *given_up = ids.data();
    const auto is_right = [=] __device__(u64 i) { return given_up[i] == id_at(i); };
    const auto correct = [&] {
        return for_all(n, is_right) && equal("the number held", keys_held(set.get()), all - n);
    };
    return bench.measure({12.0 * n,
                          has_cuco() ? "cuCollections" : "copy",
                          ours,
                          erases(maps[0]),
                          correct,
                          0,
                          GPUCOLL_OK,
                          erases(maps[1]),
                          {},
                          5});
}

// A full set replaces half of its keys 200 times. The ids that go are given out again in order.
bench_row find_after_turnover(harness &bench, const layout &at) {
    const u64 n = at.count, half = n / 2, rounds = 200;
    const buffer<u64> keys(n), batch(half);
    const buffer<u32> ids(n), expected(n);
    const auto old = new_set(bench, n), fresh = new_set(bench, n);
    fill_keys(keys);
    insert(old.get(), keys.span());
    for (u64 round = 0; round < rounds; round++) {
        fill_keys(batch, round * half);
        must(gpucoll_hashset_erase_batch(old.get(), batch.span(), GPUCOLL_NONE));
        fill_keys(batch, n + round * half);
        insert(old.get(), batch.span());
    }
    fill_keys(keys, rounds * half);
    insert(fresh.get(), keys.span());
    return bench.measure(
        {12.0 * n,
         "a new set",
         {[&] { must(gpucoll_hashset_find_batch(old.get(), keys.span(), ids.span())); }},
         {[&] { must(gpucoll_hashset_find_batch(fresh.get(), keys.span(), expected.span())); }},
         [&] { return count_up(ids); }});
}

// Every other id is free, and the peer's set has as many keys and no free id.
bench_row insert_into_gaps(harness &bench, const layout &at) {
    const u64 n = at.count;
    const buffer<u64> keys(2 * n), added(n);
    const buffer<u8> held(2 * n);
    const buffer<u32> ids(n), others(n);
    const auto gapped = new_set(bench, 2 * n), plain = new_set(bench, 2 * n);
    fill_keys(keys);
    fill_keys(added, 2 * n);
    fill(held.data(), 2 * n, [] __device__(u64 i) { return i % 2; });
    const u32 *given = ids.data();
    const auto is_right = [=] __device__(u64 i) { return given[i] == 2 * i; };
    return bench.measure(
        {12.0 * n,
         "no free ids",
         {[&] { insert(gapped.get(), added.span(), ids.span()); },
          [&] { must(gpucoll_hashset_assign(gapped.get(), keys.span(), held.span())); }},
         {[&] { insert(plain.get(), added.span(), others.span()); },
          [&] {
              must(gpucoll_hashset_assign(plain.get(), gpucoll_slice(keys.span(), 0, n),
                                          GPUCOLL_NONE));
          }},
         [&] { return for_all(n, is_right); }});
}

bench_row grow(harness &bench, const layout &at, int log_kinds) {
    const u64 n = at.count, kinds = std::min<u64>(n, 1ULL << log_kinds);
    const pattern shape = at.keys;
    const buffer<u64> keys(n);
    const buffer<u32> ids(n), expected(n);
    fill(keys.data(), n, [=] __device__(u64 i) {
        return key_number(shape == pattern::uniform && kinds == n ? i : key_at(shape, i, n, kinds));
    });
    const auto roomy = new_set(bench, kinds);
    auto growing = new_set(bench, 0);
    const side ours = {[&] {
                           must(gpucoll_hashset_insert_growing(growing.get(), keys.span(),
                                                               ids.span(), GPUCOLL_NONE));
                       },
                       [&] { growing.reset(), growing = new_set(bench, 0); }};
    const side peer = {[&] { insert(roomy.get(), keys.span(), expected.span()); },
                       [&] { must(gpucoll_hashset_clear(roomy.get())); }};
    return bench.measure({12.0 * n, "enough room", ours, peer,
                          [&] { return same(ids.data(), expected.data(), n); }});
}

// Keys of an odd size, beside those of the next multiple of 16 bytes. They repeat after `kinds`.
bench_row odd_keys(harness &bench, const layout &at, u32 size, int log_kinds, bool finds) {
    const u64 n = at.count, kinds = std::min<u64>(n, 1ULL << log_kinds);
    const u32 sizes[] = {size, (size + 15) / 16 * 16};
    const buffer<u8> bytes[] = {buffer<u8>(n * sizes[0]), buffer<u8>(n * sizes[1])};
    const buffer<u32> ids[] = {buffer<u32>(n), buffer<u32>(n)};
    const decltype(new_set(bench, 0)) sets[] = {new_set(bench, kinds, GPUCOLL_RECORD(sizes[0])),
                                                new_set(bench, kinds, GPUCOLL_RECORD(sizes[1]))};
    side sides[2];
    for (int k = 0; k < 2; k++) {
        const u32 width = sizes[k];
        fill(bytes[k].data(), n * width, [=] __device__(u64 at) {
            const u64 i = at / width, kind = kinds == n ? i : random_at(i) % kinds;
            return u8(key_number(kind) >> at % width % 8 * 8);
        });
        gpucoll_hashset *set = sets[k].get();
        const gpucoll_span keys = gpucoll_array(GPUCOLL_RECORD(width), bytes[k].data(), n);
        const gpucoll_span out = ids[k].span();
        insert(set, keys);
        sides[k] = finds ? side{[=] { must(gpucoll_hashset_find_batch(set, keys, out)); }}
                         : side{[=] { insert(set, keys, out); },
                                [=] { must(gpucoll_hashset_clear(set)); }};
    }
    return bench.measure({(size + 4.0) * n, "aligned keys", sides[0], sides[1],
                          [&] { return same(ids[0].data(), ids[1].data(), n); }});
}

bench_row overflow(harness &bench, const layout &at, u64 capacity) {
    const u64 n = at.count;
    const buffer<u64> keys(n);
    const buffer<u32> ids(n), expected(n);
    const auto small = new_set(bench, capacity), roomy = new_set(bench, n);
    fill_keys(keys);
    const u32 *given = ids.data();
    const auto is_refused = [=] __device__(u64 i) { return given[i] == ~0U; };
    return bench.measure({12.0 * n,
                          "enough room",
                          {[&] { insert(small.get(), keys.span(), ids.span()); }},
                          {[&] { insert(roomy.get(), keys.span(), expected.span()); },
                           [&] { must(gpucoll_hashset_clear(roomy.get())); }},
                          [&] { return for_all(n, is_refused) && !keys_held(small.get()); },
                          0,
                          GPUCOLL_ERROR_OVERFLOW});
}

bench_row keys_of_ids(harness &bench, const layout &at) {
    const u64 n = at.count;
    const buffer<u64> keys(n), out(n), expected(n);
    const buffer<u8> held(n), expected_held(n);
    const index_array ids = keys_below(at, n);
    const auto set = new_set(bench, n);
    fill_keys(keys);
    insert(set.get(), keys.span());
    const auto gather = [n, id = ids.data(), key = keys.data(), to = expected.data(),
                         flag = expected_held.data()] __device__(u64 i) {
        to[i] = id[i] < n ? key[id[i]] : 0;
        flag[i] = id[i] < n;
    };
    return bench.measure(
        {21.0 * n,
         "plain kernel",
         {[&] {
             must(gpucoll_hashset_keys_batch(set.get(), ids.span(), out.span(), held.span()));
         }},
         {[&] { per_thread(n, gather); }},
         [&] {
             return same(out.data(), expected.data(), n) &&
                    same(held.data(), expected_held.data(), n);
         }});
}

bench_row assign(harness &bench, const layout &at) {
    const u64 n = at.count;
    const buffer<u64> keys(n);
    const buffer<u32> ids(n);
    const auto set = new_set(bench, n);
    fill_keys(keys);
    const auto maps = cuco_maps(keys.data(), n, n, nullptr);
    const auto builds = [](const peer_map &map) {
        return map.insert ? side{[&] { map.clear(), map.insert(); }} : side{};
    };
    const auto correct = [&] {
        must(gpucoll_hashset_find_batch(set.get(), keys.span(), ids.span()));
        return count_up(ids);
    };
    return bench.measure(
        {8.0 * n,
         has_cuco() ? "cuCollections" : "copy",
         {[&] { must(gpucoll_hashset_assign(set.get(), keys.span(), GPUCOLL_NONE)); }},
         builds(maps[0]),
         correct,
         0,
         GPUCOLL_OK,
         builds(maps[1])});
}

// By the host's clock, right after an insert was queued.
bench_row destroy(harness &bench, const layout &at) {
    const buffer<u64> keys(at.count);
    fill_keys(keys);
    std::vector<double> times;
    for (int run = 0; run < 11; run++) {
        auto set = new_set(bench, at.count);
        const other_work others({1, 1, 1, 32, 20});
        insert(set.get(), keys.span());
        const auto start = std::chrono::steady_clock::now();
        set.reset();
        const auto end = std::chrono::steady_clock::now();
        times.push_back(std::chrono::duration<double, std::micro>(end - start).count());
    }
    std::sort(times.begin(), times.end());
    bench_row result = {};
    result.bytes = 48.0 * at.count;
    result.us = times[times.size() / 2];
    result.peer = "20 us";
    result.peer_us = 20;
    return result;
}

} // namespace

void hash_life_rows(harness &bench) {
    const double scale = has_cuco();
    bench.row("hash erase U64, the oldest quarter", 24, 0.7 * scale, with(erase, true));
    bench.row("hash erase U64, a random quarter", 24, 0.7 * scale, with(erase, false), SIZES);
    bench.row("hash find after 100 turnovers", 22, 0.9, find_after_turnover);
    bench.row("hash insert into free ids", 24, RULE, insert_into_gaps, SIZES);
    bench.row("hash grow to 2^10 distinct", 26, 0.5, with(grow, 10));
    bench.row("hash grow to 2^20 distinct", 26, 0.5, with(grow, 20), PATTERNS);
    bench.row("hash grow to all distinct", 26, 0.5, with(grow, 26), PATTERNS);
    for (const u32 size : {11, 63}) {
        const std::string keys = " keys of " + std::to_string(size) + " bytes, ";
        bench.row("hash find" + keys + "2^18 distinct", 24, 0.6, with(odd_keys, size, 18, true));
        bench.row("hash insert" + keys + "2^18 distinct", 24, 0.6, with(odd_keys, size, 18, false));
        bench.row("hash insert" + keys + "all distinct", 24, 0.6, with(odd_keys, size, 24, false));
    }
    bench.row("hash insert that overflows a capacity of 1", 18, 0.33, with(overflow, 1));
    bench.row("hash insert that overflows a capacity of 100", 18, 0.33, with(overflow, 100));
    bench.row("hash keys of random ids", 26, RULE, keys_of_ids);
    bench.row("hash assign U64", 26, RULE * scale, assign);
    bench.row("hash set destroyed beside a kernel of 20 ms", 20, 1, destroy);
}
