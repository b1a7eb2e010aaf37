/* Allocation in an arena, and moves of segments of any lengths. */
#include "ops/jobs/vectors.h"
#include "family.h"
#include "look_back.h"

enum { CHUNK_REQUESTS = 8192, REQUEST_COST = 32, PLACE_COST = 8 };

typedef struct allocating {
    const gc_allocate_job *job;
    uint64_t n;
} allocating;

static uint64_t measure(const void *shared, gc_chunk *chunk) {
    const allocating *self = shared;
    const gc_allocate_job job = *self->job;
    const uint64_t end = gc_min((chunk->index + 1) * CHUNK_REQUESTS, self->n);
    gc_fault reported_later = 0;
    uint64_t taken = 0;
    for (uint64_t i = chunk->index * CHUNK_REQUESTS; i < end; i++) {
        taken += gc_request_taken(gc_request_room(&job, i, &reported_later));
    }
    return taken;
}

static uint64_t fold(const void *shared, uint64_t start, uint64_t taken) {
    (void)shared;
    return gc_request_advance(start, taken);
}

static uint64_t finish(const void *shared, gc_chunk *chunk, uint64_t start) {
    const allocating *self = shared;
    const gc_allocate_job job = *self->job;
    const uint64_t end = gc_min((chunk->index + 1) * CHUNK_REQUESTS, self->n);
    uint64_t refused = 0;
    gc_fault fault = 0;
    for (uint64_t i = chunk->index * CHUNK_REQUESTS; i < end; i++) {
        const uint64_t room = gc_request_room(&job, i, &fault);
        refused += gc_request_settle(&job, i, start, room, false);
        start = gc_request_advance(start, gc_request_taken(room));
    }
    if (refused) {
        gpucoll_detail_add64(&job.view.state->refused, refused);
    }
    chunk->fault |= fault | (refused ? GC_NO_ROOM : 0);
    return start;
}

static void cpu_allocate(gc_task *task, const gc_allocate_job *job) {
    const allocating self = {job, gc_length_now(&job->length)};
    const gc_chunked_job work = {
        &self, gc_div_up(self.n, CHUNK_REQUESTS), self.n * REQUEST_COST, measure, fold, finish};
    gc_cpu_look_back(task, &work, &job->view.state->cursor);
}

typedef struct locating {
    const gc_locate_job *job;
    uint64_t n;
} locating;

static uint64_t sum_sizes(const void *shared, gc_chunk *chunk) {
    const locating *self = shared;
    const gc_locate_job job = *self->job;
    const uint64_t end = gc_min((chunk->index + 1) * CHUNK_REQUESTS, self->n);
    uint64_t sum = 0;
    for (uint64_t i = chunk->index * CHUNK_REQUESTS; i < end; i++) {
        sum += gc_vector_size(&job, gc_index(&job.ids, i));
    }
    return sum;
}

static uint64_t list_vectors(const void *shared, gc_chunk *chunk, uint64_t begin) {
    const locating *self = shared;
    const gc_locate_job job = *self->job;
    const uint64_t end = gc_min((chunk->index + 1) * CHUNK_REQUESTS, self->n);
    for (uint64_t i = chunk->index * CHUNK_REQUESTS; i < end; i++) {
        const uint64_t id = gc_index(&job.ids, i);
        if (id >= job.vectors) {
            chunk->fault |= gc_miss(job.ids.type, id);
        }
        job.sources[i] = gc_vector_source(&job, id);
        gc_put_begin(&job, i, begin);
        begin += gc_vector_size(&job, id);
    }
    return begin;
}

static void cpu_locate(gc_task *task, const gc_locate_job *job) {
    const locating self = {job, gc_length_now(&job->length)};
    const gc_chunked_job work = {&self,
                                 gc_div_up(self.n, CHUNK_REQUESTS),
                                 self.n * REQUEST_COST,
                                 sum_sizes,
                                 gc_add_counts,
                                 list_vectors};
    uint64_t total = 0;
    if (gc_cpu_look_back(task, &work, &total)) {
        gc_report(task->faults, gc_put_total(job, self.n, total));
    }
}

