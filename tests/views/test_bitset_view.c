/* The bitset's view, against its batch calls and a bit-by-bit reference. */
#include "race.h"

static gpucoll_bitset *new_set(uint64_t bits) {
    gpucoll_bitset *set = NULL;
    ck_assert(OK(gpucoll_bitset_create(ctx, bits, &set)));
    views.bits = gpucoll_bitset_get_view(set);
    views.const_bits = gpucoll_bitset_get_const_view(set);
    return set;
}

static void finish(gpucoll_bitset *set) {
    gpucoll_bitset_destroy(set);
    end_views_test();
}

static uint64_t count_of(const gpucoll_bitset *set) {
    uint64_t count = NOTHING;
    OK(gpucoll_bitset_count(set, &count));
    return count;
}

/* Returns the number of bits that were asked for. */
static uint64_t expect_one_winner_per_bit(enum verb verb, uint64_t bits, uint8_t *asked) {
    const uint64_t n = crowd();
    struct view_call *calls = new_calls(n);
    uint64_t *winners = host_memory(bits, sizeof *winners);
    for (uint64_t i = 0; i < n; i++)
        calls[i] = (struct view_call){verb, mix(i) % bits, 0, 0};
    race(calls, n);
    for (uint64_t i = 0; i < n; i++) {
        asked[calls[i].id] = 1;
        winners[calls[i].id] += calls[i].result;
    }
    uint64_t distinct = 0;
    for (uint64_t bit = 0; bit < bits && EXPECT_EQ(winners[bit], asked[bit]); bit++)
        distinct += asked[bit];
    return distinct;
}

START_TEST(each_bit_has_one_winner) {
    const uint64_t sizes[] = {1, 37, crowd()};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        gpucoll_bitset *set = new_set(sizes[k]);
        uint8_t *asked = host_memory(sizes[k], 1);
        const uint64_t distinct = expect_one_winner_per_bit(BITS_SET, sizes[k], asked);
        EXPECT_EQ(count_of(set), distinct);
        ck_assert_mem_eq(download(gpucoll_bitset_flags(set)), asked, sizes[k]);
        expect_one_winner_per_bit(BITS_RESET, sizes[k], asked);
        EXPECT_EQ(count_of(set), 0);
        finish(set);
    }
}
END_TEST

