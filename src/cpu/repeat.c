/* Repeat sums the sizes a tile at a time, and then shares out the places, so that one long run is
 * work for every thread. */
#include "repeat.h"

#include "family.h"
#include "ops/search.h"

typedef struct repeating {
    const gc_repeat_job *job;
    const gc_loops *loops;
    uint64_t n;
    uint64_t tiles;
    uint64_t *ends; /* each tile's sum, and then the place where it ends */
} repeating;

/* Returns how many sizes the tile has. */
static uint64_t read_sizes(const repeating *self, uint64_t tile, uint64_t sizes[GC_TILE],
                           gc_fault *fault) {
    const gc_repeat_job job = *self->job;
    const uint64_t count = gc_min(GC_TILE, self->n - tile * GC_TILE);
    union {
        uint32_t narrow[GC_TILE];
        uint64_t wide[GC_TILE];
    } given;
    gc_fault met = self->loops->read(&self->job->sizes, tile * GC_TILE, count, &given);
    for (uint64_t i = 0; i < count; i++) {
        sizes[i] = gc_repeats(&job, gc_index(&(gc_array){&given, count, job.sizes.type}, i), &met);
    }
    *fault |= met;
    return count;
}

static gc_fault sum_tiles(const void *shared, uint64_t begin, uint64_t end) {
    const repeating *self = shared;
    gc_fault fault = 0;
    for (uint64_t tile = begin; tile < end; tile++) {
        uint64_t sizes[GC_TILE];
        uint64_t sum = 0;
        for (uint64_t i = read_sizes(self, tile, sizes, &fault); i--;) {
            sum = gc_saturating_add(sum, sizes[i]);
        }
        self->ends[tile] = sum;
    }
    return fault;
}

/* Writes `value`, and `step` more each time, to the places [begin, end), which lie below `limit`.
 * It writes whole groups, since the length of a short loop is hard to predict. */
GC_INLINE void fill_sized(uint32_t size, void *out, uint64_t begin, uint64_t end, uint64_t limit,
                          uint64_t value, uint64_t step) {
    enum { GROUP = 8 };
    uint64_t at = begin;
    for (; at < end && at + GROUP <= limit; at += GROUP, value += GROUP * step) {
        for (uint64_t k = 0; k < GROUP; k++) {
            gc_store_bits(out, size, at + k, value + k * step);
        }
    }
    for (; at < gc_min(end, limit); at++, value += step) {
        gc_store_bits(out, size, at, value);
    }
}

GC_INLINE void fill(gc_array out, uint64_t begin, uint64_t end, uint64_t limit, uint64_t value,
                    uint64_t step) {
    limit = gc_min(limit, out.count);
    GC_IS_WIDE_INDEX(out.type) ? fill_sized(8, out.data, begin, end, limit, value, step)
                               : fill_sized(4, out.data, begin, end, limit, value, step);
}

static gc_fault fill_places(const void *shared, uint64_t begin, uint64_t end) {
    const repeating *self = shared;
    const gc_array owners = self->job->owners;
    const gc_array ranks = self->job->ranks;
    const gc_array ends = {self->ends, self->tiles, GPUCOLL_U64};
    for (uint64_t at = begin, tile = 0; at < end; tile++) {
        tile = self->ends[tile] > at ? tile : gc_lower_bound(&ends, tile, self->tiles, at + 1);
        uint64_t sizes[GC_TILE];
        const uint64_t count = read_sizes(self, tile, sizes, &(gc_fault){0});
        uint64_t start = tile ? self->ends[tile - 1] : 0;
        for (uint64_t i = 0; i < count && at < end; i++) {
            const uint64_t stop = gc_min(gc_saturating_add(start, sizes[i]), end);
            fill(owners, at, stop, end, tile * GC_TILE + i, 0);
            fill(ranks, at, stop, end, at - start, 1);
            at = gc_max(at, stop);
            start = stop;
        }
    }
    return 0;
}

void gc_cpu_repeat(gc_task *task, const gc_repeat_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const uint64_t tiles = gc_div_up(n, GC_TILE);
    const repeating self = {job, gc_loops_of(task), n, tiles,
                            gc_scratch(task, tiles, sizeof *self.ends)};
    if (task->status) {
        return;
    }
    gc_cpu_spread(task, tiles, (uint64_t)GC_TILE * 16, sum_tiles, &self);
    uint64_t total = 0;
    for (uint64_t tile = 0; tile < tiles; tile++) {
        self.ends[tile] = total = gc_saturating_add(total, self.ends[tile]);
    }
    gc_cpu_spread(task, gc_min(total, gc_repeat_room(job)), 16, fill_places, &self);
    gc_report(task->faults, gc_close_repeat(job, total));
}
