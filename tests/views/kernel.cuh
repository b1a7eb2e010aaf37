/* Runs a device lambda in every thread of a grid, for the tests of device.cuh. */
#ifndef TESTS_VIEWS_KERNEL_CUH
#define TESTS_VIEWS_KERNEL_CUH

#include "perform.h"

#include <check.h>
#include <cstdlib>
#include <gpucoll/device.cuh>
#include <vector>

/* Check's macro hides a method of the standard streams. */
#undef fail

extern "C" {
#include "race.h"
}

/* Stops the program, since a failed kernel would fail every later test too. */
inline void finish_kernels() {
    const char *error = place == ON_CPU ? nullptr : kernel_error();
    if (error) {
        FAIL("CUDA: %s", error);
        exit(EXIT_FAILURE);
    }
}

/* A zero-filled array in the context's memory, or a copy of a host array. */
template <class T> class buffer {
  public:
    explicit buffer(uint64_t count) {
        if (!OK(gpucoll_array_create(ctx, GPUCOLL_RECORD(sizeof(T)), count, &span)))
            exit(EXIT_FAILURE);
    }
    explicit buffer(const std::vector<T> &from) : buffer(from.size()) {
        OK(gpucoll_copy(ctx, gpucoll_array(span.type, from.data(), span.count), span));
    }
    buffer(const buffer &) = delete;
    ~buffer() { gpucoll_array_destroy(span); }

    T *data() const { return static_cast<T *>(span.data); }
    std::vector<T> to_host() const {
        finish_kernels();
        std::vector<T> elements(span.count);
        OK(gpucoll_copy(ctx, span, gpucoll_array(span.type, elements.data(), span.count)));
        return elements;
    }

    gpucoll_span span;
};

inline uint64_t threads_in(dim3 block) {
    return (uint64_t)block.x * block.y * block.z;
}

template <class Result, class F>
__global__ void __launch_bounds__(1024) each_thread(const uint8_t *stays, Result *results, F f) {
    const uint32_t rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    const uint64_t i = (uint64_t)blockIdx.x * blockDim.x * blockDim.y * blockDim.z + rank;
    /* Lanes arrive, and leave, at different times, so that nothing can lean on lockstep. */
    for (uint32_t naps = (rank * 7 + blockIdx.x) % 3; naps > 0; naps--)
        __nanosleep(100);
    if (stays && !stays[i])
        return;
    results[i] = f(i);
}

/* f(i) for thread i of the grid. Where `stays` is given and holds 0, the thread exits instead. */
template <class Result, class F>
std::vector<Result> run(uint64_t blocks, dim3 block, F f, const uint8_t *stays = nullptr) {
    const buffer<Result> results(blocks * threads_in(block));
    each_thread<<<(unsigned)blocks, block>>>(stays, results.data(), f);
    return results.to_host();
}

/* For a function that returns the line that failed, or 0. */
#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    return __LINE__

/* Calls such a function for each i below `count`, where the context's memory is. */
template <class F> void expect_holds(uint32_t count, F f) {
    const std::vector<int> lines = place == ON_CPU ? std::vector<int>() : run<int>(1, count, f);
    for (uint32_t i = 0; i < count; i++) {
        const int line = place == ON_CPU ? f(i) : lines[i];
        if (line != 0) {
            FAIL("item %u failed at line %d of the test", i, line);
            return;
        }
    }
}

#endif
