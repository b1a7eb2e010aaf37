// Rows for vecarray and fixedvec.
#include "flagged.cuh"
#include "rows.cuh"

namespace {

bench_row alloc_batch(harness &bench, const layout &at) {
    const u64 n = at.count;
    const index_array requests(at, at.room,
                               [] __device__(u64 i) { return u32(random_at(i) % 32); });
    const auto owner = own(gpucoll_vecarray_destroy, gpucoll_vecarray_create, bench.ctx, GPUCOLL_U8,
                           at.room, 31 * n);
    gpucoll_vecarray *array = owner.get();
    const side ours = {[&] {
                           must(gpucoll_vecarray_alloc_batch(
                               array, GPUCOLL_NONE, at.input(requests.span()), GPUCOLL_NONE));
                       },
                       [&] { must(gpucoll_vecarray_clear(array)); }};

    const buffer<u64> peer_slots(n), peer_sizes(n);
    const u32 *wanted = requests.data();
    const side peer = {[&] {
        cub_exclusive_sum(wanted, peer_slots.data(), n);
        widen(peer_sizes.data(), wanted, n);
    }};

    const u64 *slots = elements<u64>(gpucoll_vecarray_slots(array));
    const u64 *sizes = elements<u64>(gpucoll_vecarray_sizes(array));
    return bench.measure({(at.index_bytes() + 16) * n, "CUB", ours, peer, [&] {
                              return same(slots, peer_slots.data(), n) &&
                                     same(sizes, peer_sizes.data(), n);
                          }});
}

// Uniform ids are a permutation. The peer may mix two requests for one vector, which we may not.
bench_row alloc_by_id(harness &bench, const layout &at) {
    const u64 n = at.count;
    const pattern keys = at.keys;
    const int bits = floor_log2(n);
    const index_array ids(at, n, [=] __device__(u64 i) {
        return keys == pattern::uniform ? shuffled(i, bits) : key_at(keys, i, n, n);
    });
    const index_array requests(at, n, [] __device__(u64 i) { return u32(1 + random_at(~i) % 31); });
    const auto owner =
        own(gpucoll_vecarray_destroy, gpucoll_vecarray_create, bench.ctx, GPUCOLL_U8, n, 31 * n);
    gpucoll_vecarray *array = owner.get();
    const side ours = {
        [&] {
            must(gpucoll_vecarray_alloc_batch(array, ids.span(), requests.span(), GPUCOLL_NONE));
        },
        [&] { must(gpucoll_vecarray_clear(array)); }};

    const buffer<u64> peer_starts(n), peer_slots(n), peer_sizes(n);
    const u32 *id = ids.data(), *wanted = requests.data();
    u64 *starts = peer_starts.data(), *their_slots = peer_slots.data(),
        *their_sizes = peer_sizes.data();
    const auto grant = [=] __device__(u64 i) {
        their_slots[id[i]] = starts[i];
        their_sizes[id[i]] = wanted[i];
    };
    const action peer = [&] {
        cub_exclusive_sum(wanted, starts, n);
        per_thread(n, grant);
    };

    const buffer<u32> request_ends(n);
    cub_inclusive_sum(wanted, request_ends.data(), n);
    const u32 *ends = request_ends.data();
    const u64 *slots = elements<u64>(gpucoll_vecarray_slots(array));
    const u64 *sizes = elements<u64>(gpucoll_vecarray_sizes(array));
    const auto granted = [=] __device__(u64 i) {
        const u32 winner = count_below(ends, n, u32(slots[id[i]] + 1));
        return winner < n && id[winner] == id[i] && starts[winner] == slots[id[i]] &&
               wanted[winner] == sizes[id[i]];
    };
    return bench.measure({24.0 * n, "CUB", ours, {peer}, [&] { return for_all(n, granted); }});
}

// The push that users write by hand.
__device__ void push_one(u32 *size, u32 *items, u64 capacity, const u32 &value) {
    const u32 place = atomicAdd(size, 1);
    if (place < capacity) {
        items[place] = value;
    } else {
        atomicSub(size, 1);
    }
}

side push_into(gpucoll_fixedvec *vec, gpucoll_span ids, gpucoll_span values, gpucoll_span flags) {
    return {[=] { must(gpucoll_fixedvec_push_batch(vec, ids, values, flags, GPUCOLL_NONE)); },
            [=] { must(gpucoll_fixedvec_clear(vec)); }};
}

bench_row push_flagged(harness &bench, const layout &at) {
    const u64 n = at.count;
    const flagged_values in(at, 0.5);
    const auto vec =
        own(gpucoll_fixedvec_destroy, gpucoll_fixedvec_create, bench.ctx, GPUCOLL_U32, 1, n);
    const side ours =
        push_into(vec.get(), GPUCOLL_NONE, at.input(in.values.span()), at.input(in.flags.span()));
    const auto correct = [&] {
        gpucoll_usage usage;
        must(gpucoll_fixedvec_usage(vec.get(), &usage));
        return in.selected_in(elements<u32>(gpucoll_fixedvec_arena(vec.get())), usage.used);
    };
    return bench.measure({in.bytes(), "CUB", ours, {[&] { in.select(); }}, correct});
}

// The values of a keyed row, and the order in which they belong.
struct keyed_values {
    index_array keys;
    buffer<u32> values;
    sorted_pairs sorted;

