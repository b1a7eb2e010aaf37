/* The fixedvec's view, under contention and in turns with its batch calls. */
#include "race.h"

#include <string.h>

#define EXPECT_VEC_USAGE(...) EXPECT_USAGE(gpucoll_fixedvec_usage, __VA_ARGS__)

static gpucoll_fixedvec *new_fixedvec(gpucoll_type type, uint64_t vectors, uint64_t capacity) {
    gpucoll_fixedvec *vec = NULL;
    ck_assert(OK(gpucoll_fixedvec_create(ctx, type, vectors, capacity, &vec)));
    views.vec = gpucoll_fixedvec_get_view(vec);
    return vec;
}

static void finish(gpucoll_fixedvec *vec) {
    gpucoll_fixedvec_destroy(vec);
    end_views_test();
}

/* Makes `views.bytes` the U32s from 0 up. */
static gpucoll_span use_numbers(uint64_t count) {
    gpucoll_span numbers = use_bytes(GPUCOLL_U32, NULL, count);
    OK(gpucoll_copy(ctx, gpucoll_counting(GPUCOLL_U32, NULL, NULL, count), numbers));
    return numbers;
}

static uint64_t number(uint64_t value) {
    return value * sizeof(uint32_t);
}

static void expect_items(const gpucoll_fixedvec *vec, uint64_t id, const uint32_t *want,
                         uint64_t count) {
    EXPECT_EQ(((const uint64_t *)download(gpucoll_fixedvec_sizes(vec)))[id], count);
    const uint32_t *got = download(gpucoll_fixedvec_items(vec, id));
    for (uint64_t i = 0; i < count; i++)
        EXPECT_EQ(got[i], want[i]);
}

/* Every eighth call reads a size, and the others push their own number. */
static void expect_crowd_of_pushes(uint64_t vectors, uint64_t capacity) {
    const uint64_t n = crowd();
    clear_notes();
    note("%" PRIu64 " vectors of %" PRIu64, vectors, capacity);
    gpucoll_fixedvec *vec = new_fixedvec(GPUCOLL_U32, vectors, capacity);
    use_numbers(n);
    struct view_call *calls = new_calls(n);
    for (uint64_t i = 0; i < n; i++)
        calls[i] =
            (struct view_call){mix(~i) % 8 ? VEC_PUSH : VEC_SIZE, mix(i) % vectors, number(i), 0};
    race(calls, n);

    const uint64_t *sizes = download(gpucoll_fixedvec_sizes(vec));
    uint32_t *held = host_memory(n, sizeof *held);
    uint64_t *offsets = host_memory(vectors + 1, sizeof *offsets);
    OK(gpucoll_fixedvec_expand(vec, GPUCOLL_NONE, gpucoll_array(GPUCOLL_U32, held, n), GPUCOLL_NONE,
                               gpucoll_array(GPUCOLL_U64, offsets, vectors + 1), NULL));
    uint64_t *pushes = host_memory(vectors, sizeof *pushes);
    uint64_t used = 0;
    uint64_t refused = 0;
    uint64_t demand = 0;
    const unsigned before = failures();
    for (uint64_t i = 0; i < n && failures() == before; i++) {
        const struct view_call call = calls[i];
        if (call.verb == VEC_SIZE) {
            EXPECT(call.result <= capacity);
            continue;
        }
        demand = ++pushes[call.id] > demand ? pushes[call.id] : demand;
        refused += call.result == NOTHING;
        if (call.result != NOTHING && EXPECT(call.result < sizes[call.id]))
            used += EXPECT_EQ(held[offsets[call.id] + call.result], i);
    }
    for (uint64_t id = 0; id < vectors && failures() == before; id++)
        EXPECT_EQ(sizes[id], pushes[id] < capacity ? pushes[id] : capacity);
    EXPECT_VEC_USAGE(vec, used, demand, refused);
    finish(vec);
}

START_TEST(no_push_is_lost_or_doubled) {
    expect_crowd_of_pushes(1, crowd());
    expect_crowd_of_pushes(1, crowd() / 2);
    expect_crowd_of_pushes(1, 5);
    expect_crowd_of_pushes(3, 0);
    expect_crowd_of_pushes(crowd() / 4, 4);
}
END_TEST

