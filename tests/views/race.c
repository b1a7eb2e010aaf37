#include "race.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 8, MOST_BLOCKS = 256 };

struct views views;

static void *blocks[MOST_BLOCKS];
static size_t block_count;
static gpucoll_span bytes;

uint64_t crowd(void) {
    return small_sizes ? 20011 : 1048583;
}

uint64_t mix(uint64_t i) {
    i = (i + 1) * 0x9e3779b97f4a7c15U;
    i = (i ^ i >> 29) * 0xd6e8feb86659fd93U;
    return i ^ i >> 32;
}

void end_views_test(void) {
    while (block_count > 0)
        free(blocks[--block_count]);
    gpucoll_array_destroy(bytes);
    bytes = GPUCOLL_NONE;
    views = (struct views){0};
}

void *host_memory(uint64_t count, size_t size) {
    ck_assert_uint_lt(block_count, MOST_BLOCKS);
    blocks[block_count] = calloc(count + 1, size);
    ck_assert_ptr_nonnull(blocks[block_count]);
    return blocks[block_count++];
}

struct view_call *new_calls(uint64_t count) {
    return host_memory(count, sizeof(struct view_call));
}

gpucoll_span use_bytes(gpucoll_type type, const void *elements, uint64_t count) {
    gpucoll_array_destroy(bytes);
    ck_assert(OK(gpucoll_array_create(ctx, type, count, &bytes)));
    if (elements)
        OK(gpucoll_copy(ctx, gpucoll_array(type, elements, count), bytes));
    views.bytes = bytes.data;
    return bytes;
}

void *download(gpucoll_span span) {
    void *elements = host_memory(span.count, gpucoll_type_size(span.type));
    OK(gpucoll_copy(ctx, span, gpucoll_array(span.type, elements, span.count)));
    return elements;
}

struct share {
    struct view_call *calls;
    uint64_t first, count;
    pthread_barrier_t *start;
};

static void *perform_share(void *argument) {
    const struct share *share = argument;
    pthread_barrier_wait(share->start);
    for (uint64_t i = share->first; i < share->count; i += THREADS)
        share->calls[i].result = perform(views, share->calls[i]);
    return NULL;
}

static void race_in_threads(struct view_call *calls, uint64_t count) {
    const unsigned threads = count < THREADS ? (unsigned)count : THREADS;
    pthread_t ids[THREADS];
    struct share shares[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, threads);
    for (unsigned t = 0; t < threads; t++) {
        shares[t] = (struct share){calls, t, count, &start};
        ck_assert_int_eq(pthread_create(&ids[t], NULL, perform_share, &shares[t]), 0);
    }
    for (unsigned t = 0; t < threads; t++)
        pthread_join(ids[t], NULL);
    pthread_barrier_destroy(&start);
}

#ifdef VIEWS_HAVE_KERNEL
static void race_in_kernel(struct view_call *calls, uint64_t count) {
    gpucoll_span here = gpucoll_array(GPUCOLL_U64, calls, count * sizeof *calls / sizeof(uint64_t));
    gpucoll_span there;
    ck_assert(OK(gpucoll_array_create(ctx, here.type, here.count, &there)));
    OK(gpucoll_copy(ctx, here, there));
    launch_calls(views, there.data, count);
    const char *error = kernel_error();
    ck_assert_msg(!error, "the kernel failed: %s", error);
    OK(gpucoll_copy(ctx, there, here));
    gpucoll_array_destroy(there);
}
#endif

void race(struct view_call *calls, uint64_t count) {
#ifdef VIEWS_HAVE_KERNEL
    if (place != ON_CPU) {
        race_in_kernel(calls, count);
        return;
    }
#endif
    ck_assert_msg(place == ON_CPU, "this program has no kernel");
    race_in_threads(calls, count);
}

uint64_t one_call(enum verb verb, uint64_t id, uint64_t arg) {
    struct view_call call = {verb, id, arg, 0};
    race(&call, 1);
    return call.result;
}
