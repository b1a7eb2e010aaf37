#include "threads.h"

#include "core/process.h"

#include <omp.h>

/* On a crowded machine, only work that outlasts a few of the scheduler's turns gains from helpers.
 */
enum { LEAST_CROWDED_BYTES = 128 << 20 };
enum { LEAST_BYTES = 1 << 20, LEAST_BYTES_EACH = 32 << 10, LINE = 64 };

int gc_cpu_threads(uint64_t bytes) {
    if (bytes < LEAST_BYTES || gc_lost_threads() ||
        omp_get_active_level() >= omp_get_max_active_levels() ||
        (bytes < LEAST_CROWDED_BYTES && gc_cpu_is_crowded())) {
        return 1;
    }
    const uint64_t threads =
        gc_min(gc_min(omp_get_max_threads(), omp_get_thread_limit()), GC_MAX_PARTS);
    return bytes / LEAST_BYTES_EACH < threads ? 1 : (int)threads;
}

/* Long shares hold whole cache lines, whatever the size of an element. */
uint64_t gc_cpu_share(uint64_t n, int parts, int part) {
    const uint64_t even = gc_div_up(n, parts);
    const uint64_t share = even / LINE < LINE ? even : gc_div_up(even, LINE) * LINE;
    return gc_min(share * part, n);
}

typedef struct ranges {
    gc_range_work *work;
    const void *job;
    uint64_t n;
    int parts;
} ranges;

static gc_fault do_range(const void *shared, int part) {
    const ranges *all = shared;
    const uint64_t begin = gc_cpu_share(all->n, all->parts, part);
    const uint64_t end = gc_cpu_share(all->n, all->parts, part + 1);
    return begin < end ? all->work(all->job, begin, end) : 0;
}

void gc_cpu_spread(gc_task *task, uint64_t n, uint64_t cost, gc_range_work *work, const void *job) {
    const int parts = n > 1 ? gc_cpu_threads(n * cost) : 1;
    if (parts > 1) {
        gc_cpu_team(task, parts, do_range, &(ranges){work, job, n, parts});
    } else if (n) {
        gc_report(task->faults, work(job, 0, n));
    }
}

void gc_cpu_update(gc_task *task, uint64_t n, uint64_t cost, gc_range_work *plain,
                   gc_range_work *atomic, const void *job) {
    /* An atomic update takes about as long as this many plain ones. */
    enum { SLOWDOWN = 3 };
    const int parts = gc_cpu_threads(n * cost);
    if (parts > SLOWDOWN) {
        gc_cpu_costly_team(task, parts, SLOWDOWN, do_range, &(ranges){atomic, job, n, parts});
    } else {
        gc_report(task->faults, plain(job, 0, n));
    }
}
