#include "suite.h"

#include "call.h"
#include "random.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FAILURES_SHOWN = 8 };

enum place place;
bool small_sizes;
gpucoll_context *ctx;

static const char *const place_names[] = {"cpu", "device", "host", "mixed"};
static const TTest *const *suite_tests, *current;
static uint64_t seed;
static char notes[2048];
static size_t notes_length;
static _Atomic unsigned failure_count;

uint64_t number_from_environment(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 10) : otherwise;
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(notes + notes_length, sizeof notes - notes_length, format, arguments);
    va_end(arguments);
    notes_length = smaller(notes_length + (size_t)length, sizeof notes - 1);
}

void clear_notes(void) {
    notes[0] = '\0';
    notes_length = 0;
}

void report(const char *file, int line, const char *format, ...) {
    if (failure_count++ >= FAILURES_SHOWN) {
        return;
    }
    fprintf(stderr, "FAIL %s on %s, seed %" PRIu64 ", %s:%d: ", current->name, place_names[place],
            seed, basename(file), line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n    %s\n", notes);
}

unsigned failures(void) {
    return failure_count;
}

bool check_equal(const char *file, int line, const char *what, uint64_t got, uint64_t want) {
    if (got != want) {
        report(file, line, "%s is %" PRIu64 ", not %" PRIu64, what, got, want);
    }
    return got == want;
}

bool check_status(const char *file, int line, const char *call, gpucoll_status got,
                  gpucoll_status want) {
    if (got != want) {
        report(file, line, "%.60s gave %s, not %s (%s)", call, gpucoll_status_name(got),
               gpucoll_status_name(want), got ? gpucoll_last_error() : "no message");
    }
    return got == want;
}

gpucoll_context *new_context(void) {
    gpucoll_context *made = NULL;
    gpucoll_backend backend = place == ON_CPU ? GPUCOLL_BACKEND_CPU : GPUCOLL_BACKEND_CUDA;
    if (gpucoll_context_create(backend, 0, &made) != GPUCOLL_OK) {
        ck_abort_msg("%s", gpucoll_last_error());
    }
    return made;
}

static void set_up(void) {
    uint64_t mixed = seed * PLACES + place;
    for (const char *letter = current->name; *letter; letter++) {
        mixed = mixed * 131 + (unsigned char)*letter;
    }
    seed_random(mixed);
    style = (struct style){0};
    around_call = NULL;
    failure_count = 0;
    ctx = new_context();
    start_over();
}

static void tear_down(void) {
    start_over();
    gpucoll_context_destroy(ctx);
    ctx = NULL;
    ck_assert_msg(failure_count == 0, "%u checks failed on %s", failures(), place_names[place]);
}

/* Check's own fixtures do not know which test they serve, and each test has its own seed. */
static void run_test(int i) {
    current = suite_tests[i];
    set_up();
    current->fn(0);
    tear_down();
}

/* A crash, or a hang that is cut short, would otherwise not say which call it was in. */
static void show_notes(int signal_number) {
    notes[notes_length] = '\n';
    if (write(STDERR_FILENO, notes, notes_length + 1) < 0) {
        _exit(EXIT_FAILURE);
    }
    raise(signal_number);
}

static void show_notes_on(int signal_number) {
    struct sigaction action;
    sigaction(signal_number, NULL, &action);
    if (action.sa_handler != SIG_DFL) {
        return;
    }
    action = (struct sigaction){.sa_handler = show_notes, .sa_flags = SA_RESETHAND};
    sigaction(signal_number, &action, NULL);
}

static int run_in_place(const TTest *const *tests, size_t count) {
    TTest wrapped[count];
    suite_tests = tests;
    Suite *suite = suite_create(place_names[place]);
    for (size_t i = 0; i < count; i++) {
        TCase *tcase = tcase_create(tests[i]->name);
        wrapped[i] = *tests[i];
        wrapped[i].fn = run_test;
        tcase_add_loop_test(tcase, &wrapped[i], (int)i, (int)i + 1);
        suite_add_tcase(suite, tcase);
    }
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed;
}

static unsigned places_asked_for(void) {
    const char *name = getenv("GPUCOLL_TEST_ON");
    if (!name || !*name) {
        return EVERYWHERE;
    }
    unsigned places = 0;
    for (unsigned i = 0; i < PLACES; i++) {
        places |= (strstr(name, place_names[i]) != NULL) << i;
    }
    if (places == 0) {
        fprintf(stderr, "GPUCOLL_TEST_ON is \"%s\", not some of cpu,device,host,mixed\n", name);
        exit(EXIT_FAILURE);
    }
    return places;
}

static bool has_gpu(void) {
    gpucoll_context *probe = NULL;
    gpucoll_status status = gpucoll_context_create(GPUCOLL_BACKEND_CUDA, 0, &probe);
    gpucoll_context_destroy(probe);
    if (status == GPUCOLL_OK) {
        return true;
    }
    const char *backend = getenv("GPUCOLL_BACKEND");
    bool required = status != GPUCOLL_ERROR_NO_DEVICE || (backend && strcmp(backend, "cuda") == 0);
    printf("%s on CUDA: %s\n", required ? "Failed" : "Skipped", gpucoll_last_error());
    if (required) {
        exit(EXIT_FAILURE);
    }
    return false;
}

int run_suite(unsigned places, const TTest *const *tests, size_t count) {
    small_sizes = number_from_environment("GPUCOLL_TEST_SMALL", 0);
    show_notes_on(SIGSEGV);
    show_notes_on(SIGTERM);
    show_notes_on(SIGABRT);
    setvbuf(stdout, NULL, _IOLBF, 0);
    places &= places_asked_for();
    if (places >> ON_DEVICE && !has_gpu()) {
        places &= 1U << ON_CPU;
    }
    int failed = 0;
    seed = number_from_environment("GPUCOLL_TEST_SEED", 0);
    for (uint64_t rounds = number_from_environment("GPUCOLL_TEST_ROUNDS", 1); rounds;
         rounds--, seed++) {
        for (place = ON_CPU; place < PLACES; place++) {
            if (places >> place & 1) {
                failed += run_in_place(tests, count);
            }
        }
    }
    if (places == 0) {
        return EXIT_SKIPPED;
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
