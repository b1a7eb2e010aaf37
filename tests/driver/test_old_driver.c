/* A process that loads the stand-in driver $OLD_DRIVER. The tests build on one another. */
#include "../support/call.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint32_t *gpu_memory;

static gpucoll_status sum_on(gpucoll_context *context, const uint32_t *values) {
    uint32_t sum = 0;
    return gpucoll_reduce(context, GPUCOLL_ARRAY(values, 4), GPUCOLL_OP_ADD,
                          GPUCOLL_ARRAY(&sum, 1));
}

START_TEST(a_driver_that_comes_later_is_noticed) {
    const uint32_t host[4] = {0};
    OK(sum_on(ctx, host));
    EXPECT(!dlopen("libcuda.so.1", RTLD_NOLOAD | RTLD_LAZY));
    void *driver = dlopen(getenv("OLD_DRIVER"), RTLD_NOW);
    ck_assert_ptr_nonnull(driver);
    gpu_memory = dlsym(driver, "old_driver_memory");
    EXPECT_STATUS(sum_on(ctx, gpu_memory), GPUCOLL_ERROR_INVALID_ARGUMENT);
    EXPECT(strstr(gpucoll_last_error(), "GPU"));
    OK(sum_on(ctx, host));
}
END_TEST

#ifdef TESTS_HAVE_CUDA

static void expect_both_versions(const char *text) {
    char built[16];
    snprintf(built, sizeof built, "%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    if (!strstr(text, "too old") || !strstr(text, "11.8") || !strstr(text, built)) {
        FAIL("\"%s\" does not give the reason with both versions", text);
    }
}

static gpucoll_context *create_logged(char *line, int size) {
    gpucoll_context *made = NULL;
    FILE *log = tmpfile();
    const int standard_error = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    setenv("GPUCOLL_LOG", "1", true);
    const gpucoll_status status = gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, &made);
    unsetenv("GPUCOLL_LOG");
    dup2(standard_error, STDERR_FILENO);
    close(standard_error);
    rewind(log);
    EXPECT(status == GPUCOLL_OK && fgets(line, size, log));
    fclose(log);
    return made;
}

START_TEST(an_old_driver_is_named_as_the_reason) {
    char line[400] = "";
    unsetenv("GPUCOLL_BACKEND");
    gpucoll_context *chosen = create_logged(line, sizeof line), *none = NULL;
    EXPECT_EQ(gpucoll_context_backend(chosen), GPUCOLL_BACKEND_CPU);
    EXPECT_EQ(gpucoll_device_count(), 0);
    expect_both_versions(line);
    expect_both_versions(gpucoll_context_name(chosen));
    EXPECT_STATUS(sum_on(chosen, gpu_memory), GPUCOLL_ERROR_INVALID_ARGUMENT);
    expect_both_versions(gpucoll_last_error());
    EXPECT_STATUS(gpucoll_context_create(GPUCOLL_BACKEND_CUDA, 0, &none), GPUCOLL_ERROR_NO_DEVICE);
    expect_both_versions(gpucoll_last_error());
    gpucoll_context_destroy(chosen);
}
END_TEST

SUITE(1 << ON_CPU, a_driver_that_comes_later_is_noticed, an_old_driver_is_named_as_the_reason)
#else
SUITE(1 << ON_CPU, a_driver_that_comes_later_is_noticed)
#endif
