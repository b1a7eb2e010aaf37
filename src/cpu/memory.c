#include "memory.h"

#include "core/memory.h"
#include "threads.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum { HUGE_PAGE = 2 << 20 };

/* A kernel that overcommits grants more than it has, and kills the process that touches it. */
static bool could_fit(uint64_t bytes) {
    struct sysinfo machine;
    return sysinfo(&machine) != 0 ||
           bytes / machine.mem_unit <= (uint64_t)machine.totalram + machine.totalswap;
}

void *gc_cpu_acquire(gc_task *task, uint64_t bytes, gc_purpose purpose) {
    (void)task, (void)purpose;
    const bool large = bytes / HUGE_PAGE >= 2;
    void *memory = NULL;
    if ((large && !could_fit(bytes)) ||
        posix_memalign(&memory, large ? HUGE_PAGE : GC_ALIGNMENT, bytes) != 0) {
        return NULL;
    }
    if (large) {
        /* Only a hint: huge pages save most faults and TLB misses. */
        (void)madvise(memory, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
    }
    return memory;
}

void gc_cpu_release(gc_task *task, void *memory, gc_purpose purpose) {
    (void)task, (void)purpose;
    free(memory);
}

typedef struct bytes_job {
    char *to;
    const char *from; /* NULL for zeros */
} bytes_job;

static gc_fault write_bytes(const void *shared, uint64_t begin, uint64_t end) {
    const bytes_job *job = shared;
    job->from ? memcpy(job->to + begin, job->from + begin, end - begin)
              : memset(job->to + begin, 0, end - begin);
    return 0;
}

void gc_cpu_clear(gc_task *task, void *memory, uint64_t bytes) {
    gc_cpu_spread(task, bytes, 1, write_bytes, &(bytes_job){memory, NULL});
}

void gc_cpu_transfer(gc_task *task, void *to, const void *from, uint64_t bytes) {
    gc_cpu_spread(task, bytes, 2, write_bytes, &(bytes_job){to, from});
}

static gc_fault respace_range(const void *shared, uint64_t begin, uint64_t end) {
    gc_respace_range(shared, begin, end);
    return 0;
}

void gc_cpu_respace(gc_task *task, const gc_respace_job *job) {
    enum { PIECE_COST = 32 };
    gc_cpu_spread(task, gc_item_count(&job->items, gc_length_now(&job->items.length)), PIECE_COST,
                  respace_range, job);
}
