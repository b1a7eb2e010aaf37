/* Runs the snippets of docs/kernels.md. */
#include "../support/device.h"
#include "kernel.cuh"
#include "kernels_page.cuh"

#include <algorithm>

START_TEST(file_all_loses_nothing) {
    enum { COUNT = 1000, BINS = 7 };
    std::vector<uint32_t> keys;
    std::vector<float> values;
    for (uint32_t i = 0; i < COUNT; i++) {
        keys.push_back(i * BINS / COUNT);
        values.push_back((float)i);
    }
    gpucoll_fixedvec *bins = nullptr;
    gpucoll_bitset *filed = nullptr;
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_F32, BINS, 4, &bins));
    OK(gpucoll_bitset_create(ctx, COUNT, &filed));
    OK(file_all(ctx, bins, filed, buffer<uint32_t>(keys).data(), buffer<float>(values).data()));
    EXPECT_USAGE(gpucoll_fixedvec_usage, bins, COUNT, COUNT / BINS + 1, 0);
    std::vector<float> got(COUNT);
    std::vector<uint32_t> owners(COUNT);
    OK(gpucoll_fixedvec_expand(bins, GPUCOLL_NONE, gpucoll_array(GPUCOLL_F32, got.data(), COUNT),
                               gpucoll_array(GPUCOLL_U32, owners.data(), COUNT), GPUCOLL_NONE,
                               nullptr));
    std::sort(got.begin(), got.end());
    EXPECT(got == values && owners == keys);
    gpucoll_bitset_destroy(filed);
    gpucoll_fixedvec_destroy(bins);
}
END_TEST

START_TEST(repeat_writes_each_number) {
    const buffer<uint32_t> numbers(std::vector<uint32_t>{2, 0, 3, 1});
    const buffer<uint64_t> used(1);
    const buffer<uint32_t> out(7);
    repeat<<<2, 256>>>(numbers.data(), 4, used.data(), out.data());
    EXPECT_EQ(used.to_host()[0], 6);
    EXPECT(out.to_host() == std::vector<uint32_t>({2, 2, 3, 3, 3, 1, 0}));
}
END_TEST

// Vertex v leads to v + 1 and v + 2, and the last ones to themselves.
START_TEST(search_loops_until_the_frontier_is_empty) {
    if (small_sizes) {
        return; // compute-sanitizer cannot run such a loop; see test_graphs.c.
    }
    const uint32_t vertices = 2001, unreached = 5;
    std::vector<uint32_t> from, to;
    for (uint32_t v = 0; v < vertices; v++) {
        for (uint32_t step = 1; step <= 2; step++) {
            from.push_back(v);
            to.push_back(std::min(v + step, vertices - 1));
        }
    }
    gpucoll_vecarray *edges = nullptr;
    gpucoll_bitset *seen = nullptr;
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, vertices, to.size(), &edges));
    OK(gpucoll_vecarray_group(edges, GPUCOLL_ARRAY(from.data(), from.size()),
                              GPUCOLL_ARRAY(to.data(), to.size())));
    OK(gpucoll_bitset_create(ctx, vertices, &seen));
    OK(gpucoll_bitset_fill(seen, unreached, unreached + 1, GPUCOLL_FILL_SET));
    const buffer<uint32_t> frontier(std::vector<uint32_t>(vertices, unreached)), reached(to.size());
    const buffer<uint8_t> fresh(to.size());
    const buffer<search_state> state(std::vector<search_state>{{1, 0, 0}});
    CUDA(cudaDeviceSynchronize());

    cudaStream_t stream = nullptr;
    cudaGraphExec_t search = nullptr;
    CUDA(cudaStreamCreate(&stream));
    OK(gpucoll_context_set_stream(ctx, stream));
    OK(build_search(ctx, edges, seen, GPUCOLL_ARRAY(frontier.data(), vertices),
                    GPUCOLL_ARRAY(reached.data(), to.size()),
                    GPUCOLL_ARRAY(fresh.data(), to.size()), state.data(), &search));
    CUDA(cudaGraphLaunch(search, stream));
    uint64_t count = 0;
    OK(gpucoll_bitset_count(seen, &count));
    EXPECT_EQ(count, vertices - unreached);
    EXPECT_EQ(state.to_host()[0].levels, 1 + (vertices - unreached) / 2);
    OK(gpucoll_context_sync(ctx));
    OK(gpucoll_context_set_stream(ctx, nullptr));
    CUDA(cudaGraphExecDestroy(search));
    CUDA(cudaStreamDestroy(stream));
    gpucoll_bitset_destroy(seen);
    gpucoll_vecarray_destroy(edges);
}
END_TEST

SUITE(1 << ON_DEVICE, search_loops_until_the_frontier_is_empty, file_all_loses_nothing,
      repeat_writes_each_number)