    keyed_values(const layout &at, int key_bits, bool zipf)
        : keys(keys_below(at, 1ULL << key_bits, zipf)), values(at.room, at.input_skew),
          sorted(keys.data(), fill_random(values), key_bits, at.count) {}
};

// Each vector has room for twice its even share, so that some overflow.
bench_row push_keyed(harness &bench, const layout &at, int key_bits, bool zipf) {
    const u64 n = at.count, vectors = 1ULL << key_bits,
              capacity = std::max<u64>(2 * n / vectors, 1);
    const keyed_values in(at, key_bits, zipf);
    const auto vec = own(gpucoll_fixedvec_destroy, gpucoll_fixedvec_create, bench.ctx, GPUCOLL_U32,
                         vectors, capacity);
    const side ours =
        push_into(vec.get(), at.input(in.keys.span()), at.input(in.values.span()), GPUCOLL_NONE);

    const buffer<u32> peer_sizes(vectors), peer_items(vectors * capacity);
    u32 *their_sizes = peer_sizes.data(), *their_items = peer_items.data();
    const u32 *keys = in.keys.data(), *values = in.values.data();
    const auto push = [=] __device__(u64 i) {
        const u32 key = keys[i];
        push_one(their_sizes + key, their_items + key * capacity, capacity, values[i]);
    };
    const side peer = {[&] { per_thread(n, push); }, [&] { peer_sizes.zero(); }};

    const u32 *starts = in.sorted.starts.data(), *sorted = in.sorted.values.data();
    const u32 *sorted_keys = in.sorted.keys.data();
    const auto place_one = [=] __device__(u64 i) {
        const u32 key = sorted_keys[i], place = u32(i) - starts[key];
        if (place < capacity) {
            their_items[key * capacity + place] = sorted[i];
        }
        if (!place) {
            their_sizes[key] = u32(min(ull(starts[key + 1] - starts[key]), ull(capacity)));
        }
    };
    const action by_sort = [&] {
        in.sorted.sort(keys, values, key_bits);
        per_thread(n, place_one);
    };
    const u32 *items = elements<u32>(gpucoll_fixedvec_arena(vec.get()));
    const u64 *sizes = elements<u64>(gpucoll_fixedvec_sizes(vec.get()));
    const bool overflows =
        sum_of(vectors, [=] __device__(u64 k) { return starts[k + 1] - starts[k] > capacity; });
    const auto first_pushes_kept = [=] __device__(u64 i) {
        const u64 k = i / capacity, place = i % capacity;
        return sizes[k] == min(ull(starts[k + 1] - starts[k]), ull(capacity)) &&
               (place >= sizes[k] || items[i] == sorted[starts[k] + place]);
    };
    // Atomics give up the batch's order, so a short batch is held only to the sort, which keeps it.
    const bool is_short = n < 1 << 20;
    return bench.measure({(at.index_bytes() + 8) * n,
                          is_short ? "sort" : "atomics or sort",
                          ours,
                          is_short ? side{by_sort} : peer,
                          [&] { return for_all(vectors * capacity, first_pushes_kept); },
                          0,
                          overflows ? GPUCOLL_ERROR_OVERFLOW : GPUCOLL_OK,
                          {by_sort}});
}

void push_keyed_rows(harness &bench) {
    for (const int key_bits : {10, 16, 22}) {
        for (const bool zipf : {false, true}) {
            const std::string name = "push_batch into 2^" + std::to_string(key_bits) +
                                     (zipf ? " vectors, Zipf" : " vectors");
            const unsigned general = key_bits == 16 && !zipf ? GENERAL_INPUT | WIDE | PATTERNS : 0;
            const unsigned sizes = key_bits == 10 && !zipf ? SIZES : NO_VARIANTS;
            bench.row(name, 26, RULE, with(push_keyed, key_bits, zipf), GROWTH | general | sizes);
        }
    }
}

bench_row group(harness &bench, const layout &at, int key_bits) {
    const u64 n = at.count, vectors = 1ULL << key_bits;
    const keyed_values in(at, key_bits, false);
    const auto array =
        own(gpucoll_vecarray_destroy, gpucoll_vecarray_create, bench.ctx, GPUCOLL_U32, vectors, n);
    const action ours = [&] {
        must(gpucoll_vecarray_group(array.get(), at.input(in.keys.span()),
                                    at.input(in.values.span())));
    };
    const action peer = [&] { in.sorted.sort(in.keys.data(), in.values.data(), key_bits); };
    const u32 *starts = in.sorted.starts.data();
    const u64 *slots = elements<u64>(gpucoll_vecarray_slots(array.get()));
    const u64 *sizes = elements<u64>(gpucoll_vecarray_sizes(array.get()));
    const auto placed = [=] __device__(u64 k) {
        return slots[k] == starts[k] && slots[k] + sizes[k] == starts[k + 1];
    };
    const auto correct = [&] {
        return for_all(vectors, placed) &&
               same(elements<u32>(gpucoll_vecarray_arena(array.get())), in.sorted.values.data(), n);
    };
    return bench.measure(
        {(at.index_bytes() + 8) * n + 16.0 * vectors, "CUB sort", {ours}, {peer}, correct});
}

// Vectors of 16 elements on average, each asked for once.
bench_row expand(harness &bench, const layout &at, bool shuffle) {
    const u64 n = at.count;
    const int bits = floor_log2(n / 16);
    const u64 vectors = 1ULL << bits;
    const buffer<u32> lengths(vectors), values(n), out(n, at.output_skew);
    fill(lengths.data(), vectors, [=] __device__(u64 i) { return zipf_length(i, bits, n); });
    fill_random(values);
    const auto array =
        own(gpucoll_vecarray_destroy, gpucoll_vecarray_create, bench.ctx, GPUCOLL_U32, vectors, n);
    must(gpucoll_vecarray_assign_batch(array.get(), GPUCOLL_NONE, lengths.span(), values.span()));
    const index_array ids(at, vectors,
                          [=] __device__(u64 i) { return shuffle ? shuffled(i, bits) : u32(i); });
    const buffer<u64> count(1);
    const action ours = [&] {
        must(gpucoll_vecarray_expand(array.get(), ids.span(), out.span(), GPUCOLL_NONE,
                                     GPUCOLL_NONE, count.data()));
    };

    const buffer<u32> source_ends(vectors), result_ends(vectors);
    const u32 *length = lengths.data(), *id = ids.data(), *from = values.data(), *to = out.data();
    u32 *source_end = source_ends.data(), *result_end = result_ends.data();
    fill(result_end, vectors, [=] __device__(u64 i) { return length[id[i]]; });
    cub_inclusive_sum(result_end, result_end, vectors);
    cub_inclusive_sum(length, source_end, vectors);
    const auto copied = [=] __device__(u64 i) {
        const u64 k = count_below(result_end, vectors, i + 1);
        return to[i] == from[source_end[id[k]] - (result_end[k] - i)];
    };
    return bench.measure({8.0 * n + (at.index_bytes() + 16) * vectors, "copy", {ours}, {}, [&] {
                              return equal("the count", count.at(0), n) && for_all(n, copied);
                          }});
}

} // namespace

void vector_rows(harness &bench) {
    bench.row("alloc_batch", 26, RULE, alloc_batch, GENERAL_INPUT | WIDE | SIZES);
    bench.row("alloc_batch by id", 24, RULE, alloc_by_id, SIZES | PATTERNS);
    bench.row("push_batch 50% into one vector", 28, RULE, push_flagged, GENERAL_INPUT | SIZES);
    push_keyed_rows(bench);
    bench.row("group by 2^16 keys", 26, RULE, with(group, 16),
              GENERAL_INPUT | WIDE | SIZES | PATTERNS);
    bench.row("group by 2^22 keys", 26, RULE, with(group, 22), GROWTH);
    bench.row("expand Zipf lengths", 26, 0.6, with(expand, false),
              GROWTH | ODD_SIZE | ALL_SLICED | WIDE);
    bench.row("expand Zipf lengths, shuffled ids", 26, 0, with(expand, true));
}
