#include "call.h"

#include <string.h>

bool (*around_call)(unsigned attempts, gpucoll_status *status);
jmp_buf *on_refusal;

static struct {
    const char *file, *text;
    int line;
    unsigned attempts;
    gpucoll_status status;
} call;
static gpucoll_status expected_fault;
static const char *refusal_words;

static bool is_fault(gpucoll_status status) {
    return status == GPUCOLL_ERROR_OUT_OF_RANGE || status == GPUCOLL_ERROR_OVERFLOW;
}

static void check_message(const char *file, int line, const char *text, const char *words) {
    const char *message = gpucoll_last_error();
    size_t name_length = strcspn(text, "(");
    if (strncmp(message, text, name_length) != 0 || message[name_length] == '_') {
        report(file, line, "\"%s\" does not start with %.*s", message, (int)name_length, text);
        return;
    }
    while (*words) {
        size_t length = strcspn(words, " ");
        if (!memmem(message + name_length, strlen(message + name_length), words, length)) {
            report(file, line, "\"%s\" does not say \"%.*s\"", message, (int)length, words);
        }
        words += length + (words[length] == ' ');
    }
}

void check_refusal(const char *file, int line, const char *text, gpucoll_status got,
                   gpucoll_status want, const char *words) {
    if (check_status(file, line, text, got, want)) {
        check_message(file, line, text, words);
    }
    check_status(file, line, "the next sync", gpucoll_context_sync(ctx), GPUCOLL_OK);
    download_arrays();
    compare_arrays(file, line);
}

const char *current_call(void) {
    return call.text;
}

void expect_refusal(const char *words) {
    refusal_words = words;
}

void begin_call(const char *file, int line, const char *text) {
    call.file = file;
    call.line = line;
    call.text = text;
    call.attempts = 0;
    call.status = GPUCOLL_OK;
    expected_fault = GPUCOLL_OK;
    upload_arrays();
}

void attempted(gpucoll_status status) {
    call.attempts++;
    call.status = status;
}

/* A fault comes once: from a call that waits, or else from the next sync. */
static void collect_fault(void) {
    if (is_fault(call.status)) {
        check_message(call.file, call.line, call.text, "`");
    }
    gpucoll_status queued = gpucoll_context_sync(ctx);
    if (place == ON_DEVICE && is_fault(call.status)) {
        report(call.file, call.line, "a call on device memory waited for its fault");
    }
    if (place == ON_CPU || call.status != GPUCOLL_OK) {
        check_status(call.file, call.line, "the next sync", queued, GPUCOLL_OK);
        return;
    }
    call.status = queued;
    if (is_fault(queued)) {
        check_message(call.file, call.line, call.text, "`");
    }
}

bool wants_attempt(void) {
    if (around_call ? around_call(call.attempts, &call.status) : call.attempts == 0) {
        return true;
    }
    if (refusal_words) {
        check_refusal(call.file, call.line, call.text, call.status, GPUCOLL_ERROR_INVALID_ARGUMENT,
                      refusal_words);
        refusal_words = NULL;
    } else {
        collect_fault();
        download_arrays();
        if (call.status == GPUCOLL_OK || is_fault(call.status)) {
            return false;
        }
        check_status(call.file, call.line, call.text, call.status, GPUCOLL_OK);
    }
    if (on_refusal) {
        longjmp(*on_refusal, 1);
    }
    return false;
}

void expect_fault(gpucoll_status fault) {
    if (expected_fault != GPUCOLL_ERROR_OUT_OF_RANGE) {
        expected_fault = fault;
    }
}

void verify(const char *file, int line) {
    check_status(file, line, call.text, call.status, expected_fault);
    compare_arrays(file, line);
}
