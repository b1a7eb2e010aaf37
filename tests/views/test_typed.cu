/* The typed refs and the inline vector: in kernels, and in host code on a CPU context. */
#include "kernel.cuh"

#include <algorithm>
#include <type_traits>

using gpucoll::fixedvec_ref;
using gpucoll::hashset_ref;
using gpucoll::inline_vector;
using gpucoll::vecarray_ref;

struct hit {
    uint32_t id;
    double energy;
};

struct track {
    int charge;
    inline_vector<hit, 3> hits;
};

static_assert(std::is_trivial_v<track> && std::is_standard_layout_v<track>);
static_assert(sizeof(inline_vector<uint32_t, 7>) == 32);
static_assert(std::is_same_v<decltype(fixedvec_ref<const hit>({})[0]), const hit &>);
static_assert(std::is_same_v<decltype(vecarray_ref<const hit>({}, 0)[0]), const hit &>);

/* What a fixedvec_ref and an inline_vector share, on an empty vector of capacity 3. */
template <class Vector> __host__ __device__ int use_vector(Vector &v) {
    hit out = {9, 9};
    REQUIRE(v.empty() && !v.full() && v.capacity() == 3 && v.begin() == v.end());
    REQUIRE(!v.back() && !v.pop_back(&out) && out.id == 9);
    REQUIRE(v.push_back({1, 0.5}) == 0 && v.push_back_serial({2, 1.5}));
    REQUIRE(v.emplace_back(3U, 2.5) == v.data() + 2 && v.full());
    REQUIRE(v.push_back({4, 0}) == -1 && !v.emplace_back() && !v.push_back_serial({5, 0}));
    REQUIRE(v.size() == 3 && v[1].id == 2 && v.back()->energy == 2.5);
    double sum = 0;
    for (const hit &each : v)
        sum += each.id * each.energy;
    REQUIRE(sum == 11);
    REQUIRE(v.pop_back(&out) && out.id == 3 && out.energy == 2.5 && v.pop_back());
    REQUIRE(!v.resize(4) && !v.resize(((uint64_t)1 << 32) + 2) && v.size() == 1);
    REQUIRE(v.resize(2) && v[0].id == 1 && v[1].id == 0 && v[1].energy == 0);
    v.clear();
    REQUIRE(v.empty() && v.push_back({6, 3.5}) == 0);
    return 0;
}

START_TEST(a_fixedvec_ref_is_a_vector) {
    gpucoll_fixedvec *vec = nullptr;
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_RECORD(sizeof(hit)), 2, 3, &vec));
    const gpucoll_fixedvec_view view = gpucoll_fixedvec_get_view(vec);
    expect_holds(1, [=] __host__ __device__(uint64_t) -> int {
        fixedvec_ref<hit> second(view, 1);
        return use_vector(second);
    });
    expect_holds(1, [=] __host__ __device__(uint64_t) -> int {
        const fixedvec_ref<const hit> second(view, 1);
        REQUIRE(second.valid() && second.size() == 1 && second[0].id == 6);
        const fixedvec_ref<hit> missing(view, 2);
        REQUIRE(!missing.valid() && missing.empty() && missing.push_back({}) == -1);
        const fixedvec_ref<uint32_t> mistyped(view, 1);
        REQUIRE(!mistyped.valid() && !mistyped.data() && mistyped.push_back(1) == -1);
        return 0;
    });
    hit got = {};
    OK(gpucoll_copy(ctx, gpucoll_slice(gpucoll_fixedvec_items(vec, 1), 0, 1),
                    gpucoll_array(GPUCOLL_RECORD(sizeof got), &got, 1)));
    EXPECT(got.id == 6 && got.energy == 3.5);
    EXPECT_USAGE(gpucoll_fixedvec_usage, vec, 1, ((uint64_t)1 << 32) + 2, 5);
    gpucoll_fixedvec_destroy(vec);
}
END_TEST

START_TEST(a_vecarray_ref_is_a_vector) {
    gpucoll_vecarray *array = nullptr;
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_I16, 3, 5, &array));
    const gpucoll_vecarray_view view = gpucoll_vecarray_get_view(array);
    expect_holds(1, [=] __host__ __device__(uint64_t) -> int {
        vecarray_ref<int16_t> last(view, 2);
        REQUIRE(last.valid() && last.empty() && last.alloc(3) && last.size() == 3);
        int16_t next = -1;
        for (int16_t &each : last)
            each = next++;
        vecarray_ref<int32_t> mistyped(view, 2);
        REQUIRE(!mistyped.valid() && mistyped.empty() && !mistyped.alloc(1));
        vecarray_ref<int16_t> refused(view, 0);
        REQUIRE(!refused.alloc(3) && !refused.data() && refused.begin() == refused.end());
        const vecarray_ref<const int16_t> again(view, 2);
        REQUIRE(again.size() == 3 && again[0] == -1 && again.end()[-1] == 1);
        return 0;
    });
    int16_t got[3] = {};
    OK(gpucoll_vecarray_expand(array, GPUCOLL_NONE, gpucoll_array(GPUCOLL_I16, got, 3),
                               GPUCOLL_NONE, GPUCOLL_NONE, nullptr));
    EXPECT(got[0] == -1 && got[1] == 0 && got[2] == 1);
    EXPECT_USAGE(gpucoll_vecarray_usage, array, 3, 6, 1);
    gpucoll_vecarray_destroy(array);
}
END_TEST

