/* Calls share the GPU. Each must finish while another stream's kernel still waits for the host. */
#include "trials/trials.h"

#include <stdlib.h>

/* This is CUDA's default, under which it waits for running kernels whenever it loads one. */
__attribute__((constructor)) static void load_kernels_lazily(void) {
    setenv("CUDA_MODULE_LOADING", "LAZY", true);
}

/* Sanitizers run some kernels one after another, so there only the values count. */
static void start_waiter(int blocks, bool fill) {
    device_start_waiter(blocks, fill, small_sizes ? 1 : 20000);
}

static void expect_to_finish_first(void) {
    CUDA(cudaStreamSynchronize(gpucoll_context_stream(ctx)));
    if (!device_release_waiter() && !small_sizes) {
        FAIL("the call waited for another stream's kernel");
    }
}

static bool beside_a_warp(unsigned attempts, gpucoll_status *status) {
    (void)status;
    attempts ? expect_to_finish_first() : start_waiter(1, false);
    return attempts == 0;
}

static void check_beside_a_warp(const struct trial *trial, uint64_t n) {
    trial->family->prepare(n);
    around_call = beside_a_warp;
    check_trial(trial, n);
    around_call = NULL;
    trial->family->release();
}

/* This comes first, so that most kernels have their first launch here. */
START_TEST(every_call_finishes_beside_a_waiting_warp) {
    use_new_stream();
    style.repeatable = true;
    for (const struct trial *trial = trials; trial < trials + trial_count && !failures(); trial++) {
        for (uint64_t n = 30; !(trial->traits & WAITS) && n < scaled(4000, 400000, 4000);
             n *= 100) {
            check_beside_a_warp(trial, n);
        }
    }
    check_beside_a_warp(trial_named("scan"), scaled(1 << 16, 1 << 22, 1 << 16));
}
END_TEST

/* Values whose sums round, so that another order would give other bits. */
static gpucoll_span rounding_floats(gpucoll_type type, uint64_t n) {
    gpucoll_span floats = GPUCOLL_NONE;
    const gpucoll_span noise =
        gpucoll_map_int(gpucoll_counting(GPUCOLL_I32, NULL, NULL, n), GPUCOLL_OP_MUL, 1664525007);
    OK(gpucoll_array_create(ctx, type, n, &floats));
    OK(gpucoll_copy(ctx, gpucoll_map_real(gpucoll_cast(noise, type), GPUCOLL_OP_DIV, 7e8), floats));
    OK(gpucoll_context_sync(ctx));
    return floats;
}

/* The whole input's sums, and then those of three segments. */
static void scan_twice(gpucoll_context *context, gpucoll_span in, gpucoll_span out) {
    const uint64_t n = in.count, third = n / 3;
    OK(gpucoll_scan(context, in, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                    gpucoll_slice(out, 0, n), GPUCOLL_NONE));
    OK(gpucoll_scan_segments(context, in, gpucoll_counting(GPUCOLL_U64, NULL, &third, 4),
                             GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE,
                             gpucoll_slice(out, n, n), GPUCOLL_NONE));
}

static void expect_same_bits_and_clear(gpucoll_span got, gpucoll_span want) {
    const gpucoll_type bits = width_of(got.type) == 4 ? GPUCOLL_U32 : GPUCOLL_U64;
    EXPECT_SAME(gpucoll_array(bits, got.data, got.count),
                gpucoll_array(bits, want.data, want.count));
    CUDA(cudaMemsetAsync(got.data, 0, got.count * width_of(got.type), gpucoll_context_stream(ctx)));
    OK(gpucoll_context_sync(ctx));
}

static int count_multiprocessors(void) {
    int count = 0;
    CUDA(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

START_TEST(floats_repeat_on_any_number_of_blocks) {
    const int multiprocessors = count_multiprocessors();
    void *rival = use_new_stream(), *stream = use_new_stream();
    const uint64_t n = 3 * scaled(30011, 20000003, 30011);
    for (gpucoll_type type = GPUCOLL_F32; type <= GPUCOLL_F64; type++) {
        gpucoll_span in = rounding_floats(type, n), want = GPUCOLL_NONE, got = GPUCOLL_NONE;
        OK(gpucoll_array_create(ctx, type, 2 * n, &want));
        OK(gpucoll_array_create(ctx, type, 2 * n, &got));
        scan_twice(ctx, in, want);

        for (int left = 1; left < multiprocessors; left *= 7) {
            note(" %d multiprocessors left", left);
            start_waiter(multiprocessors - left, true);
            scan_twice(ctx, in, got);
            expect_to_finish_first();
            expect_same_bits_and_clear(got, want);
        }

        note(" blocks that start halfway");
        device_occupy(multiprocessors - multiprocessors / 16 - 1, 1, rival);
        scan_twice(ctx, in, got);
        expect_same_bits_and_clear(got, want);

        note(" a smaller grid");
        setenv("GPUCOLL_MULTIPROCESSORS", "5", true);
        gpucoll_context *small = new_context();
        unsetenv("GPUCOLL_MULTIPROCESSORS");
        OK(gpucoll_context_set_stream(small, stream));
        scan_twice(small, in, got);
        expect_same_bits_and_clear(got, want);
        gpucoll_context_destroy(small);
        gpucoll_array_destroy(in);
        gpucoll_array_destroy(want);
        gpucoll_array_destroy(got);
    }
}
END_TEST

/* One launch makes all the passes of such a sort, and each pass waits for the one before. */
START_TEST(a_sort_ends_on_any_number_of_blocks) {
    const int multiprocessors = count_multiprocessors();
    void *rival = use_new_stream();
    use_new_stream();
    const uint64_t n = scaled(1 << 16, 1 << 18, 1 << 16), step = UINT64_MAX / n / 3;
    const gpucoll_span mixed =
        gpucoll_map_int(gpucoll_counting(GPUCOLL_U64, NULL, NULL, n), GPUCOLL_OP_MUL, 1664525007);
    const gpucoll_span shuffled = gpucoll_map_int(mixed, GPUCOLL_OP_MOD, (int64_t)n);
    const gpucoll_span keys = gpucoll_map_int(shuffled, GPUCOLL_OP_MUL, (int64_t)step);
    gpucoll_span want = GPUCOLL_NONE, got = GPUCOLL_NONE;
    OK(gpucoll_array_create(ctx, GPUCOLL_U64, n, &want));
    OK(gpucoll_array_create(ctx, GPUCOLL_U64, n, &got));
    OK(gpucoll_copy(ctx, gpucoll_counting(GPUCOLL_U64, NULL, &step, n), want));
    OK(gpucoll_context_sync(ctx));
    for (int left = 1; left < multiprocessors; left *= 7) {
        note(" %d multiprocessors left", left);
        start_waiter(multiprocessors - left, true);
        OK(gpucoll_sort(ctx, keys, got, GPUCOLL_NONE));
        expect_to_finish_first();
        expect_same_bits_and_clear(got, want);
    }

    note(" blocks that start halfway");
    device_occupy(multiprocessors - 1, 1, rival);
    OK(gpucoll_sort(ctx, keys, got, GPUCOLL_NONE));
    expect_same_bits_and_clear(got, want);
    gpucoll_array_destroy(want);
    gpucoll_array_destroy(got);
}
END_TEST

SUITE(1 << ON_DEVICE | 1 << ON_HOST, every_call_finishes_beside_a_waiting_warp,
      floats_repeat_on_any_number_of_blocks, a_sort_ends_on_any_number_of_blocks)
