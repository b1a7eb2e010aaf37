/* A call under test: its status, its message, and when its fault arrives. */
#ifndef TESTS_CALL_H
#define TESTS_CALL_H

#include "arrays.h"

#include <setjmp.h>

/* Makes the call, waits, and fetches the arrays. */
#define CALL(call)                                                                                 \
    for (begin_call(__FILE__, __LINE__, #call); wants_attempt();)                                  \
    attempted(call)

/* Records a fault that the reference met. */
void expect_fault(gpucoll_status fault);
/* Compares the latest call's fault with those, and its arrays with their `want`. */
void verify(const char *file, int line);
#define VERIFY() verify(__FILE__, __LINE__)
#define VERIFY_FAULT(fault) (expect_fault(GPUCOLL_ERROR_##fault), VERIFY())

/* The call must fail at once and change no array. Its message must start with its name, and hold
 * each of the space-separated `words`. */
#define FAILS(status, words, call)                                                                 \
    (upload_arrays(), check_refusal(__FILE__, __LINE__, #call, call, GPUCOLL_ERROR_##status, words))
#define REFUSED(words, call) FAILS(INVALID_ARGUMENT, words, call)
void check_refusal(const char *file, int line, const char *text, gpucoll_status got,
                   gpucoll_status want, const char *words);

/* If set, this runs before a call's first attempt and after each, and says whether to make another.
 * It is how the same trials run under failed allocations, behind a busy stream and in graphs. */
extern bool (*around_call)(unsigned attempts, gpucoll_status *status);
const char *current_call(void);

/* Says that the next call has a bad argument, with these words in its message. */
void expect_refusal(const char *words);
/* Where a trial goes when its call is refused, since the reference then has nothing to do. */
extern jmp_buf *on_refusal;

void begin_call(const char *file, int line, const char *text);
bool wants_attempt(void);
void attempted(gpucoll_status status);

#endif
