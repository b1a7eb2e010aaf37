#include "trials/trials.h"

#include <stdlib.h>
#include <string.h>

START_TEST(statuses_have_names) {
    static const char *const names[] = {"OK",     "INVALID_ARGUMENT", "OUT_OF_MEMORY", "NO_DEVICE",
                                        "DEVICE", "OUT_OF_RANGE",     "OVERFLOW"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        EXPECT(strstr(gpucoll_status_name((gpucoll_status)i), names[i]));
    }
    EXPECT(*gpucoll_status_name((gpucoll_status)7));
    EXPECT(strcmp(gpucoll_version(), PROJECT_VERSION) == 0);
}
END_TEST

START_TEST(context_describes_itself) {
    bool cpu = place == ON_CPU;
    EXPECT_EQ(gpucoll_context_backend(ctx), cpu ? GPUCOLL_BACKEND_CPU : GPUCOLL_BACKEND_CUDA);
    EXPECT(gpucoll_context_device(ctx) == (cpu ? -1 : 0));
    EXPECT(*gpucoll_context_name(ctx));
    EXPECT_EQ(strncmp(gpucoll_context_name(ctx), "CPU", 3) == 0, cpu);
    EXPECT(gpucoll_context_stream(ctx) == NULL);
}
END_TEST

START_TEST(cpu_ignores_device_and_stream) {
    gpucoll_context *cpu = NULL;
    OK(gpucoll_context_create(GPUCOLL_BACKEND_CPU, 99, &cpu));
    OK(gpucoll_context_set_stream(cpu, &cpu));
    OK(gpucoll_context_sync(cpu));
    EXPECT(gpucoll_context_device(cpu) == -1);
    gpucoll_context_destroy(cpu);
    FAILS(NO_DEVICE, "", gpucoll_context_create(GPUCOLL_BACKEND_CUDA, 99, &cpu));
}
END_TEST

START_TEST(the_counted_gpus_are_those_that_open) {
    const int count = gpucoll_device_count();
    gpucoll_context *last = NULL;
    FAILS(NO_DEVICE, "", gpucoll_context_create(GPUCOLL_BACKEND_CUDA, count, &last));
    if (place != ON_CPU) {
        OK(gpucoll_context_create(GPUCOLL_BACKEND_CUDA, count - 1, &last));
        EXPECT_EQ(gpucoll_context_device(last), count - 1);
        gpucoll_context_destroy(last);
    }
}
END_TEST

static void expect_auto_to_choose(const char *setting, int device, gpucoll_backend backend) {
    gpucoll_context *chosen = NULL;
    setenv("GPUCOLL_BACKEND", setting, true);
    OK(gpucoll_context_create(GPUCOLL_BACKEND_AUTO, device, &chosen));
    EXPECT_EQ(gpucoll_context_backend(chosen), backend);
    gpucoll_context_destroy(chosen);
}

START_TEST(auto_follows_the_environment) {
    gpucoll_context *none = NULL;
    expect_auto_to_choose("cpu", 0, GPUCOLL_BACKEND_CPU);
    expect_auto_to_choose("", 99, GPUCOLL_BACKEND_CPU);
    if (place != ON_CPU) {
        expect_auto_to_choose("", 0, GPUCOLL_BACKEND_CUDA);
        expect_auto_to_choose("cuda", 0, GPUCOLL_BACKEND_CUDA);
    }
    setenv("GPUCOLL_BACKEND", "opencl", true);
    REFUSED("GPUCOLL_BACKEND opencl", gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, &none));
    unsetenv("GPUCOLL_BACKEND");
}
END_TEST

/* These two queue their faults on device memory, and return them otherwise. */
static gpucoll_status overflow(void) {
    return gpucoll_select(ctx, SPAN(U32, 1, 2), SPAN(U8, 1, 1), ROOM(U32, 1), NULL);
}

static gpucoll_status go_out_of_range(void) {
    return gpucoll_scatter(ctx, SPAN(U32, 1), SPAN(U32, 1), ROOM(U32, 1));
}

START_TEST(each_channel_keeps_its_own_faults) {
    const bool queued = place == ON_DEVICE;
    REFUSED("`channel` 256", gpucoll_context_set_channel(ctx, GPUCOLL_CHANNELS));
    EXPECT_STATUS(overflow(), queued ? GPUCOLL_OK : GPUCOLL_ERROR_OVERFLOW);
    OK(gpucoll_context_set_channel(ctx, GPUCOLL_CHANNELS - 1));
    EXPECT_STATUS(go_out_of_range(), queued ? GPUCOLL_OK : GPUCOLL_ERROR_OUT_OF_RANGE);
    OK(gpucoll_context_set_channel(ctx, 1));
    OK(gpucoll_context_sync(ctx));
    OK(gpucoll_context_set_channel(ctx, GPUCOLL_CHANNELS - 1));
    EXPECT_STATUS(gpucoll_context_sync(ctx), queued ? GPUCOLL_ERROR_OUT_OF_RANGE : GPUCOLL_OK);
    OK(gpucoll_context_set_channel(ctx, 0));
    EXPECT_STATUS(gpucoll_context_sync(ctx), queued ? GPUCOLL_ERROR_OVERFLOW : GPUCOLL_OK);
}
END_TEST

START_TEST(sync_returns_the_first_queued_fault) {
    bool queued = place == ON_DEVICE;
    EXPECT_STATUS(overflow(), queued ? GPUCOLL_OK : GPUCOLL_ERROR_OVERFLOW);
    EXPECT_STATUS(go_out_of_range(), queued ? GPUCOLL_OK : GPUCOLL_ERROR_OUT_OF_RANGE);
    EXPECT_STATUS(gpucoll_context_sync(ctx), queued ? GPUCOLL_ERROR_OVERFLOW : GPUCOLL_OK);
    EXPECT(strstr(gpucoll_last_error(), queued ? "gpucoll_select" : "gpucoll_scatter"));
    OK(gpucoll_context_sync(ctx));
}
END_TEST

START_TEST(waiting_call_returns_only_its_own_fault) {
    gpucoll_status first = go_out_of_range();
    uint64_t count = 0;
    gpucoll_span in = SPAN(U32, 1, 2);
    OK(gpucoll_select(ctx, in, in, ROOM(U32, 2), &count));
    EXPECT_STATUS(gpucoll_select(ctx, in, in, ROOM(U32, 1), &count), GPUCOLL_ERROR_OVERFLOW);
    EXPECT_EQ(count, 2);
    EXPECT_STATUS(gpucoll_context_sync(ctx), first ? GPUCOLL_OK : GPUCOLL_ERROR_OUT_OF_RANGE);
}
END_TEST

START_TEST(scratch_peak_is_reported_once) {
    const uint32_t step = 7919;
    CALL(gpucoll_sort(ctx, gpucoll_counting(GPUCOLL_U32, NULL, &step, 5000), GPUCOLL_NONE,
                      ROOM(U32, 5000)));
    EXPECT(gpucoll_context_scratch_peak(ctx) >= 5000 * sizeof(uint32_t));
    EXPECT_EQ(gpucoll_context_scratch_peak(ctx), 0);
}
END_TEST

SUITE(EACH_BACKEND | 1 << ON_HOST, statuses_have_names, context_describes_itself,
      cpu_ignores_device_and_stream, the_counted_gpus_are_those_that_open,
      auto_follows_the_environment, sync_returns_the_first_queued_fault,
      each_channel_keeps_its_own_faults, waiting_call_returns_only_its_own_fault,
      scratch_peak_is_reported_once)
