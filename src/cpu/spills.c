#include "spills.h"

#include "words.h"

/* Each takes GC_MOST_IN_TURN terms, and makes one. */
static uint64_t most_spills(const gc_rows_job *job) {
    return gc_length_now(&job->length) / (GC_MOST_IN_TURN - 1);
}

static uint64_t row_bytes(const gc_rows_job *job) {
    return job->width * gc_size(job->out.type);
}

uint64_t gc_cpu_spills_bytes(const gc_rows_job *job) {
    const uint64_t bytes =
        most_spills(job) * (sizeof(uint64_t) + row_bytes(job)) + job->out.count / job->width;
    return gc_div_up(bytes, GC_LINE_PAIR) * GC_LINE_PAIR;
}

gc_spills gc_cpu_open_spills(const gc_rows_job *job, void *room) {
    gc_spills spills = {.targets = room};
    spills.rows = (char *)(spills.targets + most_spills(job));
    spills.turns = (uint8_t *)spills.rows + most_spills(job) * row_bytes(job);
    memset(spills.turns, 0, job->out.count / job->width);
    return spills;
}

void gc_cpu_close_spills(gc_scatter_terms *add, const gc_rows_job *job, gc_spills *spills) {
    gc_rows_job rest = *job;
    for (uint64_t done = 0; done < spills->count; done += rest.length.bound) {
        rest.in.data = spills->rows + done * row_bytes(job);
        rest.targets = (gc_array){spills->targets + done, 0, GPUCOLL_U64};
        rest.length = gc_fixed(spills->count - done);
        add(&rest, (gc_range){0, job->out.count / job->width}, spills);
    }
}
