#include "helpers.h"

#include <fenv.h>
#include <linux/futex.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    TEAMS = 8,         /* calls that get help at once; any more work alone */
    SPIN_NS = 100000,  /* before a thread sleeps; the next step of a call comes sooner than this */
    CROWDED_FOR = 16,  /* times the loss that showed it, which bounds the share of such losses */
    STALL_NS = 500000, /* a smaller loss is no sign of busy cores */
    WAKES = 2 /* by each thread, so that the caller does not spend its time waking them all */
};

/* A thread reads the plain fields only while it has a part, and they do not change until all are
 * done. */
typedef struct team {
    _Alignas(64) atomic_bool taken;
    atomic_int parts;
    gc_part_work *work;
    const void *job;
    gc_faults faults;
    fenv_t rounding;
    _Alignas(64) atomic_uint unfinished;
    atomic_bool caller_sleeps;
    _Alignas(64) atomic_bool open[GC_MAX_PARTS];
} team;

static team teams[TEAMS];
static _Alignas(64) atomic_uint posted;
static _Alignas(64) atomic_uint sleepers;
static _Atomic uint64_t crowded_until;

static pthread_mutex_t hiring = PTHREAD_MUTEX_INITIALIZER;
static atomic_int helpers;
static _Atomic uint64_t spin_ns;

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void sleep_while(atomic_uint *word, unsigned value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

static void wake(atomic_uint *word, int threads) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

static bool claim(team *self, int part) {
    return self->open[part] && atomic_exchange(&self->open[part], false);
}

/* A thread starts with the part of its own number, whose data may still be in its cache. Returns
 * how many it did. */
static int take_parts(team *self, int number) {
    const int parts = self->parts;
    int done = 0;
    for (int k = 0; number < parts && k < parts; k++) {
        const int part = (number + k) % parts;
        if (!claim(self, part)) {
            continue;
        }
        /* Every thread must round, and treat subnormals, as the caller does. */
        if (number) {
            fesetenv(&self->rounding);
        }
        gc_report(self->faults, self->work(self->job, part));
        if (--self->unfinished == 0 && self->caller_sleeps) {
            wake(&self->unfinished, 1);
        }
        done++;
    }
    return done;
}

/* libgomp pins the first thread if OMP_PROC_BIND asks, and new threads would inherit that one core.
 */
static void spread_over_places(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int ids[count];
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++) {
            CPU_SET(ids[i], &cores);
        }
    }
    if (CPU_COUNT(&cores)) {
        sched_setaffinity(0, sizeof cores, &cores);
    }
}

static void await_post(unsigned seen) {
    for (const uint64_t until = now_ns() + spin_ns; posted == seen && now_ns() < until;) {
    }
    if (posted != seen) {
        return;
    }
    sleepers++;
    sleep_while(&posted, seen);
    sleepers--;
    /* Each passes a post on once. */
    for (const team *each = teams; posted != seen && each < teams + TEAMS; each++) {
        if (each->unfinished && sleepers) {
            wake(&posted, WAKES);
            return;
        }
    }
}

static void *help(void *number) {
    pthread_setname_np(pthread_self(), "gpucoll");
    spread_over_places();
    for (;;) {
        const unsigned seen = posted;
        for (team *each = teams; each < teams + TEAMS; each++) {
            take_parts(each, (int)(intptr_t)number);
        }
        await_post(seen);
    }
    return NULL;
}

/* Starts as many of the missing helpers as the system allows. They take none of the program's
 * signals. */
static void hire(int wanted) {
    if (helpers >= wanted || pthread_mutex_trylock(&hiring) != 0) {
        return;
    }
    const char *policy = getenv("OMP_WAIT_POLICY");
    spin_ns = policy && strcasecmp(policy, "passive") == 0 ? 0 : SPIN_NS;
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_t thread;
    while (helpers < wanted &&
           pthread_create(&thread, NULL, help, (void *)(intptr_t)(helpers + 1)) == 0) {
        pthread_detach(thread);
        helpers++;
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_mutex_unlock(&hiring);
}

static void await_helpers(team *self, uint64_t idle_from) {
    while (self->unfinished && now_ns() < idle_from + spin_ns) {
    }
    self->caller_sleeps = true;
    for (unsigned left; (left = self->unfinished);) {
        sleep_while(&self->unfinished, left);
    }
    self->caller_sleeps = false;
}

/* Notes if a team that began then has taken longer than one thread would have. */
static void judge(uint64_t began, uint64_t alone_ns) {
    const uint64_t end = now_ns();
    if (end - began > alone_ns + STALL_NS) {
        crowded_until = end + CROWDED_FOR * (end - began - alone_ns);
    }
}

bool gc_cpu_is_crowded(void) {
    return now_ns() < crowded_until;
}

static team *free_team(void) {
    for (team *each = teams; each < teams + TEAMS; each++) {
        if (!atomic_exchange(&each->taken, true)) {
            return each;
        }
    }
    return NULL;
}

void gc_cpu_costly_team(gc_task *task, int parts, unsigned slowdown, gc_part_work *work,
                        const void *job) {
    team *self = parts > 1 ? free_team() : NULL;
    if (!self) {
        for (int part = 0; part < parts; part++) {
            gc_report(task->faults, work(job, part));
        }
        return;
    }
    hire(parts - 1);
    self->work = work;
    self->job = job;
    self->faults = task->faults;
    fegetenv(&self->rounding);
    self->parts = parts;
    self->unfinished = (unsigned)parts;
    for (int part = 0; part < parts; part++) {
        atomic_store_explicit(&self->open[part], true, memory_order_release);
    }
    posted++;
    if (sleepers) {
        wake(&posted, WAKES);
    }
    const uint64_t began = now_ns();
    const int done = take_parts(self, 0);
    const uint64_t idle_from = now_ns();
    await_helpers(self, idle_from);
    if (done) {
        judge(began, (idle_from - began) * (uint64_t)parts / (uint64_t)done / slowdown);
    }
    self->taken = false;
}