/* Most segments are short, and a call of memcpy would take longer than they do. */
GC_INLINE void move_bytes(char *to, const char *from, uint64_t bytes) {
    if (bytes >= 4 && bytes <= 8) {
        memcpy(to, from, 4);
        memcpy(to + bytes - 4, from + bytes - 4, 4);
    } else {
        memcpy(to, from, bytes);
    }
}

/* Places [begin, end) of segment r. The job's lengths are in their `bound`s. */
GC_INLINE void visit_segment(const gc_ragged_job *job, uint64_t r, uint64_t begin, uint64_t end) {
    const uint64_t size = gc_size(job->from.type);
    const uint64_t source = job->sources[r] + (begin - job->begins[r]);
    const uint64_t available = job->from_length.bound - gc_min(job->from_length.bound, source);
    if (job->erase && available) {
        memset((char *)job->from.data + source * size, 0, gc_min(end - begin, available) * size);
    } else if (begin < job->values.count) {
        const uint64_t wanted = gc_min(end, job->values.count) - begin;
        const uint64_t moved = gc_min(wanted, available);
        char *to = (char *)job->values.data + begin * size;
        if (moved) {
            move_bytes(to, (const char *)job->from.data + source * size, moved * size);
        }
        if (moved < wanted) {
            memset(to + moved * size, 0, (wanted - moved) * size);
        }
    }
    for (uint64_t e = begin; e < gc_min(end, job->owners.count); e++) {
        gc_put_index(&job->owners, e, r);
    }
}

/* The range counts from the first segment's first place. */
static gc_fault visit_places(const void *shared, uint64_t begin, uint64_t end) {
    const gc_ragged_job job = *(const gc_ragged_job *)shared;
    const uint64_t segments = job.segments.bound;
    const gc_array begins = {(void *)job.begins, segments, GPUCOLL_U64};
    begin += job.begins[0];
    end += job.begins[0];
    for (uint64_t r = gc_lower_bound(&begins, 0, segments, begin + 1) - 1; begin < end; r++) {
        const uint64_t stop = r + 1 < segments ? gc_min(job.begins[r + 1], end) : end;
        if (begin < stop) {
            visit_segment(&job, r, begin, stop);
            begin = stop;
        }
    }
    return 0;
}

static void cpu_ragged(gc_task *task, const gc_ragged_job *job) {
    gc_ragged_job now = *job;
    now.segments.bound = gc_length_now(&job->segments);
    now.from_length.bound = gc_length_now(&job->from_length);
    const uint64_t end = gc_length_now(&job->end);
    if (now.segments.bound && job->begins[0] < end) {
        gc_cpu_spread(task, end - job->begins[0], PLACE_COST + gc_size(job->from.type),
                      visit_places, &now);
    }
}

GC_INLINE gc_fault gc_move_popped_item(const gc_pop_job *job, uint64_t i, uint64_t n) {
    gc_move_unit(job->out, i, job->view.arena, gc_popped_piece(job, gc_last_popped(job, n), i),
                 job->unit);
    return 0;
}

GC_INLINE gc_fault gc_resize_short_item(const gc_sizes_job *job, uint64_t i, uint64_t n) {
    const uint64_t size = job->view.element_size;
    memset((char *)job->view.arena + (i * job->view.capacity + job->view.sizes[i]) * size, 0,
           gc_gain(job, i) * size);
    return gc_set_sizes_item(job, i, n);
}

GC_CPU_ITEMS(move_popped, gc_pop_job)
GC_CPU_ITEMS(resize_short, gc_sizes_job)
GC_VECTORS_ITEMS(GC_CPU_ITEMS)

const gc_vectors_ops gc_cpu_vectors_ops = {GC_VECTORS_OPERATIONS(GC_CPU_ENTRY)
                                               GC_VECTORS_ITEMS(GC_CPU_ENTRY)};
