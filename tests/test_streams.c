/* Queued calls follow the context's stream, and never wait for it. */
#include "trials/trials.h"

#include <semaphore.h>

#include <time.h>

START_TEST(old_cuda_error_fails_no_call) {
    struct array *out = blank(GPUCOLL_U32, 3);
    gpucoll_span in = SPAN(U32, 2, 2, 5);
    EXPECT(cudaSetDevice(99) != cudaSuccess);
    OK(gpucoll_scan(ctx, in, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, out->span,
                    GPUCOLL_NONE));
    EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
    EXPECT_HOLDS(out->span, 2, 4, 9);
}
END_TEST

START_TEST(call_follows_the_callers_stream) {
    void *stream = use_new_stream();
    EXPECT(gpucoll_context_stream(ctx) == stream);
    gpucoll_span late = SPAN(U32, 3, 1, 4, 1), in = SPAN(U32, 0, 0, 0, 0), out = ROOM(U32, 4);
    device_occupy(1, 50, stream);
    device_copy(in.data, late.data, 4 * sizeof(uint32_t), stream);
    OK(gpucoll_scan(ctx, in, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, out, GPUCOLL_NONE));
    CUDA(cudaStreamSynchronize(stream));
    EXPECT_HOLDS(out, 3, 4, 8, 9);
}
END_TEST

static sem_t returned;
static _Atomic bool gave_up;

static void wait_until_returned(void *unused) {
    (void)unused;
    gave_up = sem_timedwait(&returned, &(struct timespec){.tv_sec = time(NULL) + 3}) != 0;
}

static bool behind_a_stalled_stream(unsigned attempts, gpucoll_status *status) {
    (void)status;
    void *stream = gpucoll_context_stream(ctx);
    if (attempts == 0) {
        sem_init(&returned, false, 0);
        CUDA(cudaLaunchHostFunc(stream, wait_until_returned, NULL));
        return true;
    }
    sem_post(&returned);
    CUDA(cudaStreamSynchronize(stream));
    sem_destroy(&returned);
    if (gave_up) {
        FAIL("%.40s waited for its stream", current_call());
    }
    return false;
}

START_TEST(queued_calls_never_wait) {
    if (small_sizes) {
        return; /* Sanitizers wait for some launches. */
    }
    use_new_stream();
    style.repeatable = true;
    for (const struct trial *trial = trials; trial < trials + trial_count && failures() < 3;
         trial++) {
        for (uint64_t n = 7; !(trial->traits & WAITS) && n < 100000; n *= 20) {
            trial->family->prepare(n);
            around_call = behind_a_stalled_stream;
            check_trial(trial, n);
            around_call = NULL;
            trial->family->release();
        }
    }
}
END_TEST

/* One context takes turns between the streams, so its scratch must be safe across them too. There
 * are more of them than it keeps state for. */
START_TEST(scans_share_the_gpu) {
    enum { STREAMS = 11, ROUNDS = 3 };
    int multiprocessors = 0;
    CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    const uint32_t n = (uint32_t)scaled(70001, 10000019, 0);
    gpucoll_span data[STREAMS], sums[STREAMS];
    void *streams[STREAMS], *rival = use_new_stream();
    for (uint32_t k = 0; k < STREAMS; k++) {
        streams[k] = use_new_stream();
        OK(gpucoll_array_create(ctx, GPUCOLL_U32, n, &data[k]));
        OK(gpucoll_array_create(ctx, GPUCOLL_U32, n, &sums[k]));
        OK(gpucoll_copy(ctx, gpucoll_constant(GPUCOLL_U32, &(uint32_t){k + 1}, n), data[k]));
    }
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        device_occupy(multiprocessors * (int)round / ROUNDS - 1, 40, rival);
        for (uint32_t k = 0; k < 3 * STREAMS; k++) {
            OK(gpucoll_context_set_stream(ctx, streams[k % STREAMS]));
            OK(gpucoll_scan(ctx, data[k % STREAMS], GPUCOLL_OP_ADD, GPUCOLL_EXCLUSIVE,
                            gpucoll_constant(GPUCOLL_U32, &round, 1), sums[k % STREAMS],
                            GPUCOLL_NONE));
        }
        CUDA(cudaDeviceSynchronize());
        for (uint32_t k = 0; k < STREAMS; k++) {
            EXPECT_SAME(sums[k], gpucoll_counting(GPUCOLL_U32, &round, &(uint32_t){k + 1}, n));
        }
    }
    for (int k = 0; k < STREAMS; k++) {
        gpucoll_array_destroy(data[k]);
        gpucoll_array_destroy(sums[k]);
    }
}
END_TEST

/* These calls use the zeros and the scratch that a stream keeps, and each leaves them to the next.
 */
START_TEST(short_calls_take_turns_on_many_streams) {
    enum { STREAMS = 11, ROUNDS = 4, MOST = 20000 };
    gpucoll_span sorted[STREAMS], totals[STREAMS];
    void *streams[STREAMS];
    for (int k = 0; k < STREAMS; k++) {
        streams[k] = use_new_stream();
        OK(gpucoll_array_create(ctx, GPUCOLL_U32, MOST, &sorted[k]));
        OK(gpucoll_array_create(ctx, GPUCOLL_U64, ROUNDS, &totals[k]));
    }
    uint64_t want[STREAMS][ROUNDS];
    for (uint32_t i = 0; i < ROUNDS * STREAMS; i++) {
        const uint32_t k = i % STREAMS, n = MOST - 250 * i, last = n - 1, back = UINT32_MAX;
        const gpucoll_span keys = gpucoll_slice(sorted[k], 0, n);
        OK(gpucoll_context_set_stream(ctx, streams[k]));
        OK(gpucoll_sort(ctx, gpucoll_counting(GPUCOLL_U32, &last, &back, n), keys, GPUCOLL_NONE));
        OK(gpucoll_reduce(ctx, gpucoll_slice(keys, 0, n / 2), GPUCOLL_OP_ADD,
                          gpucoll_slice(totals[k], i / STREAMS, 1)));
        want[k][i / STREAMS] = (uint64_t)(n / 2) * (n / 2 - 1) / 2;
    }
    CUDA(cudaDeviceSynchronize());
    for (int k = 0; k < STREAMS; k++) {
        EXPECT_ELEMENTS("totals", GPUCOLL_U64, read_span(totals[k]), want[k], ROUNDS);
        gpucoll_array_destroy(sorted[k]);
        gpucoll_array_destroy(totals[k]);
    }
}
END_TEST

SUITE(1 << ON_DEVICE, old_cuda_error_fails_no_call, call_follows_the_callers_stream,
      queued_calls_never_wait, scans_share_the_gpu, short_calls_take_turns_on_many_streams)
