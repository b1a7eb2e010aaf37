/* Loads the library at run time, builds a bitset and scans its bits.
 * cc ranks.c $(pkg-config --cflags gpucoll) -ldl -o ranks && ./ranks [LIBRARY] */
#include <dlfcn.h>
#include <err.h>
#include <gpucoll/gpucoll.h>
#include <inttypes.h>
#include <stdio.h>

static void *library;

static void *find(const char *name) {
    void *function = dlsym(library, name);
    if (!function)
        errx(1, "%s", dlerror());
    return function;
}

/* The header lends each function its type; nothing is linked. */
#define API(name) ((__typeof__(gpucoll_##name) *)find("gpucoll_" #name))

static void must(gpucoll_status status) {
    if (status != GPUCOLL_OK)
        errx(1, "%s", API(last_error)());
}

int main(int argc, char **argv) {
    library = dlopen(argc > 1 ? argv[1] : "libgpucoll.so.0", RTLD_NOW);
    if (!library)
        errx(1, "%s", dlerror());

    enum { BITS = 1000000 };
    static uint32_t ranks[BITS];
    const uint32_t members[] = {999999, 3, 500000, 64, 3};
    uint64_t count = 0;
    gpucoll_context *ctx;
    gpucoll_bitset *set;
    must(API(context_create)(GPUCOLL_BACKEND_AUTO, 0, &ctx));
    must(API(bitset_create)(ctx, BITS, &set));
    must(API(bitset_set_batch)(set, API(array)(GPUCOLL_U32, members, 5), GPUCOLL_NONE));
    must(API(bitset_count)(set, &count));
    must(API(scan)(ctx, API(bitset_flags)(set), GPUCOLL_OP_ADD, GPUCOLL_EXCLUSIVE, GPUCOLL_NONE,
                   API(array)(GPUCOLL_U32, ranks, BITS), GPUCOLL_NONE));
    printf("members: %" PRIu64 "\nbelow 600000: %" PRIu32 "\n", count, ranks[600000]);

    API(bitset_destroy)(set);
    API(context_destroy)(ctx);
    return dlclose(library);
}
