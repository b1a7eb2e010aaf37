/* Compiles the headers with NVRTC, which needs no GPU, and runs the result where there is one. */
#include "race.h"

#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <stdio.h>

#define RTC(call) ck_assert_int_eq(call, NVRTC_SUCCESS)
#define RUNTIME(call) ck_assert_int_eq(call, cudaSuccess)

enum { THREADS = 35 };

/* Compiles `source`, with no warning. On a GPU it then runs one block of the kernel `name`. */
static void compile_and_run(const char *source, bool with_toolkit, const char *name,
                            void **arguments) {
    int major = 7;
    int minor = 5;
    if (place != ON_CPU) {
        RUNTIME(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
        RUNTIME(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
    }
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=sm_%d%d", major, minor);
    const char *options[] = {architecture,
                             "-std=c++17",
                             "-I" SOURCE_ROOT "/include",
                             "-I" SOURCE_ROOT "/tests/views",
                             "-I" CUDA_ROOT "/include",
                             "-I" CUDA_ROOT "/include/cccl"};
    nvrtcProgram program;
    size_t size;
    RTC(nvrtcCreateProgram(&program, source, "test.cu", 0, NULL, NULL));
    RTC(nvrtcAddNameExpression(program, name));
    const nvrtcResult result = nvrtcCompileProgram(program, with_toolkit ? 6 : 4, options);
    RTC(nvrtcGetProgramLogSize(program, &size));
    char *log = host_memory(size, 1);
    RTC(nvrtcGetProgramLog(program, log));
    ck_assert_msg(result == NVRTC_SUCCESS && !*log, "%.2000s", log);

    const char *symbol;
    RTC(nvrtcGetLoweredName(program, name, &symbol));
    RTC(nvrtcGetCUBINSize(program, &size));
    char *code = host_memory(size, 1);
    RTC(nvrtcGetCUBIN(program, code));
    if (place != ON_CPU) {
        cudaLibrary_t library;
        cudaKernel_t kernel;
        RUNTIME(cudaLibraryLoadData(&library, code, NULL, NULL, 0, NULL, NULL, 0));
        RUNTIME(cudaLibraryGetKernel(&kernel, library, symbol));
        RUNTIME(
            cudaLaunchKernel(kernel, (dim3){1, 1, 1}, (dim3){THREADS, 1, 1}, arguments, 0, NULL));
        RUNTIME(cudaDeviceSynchronize());
        RUNTIME(cudaLibraryUnload(library));
    }
    RTC(nvrtcDestroyProgram(&program));
}

START_TEST(view_h_needs_no_other_header) {
    gpucoll_vecarray *array = NULL;
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_U32, THREADS, 999, &array));
    views.array = gpucoll_vecarray_get_view(array);
    struct view_call calls[THREADS];
    for (uint64_t i = 0; i < THREADS; i++)
        calls[i] = (struct view_call){ARRAY_ALLOC, i, i, 0};
    uint64_t count = THREADS;
    gpucoll_span there = use_bytes(GPUCOLL_RECORD(sizeof *calls), calls, THREADS);
    compile_and_run("#include \"perform.h\"", false, "perform_kernel<view_call>",
                    (void *[]){&views, &there.data, &count});
    const uint64_t used = place == ON_CPU ? 0 : THREADS * (THREADS - 1) / 2;
    EXPECT_USAGE(gpucoll_vecarray_usage, array, used, used, 0);
    gpucoll_vecarray_destroy(array);
    end_views_test();
}
END_TEST

static const char every_name[] =
    "#include <gpucoll/device.cuh>\n"
    "using namespace gpucoll;\n"
    "__global__ void use(gpucoll_texture_view ones, gpucoll_vecarray_view array,\n"
    "                    gpucoll_fixedvec_view out, gpucoll_hashset_view set) {\n"
    "    __shared__ uint32_t counter;\n"
    "    if (threadIdx.x == 0) counter = 0;\n"
    "    __syncthreads();\n"
    "    auto add = [](double a, double b) { return a + b; };\n"
    "    const double one = texture_iterator<double>(ones)[threadIdx.x];\n"
    "    const uint32_t id = block_alloc(&counter, 1);\n"
    "    inline_vector<double, 4> parts = {};\n"
    "    parts.push_back(warp_scan<32>(one, add));\n"
    "    parts.push_back(warp_scan_exclusive<4>(one, add, 0) * 100);\n"
    "    parts.emplace_back(bit_scan<2>(all<64>(one == 1) && any<2>(true)) * 1000.0);\n"
    "    const uint32_t later = warp_alloc(&counter, 1) + warp_alloc_if<2>(&counter, true);\n"
    "    vecarray_ref<double> mine(array, id);\n"
    "    if (later == 0 || !mine.alloc(1)) return;\n"
    "    const hashset_ref<uint32_t> keys(set);\n"
    "    const int64_t number = keys.insert(id % 5);\n"
    "    if (number < 0 || keys.find(id % 5) != number) return;\n"
    "    mine[0] = parts[0] + parts[1] + parts[2];\n"
    "    fixedvec_ref<double>(out, id).push_back(mine[0]);\n"
    "}\n";

START_TEST(device_cuh_needs_only_the_toolkit) {
    const double one = 1;
    gpucoll_span ones = use_bytes(GPUCOLL_F64, NULL, THREADS);
    gpucoll_texture *texture = NULL;
    gpucoll_vecarray *array = NULL;
    gpucoll_fixedvec *vec = NULL;
    OK(gpucoll_copy(ctx, gpucoll_constant(GPUCOLL_F64, &one, THREADS), ones));
    gpucoll_hashset *set = NULL;
    OK(gpucoll_hashset_create(ctx, GPUCOLL_U32, 5, &set));
    gpucoll_hashset_view keys = gpucoll_hashset_get_view(set);
    OK(gpucoll_texture_create(ctx, ones, &texture));
    OK(gpucoll_vecarray_create(ctx, GPUCOLL_F64, THREADS, THREADS, &array));
    OK(gpucoll_fixedvec_create(ctx, GPUCOLL_F64, THREADS, 1, &vec));
    views.texture = gpucoll_texture_get_view(texture);
    views.array = gpucoll_vecarray_get_view(array);
    views.vec = gpucoll_fixedvec_get_view(vec);
    compile_and_run(every_name, true, "use",
                    (void *[]){&views.texture, &views.array, &views.vec, &keys});
    const double *got = download(gpucoll_fixedvec_arena(vec));
    for (uint64_t i = 0; i < THREADS && place != ON_CPU; i++)
        EXPECT_EQ((uint64_t)got[i], i % 32 + 1 + i % 4 * 100 + (i % 2 + 1) * 1000);
    gpucoll_hashset_destroy(set);
    gpucoll_fixedvec_destroy(vec);
    gpucoll_vecarray_destroy(array);
    gpucoll_texture_destroy(texture);
    end_views_test();
}
END_TEST

SUITE(EACH_BACKEND, view_h_needs_no_other_header, device_cuh_needs_only_the_toolkit)
