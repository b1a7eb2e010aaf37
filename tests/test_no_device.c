/* A process that can reach no GPU, whether or not the machine has a driver. */
#include "trials/trials.h"

#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void hide_gpus(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", true);
}

START_TEST(asking_for_cuda_fails) {
    gpucoll_context *none = NULL;
    FAILS(NO_DEVICE, "", gpucoll_context_create(GPUCOLL_BACKEND_CUDA, 0, &none));
    setenv("GPUCOLL_BACKEND", "cuda", true);
    FAILS(NO_DEVICE, "", gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, &none));
    EXPECT(none == NULL);
}
END_TEST

START_TEST(no_gpu_is_counted_and_that_is_no_failure) {
    REFUSED("`out`", gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, NULL));
    EXPECT_EQ(gpucoll_device_count(), 0);
    EXPECT(strstr(gpucoll_last_error(), "`out`"));
}
END_TEST

START_TEST(auto_works_on_the_cpu) {
    unsetenv("GPUCOLL_BACKEND");
    gpucoll_context_destroy(ctx);
    ctx = NULL;
    OK(gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, &ctx));
    EXPECT_EQ(gpucoll_context_backend(ctx), GPUCOLL_BACKEND_CPU);
    check_trial(trial_named("scan"), 1000);
}
END_TEST

SUITE(1 << ON_CPU, asking_for_cuda_fails, no_gpu_is_counted_and_that_is_no_failure,
      auto_works_on_the_cpu)
