/* Programs that make driver contexts of their own. */
#include "../trials/trials.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void *driver_function(const char *name) {
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

/* cuda.h renames some functions to their latest versions. */
#define TEXT_OF(name) #name
#define DRIVER(name, ...)                                                                          \
    EXPECT_EQ(((__typeof__(&name))driver_function(TEXT_OF(name)))(__VA_ARGS__), CUDA_SUCCESS)

static CUcontext current(void) {
    CUcontext context = NULL;
    DRIVER(cuCtxGetCurrent, &context);
    return context;
}

static CUcontext create_driver_context(void) {
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = driver_function("cuCtxCreate_v2");
    CUcontext made = NULL;
    EXPECT_EQ(create(&made, 0, 0), CUDA_SUCCESS);
    return made;
}

START_TEST(a_context_follows_the_driver_context) {
    enum { N = 100000 };
    CUDA(cudaSetDevice(0));
    CUcontext primary = current(), own = create_driver_context();
    gpucoll_context *ours = new_context();
    EXPECT(current() == own);
    uint8_t *ones = device_allocate(DEVICE_MEMORY, N);
    for (int round = 0; round < 2; round++) {
        uint32_t sum = 0;
        CUDA(cudaMemset(ones, 0, N));
        device_occupy(1, 100, NULL);
        CUDA(cudaMemsetAsync(ones, 1, N, NULL));
        /* It stays in its own context, whichever is current later. */
        DRIVER(cuCtxSetCurrent, round ? primary : own);
        OK(gpucoll_reduce(ours, GPUCOLL_ARRAY(ones, N), GPUCOLL_OP_ADD, GPUCOLL_ARRAY(&sum, 1)));
        EXPECT_EQ(sum, N);
        EXPECT(current() == (round ? primary : own));
        DRIVER(cuCtxSetCurrent, own);
    }
    gpucoll_context_destroy(ours);
    DRIVER(cuCtxDestroy, own);
    DRIVER(cuCtxSetCurrent, primary);
}
END_TEST

START_TEST(handles_outlive_their_driver_context) {
    CUDA(cudaSetDevice(0));
    CUcontext primary = current(), own = create_driver_context();
    gpucoll_context *ours = new_context();
    gpucoll_bitset *set = NULL;
    uint64_t count = 1;
    OK(gpucoll_bitset_create(ours, 1 << 20, &set));
    OK(gpucoll_bitset_count(set, &count));
    EXPECT_EQ(count, 0);
    DRIVER(cuCtxDestroy, own);
    DRIVER(cuCtxSetCurrent, primary);
    EXPECT_STATUS(gpucoll_bitset_count(set, &count), GPUCOLL_ERROR_DEVICE);
    EXPECT(strstr(gpucoll_last_error(), "destroyed"));
    gpucoll_bitset_destroy(set);
    gpucoll_context_destroy(ours);
    EXPECT(current() == primary);
    check_trial(trial_named("scan"), 100000);
}
END_TEST

static void check_scans_on(CUstream stream) {
    OK(gpucoll_context_set_stream(ctx, stream));
    for (int round = 0; round < 3; round++) {
        check_trial(trial_named("scan"), scaled(1 << 16, 1 << 22, 0));
    }
    check_trial(trial_named("select"), 1 << 16);
    start_over();
    OK(gpucoll_context_set_stream(ctx, NULL));
}

/* A green context has a share of the multiprocessors. */
START_TEST(scans_run_in_a_green_context) {
    CUdevResource all, share;
    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    CUcontext context = NULL;
    CUstream stream = NULL;
    unsigned shares = 1;
    if (!driver_function("cuGreenCtxCreate")) {
        return; /* Drivers before 550 have none. */
    }
    if (small_sizes) {
        /* initcheck crashes in any cudaMallocAsync on a green context's stream. */
        setenv("GPUCOLL_MEMORY_POOLS", "0", true);
    }
    CUDA(cudaSetDevice(0));
    gpucoll_context *usual = ctx, *outside = new_context();
    CUcontext primary = current();
    DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevSmResourceSplitByCount, &share, &shares, &all, NULL, 0,
           smaller(16, all.sm.smCount));
    DRIVER(cuDevResourceGenerateDesc, &description, &share, 1);
    DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER(cuCtxFromGreenCtx, &context, green);
    DRIVER(cuCtxSetCurrent, context);
    DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    gpucoll_context *inside = new_context();
    DRIVER(cuCtxSetCurrent, primary);

    ctx = outside;
    check_scans_on(stream);
    ctx = inside;
    check_scans_on(stream);
    ctx = usual;
    gpucoll_context_destroy(outside);
    gpucoll_context_destroy(inside);
    DRIVER(cuStreamDestroy, stream);
    DRIVER(cuGreenCtxDestroy, green);
    unsetenv("GPUCOLL_MEMORY_POOLS");
}
END_TEST

SUITE(1 << ON_DEVICE, a_context_follows_the_driver_context, scans_run_in_a_green_context,
      handles_outlive_their_driver_context)
