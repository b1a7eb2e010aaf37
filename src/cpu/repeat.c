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

typedef struct tile_sizes {
    uint64_t first; /* the position of the first */
    uint64_t count;
    uint64_t sum;
    uint64_t sizes[GC_TILE];
} tile_sizes;

static gc_fault read_sizes(const repeating *self, uint64_t number, tile_sizes *tile) {
    const gc_repeat_job job = *self->job;
    const uint64_t first = number * GC_TILE;
    const uint64_t count = gc_min(GC_TILE, self->n - first);
    uint64_t *sizes = tile->sizes;
    gc_fault fault = 0;
    if (GC_IS_WIDE_INDEX(job.sizes.type)) {
        fault = self->loops->read(&self->job->sizes, first, count, sizes);
    } else {
        uint32_t narrow[GC_TILE];
        fault = self->loops->read(&self->job->sizes, first, count, narrow);
        for (uint64_t i = 0; i < count; i++) {
            sizes[i] = gc_index(&(gc_array){narrow, count, job.sizes.type}, i);
        }
    }
    uint64_t sum = 0;
    uint64_t bits = 0;
    for (uint64_t i = 0; i < count; i++) {
        sum += sizes[i];
        bits |= sizes[i];
    }
    /* Up to here no size is negative or too long for ranks, and their sum cannot wrap. */
    if (bits > INT32_MAX) {
        sum = 0;
        for (uint64_t i = 0; i < count; i++) {
            sizes[i] = gc_repeats(&job, sizes[i], &fault);
            sum = gc_saturating_add(sum, sizes[i]);
        }
    }
    tile->first = first;
    tile->count = count;
    tile->sum = sum;
    return fault;
}

static gc_fault sum_tiles(const void *shared, uint64_t begin, uint64_t end) {
    const repeating *self = shared;
    gc_fault fault = 0;
    for (uint64_t number = begin; number < end; number++) {
        tile_sizes tile;
        fault |= read_sizes(self, number, &tile);
        self->ends[number] = tile.sum;
    }
    return fault;
}

enum { GROUP = 8 };

/* Writes `value`, and `step` more each time, to GROUP places. */
GC_INLINE void fill_group(uint32_t size, void *out, uint64_t at, uint64_t value, uint64_t step) {
    for (uint64_t k = 0; k < GROUP; k++) {
        gc_store_bits(out, size, at + k, value + k * step);
    }
}

/* Writes owners or ranks to the places in [at, end) of a tile whose own begin at `start`, which is
 * at most `at`. The length of a short loop is hard to predict, so where there is room a run writes
 * whole groups, one at least. Later runs write over the excess. */
GC_INLINE void fill_sized(uint32_t size, bool ranks, void *out, const tile_sizes *tile,
                          uint64_t start, uint64_t at, uint64_t end) {
    const uint64_t first = tile->first;
    const uint64_t count = tile->count;
    for (uint64_t i = 0; i < count && start < end; i++) {
        const uint64_t length = tile->sizes[i];
        if (start >= at && length < end - start && end - start - length >= GROUP) {
            uint64_t done = 0;
            do {
                fill_group(size, out, start + done, ranks ? done : first + i, ranks);
                done += GROUP;
            } while (done < length);
            start += length;
        } else {
            const uint64_t stop = start + gc_min(length, end - start);
            for (uint64_t place = gc_max(start, at); place < stop; place++) {
                gc_store_bits(out, size, place, ranks ? place - start : first + i);
            }
            start = stop;
        }
    }
}

GC_INLINE void fill(gc_array out, bool ranks, const tile_sizes *tile, uint64_t start, uint64_t at,
                    uint64_t end) {
    end = gc_min(end, out.count);
    GC_IS_WIDE_INDEX(out.type) ? fill_sized(8, ranks, out.data, tile, start, at, end)
                               : fill_sized(4, ranks, out.data, tile, start, at, end);
}

static gc_fault fill_places(const void *shared, uint64_t begin, uint64_t end) {
    const repeating *self = shared;
    const gc_array ends = {self->ends, self->tiles, GPUCOLL_U64};
    for (uint64_t at = begin, number = 0; at < end; at = self->ends[number++]) {
        if (self->ends[number] <= at) {
            number = gc_lower_bound(&ends, number, self->tiles, at + 1);
        }
        tile_sizes tile;
        read_sizes(self, number, &tile);
        const uint64_t start = number ? self->ends[number - 1] : 0;
        fill(self->job->owners, false, &tile, start, at, end);
        fill(self->job->ranks, true, &tile, start, at, end);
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
