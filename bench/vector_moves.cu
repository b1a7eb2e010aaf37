// Rows for the calls that move whole vectors: assign, pop, set_sizes, and a fixedvec's expand.
#include "peers.cuh"
#include "rows.cuh"

namespace {

// n / 16 vectors of 0 to 32 elements, and where they would lie back to back.
struct short_vectors {
    static constexpr u32 MOST = 32;
    u64 count, total;
    buffer<u32> sizes;
    buffer<u64> starts;

    explicit short_vectors(u64 n) : count(n / 16), sizes(count), starts(count) {
        draw_sizes();
        cub_exclusive_sum(sizes.data(), starts.data(), count);
        total = starts.at(count - 1) + sizes.at(count - 1);
    }
    void draw_sizes() const {
        fill(sizes.data(), count, [] __device__(u64 i) { return u32(random_at(i) % (MOST + 1)); });
    }
};

// In a new array the vectors lie back to back, so the peer scans the sizes and copies the values.
bench_row assign_batch(harness &bench, const layout &at) {
    const short_vectors in(at.count);
    const buffer<u32> values(in.total), their_values(in.total);
    const buffer<u64> their_sizes(in.count);
    fill_random(values);
    const auto owner = own(gpucoll_vecarray_destroy, gpucoll_vecarray_create, bench.ctx,
                           GPUCOLL_U32, in.count, in.total);
    gpucoll_vecarray *array = owner.get();
    const side ours = {[&] {
                           must(gpucoll_vecarray_assign_batch(array, GPUCOLL_NONE, in.sizes.span(),
                                                              values.span()));
                       },
                       [&] { must(gpucoll_vecarray_clear(array)); }};
    const action peer = [&] {
        cub_exclusive_sum(in.sizes.data(), in.starts.data(), in.count);
        widen(their_sizes.data(), in.sizes.data(), in.count);
        copy(their_values.data(), values.data(), in.total);
    };
    return bench.measure({8.0 * in.total + 20.0 * in.count, "CUB", ours, {peer}, [&] {
                              return same(elements<u64>(gpucoll_vecarray_slots(array)),
                                          in.starts.data(), in.count) &&
                                     same(elements<u64>(gpucoll_vecarray_sizes(array)),
                                          their_sizes.data(), in.count) &&
                                     same(elements<u32>(gpucoll_vecarray_arena(array)),
                                          values.data(), in.total);
                          }});
}

u32 *arena_of(gpucoll_fixedvec *vec) {
    return static_cast<u32 *>(gpucoll_fixedvec_arena(vec).data);
}

// Eight threads share a vector of the peer's.
constexpr u32 TEAM = 8;

bench_row expand_fixedvec(harness &bench, const layout &at) {
    const short_vectors in(at.count);
    const auto vec = own(gpucoll_fixedvec_destroy, gpucoll_fixedvec_create, bench.ctx, GPUCOLL_U32,
                         in.count, in.MOST);
    must(gpucoll_fixedvec_set_sizes(vec.get(), in.sizes.span()));
    u32 *arena = arena_of(vec.get());
    fill_bytes(arena, 4 * in.count * in.MOST);
    const buffer<u32> out(in.total), expected(in.total);
    const buffer<u64> count(1);
    const u32 *sizes = in.sizes.data();
    const u64 *starts = in.starts.data();
    u32 *to = expected.data();
    const auto move = [=] __device__(u64 thread) {
        const u64 id = thread / TEAM;
        for (u32 k = thread % TEAM; k < sizes[id]; k += TEAM) {
            to[starts[id] + k] = arena[id * short_vectors::MOST + k];
        }
    };
    const action peer = [&] {
        cub_exclusive_sum(sizes, in.starts.data(), in.count);
        per_thread(in.count * TEAM, move);
    };
    const action ours = [&] {
        must(gpucoll_fixedvec_expand(vec.get(), GPUCOLL_NONE, out.span(), GPUCOLL_NONE,
                                     GPUCOLL_NONE, count.data()));
    };
    return bench.measure({8.0 * (in.total + in.count), "CUB", {ours}, {peer}, [&] {
                              return equal("the count", count.at(0), in.total) &&
                                     same(out.data(), to, in.total);
                          }});
}

bench_row set_sizes(harness &bench, const layout &at) {
    const short_vectors in(at.count);
    const u64 room = in.count * in.MOST;
    const auto vec = own(gpucoll_fixedvec_destroy, gpucoll_fixedvec_create, bench.ctx, GPUCOLL_U32,
                         in.count, in.MOST);
    const buffer<u32> expected(room), their_sizes(in.count);
    copy(arena_of(vec.get()), expected.data(), room);
    const u32 *sizes = in.sizes.data();
    u32 *old = their_sizes.data(), *items = expected.data();
    const auto grow = [=] __device__(u64 thread) {
        const u64 id = thread / TEAM;
        for (u32 k = old[id] + thread % TEAM; k < sizes[id]; k += TEAM) {
            items[id * short_vectors::MOST + k] = 0;
        }
        __syncwarp();
        old[id] = sizes[id];
    };
    const u32 zero = 0;
    const side ours = {[&] { must(gpucoll_fixedvec_set_sizes(vec.get(), in.sizes.span())); },
                       [&] {
                           must(gpucoll_fixedvec_set_sizes(
                               vec.get(), gpucoll_constant(GPUCOLL_U32, &zero, in.count)));
                       }};
    return bench.measure({4.0 * in.total + 20.0 * in.count,
                          "by hand",
                          ours,
                          {[&] { per_thread(in.count * TEAM, grow); }, [&] { their_sizes.zero(); }},
                          [&] {
                              return same(elements<u64>(gpucoll_fixedvec_sizes(vec.get())), sizes,
                                          in.count) &&
                                     same(arena_of(vec.get()), items, room);
                          }});
}

// The peer too reads the size on the GPU, and then shortens the vector.
bench_row pop_batch(harness &bench, const layout &at) {
    const u64 n = at.count;
    const buffer<u32> values(n), out(n), expected(n);
    const buffer<u64> count(1), their_size(1);
    const u32 *items = fill_random(values);
    const auto vec =
        own(gpucoll_fixedvec_destroy, gpucoll_fixedvec_create, bench.ctx, GPUCOLL_U32, 1, n);
    const side ours = {
        [&] { must(gpucoll_fixedvec_pop_batch(vec.get(), 0, out.span(), count.data())); },
        [&] {
            must(gpucoll_fixedvec_clear(vec.get()));
            must(gpucoll_fixedvec_push_batch(vec.get(), GPUCOLL_NONE, values.span(), GPUCOLL_NONE,
                                             GPUCOLL_NONE));
        }};
    u64 *size = their_size.data();
    const auto four = [=] __device__(u64 i) {
        const u32 *last = items + *size - 1 - 4 * i;
        return uint4{last[0], last[-1], last[-2], last[-3]};
    };
    const auto shorten = [=] __device__(u64) { *size -= n; };
    const side peer = {[&] {
                           fill(reinterpret_cast<uint4 *>(expected.data()), n / 4, four);
                           per_thread(1, shorten);
                       },
                       [&] { copy(size, &n, 1); }};
    return bench.measure({8.0 * n, "by hand", ours, peer, [&] {
                              return equal("the count", count.at(0), n) &&
                                     same(out.data(), expected.data(), n);
                          }});
}

} // namespace

void vector_move_rows(harness &bench) {
    bench.row("assign_batch", 26, RULE, assign_batch, SIZES);
    bench.row("fixedvec expand", 26, RULE, expand_fixedvec, SIZES);
    bench.row("set_sizes", 26, RULE, set_sizes, SIZES);
    bench.row("pop_batch", 26, RULE, pop_batch, SIZES);
}