/* Pushes one record from, and pops it to, each place that is `shift` bytes past an aligned one. */
static void expect_record_moves(uint32_t size, uint64_t shift) {
    enum { HALF = 160 };
    clear_notes();
    note("records of %u bytes, shifted by %" PRIu64, size, shift);
    uint8_t bytes[2 * HALF];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = i < HALF ? (uint8_t)(i + 1) : 0xee;
    gpucoll_span span = use_bytes(GPUCOLL_U8, bytes, sizeof bytes);
    gpucoll_fixedvec *vec = new_fixedvec(GPUCOLL_RECORD(size), 2, 3);
    EXPECT_EQ(one_call(VEC_RESIZE, 1, 3), true);
    EXPECT_EQ(one_call(VEC_PUSH_SERIAL, 0, shift), true);
    EXPECT_EQ(one_call(VEC_PUSH, 0, shift + 4), 1);
    EXPECT_EQ(one_call(VEC_PUSH, 0, shift + 8), 2);
    const uint8_t *arena = download(gpucoll_fixedvec_arena(vec));
    for (uint64_t k = 0; k < 3; k++)
        EXPECT_EQ(memcmp(arena + k * size, bytes + shift + 4 * k, size), 0);
    EXPECT_EQ(arena[(size_t)3 * size], 0);
    EXPECT_EQ(one_call(VEC_POP, 0, HALF + shift), true);
    memcpy(bytes + HALF + shift, bytes + shift + 8, size);
    EXPECT_EQ(memcmp(download(span), bytes, sizeof bytes), 0);
    finish(vec);
}

START_TEST(records_move_whole_at_any_alignment) {
    const uint32_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 17, 60, 64, 68, 131, 140};
    for (size_t k = 0; k < COUNT_OF(sizes); k++)
        for (uint64_t shift = 0; shift < 3; shift++)
            expect_record_moves(sizes[k], shift);
}
END_TEST

START_TEST(an_empty_vector_has_no_back) {
    gpucoll_fixedvec *vec = new_fixedvec(GPUCOLL_U32, 2, 2);
    use_numbers(9);
    EXPECT_EQ(one_call(VEC_BACK, 1, 0), NOTHING);
    EXPECT_EQ(one_call(VEC_POP, 1, 0), false);
    EXPECT_EQ(one_call(VEC_EMPTY, 1, 0), true);
    EXPECT_EQ(one_call(VEC_FULL, 1, 0), false);
    EXPECT_EQ(one_call(VEC_DATA, 1, 0), 2);
    EXPECT_EQ(one_call(VEC_CAPACITY, 0, 0), 2);
    EXPECT_VEC_USAGE(vec, 0, 0, 0);
    finish(vec);
}
END_TEST

START_TEST(serial_calls_keep_the_usage) {
    gpucoll_fixedvec *vec = new_fixedvec(GPUCOLL_U32, 2, 3);
    gpucoll_span numbers = use_numbers(9);
    for (uint64_t value = 4; value < 9; value++)
        EXPECT_EQ(one_call(VEC_PUSH_SERIAL, 1, number(value)), value < 7);
    EXPECT_EQ(one_call(VEC_EMPLACE, 1, 0), NOTHING);
    EXPECT_EQ(one_call(VEC_FULL, 1, 0), true);
    EXPECT_EQ(one_call(VEC_EMPTY, 1, 0), false);
    EXPECT_EQ(one_call(VEC_BACK, 1, 0), 5);
    EXPECT_VEC_USAGE(vec, 3, 6, 3);

    EXPECT_EQ(one_call(VEC_POP, 1, 0), true);
    EXPECT_EQ(*(const uint32_t *)download(numbers), 6);
    EXPECT_EQ(one_call(VEC_POP, 1, NOTHING), true);
    EXPECT_VEC_USAGE(vec, 1, 6, 3);

    EXPECT_EQ(one_call(VEC_RESIZE, 1, 2), true);
    EXPECT_EQ(one_call(VEC_RESIZE, 1, 8), false);
    expect_items(vec, 1, (const uint32_t[]){4, 0}, 2);
    EXPECT_VEC_USAGE(vec, 2, 8, 4);

    EXPECT_EQ(one_call(VEC_EMPLACE, 1, 0), 5);
    EXPECT_EQ(one_call(VEC_CLEAR, 1, 0), true);
    EXPECT_VEC_USAGE(vec, 0, 8, 4);
    EXPECT_EQ(one_call(VEC_RESIZE, 0, NOTHING), false);
    EXPECT_VEC_USAGE(vec, 0, UINT64_MAX, 5);
    OK(gpucoll_fixedvec_clear(vec));
    EXPECT_EQ(one_call(VEC_RESIZE, 0, 3), true);
    EXPECT_EQ(one_call(VEC_CLEAR, 0, 0), true);
    EXPECT_VEC_USAGE(vec, 0, 3, 0);
    finish(vec);
}
END_TEST

