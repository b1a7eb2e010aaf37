#include "search.h"

#include "family.h"
#include "ops/keys.h"

/* A few queries at a time, so that their loads overlap. The job's lengths are in their `bound`s. */
GC_INLINE void search_sized(uint32_t size, gc_key_rule rule, gc_search_job job, uint64_t begin,
                            uint64_t end) {
    enum { FEW = 16 };
    const uint64_t n = job.sorted_length.bound;
    for (uint64_t first = begin; first < end; first += FEW) {
        const uint64_t count = gc_min(FEW, end - first);
        uint64_t query[FEW];
        uint64_t place[FEW] = {0};
        for (uint64_t k = 0; k < count; k++) {
            const uint64_t key = gc_key(rule, gc_load_bits(job.queries.data, size, first + k));
            query[k] = gc_sought(job.answer, key) & gc_low_bits(8 * size);
        }
        for (uint64_t left = n; left > 1; left -= left / 2) {
            for (uint64_t k = 0; k < count; k++) {
                const uint64_t bits = gc_load_bits(job.sorted.data, size, place[k] + left / 2 - 1);
                place[k] += left / 2 & (0 - (uint64_t)(gc_key(rule, bits) < query[k]));
            }
        }
        for (uint64_t k = 0; k < count; k++) {
            gc_put_index(
                &job.out, first + k,
                n ? gc_answer_at(job.answer, n, query[k], place[k],
                                 gc_key(rule, gc_load_bits(job.sorted.data, size, place[k])))
                  : gc_answer_of_none(job.answer));
        }
    }
}

static gc_fault search_range(const void *shared, uint64_t begin, uint64_t end) {
    const gc_search_job *job = shared;
    const uint32_t size = gc_size(job->sorted.type);
    const gc_key_rule rule = gc_key_rule_of(job->sorted.type);
    if (rule.infinity) {
        GC_BY_SIZE(search_sized, size, rule, *job, begin, end);
    } else {
        GC_BY_SIZE(search_sized, size, (gc_key_rule){.sign = rule.sign}, *job, begin, end);
    }
    return 0;
}

void gc_cpu_search(gc_task *task, const gc_search_job *job) {
    gc_search_job now = *job;
    now.sorted_length.bound = gc_length_now(&job->sorted_length);
    gc_cpu_spread(task, gc_length_now(&job->length), GC_ITEM_COST, search_range, &now);
}
