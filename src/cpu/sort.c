/* The family of sorts. The whole input takes a radix sort. */
#include "family.h"
#include "ops/search.h"
#include "radix.h"
#include "search.h"
#include "sort_segments.h"
#include "top.h"

enum { RUN_COST = 16 };

typedef struct key_runs {
    const gc_sort_job *job;
    int parts;
} key_runs;

static gc_fault measure_runs(const void *shared, int part) {
    const key_runs *self = shared;
    const gc_sort_job job = *self->job;
    const uint64_t kept = *job.count;
    const uint64_t end = gc_cpu_share(job.limit, self->parts, part + 1);
    uint64_t key = gc_cpu_share(job.limit, self->parts, part);
    for (uint64_t start = gc_lower_bound(&job.sorted, 0, kept, key); key < end; key++) {
        /* Most runs are short, so gallop to the end. */
        uint64_t reach = 1;
        while (start + reach <= kept && gc_index(&job.sorted, start + reach - 1) == key) {
            reach *= 4;
        }
        const uint64_t next = gc_lower_bound(&job.sorted, start + reach / 4,
                                             gc_min(start + reach - 1, kept), key + 1);
        job.starts[key] = start;
        job.sizes[key] = next - start;
        start = next;
    }
    return 0;
}

static void cpu_sort(gc_task *task, const gc_sort_job *job) {
    if (job->segments.offsets.type) {
        gc_cpu_sort_segments(task, job);
        return;
    }
    const gc_range all = {0, gc_length_now(&job->length)};
    const uint64_t kept = gc_cpu_radix_sort(task, job, all, (gc_radix_room){0});
    if (task->status || !job->bounded) {
        return;
    }
    *job->count = kept;
    if (job->sizes) {
        const key_runs runs = {job, gc_cpu_threads(job->limit * RUN_COST)};
        gc_cpu_team(task, runs.parts, measure_runs, &runs);
    }
}

GC_SORT_ITEMS(GC_CPU_ITEMS)

const gc_sort_ops gc_cpu_sort_ops = {.sort = cpu_sort,
                                     .top = gc_cpu_top,
                                     .can_top = gc_cpu_can_top,
                                     .search = gc_cpu_search,
                                     GC_SORT_ITEMS(GC_CPU_ENTRY)};