START_TEST(an_inline_vector_is_a_vector) {
    const buffer<track> tracks(1);
    track *stored = tracks.data();
    expect_holds(1, [] __host__ __device__(uint64_t) -> int {
        track own = {};
        return use_vector(own.hits);
    });
    expect_holds(1, [=] __host__ __device__(uint64_t) -> int { return use_vector(stored->hits); });
    const track copy = tracks.to_host()[0];
    EXPECT(copy.charge == 0 && copy.hits.size() == 1 && copy.hits.back()->id == 6);
}
END_TEST

/* Thread i pushed i, and was told positions[i]. */
template <class Vector>
void expect_pushed(const Vector &vector, const int64_t *positions, uint64_t first, uint64_t count) {
    uint64_t held = 0;
    for (uint64_t i = first; i < first + count; i++)
        if (positions[i] != -1 && EXPECT((uint64_t)positions[i] < vector.size()))
            held += EXPECT_EQ(vector[positions[i]], i);
    EXPECT_EQ(held, std::min<uint64_t>(count, vector.capacity()));
    EXPECT_EQ(vector.size(), held);
}

START_TEST(a_crowd_pushes_into_an_inline_vector) {
    if (place == ON_CPU)
        return;
    const buffer<inline_vector<uint32_t, 1000>> vectors(1);
    auto *vector = vectors.data();
    const auto positions = run<int64_t>(crowd() / 200, 200, [=] __device__(uint64_t i) -> int64_t {
        const int64_t position = vector->push_back((uint32_t)i);
        return vector->size() <= vector->capacity() ? position : -2;
    });
    expect_pushed(vectors.to_host()[0], positions.data(), 0, positions.size());
}
END_TEST

START_TEST(a_block_pushes_into_shared_memory) {
    if (place == ON_CPU)
        return;
    enum { BLOCKS = 5 };
    using small = inline_vector<uint32_t, 50>;
    for (uint32_t threads : {35, 200}) {
        const buffer<small> vectors(BLOCKS);
        small *out = vectors.data();
        const auto positions = run<int64_t>(BLOCKS, threads, [=] __device__(uint64_t i) {
            __shared__ small vector;
            if (threadIdx.x == 0)
                vector.clear();
            __syncthreads();
            const int64_t position = vector.push_back((uint32_t)i);
            __syncthreads();
            if (threadIdx.x == 0)
                for (uint32_t each : vector)
                    out[blockIdx.x].push_back_serial(each);
            return position;
        });
        const std::vector<small> got = vectors.to_host();
        for (uint64_t b = 0; b < BLOCKS; b++)
            expect_pushed(got[b], positions.data(), b * threads, threads);
    }
}
END_TEST

struct cell {
    int16_t at[7];
};

template <class Key> static void check_hashset_ref(Key first, Key second, Key third) {
    gpucoll_hashset *set = nullptr;
    ck_assert(OK(gpucoll_hashset_create(ctx, GPUCOLL_RECORD(sizeof(Key)), 2, &set)));
    const gpucoll_hashset_view view = gpucoll_hashset_get_view(set);
    expect_holds(1, [=] __host__ __device__(uint64_t) {
        const hashset_ref<Key> keys(view);
        const hashset_ref<const Key> reader(view);
        const hashset_ref<uint16_t> other(view);
        bool fresh = false;
        REQUIRE(keys.valid() && keys.empty() && keys.capacity() == 2);
        REQUIRE(keys.insert(first, &fresh) == 0 && fresh);
        REQUIRE(keys.insert(second) == 1 && keys.size() == 2);
        REQUIRE(keys.insert(first, &fresh) == 0 && !fresh);
        REQUIRE(keys.insert(third) == -1 && !reader.contains(third) && reader.find(second) == 1);
        REQUIRE(!other.valid() && other.empty() && other.insert(0) == -1 && !other.contains(0));
        return 0;
    });
    const Key asked[] = {second, third, first};
    int32_t ids[3] = {};
    OK(gpucoll_hashset_find_batch(set, gpucoll_array(GPUCOLL_RECORD(sizeof(Key)), asked, 3),
                                  GPUCOLL_ARRAY(ids, 3)));
    EXPECT(ids[0] == 1 && ids[1] == -1 && ids[2] == 0);
    gpucoll_hashset_destroy(set);
}

START_TEST(a_hashset_ref_numbers_keys) {
    check_hashset_ref<int8_t>(-1, 0, 1);
    check_hashset_ref<uint64_t>(0, UINT64_MAX, 1ULL << 63);
    check_hashset_ref<cell>({{1, 2}}, {}, {{1, 2, 0, 0, 0, 0, 3}});
}
END_TEST

SUITE(EACH_BACKEND, a_hashset_ref_numbers_keys, a_fixedvec_ref_is_a_vector,
      a_vecarray_ref_is_a_vector, an_inline_vector_is_a_vector,
      a_crowd_pushes_into_an_inline_vector, a_block_pushes_into_shared_memory)
