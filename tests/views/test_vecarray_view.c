/* The vecarray's view, under contention and in turns with its batch calls. */
#include "race.h"

#define EXPECT_ARRAY_USAGE(...) EXPECT_USAGE(gpucoll_vecarray_usage, __VA_ARGS__)

static gpucoll_vecarray *new_vecarray(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    gpucoll_vecarray *array = NULL;
    ck_assert(OK(gpucoll_vecarray_create(ctx, type, vectors, capacity, &array)));
    views.array = gpucoll_vecarray_get_view(array);
    return array;
}

static void finish(gpucoll_vecarray *array) {
    gpucoll_vecarray_destroy(array);
    end_views_test();
}

static gpucoll_status alloc_in_batch(gpucoll_vecarray *array, uint64_t id, uint64_t size) {
    return gpucoll_vecarray_alloc_batch(array, gpucoll_array(GPUCOLL_U64, &id, 1),
                                        gpucoll_array(GPUCOLL_U64, &size, 1), GPUCOLL_NONE);
}

/* The vectors hold their own ids, and `used` elements in all, so none overlaps another. */
static void expect_filled(const gpucoll_vecarray *array, const struct view_call *calls, uint64_t n,
                          uint64_t used) {
    const uint64_t *slots = download(gpucoll_vecarray_slots(array));
    const uint64_t *sizes = download(gpucoll_vecarray_sizes(array));
    const uint32_t *arena = download(gpucoll_slice(gpucoll_vecarray_arena(array), 0, used));
    const unsigned before = failures();
    for (uint64_t i = 0; i < n && failures() == before; i++) {
        const uint64_t id = calls[i].id;
        if (calls[i].result == NOTHING) {
            EXPECT_EQ(sizes[id], 0);
            EXPECT(slots[id] <= views.array.capacity);
        } else if (EXPECT_EQ(slots[id], calls[i].result) && EXPECT_EQ(sizes[id], calls[i].arg) &&
                   EXPECT(slots[id] + sizes[id] <= used)) {
            for (uint64_t k = 0; k < sizes[id]; k++)
                EXPECT_EQ(arena[slots[id] + k], id);
        }
    }
}

START_TEST(a_crowd_overflows_grows_and_retries) {
    const uint64_t n = crowd();
    struct view_call *calls = new_calls(n);
    uint64_t demand = 0;
    for (uint64_t i = 0; i < n; i++) {
        calls[i] = (struct view_call){ARRAY_ALLOC_AND_FILL, i, mix(i) % 7, 0};
        demand += calls[i].arg;
    }
    gpucoll_vecarray *array = new_vecarray(GPUCOLL_U32, n, demand / 2);
    race(calls, n);

    struct view_call *retries = new_calls(n);
    uint64_t refused = 0;
    uint64_t used = 0;
    for (uint64_t i = 0; i < n; i++) {
        if (calls[i].result == NOTHING)
            retries[refused++] = calls[i];
        else
            used += calls[i].arg;
    }
    ck_assert_uint_le(used, demand / 2);
    EXPECT(used + 6 > demand / 2);
    EXPECT_ARRAY_USAGE(array, used, demand, refused);
    expect_filled(array, calls, n, used);

    OK(gpucoll_vecarray_resize(array, n, demand));
    views.array = gpucoll_vecarray_get_view(array);
    race(retries, refused);
    for (uint64_t i = 0; i < refused; i++)
        calls[retries[i].id] = retries[i];
    EXPECT_ARRAY_USAGE(array, demand, demand, 0);
    expect_filled(array, calls, n, demand);
    finish(array);
}
END_TEST

/* On a GPU the lanes that allocate together are then an arbitrary part of their warp. */
START_TEST(scattered_threads_allocate) {
    const uint64_t n = 5000;
    struct view_call *calls = new_calls(n);
    uint64_t valid = 0;
    uint64_t demand = 0;
    for (uint64_t i = 0; i < n; i++) {
        const bool takes_part = mix(i) % 8 <= i / 64 % 8;
        calls[i] = (struct view_call){ARRAY_ALLOC_AND_FILL, takes_part ? i : n + i, i % 5, 0};
        demand += takes_part ? calls[i].arg : 0;
    }
    gpucoll_vecarray *array = new_vecarray(GPUCOLL_U32, n, demand);
    race(calls, n);
    for (uint64_t i = 0; i < n; i++)
        if (EXPECT_EQ(calls[i].result == NOTHING, calls[i].id >= n) && calls[i].id < n)
            calls[valid++] = calls[i];
    EXPECT_ARRAY_USAGE(array, demand, demand, 0);
    expect_filled(array, calls, valid, demand);
    finish(array);
}
END_TEST

