/* Beyond what the sanitizers catch: a text must read the same as Windows saves it, with the same
 * problem on the same line. */
#include "fuzz.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t outcome(const uint8_t *data, size_t size, bool *is_compressed) {
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    input *in = input_open(path);
    /* Opening refuses only other kinds of compression. */
    *is_compressed = !gzdirect(in->file) || in->problem[0];
    uint64_t digest = digest_of(in);
    assert(in->problem[0] || input_byte(in) == EOF);
    for (const char *c = in->problem; *c; c++)
        digest = fold(digest, (uint8_t)*c);
    digest = fold(digest, in->line);
    input_close(in);
    close(file);
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bool is_compressed;
    uint64_t plain = outcome(data, size, &is_compressed);
    if (is_compressed || memchr(data, '\r', size))
        return 0;

    uint8_t *windows = malloc(3 + 2 * size), *end = mempcpy(windows, "\xEF\xBB\xBF", 3);
    for (size_t i = 0; i < size; *end++ = data[i++])
        if (data[i] == '\n')
            *end++ = '\r';
    assert(outcome(windows, (size_t)(end - windows), &is_compressed) == plain);
    free(windows);
    return 0;
}