START_TEST(views_see_what_batch_calls_did) {
    enum { BITS = 192 };
    const uint32_t step = 3;
    gpucoll_bitset *set = new_set(BITS);
    OK(gpucoll_bitset_set_batch(set, gpucoll_counting(GPUCOLL_U32, NULL, &step, BITS / step),
                                GPUCOLL_NONE));
    EXPECT_EQ(one_call(BITS_SIZE, 0, 0), BITS);
    EXPECT_EQ(one_call(BITS_CONST_SIZE, 0, 0), BITS);
    struct view_call calls[2 * BITS];
    for (uint64_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = (struct view_call){i % 2 ? BITS_TEST : BITS_CONST_TEST, i / 2, 0, 0};
    race(calls, COUNT_OF(calls));
    for (uint64_t i = 0; i < COUNT_OF(calls); i++)
        EXPECT_EQ(calls[i].result, calls[i].id % step == 0);
    finish(set);
}
END_TEST

START_TEST(bits_out_of_range_are_left_alone) {
    const uint64_t outside[] = {37, 63, 64, (uint64_t)1 << 32, NOTHING};
    const enum verb verbs[] = {BITS_SET, BITS_RESET, BITS_RELEASE, BITS_TEST, BITS_CONST_TEST};
    gpucoll_bitset *set = new_set(37);
    OK(gpucoll_bitset_fill(set, 0, 37, GPUCOLL_FILL_SET));
    for (size_t v = 0; v < COUNT_OF(verbs); v++) {
        for (size_t k = 0; k < COUNT_OF(outside); k++)
            EXPECT_EQ(one_call(verbs[v], outside[k], 0), false);
        EXPECT_EQ(count_of(set), 37);
    }
    EXPECT_EQ(one_call(BITS_CLAIM, 36, 0), NOTHING);
    EXPECT_EQ(((const uint8_t *)download(gpucoll_bitset_bytes(set)))[4], 0x1f);
    finish(set);
}
END_TEST

START_TEST(an_empty_set_and_no_set_find_nothing) {
    gpucoll_bitset *set = new_set(0);
    for (int round = 0; round < 2; round++) {
        for (enum verb verb = BITS_SIZE; verb <= BITS_RELEASE; verb++)
            EXPECT_EQ(one_call(verb, 0, 0), verb == BITS_CLAIM ? NOTHING : 0);
        views.bits = gpucoll_bitset_get_view(NULL);
        views.const_bits = gpucoll_bitset_get_const_view(NULL);
    }
    finish(set);
}
END_TEST

START_TEST(indices_reach_past_32_bits) {
    const uint64_t far = ((uint64_t)1 << 32) + 31;
    if (small_sizes)
        return;
    gpucoll_bitset *set = new_set(far + 2);
    EXPECT_EQ(one_call(BITS_SET, far, 0), true);
    EXPECT_EQ(one_call(BITS_TEST, 31, 0), false);
    EXPECT_EQ(one_call(BITS_FIND_NEAR, far - 9, 1), FOUND + far);
    EXPECT_EQ(one_call(BITS_CLAIM, far + 1, 0), far + 1);
    EXPECT_EQ(one_call(BITS_CLAIM, far + 1, 0), 0);
    EXPECT_EQ(count_of(set), 3);
    finish(set);
}
END_TEST

static uint64_t find_near_by_bits(const uint8_t *flags, uint64_t size, uint64_t hint,
                                  uint64_t how) {
    const bool backward_in_word = how & 2;
    const uint64_t from = hint % size;
    for (uint64_t k = 0; k < 32; k++) {
        uint64_t bit = from / 32 * 32 + (backward_in_word ? from + 32 - k : from + k) % 32;
        if (bit < size && flags[bit] == (how & 1))
            return FOUND + bit;
    }
    const uint64_t words = (size + 31) / 32;
    const uint64_t first = (from / 32 + (how & 4 ? words - 1 : 1)) % words * 32;
    const uint64_t last = first + 31 < size ? first + 31 : size - 1;
    return backward_in_word ? last : first;
}

static void expect_find_near(uint64_t size, unsigned set_in_16) {
    gpucoll_bitset *set = new_set(size);
    uint8_t *flags = host_memory(size, 1);
    for (uint64_t i = 0; i < size; i++)
        flags[i] = mix(i + size) % 16 < set_in_16;
    OK(gpucoll_bitset_assign(set, gpucoll_array(GPUCOLL_U8, flags, size)));
    /* Every hint in the set, some just past its end, and the largest, in all eight ways. */
    const uint64_t n = (size + 70) * 8;
    struct view_call *calls = new_calls(n);
    for (uint64_t i = 0; i < n; i++)
        calls[i] = (struct view_call){BITS_FIND_NEAR, i / 8 - 1, i % 8, 0};
    race(calls, n);
    for (uint64_t i = 0; i < n; i++) {
        clear_notes();
        note("size %" PRIu64 ", hint %" PRIu64 ", way %" PRIu64, size, calls[i].id, calls[i].arg);
        if (!EXPECT_EQ(calls[i].result, find_near_by_bits(flags, size, calls[i].id, calls[i].arg)))
            break;
    }
    finish(set);
}

START_TEST(find_near_matches_a_search_by_bits) {
    const uint64_t sizes[] = {1, 31, 32, 33, 64, 95, 333};
    const unsigned densities[] = {0, 1, 8, 15, 16};
    for (size_t s = 0; s < COUNT_OF(sizes); s++)
        for (size_t d = 0; d < COUNT_OF(densities); d++)
            expect_find_near(sizes[s], densities[d]);
}
END_TEST

START_TEST(max_hint_steps_cover_the_set) {
    gpucoll_bitset *set = new_set(129);
    EXPECT_EQ(one_call(BITS_MAX_HINT, 0, 0), 5);
    one_call(BITS_SET, 63, 0);
    /* From the word beside the bit's, away from it. */
    const uint64_t hints[] = {64, 31};
    const uint64_t ways[] = {1, 7};
    for (size_t k = 0; k < COUNT_OF(hints); k++) {
        uint64_t hint = hints[k];
        uint64_t steps = 0;
        for (; hint < FOUND && steps < 9; steps++)
            hint = one_call(BITS_FIND_NEAR, hint, ways[k]);
        EXPECT_EQ(steps, 5);
        EXPECT_EQ(hint, FOUND + 63);
    }
    finish(set);
}
END_TEST

START_TEST(claims_share_out_every_clear_bit_once) {
    enum { BITS = 1003, TAKEN = 100 };
    const uint64_t n = crowd();
    gpucoll_bitset *set = new_set(BITS);
    OK(gpucoll_bitset_fill(set, 0, TAKEN, GPUCOLL_FILL_SET));
    struct view_call *calls = new_calls(n);
    for (uint64_t i = 0; i < n; i++)
        calls[i] = (struct view_call){BITS_CLAIM, i % 2 ? mix(i) : 0, 0, 0};
    race(calls, n);
    uint64_t owners[BITS] = {0};
    for (uint64_t i = 0; i < n; i++)
        if (calls[i].result != NOTHING && EXPECT(calls[i].result < BITS))
            owners[calls[i].result]++;
    for (uint64_t bit = 0; bit < BITS; bit++)
        EXPECT_EQ(owners[bit], bit >= TAKEN);
    EXPECT_EQ(count_of(set), BITS);
    EXPECT_EQ(one_call(BITS_RELEASE, 31, 0), true);
    EXPECT_EQ(one_call(BITS_RELEASE, 31, 0), false);
    EXPECT_EQ(one_call(BITS_CLAIM, 32, 0), 31);
    finish(set);
}
END_TEST

/* The counts are plain memory, so one is lost unless claim and release order them. */
START_TEST(a_claimed_slot_is_private) {
    enum { SLOTS = 45 };
    const uint64_t n = crowd();
    gpucoll_bitset *set = new_set(SLOTS);
    gpucoll_span counts = use_bytes(GPUCOLL_U64, NULL, SLOTS);
    struct view_call *calls = new_calls(n);
    for (uint64_t i = 0; i < n; i++)
        calls[i] = (struct view_call){BITS_COUNT_IN_SLOT, mix(i), 0, 0};
    race(calls, n);
    uint64_t claims[SLOTS] = {0};
    for (uint64_t i = 0; i < n; i++)
        if (calls[i].result < SLOTS)
            claims[calls[i].result]++;
    const uint64_t *counted = download(counts);
    for (uint64_t slot = 0; slot < SLOTS; slot++) {
        EXPECT(claims[slot] > 0);
        EXPECT_EQ(counted[slot], claims[slot]);
    }
    EXPECT_EQ(count_of(set), 0);
    finish(set);
}
END_TEST

SUITE(EACH_BACKEND, each_bit_has_one_winner, views_see_what_batch_calls_did,
      bits_out_of_range_are_left_alone, an_empty_set_and_no_set_find_nothing,
      indices_reach_past_32_bits, find_near_matches_a_search_by_bits, max_hint_steps_cover_the_set,
      claims_share_out_every_clear_bit_once, a_claimed_slot_is_private)