START_TEST(an_exact_fit_succeeds) {
    gpucoll_vecarray *array = new_vecarray(GPUCOLL_RECORD(3), 5, 10);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 0, 4), 0);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 1, 6), 4);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 2, 0), 10);
    EXPECT_EQ(one_call(ARRAY_DATA, 2, 0), 10);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 3, 1), NOTHING);
    EXPECT_ARRAY_USAGE(array, 10, 11, 1);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 4, 0), NOTHING);
    EXPECT_ARRAY_USAGE(array, 10, 11, 2);
    EXPECT_EQ(one_call(ARRAY_DATA, 1, 0), 4);
    EXPECT_EQ(one_call(ARRAY_SLOT, 1, 0), 4);
    EXPECT_EQ(one_call(ARRAY_SIZE, 1, 0), 6);
    EXPECT_EQ(one_call(ARRAY_DATA, 3, 0), NOTHING);
    EXPECT_EQ(one_call(ARRAY_SIZE, 3, 0), 0);
    OK(gpucoll_context_sync(ctx));
    finish(array);
}
END_TEST

START_TEST(sums_of_sizes_never_wrap) {
    const uint64_t n = crowd();
    gpucoll_vecarray *array = new_vecarray(GPUCOLL_U8, n + 1, 10);
    EXPECT_EQ(one_call(ARRAY_ALLOC, n, 4), 0);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 0, 4294967294U), NOTHING);
    EXPECT_ARRAY_USAGE(array, 4, 4294967298U, 1);
    struct view_call *calls = new_calls(n);
    for (uint64_t i = 0; i < n; i++)
        calls[i] = (struct view_call){ARRAY_ALLOC, i, NOTHING - i % 9, 0};
    race(calls, n);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 0, 1), NOTHING);
    EXPECT_ARRAY_USAGE(array, 4, UINT64_MAX, n + 2);
    finish(array);
}
END_TEST

START_TEST(views_and_batches_take_turns) {
    gpucoll_vecarray *array = new_vecarray(GPUCOLL_U32, 6, 10);
    OK(alloc_in_batch(array, 0, 3));
    EXPECT_EQ(one_call(ARRAY_ALLOC, 1, 2), 3);
    OK(alloc_in_batch(array, 2, 1));
    EXPECT_EQ(one_call(ARRAY_DATA, 2, 0), 5);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 3, 5), NOTHING);
    EXPECT_STATUS(alloc_in_batch(array, 4, 1), GPUCOLL_ERROR_OVERFLOW);
    EXPECT_EQ(one_call(ARRAY_DATA, 4, 0), NOTHING);
    EXPECT_ARRAY_USAGE(array, 6, 12, 2);

    OK(gpucoll_vecarray_clear(array));
    EXPECT_EQ(one_call(ARRAY_ALLOC_AND_FILL, 5, 2), 0);
    EXPECT_EQ(one_call(ARRAY_ALLOC_AND_FILL, 2, 1), 2);
    EXPECT_STATUS(alloc_in_batch(array, 0, 8), GPUCOLL_ERROR_OVERFLOW);
    EXPECT_EQ(one_call(ARRAY_ALLOC, 1, 1), NOTHING);
    EXPECT_ARRAY_USAGE(array, 3, 12, 2);
    const uint32_t want[] = {2, 5, 5};
    uint32_t got[] = {0, 0, 0};
    OK(gpucoll_vecarray_expand(array, GPUCOLL_NONE, gpucoll_array(GPUCOLL_U32, got, 3),
                               GPUCOLL_NONE, GPUCOLL_NONE, NULL));
    for (size_t i = 0; i < COUNT_OF(want); i++)
        EXPECT_EQ(got[i], want[i]);
    finish(array);
}
END_TEST

START_TEST(a_vector_that_group_refused_has_no_data) {
    const uint32_t keys[] = {1, 0, 1, 1, 2};
    const gpucoll_span span = gpucoll_array(GPUCOLL_U32, keys, COUNT_OF(keys));
    gpucoll_vecarray *array = new_vecarray(GPUCOLL_U32, 3, 3);
    EXPECT_STATUS(gpucoll_vecarray_group(array, span, span), GPUCOLL_ERROR_OVERFLOW);
    EXPECT_EQ(one_call(ARRAY_DATA, 0, 0), 0);
    EXPECT_EQ(one_call(ARRAY_DATA, 1, 0), NOTHING);
    EXPECT_EQ(one_call(ARRAY_DATA, 2, 0), NOTHING);
    finish(array);
}
END_TEST

static void expect_no_vector(uint64_t id) {
    EXPECT_EQ(one_call(ARRAY_ALLOC, id, 1), NOTHING);
    EXPECT_EQ(one_call(ARRAY_DATA, id, 0), NOTHING);
    EXPECT_EQ(one_call(ARRAY_SLOT, id, 0), NOTHING);
    EXPECT_EQ(one_call(ARRAY_SIZE, id, 0), 0);
}

START_TEST(a_bad_id_takes_no_room) {
    gpucoll_vecarray *array = new_vecarray(GPUCOLL_U32, 3, 10);
    expect_no_vector(3);
    expect_no_vector((uint64_t)1 << 32);
    expect_no_vector(NOTHING);
    EXPECT_ARRAY_USAGE(array, 0, 0, 0);
    views.array = gpucoll_vecarray_get_view(NULL);
    expect_no_vector(0);
    finish(array);
}
END_TEST

SUITE(EACH_BACKEND, a_crowd_overflows_grows_and_retries, scattered_threads_allocate,
      an_exact_fit_succeeds, sums_of_sizes_never_wrap, views_and_batches_take_turns,
      a_vector_that_group_refused_has_no_data, a_bad_id_takes_no_room)
