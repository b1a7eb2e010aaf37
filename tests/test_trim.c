/* What the GPU's free memory shows of scratch. No other test runs meanwhile. */
#include "trials/trials.h"

#include <unistd.h>

enum { MIB = 1 << 20 };

static uint64_t keys(void) {
    return scaled(MIB, 32 * MIB, 0);
}

static int64_t free_bytes(void) {
    size_t free = 0, total = 0;
    CUDA(cudaMemGetInfo(&free, &total));
    return (int64_t)free;
}

/* Sanitizers keep memory of their own, so there only the values count. */
static bool holds_scratch(int64_t free_before) {
    return free_before - free_bytes() > (int64_t)keys() * 4;
}
#define EXPECT_HELD(free_before, held) EXPECT(small_sizes || holds_scratch(free_before) == (held))

static void sort_descending_keys(gpucoll_context *context, gpucoll_span sorted) {
    const uint32_t last = (uint32_t)keys() - 1, back = UINT32_MAX;
    OK(gpucoll_sort(context, gpucoll_counting(GPUCOLL_U32, &last, &back, keys()), sorted,
                    GPUCOLL_NONE));
}

static void expect_sorted(gpucoll_span sorted) {
    EXPECT_SAME(sorted, gpucoll_counting(GPUCOLL_U32, NULL, NULL, keys()));
}

START_TEST(trim_gives_back_idle_scratch) {
    gpucoll_span sorted = GPUCOLL_NONE;
    OK(gpucoll_array_create(ctx, GPUCOLL_U32, keys(), &sorted));
    const int64_t before = free_bytes();
    for (int round = 0; round < 2; round++) {
        sort_descending_keys(ctx, sorted);
        expect_sorted(sorted);
        EXPECT_HELD(before, true);
        OK(gpucoll_context_trim(ctx));
        EXPECT_HELD(before, false);
    }
    gpucoll_array_destroy(sorted);
}
END_TEST

START_TEST(a_graph_keeps_its_scratch_past_trim_and_its_context) {
    void *stream = use_new_stream();
    gpucoll_span sorted = GPUCOLL_NONE;
    OK(gpucoll_array_create(ctx, GPUCOLL_U32, keys(), &sorted));
    for (int outlives = 0; outlives < 2; outlives++) {
        gpucoll_context *owner = outlives ? new_context() : ctx;
        cudaGraph_t captured = NULL;
        cudaGraphExec_t graph = NULL;
        const int64_t before = free_bytes();
        OK(gpucoll_context_set_stream(owner, stream));
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        sort_descending_keys(owner, sorted);
        CUDA(cudaStreamEndCapture(stream, &captured));
        CUDA(cudaGraphInstantiateWithFlags(&graph, captured, 0));
        CUDA(cudaGraphDestroy(captured));
        gpucoll_context_destroy(outlives ? owner : NULL);
        OK(gpucoll_context_trim(ctx));
        EXPECT_HELD(before, true);

        CUDA(cudaMemsetAsync(sorted.data, 0, keys(), stream));
        CUDA(cudaGraphLaunch(graph, stream));
        expect_sorted(sorted);
        CUDA(cudaGraphExecDestroy(graph));
        /* CUDA lets go of a destroyed graph on a thread of its own. */
        for (int tries = 0; tries < 3000 && holds_scratch(before) && !(small_sizes && tries > 10);
             tries++) {
            usleep(1000);
            OK(gpucoll_context_trim(ctx));
        }
        EXPECT_HELD(before, false);
    }
    gpucoll_array_destroy(sorted);
}
END_TEST

/* A small one is kept for later calls, as scratch is. */
START_TEST(a_destroyed_container_gives_back_its_memory) {
    const int64_t before = free_bytes();
    for (int large = 0; large < 2 - small_sizes; large++) {
        gpucoll_bitset *set = NULL;
        OK(gpucoll_bitset_create(ctx, large ? (uint64_t)before * 2 : keys() * 64, &set));
        EXPECT_HELD(before, true);
        gpucoll_bitset_destroy(set);
        EXPECT(!large || free_bytes() > before - before / 8);
        OK(gpucoll_context_trim(ctx));
        EXPECT_HELD(before, false);
    }
}
END_TEST

SUITE(1 << ON_DEVICE, trim_gives_back_idle_scratch, a_destroyed_container_gives_back_its_memory,
      a_graph_keeps_its_scratch_past_trim_and_its_context)
