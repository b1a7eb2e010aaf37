// Rows for vecarray and fixedvec.
#include "flagged.cuh"
#include "rows.cuh"
#include <cmath>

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

    const buffer<u32> pool(1), peer_slots(n), peer_sizes(n);
    const u32 *wanted = requests.data();
    u32 *used = pool.data(), *their_slots = peer_slots.data(), *their_sizes = peer_sizes.data();
    const auto alloc_one = [=] __device__(u64 i) {
        their_slots[i] = atomicAdd(used, wanted[i]);
        their_sizes[i] = wanted[i];
    };
    const side peer = {[&] { per_thread(n, alloc_one); }, [&] { pool.zero(); }};

    const u64 *slots = elements<u64>(gpucoll_vecarray_slots(array));
    const u64 *sizes = elements<u64>(gpucoll_vecarray_sizes(array));
    const auto packed = [=] __device__(u64 i) {
        return sizes[i] == wanted[i] && slots[i] == (i ? slots[i - 1] + wanted[i - 1] : 0);
    };
    return bench.measure({(at.index_bytes() + 16) * n, "per-thread", ours, peer,
                          [&] { return for_all(n, packed); }});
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

    const buffer<u32> peer_size(1), peer_items(n);
    u32 *size = peer_size.data(), *items = peer_items.data();
    const u32 *values = in.values.data();
    const u8 *flags = in.flags.data();
    const auto push_if = [=] __device__(u64 i) {
        if (flags[i]) {
            push_one(size, items, n, values[i]);
        }
    };
    const side peer = {[&] { per_thread(n, push_if); }, [&] { peer_size.zero(); }};

    const auto correct = [&] {
        gpucoll_usage usage;
        must(gpucoll_fixedvec_usage(vec.get(), &usage));
        return in.selected_in(elements<u32>(gpucoll_fixedvec_arena(vec.get())), usage.used);
    };
    return bench.measure({in.bytes(), "per-thread", ours, peer, correct});
}

index_array random_keys(const layout &at, int key_bits, bool zipf) {
    return index_array(at, at.room, [=] __device__(u64 i) {
        return u32(random_at(zipf ? zipf_at(i, key_bits) : i) % (1ULL << key_bits));
    });
}

// The values of a keyed row, and the order in which they belong.
struct keyed_values {
    index_array keys;
    buffer<u32> values;
    sorted_pairs sorted;

    keyed_values(const layout &at, int key_bits, bool zipf)
        : keys(random_keys(at, key_bits, zipf)), values(at.room, at.input_skew),
          sorted(keys.data(), fill_random(values), key_bits, at.count) {}
};

// Each vector has room for twice its even share, so that some overflow.
bench_row push_keyed(harness &bench, const layout &at, int key_bits, bool zipf) {
    const u64 n = at.count, vectors = 1ULL << key_bits, capacity = 2 * n / vectors;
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
    const u32 *items = elements<u32>(gpucoll_fixedvec_arena(vec.get()));
    const u64 *sizes = elements<u64>(gpucoll_fixedvec_sizes(vec.get()));
    const bool overflows =
        sum_of(vectors, [=] __device__(u64 k) { return starts[k + 1] - starts[k] > capacity; });
    const auto first_pushes_kept = [=] __device__(u64 i) {
        const u64 k = i / capacity, place = i % capacity;
        return sizes[k] == min(ull(starts[k + 1] - starts[k]), ull(capacity)) &&
               (place >= sizes[k] || items[i] == sorted[starts[k] + place]);
    };
    return bench.measure({(at.index_bytes() + 8) * n, "per-thread", ours, peer,
                          [&] { return for_all(vectors * capacity, first_pushes_kept); }, 0,
                          overflows ? GPUCOLL_ERROR_OVERFLOW : GPUCOLL_OK});
}

void push_keyed_rows(harness &bench) {
    bench_row mean = {};
    mean.peer = "per-thread";
    mean.us = mean.peer_us = mean.copy_us = mean.bytes = 1;
    mean.floor = 2.5;
    for (const int key_bits : {10, 16, 22}) {
        for (const bool zipf : {false, true}) {
            const std::string name = "push_batch into 2^" + std::to_string(key_bits) +
                                     (zipf ? " vectors, Zipf" : " vectors");
            const unsigned general = key_bits == 16 && !zipf ? GENERAL_INPUT | WIDE : 0;
            const bench_row row =
                bench.row(name, 26, 1, with(push_keyed, key_bits, zipf), GROWTH | general);
            for (const auto figure :
                 {&bench_row::us, &bench_row::peer_us, &bench_row::copy_us, &bench_row::bytes}) {
                mean.*figure *= std::pow(row.*figure, 1.0 / 6);
            }
        }
    }
    bench.print("push_batch, geometric mean of the six", mean);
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
    const action peer = [&] {
        cub_sort_pairs(in.keys.data(), in.values.data(), key_bits, in.sorted.keys.data(),
                       in.sorted.values.data(), n);
    };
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
    bench.row("alloc_batch", 26, 3.5, alloc_batch, GENERAL_INPUT | WIDE);
    bench.row("push_batch 50% into one vector", 28, 8, push_flagged, GENERAL_INPUT);
    push_keyed_rows(bench);
    bench.row("group by 2^16 keys", 26, 0.85, with(group, 16), GENERAL_INPUT | WIDE);
    bench.row("group by 2^22 keys", 26, 0.85, with(group, 22), GROWTH);
    bench.row("expand Zipf lengths", 26, 0.6, with(expand, false),
              GROWTH | ODD_SIZE | ALL_SLICED | WIDE);
    bench.row("expand Zipf lengths, shuffled ids", 26, 0, with(expand, true));
}
