#include "process.h"

#include <pthread.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define RAN_OTHER_THREADS (!__libc_single_threaded)
#else
#define RAN_OTHER_THREADS true
#endif

static unsigned generation;
static bool lost_threads;

static void enter_child(void) {
    generation++;
    lost_threads = lost_threads || RAN_OTHER_THREADS;
}

/* At load, because a fork may come before the first call. */
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, enter_child);
}

unsigned gc_generation(void) {
    return generation;
}

bool gc_lost_threads(void) {
    return lost_threads;
}
