// Rows for view calls in a kernel with one thread for each item, beside the same kernel on raw
// atomics. Where all threads share a counter, the peer's has 32 bits, which makes it the harder
// peer: the compiler then merges the atomics of a warp.
#include "rows.cuh"
#include <gpucoll/device.cuh>

namespace {

constexpr double PARITY = 0.95;
constexpr const char *PEER = "raw atomics";

bench_row set(harness &bench, const layout &at, int log_bits, bool sorted) {
    const u64 n = at.count, bits = u64(1) << log_bits;
    const buffer<u32> indices(n), raw(bits / 32);
    u32 *index = indices.data(), *words = raw.data();
    fill(index, n, [=] __device__(u64 i) { return sorted ? i * bits / n : random_at(i) % bits; });
    const auto owner = own(gpucoll_bitset_destroy, gpucoll_bitset_create, bench.ctx, bits);
    const gpucoll_bitset_view view = gpucoll_bitset_get_view(owner.get());
    const auto by_view = [=] __device__(u64 i) { gpucoll_bitset_view_set(view, index[i]); };
    const auto by_hand = [=] __device__(u64 i) {
        atomicOr(words + index[i] / 32, 1U << index[i] % 32);
    };
    const side ours = {
        [&] { per_thread(n, by_view); },
        [&] { must(gpucoll_bitset_fill(owner.get(), 0, bits, GPUCOLL_FILL_RESET)); }};
    const side peer = {[&] { per_thread(n, by_hand); }, [&] { raw.zero(); }};
    return bench.measure(
        {4.0 * n, PEER, ours, peer, [&] { return same(words, view.words, bits / 32); }});
}

// Each item pushes its own number. Without keys, a random half of them push to one vector.
template <bool Keyed> bench_row push(harness &bench, const layout &at, u64 vectors) {
    using counter = std::conditional_t<Keyed, ull, u32>;
    const u64 n = at.count, capacity = Keyed ? 2 * n / vectors + 32 : n;
    const buffer<u32> keys(n), values(n), raw(vectors * capacity), seen(n);
    const buffer<counter> sizes(vectors);
    u32 *key = keys.data(), *value = values.data(), *rows = raw.data(), *times = seen.data();
    counter *size = sizes.data();
    fill(key, n, [=] __device__(u64 i) { return random_at(i) % (Keyed ? vectors : 2); });
    fill(value, n, [] __device__(u64 i) { return i; });
    const auto owner = own(gpucoll_fixedvec_destroy, gpucoll_fixedvec_create, bench.ctx,
                           GPUCOLL_U32, vectors, capacity);
    const gpucoll_fixedvec_view view = gpucoll_fixedvec_get_view(owner.get());
    const auto by_view = [=] __device__(u64 i) {
        const u32 item = value[i];
        if (Keyed || key[i] == 0) {
            gpucoll_fixedvec_view_push(view, Keyed ? key[i] : 0, &item);
        }
    };
    const auto by_hand = [=] __device__(u64 i) {
        const u32 item = value[i];
        if (Keyed || key[i] == 0) {
            const u64 id = Keyed ? key[i] : 0;
            const counter place = atomicAdd(size + id, 1);
            if (place < capacity) {
                rows[id * capacity + place] = item;
            } else {
                atomicAdd(size + id, ~counter(0));
            }
        }
    };
    // The sizes are the peer's, and each element is held once, by its own vector.
    const auto sound = [=] __device__(u64 place) {
        const u64 id = place / capacity, k = place % capacity;
        const gpucoll::fixedvec_ref<const u32> row(view, id);
        return row.size() == size[id] && (k >= row.size() || (row[k] < n && key[row[k]] == id &&
                                                              atomicAdd(times + row[k], 1) == 0));
    };
    seen.zero();
    const side ours = {[&] { per_thread(n, by_view); },
                       [&] { must(gpucoll_fixedvec_clear(owner.get())); }};
    const side peer = {[&] { per_thread(n, by_hand); }, [&] { sizes.zero(); }};
    return bench.measure({(Keyed ? 12.0 : 10.0) * n, PEER, ours, peer,
                          [&] { return for_all(vectors * capacity, sound); }});
}

// Whether the places from starts[i] to starts[i] + sizes[i] fill those below `total` exactly.
template <class Start> bool tile_exactly(const Start *starts, const u32 *sizes, u64 n, u64 total) {
    const buffer<u32> covers(total);
    u32 *cover = covers.data();
    covers.zero();
    const auto mark = [=] __device__(u64 i) {
        const bool inside = starts[i] <= total && sizes[i] <= total - starts[i];
        for (u32 k = 0; inside && k < sizes[i]; k++) {
            atomicAdd(cover + starts[i] + k, 1);
        }
        return inside;
    };
    return for_all(n, mark) && for_all(total, [=] __device__(u64 i) { return cover[i] == 1; });
}

enum allocator { BY_VIEW, BY_WARP, BY_BLOCK };

bench_row alloc(harness &bench, const layout &at, allocator how) {
    const u64 n = at.count;
    const buffer<u32> requests(n), counter(1), raw_counter(1);
    u32 *size = requests.data(), *cursor = counter.data(), *raw_cursor = raw_counter.data();
    fill(size, n, [] __device__(u64 i) { return random_at(i) % 8; });
    const action rewind = [&] { raw_counter.zero(); };

    if (how != BY_VIEW) {
        const buffer<u32> starts(n), raw_starts(n);
        u32 *start = starts.data(), *raw_start = raw_starts.data();
        const auto by_hand = [=] __device__(u64 i) {
            raw_start[i] = atomicAdd(raw_cursor, size[i]);
        };
        const side peer = {[&] { per_thread(n, by_hand); }, rewind};
        const auto by_warp = [=] __device__(u64 i) {
            start[i] = gpucoll::warp_alloc(cursor, size[i]);
        };
        const auto by_block = [=] __device__(u64 i) {
            start[i] = gpucoll::block_alloc(cursor, size[i]);
        };
        const side ours = {
            [&] { how == BY_WARP ? per_thread(n, by_warp) : per_thread(n, by_block); },
            [&] { counter.zero(); }};
        return bench.measure({8.0 * n, PEER, ours, peer,
                              [&] { return tile_exactly(start, size, n, raw_counter.at(0)); }});
    }
    // The peer writes what a vecarray holds: a slot and a size of 64 bits each.
    const buffer<u64> raw_slots(n), raw_sizes(n);
    u64 *raw_slot = raw_slots.data(), *raw_size = raw_sizes.data();
    const auto by_hand = [=] __device__(u64 i) {
        const u32 wanted = size[i];
        raw_slot[i] = atomicAdd(raw_cursor, wanted);
        raw_size[i] = wanted;
    };
    const side peer = {[&] { per_thread(n, by_hand); }, rewind};
    const auto owner =
        own(gpucoll_vecarray_destroy, gpucoll_vecarray_create, bench.ctx, GPUCOLL_U8, n, 8 * n);
    const gpucoll_vecarray_view view = gpucoll_vecarray_get_view(owner.get());
    const auto by_view = [=] __device__(u64 i) { gpucoll_vecarray_view_alloc(view, i, size[i]); };
    const side ours = {[&] { per_thread(n, by_view); },
                       [&] { must(gpucoll_vecarray_clear(owner.get())); }};
    return bench.measure({20.0 * n, PEER, ours, peer, [&] {
                              return same(view.sizes, size, n) &&
                                     tile_exactly(view.slots, size, n, raw_counter.at(0));
                          }});
}

} // namespace

void view_rows(harness &bench) {
    bench.row("view set, sorted", 26, PARITY, with(set, 27, true));
    bench.row("view set, random in 2^20", 26, PARITY, with(set, 20, false));
    bench.row("view set, random in 2^27", 26, PARITY, with(set, 27, false));
    bench.row("view push, 50%, one vector", 26, PARITY, with(push<false>, 1));
    for (int log_vectors : {10, 16, 22}) {
        bench.row("view push, 2^" + std::to_string(log_vectors) + " vectors", 26, PARITY,
                  with(push<true>, u64(1) << log_vectors));
    }
    bench.row("view alloc", 26, PARITY, with(alloc, BY_VIEW));
    bench.row("view warp_alloc", 26, PARITY, with(alloc, BY_WARP));
    bench.row("view block_alloc", 26, 3, with(alloc, BY_BLOCK));
}
