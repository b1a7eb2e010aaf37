/* The hash set's table of operations, and its find. */
#include "erase.h"
#include "insert.h"
#include "probes.h"

GC_INLINE void find_keys(const gc_hash_job *job, uint64_t begin, uint64_t end) {
    probe_queue queue;
    open_queue(job, &queue, begin, end);
    for (uint64_t i = begin; i < end; i++) {
        gpucoll_detail_probe probe;
        gc_put_index(&job->ids, i, (uint64_t)seek_next(job, &queue, i, &probe));
    }
}

static gc_fault find_range(const void *job, uint64_t begin, uint64_t end) {
    BY_FORM(find_keys, (const gc_hash_job *)job, begin, end);
    return 0;
}

static void cpu_find(gc_task *task, const gc_hash_job *job) {
    gc_cpu_spread(task, gc_length_now(&job->length), KEY_COST, find_range, job);
}

GC_HASH_ITEMS(GC_CPU_ITEMS)

const gc_hash_ops gc_cpu_hash_ops = {
    .insert = gc_cpu_insert, .find = cpu_find, .erase = gc_cpu_erase, GC_HASH_ITEMS(GC_CPU_ENTRY)};
