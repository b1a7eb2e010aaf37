/* Runs a list of Check tests once for each place that is asked for and present.
 *
 *   GPUCOLL_TEST_ON     some of cpu,device,host,mixed; by default all
 *   GPUCOLL_TEST_SMALL  1 shrinks the sizes, for sanitizers
 *   GPUCOLL_TEST_SEED   other random inputs
 *   GPUCOLL_TEST_ROUNDS how many times over to run each test, on new inputs
 *   CK_RUN_CASE         one test, by its name
 *
 * Tests share a process, because starting CUDA takes long. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>
#include <gpucoll/gpucoll.h>
#include <inttypes.h>
#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* The CPU back end, or CUDA with its arguments in device memory, in host memory, or anywhere. */
enum place { ON_CPU, ON_DEVICE, ON_HOST, ON_MIXED, PLACES };
enum { EVERYWHERE = (1 << PLACES) - 1, EACH_BACKEND = 1 << ON_CPU | 1 << ON_DEVICE };

extern enum place place;
extern bool small_sizes;
/* New for each test. */
extern gpucoll_context *ctx;

gpucoll_context *new_context(void);
uint64_t number_from_environment(const char *name, uint64_t otherwise);

/* Adds to the description of the call at hand, which a failure prints. */
PRINTF_LIKE(1) void note(const char *format, ...);
void clear_notes(void);

/* A failure lets the test go on, so that one run shows several. */
PRINTF_LIKE(3) void report(const char *file, int line, const char *format, ...);
unsigned failures(void);
bool check_equal(const char *file, int line, const char *what, uint64_t got, uint64_t want);
bool check_status(const char *file, int line, const char *call, gpucoll_status got,
                  gpucoll_status want);

#define FAIL(...) report(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) check_equal(__FILE__, __LINE__, #condition, !!(condition), true)
#define EXPECT_EQ(got, want) check_equal(__FILE__, __LINE__, #got, got, want)
#define EXPECT_STATUS(call, want) check_status(__FILE__, __LINE__, #call, call, want)
#define OK(call) check_status(__FILE__, __LINE__, #call, call, GPUCOLL_OK)

enum { EXIT_SKIPPED = 77 };
int run_suite(unsigned places, const TTest *const *tests, size_t count);

#define SUITE(places, ...)                                                                         \
    int main(void) {                                                                               \
        const TTest *const tests[] = {__VA_ARGS__};                                                \
        return run_suite(places, tests, COUNT_OF(tests));                                          \
    }

#endif
