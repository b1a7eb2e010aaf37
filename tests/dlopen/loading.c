/* Usage: loading LIBRARY ROUNDS
 * Loads the library and checks that this starts nothing. Then runs the C example, which opens, uses
 * and closes it, ROUNDS times, and checks that the process stops growing. */
#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <malloc.h>
#include <stdlib.h>

int run_example(int argc, char **argv);

typedef struct holdings {
    long threads, files, heap;
} holdings;

static long entries(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        err(1, "%s", path);
    long count = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static holdings held(void) {
    struct mallinfo2 heap = mallinfo2();
    return (holdings){entries("/proc/self/task"), entries("/proc/self/fd"),
                      (long)(heap.uordblks + heap.hblkhd)};
}

static void expect_no_growth(const char *step, holdings before, long heap_slack) {
    holdings now = held();
    if (now.threads > before.threads || now.files > before.files ||
        now.heap - before.heap > heap_slack)
        errx(1, "%s added %ld threads, %ld open files and %ld bytes of heap", step,
             now.threads - before.threads, now.files - before.files, now.heap - before.heap);
}

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "usage: loading LIBRARY ROUNDS");
    holdings before = held();
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library)
        errx(1, "%s", dlerror());
    expect_no_growth("loading", before, 1 << 20);
    dlclose(library);

    /* The first rounds start the runtimes and fill their caches. The slack is less than one set. */
    enum { WARM_UP = 3, SLACK = 100000 };
    long rounds = strtol(argv[2], NULL, 10);
    for (long round = 1; round <= rounds; round++) {
        if (run_example(2, argv) != 0)
            errx(1, "round %ld: %s", round, dlerror());
        if (round == WARM_UP)
            before = held();
    }
    if (rounds > WARM_UP)
        expect_no_growth("the later rounds", before, SLACK);
    return 0;
}