START_TEST(views_and_batches_take_turns) {
    const uint32_t values[] = {20, 21, 22};
    const gpucoll_span batch = gpucoll_array(GPUCOLL_U32, values, COUNT_OF(values));
    gpucoll_fixedvec *vec = new_fixedvec(GPUCOLL_U32, 1, 5);
    use_numbers(9);
    OK(gpucoll_fixedvec_push_batch(vec, GPUCOLL_NONE, batch, GPUCOLL_NONE, GPUCOLL_NONE));
    EXPECT_EQ(one_call(VEC_PUSH, 0, number(7)), 3);
    EXPECT_STATUS(gpucoll_fixedvec_push_batch(vec, GPUCOLL_NONE, batch, GPUCOLL_NONE, GPUCOLL_NONE),
                  GPUCOLL_ERROR_OVERFLOW);
    EXPECT_EQ(one_call(VEC_PUSH, 0, number(8)), NOTHING);
    EXPECT_EQ(one_call(VEC_SIZE, 0, 0), 5);
    EXPECT_VEC_USAGE(vec, 5, 8, 3);
    OK(gpucoll_context_sync(ctx));

    OK(gpucoll_fixedvec_resize(vec, 1, 8));
    views.vec = gpucoll_fixedvec_get_view(vec);
    EXPECT_EQ(one_call(VEC_PUSH, 0, number(8)), 5);
    expect_items(vec, 0, (const uint32_t[]){20, 21, 22, 7, 20, 8}, 6);
    EXPECT_VEC_USAGE(vec, 6, 6, 0);
    finish(vec);
}
END_TEST

static void expect_no_vector(uint64_t id) {
    const enum verb give_nothing[] = {VEC_PUSH, VEC_EMPLACE, VEC_DATA, VEC_BACK};
    const enum verb give_zero[] = {VEC_SIZE, VEC_PUSH_SERIAL, VEC_POP, VEC_RESIZE, VEC_CLEAR};
    for (size_t k = 0; k < COUNT_OF(give_nothing); k++)
        EXPECT_EQ(one_call(give_nothing[k], id, 0), NOTHING);
    for (size_t k = 0; k < COUNT_OF(give_zero); k++)
        EXPECT_EQ(one_call(give_zero[k], id, 0), 0);
    EXPECT_EQ(one_call(VEC_EMPTY, id, 0), true);
    EXPECT_EQ(one_call(VEC_FULL, id, 0), true);
}

START_TEST(bad_ids_and_null_values_change_nothing) {
    gpucoll_fixedvec *vec = new_fixedvec(GPUCOLL_U32, 3, 2);
    use_numbers(1);
    expect_no_vector(3);
    expect_no_vector((uint64_t)1 << 32);
    expect_no_vector(NOTHING);
    EXPECT_EQ(one_call(VEC_PUSH, 0, NOTHING), NOTHING);
    EXPECT_EQ(one_call(VEC_PUSH_SERIAL, 0, NOTHING), false);
    EXPECT_VEC_USAGE(vec, 0, 0, 0);
    views.vec = gpucoll_fixedvec_get_view(NULL);
    expect_no_vector(0);
    finish(vec);
}
END_TEST

SUITE(EACH_BACKEND, no_push_is_lost_or_doubled, records_move_whole_at_any_alignment,
      an_empty_vector_has_no_back, serial_calls_keep_the_usage, views_and_batches_take_turns,
      bad_ids_and_null_values_change_nothing)
