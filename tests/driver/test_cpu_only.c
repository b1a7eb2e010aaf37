/* A program that uses CUDA itself, and whose only contexts of ours are the CPU's. */
#include "../support/call.h"

START_TEST(gpu_memory_is_refused_and_shared_memory_is_not) {
    uint32_t sum = 0;
    uint32_t *device = device_allocate(DEVICE_MEMORY, sizeof sum);
    REFUSED("`in` GPU",
            gpucoll_scan(ctx, GPUCOLL_ARRAY(device, 1), GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE,
                         GPUCOLL_NONE, GPUCOLL_ARRAY(&sum, 1), GPUCOLL_NONE));
    device_free(device);
    for (enum memory memory = PINNED_MEMORY; memory <= MANAGED_MEMORY; memory++) {
        uint32_t *shared = device_allocate(memory, sizeof sum);
        *shared = memory;
        OK(gpucoll_reduce(ctx, GPUCOLL_ARRAY(shared, 1), GPUCOLL_OP_ADD, GPUCOLL_ARRAY(&sum, 1)));
        EXPECT_EQ(sum, memory);
        CUDA(memory == PINNED_MEMORY ? cudaFreeHost(shared) : cudaFree(shared));
    }
}
END_TEST

SUITE(cudaSetDevice(0) == cudaSuccess ? 1 << ON_CPU : 0,
      gpu_memory_is_refused_and_shared_memory_is_not)
