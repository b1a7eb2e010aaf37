/* A caller's allocator, and allocations that fail. */
#include "trials/trials.h"

#include <stdlib.h>
#include <string.h>

#define NEVER UINT64_MAX

static struct ledger {
    uint64_t blocks, bytes;
    uint64_t until_failure;
    bool failed;
} ledger;

/* The memory is dirty, as a pool's would be. */
static void *allocate(void *user, size_t bytes, void *stream) {
    EXPECT(user == &ledger && stream == gpucoll_context_stream(ctx));
    if (ledger.until_failure != NEVER && ledger.until_failure-- == 0) {
        ledger.failed = true;
        return NULL;
    }
    ledger.blocks++;
    ledger.bytes += bytes;
    void *memory = NULL;
    if (place != ON_CPU) {
        return device_allocate_dirty(bytes, stream);
    }
    return posix_memalign(&memory, 256, bytes) ? NULL : memset(memory, POISON, bytes);
}

static void release(void *user, void *memory, size_t bytes, void *stream) {
    EXPECT(user == &ledger);
    ledger.blocks--;
    ledger.bytes -= bytes;
    if (place == ON_CPU) {
        free(memory);
    } else {
        device_free_in_order(memory, stream);
    }
}

static void use_ledger(void) {
    ledger = (struct ledger){.until_failure = NEVER};
    OK(gpucoll_context_set_allocator(ctx, allocate, release, &ledger));
}

static const struct trial *trial;
static uint64_t failed_calls;

static bool with_each_allocation_failing(unsigned attempts, gpucoll_status *status) {
    static uint64_t bytes_before;
    ledger.until_failure = NEVER;
    if (attempts == 0) {
        bytes_before = ledger.bytes;
    } else if (ledger.failed) {
        failed_calls++;
        note(" (allocation %u failed)", attempts);
        EXPECT_EQ(ledger.bytes, bytes_before);
        check_refusal(__FILE__, __LINE__, current_call(), *status, GPUCOLL_ERROR_OUT_OF_MEMORY,
                      "bytes");
        trial->family->check();
    } else {
        return false;
    }
    ledger.failed = false;
    ledger.until_failure = attempts;
    return true;
}

START_TEST(failed_allocation_changes_nothing) {
    use_ledger();
    failed_calls = 0;
    uint64_t rounds = place == ON_CPU ? 12 : scaled(1, 4, 1);
    for (trial = trials; trial < trials + trial_count && failures() < 8; trial++) {
        for (uint64_t round = 0; round < rounds; round++) {
            uint64_t n = round == 1 ? 70001 : PICK_FROM(3, 100, 3000);
            trial->family->prepare(n);
            around_call = with_each_allocation_failing;
            check_trial(trial, n);
            around_call = NULL;
        }
        trial->family->release();
        start_over();
        note("after %s", trial->name);
        EXPECT_EQ(ledger.blocks, 0);
        EXPECT_EQ(ledger.bytes, 0);
    }
    EXPECT(failed_calls > 10);
}
END_TEST

START_TEST(footprint_is_what_create_asks_for) {
    use_ledger();
    for (int round = 0; round < 20; round++) {
        uint64_t vectors = pick(300), capacity = pick(1000);
        gpucoll_type type = pick_type(capacity);
        gpucoll_vecarray *array = NULL;
        OK(gpucoll_vecarray_create(ctx, type, vectors, capacity, &array));
        EXPECT_EQ(ledger.bytes, gpucoll_vecarray_footprint(type, vectors, capacity));
        gpucoll_vecarray_destroy(array);
    }
}
END_TEST

START_TEST(allocator_comes_before_any_allocation) {
    REFUSED("`alloc` NULL", gpucoll_context_set_allocator(ctx, NULL, release, NULL));
    REFUSED("`release` NULL", gpucoll_context_set_allocator(ctx, allocate, NULL, NULL));
    gpucoll_bitset *set = NULL;
    OK(gpucoll_bitset_create(ctx, 1, &set));
    REFUSED("already", gpucoll_context_set_allocator(ctx, allocate, release, NULL));
    gpucoll_bitset_destroy(set);
}
END_TEST

#define TOO_LARGE(call) FAILS(OUT_OF_MEMORY, "bytes", call)

START_TEST(absurd_sizes_are_refused) {
    gpucoll_span made = GPUCOLL_NONE;
    gpucoll_bitset *set = NULL;
    gpucoll_vecarray *array = NULL;
    gpucoll_fixedvec *vec = NULL;
    gpucoll_hashset *keys = NULL;
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 3, &keys));
    OK(gpucoll_bitset_create(ctx, 5, &set));
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, 2, 3, &array));
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 2, 3, &vec));
    const uint64_t sizes[] = {(uint64_t)1 << 48, ((uint64_t)1 << 62) + 1, (uint64_t)1 << 63,
                              UINT64_MAX};
    for (const uint64_t *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        note(" %#" PRIx64, *size);
        TOO_LARGE(gpucoll_array_create(ctx, GPUCOLL_U32, *size, &made));
        TOO_LARGE(gpucoll_bitset_create(ctx, *size, &set));
        TOO_LARGE(gpucoll_bitset_resize(set, *size));
        TOO_LARGE(gpucoll_vecarray_create(ctx, GPUCOLL_U32, *size, 1, &array));
        TOO_LARGE(gpucoll_vecarray_create(ctx, GPUCOLL_U32, 1, *size, &array));
        TOO_LARGE(gpucoll_vecarray_resize(array, *size, *size));
        TOO_LARGE(gpucoll_fixedvec_create(ctx, GPUCOLL_U32, 1 << 16, *size, &vec));
        TOO_LARGE(gpucoll_fixedvec_resize(vec, *size, 4));
        TOO_LARGE(gpucoll_hashset_resize(keys, *size));
    }
    TOO_LARGE(gpucoll_hashset_create(ctx, GPUCOLL_U8, UINT32_MAX, &keys));
    EXPECT_EQ(gpucoll_hashset_keys(keys).count, 3);
    gpucoll_hashset_destroy(keys);
    TOO_LARGE(gpucoll_vecarray_group(array, gpucoll_counting(GPUCOLL_U64, NULL, NULL, sizes[0]),
                                     gpucoll_counting(GPUCOLL_U32, NULL, NULL, sizes[0])));
    EXPECT_EQ(gpucoll_bitset_size(set), 5);
    EXPECT_EQ(gpucoll_vecarray_arena(array).count, 3);
    EXPECT_EQ(gpucoll_fixedvec_arena(vec).count, 6);
    OK(gpucoll_bitset_resize(set, 500));
    gpucoll_bitset_destroy(set);
    gpucoll_vecarray_destroy(array);
    gpucoll_fixedvec_destroy(vec);
}
END_TEST

SUITE(EACH_BACKEND | 1 << ON_HOST, footprint_is_what_create_asks_for,
      allocator_comes_before_any_allocation, absurd_sizes_are_refused,
      failed_allocation_changes_nothing)
