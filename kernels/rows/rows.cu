// Reduces rows by segments, with no atomics, so that floats repeat.
//
// Warps share out tiles of terms, whatever the segments' lengths (reducer.cuh). Each leaves two
// partial rows, and further launches reduce those in the same way, until one tile holds them all.
// With offsets, a first kernel checks them, fills the empty segments and finds where tiles start.
// Short batches take one launch instead (reduce_few.cuh, scatter_few.cuh). Products of floats
// have a kernel of their own (products.cuh).
#include "common/segments.cuh"
#include "items.cuh"
#include "products.cuh"
#include "reduce_few.cuh"
#include "reducer.cuh"
#include "scatter_few.cuh"
#include <algorithm>

namespace gc {
namespace {

// The whole warp calls, with a bit for each empty one of the 32 rows from `first` on.
GC_DEVICE void fill_empty(const gc_rows_job &job, uint64_t first, uint32_t empty, uint64_t cell) {
    const auto fill = [&](uint64_t row, unsigned column, unsigned step) {
#pragma unroll 1
        for (uint64_t i = column; i < job.width; i += step) {
            gc_store_bits(job.out.data, gc_size(job.out.type), row * job.width + i, cell);
        }
    };
    if (job.width >= tuning::rows_filled_by_warp) {
        for (uint32_t left = empty; left; left &= left - 1) {
            fill(first + __ffs((int)left) - 1, lane(), 32);
        }
    } else if (empty >> lane() & 1) {
        fill(first + lane(), 0, 1);
    }
}

// The whole warp calls, with each lane's segment and the tiles that start in it.
GC_DEVICE void note_tiles(uint64_t *firsts, uint64_t s, gc_range tiles) {
    if (tiles.begin < tiles.end) {
        firsts[tiles.begin++] = s;
    }
    for (uint32_t left = ballot(tiles.begin < tiles.end); left; left &= left - 1) {
        const unsigned owner = __ffs((int)left) - 1;
        const gc_range theirs = from_lane(tiles, owner);
#pragma unroll 1
        for (uint64_t t = theirs.begin + lane(); t < theirs.end; t += 32) {
            firsts[t] = s - lane() + owner;
        }
    }
}

__global__ __launch_bounds__(THREADS, COMPILED.rows_open_blocks) void open_kernel(
    GC_PARAMETER gc_rows_job job, unsigned tile, uint64_t *firsts, zeros bad, uint64_t empty_cell,
    gc_faults faults) {
    bad.tidy();
    const gc_segments &segments = job.segments;
    const uint64_t n = gc_length_now(&job.length);
    const uint64_t count = gc_segments_now(&segments);
    const auto tiles_before = [=](uint64_t term) {
        return (term + tile - 1) >> (__ffs((int)tile) - 1);
    };
    if (blockIdx.x + threadIdx.x == 0) {
        firsts[tiles_before(n)] = count - 1;
    }
    const gc_fault fault = for_segments(segments, n, [&](uint64_t s, gc_range range) {
        note_tiles(firsts, s, {tiles_before(range.begin), tiles_before(range.end)});
        if (const uint32_t empty = ballot(s < count && range.begin == range.end)) {
            fill_empty(job, s - lane(), empty, empty_cell);
        }
    });
    if (fault) {
        *bad.words = 1;
    }
    gc_report(faults, fault);
}

template <class U, int V>
__global__
__launch_bounds__(32 * BLOCK_WARPS,
                  V == 1
                      ? COMPILED.rows_narrow_blocks
                      : COMPILED.rows_wide_blocks) void rows_kernel(GC_PARAMETER rows_level level,
                                                                    GC_PARAMETER monoid<U> math,
                                                                    gc_faults faults) {
    __shared__ tile_terms<U, V> terms[BLOCK_WARPS];
    const uint64_t n = level.terms();
    const uint64_t tiles = (n + level.tile - 1) >> (__ffs((int)level.tile) - 1);
    const uint64_t width = V == 1 ? 1 : level.job.width, chunks = V == 1 ? 1 : level.chunks;
    level.count_parts(tiles);
    gc_fault fault = 0;
    for (uint64_t unit = (uint64_t)blockIdx.x * BLOCK_WARPS + warp(); unit < tiles * chunks;
         unit += (uint64_t)gridDim.x * BLOCK_WARPS) {
        const uint64_t tile = chunks == 1 ? unit : unit / chunks;
        const unsigned member = V == 1 ? 0 : lane() & ((1U << level.team_bits) - 1);
        const columns mine = columns::of<V>(width, (unit - tile * chunks) * 32 + member);
        const auto valid = (unsigned)gc_min(n - tile * level.tile, level.tile);
        fault |= row_reducer<U, V>{level, math, terms[warp()], tile, valid, tiles > 1, mine}.run();
    }
    gc_report(faults, fault);
}

// Its size depends on no property of the GPU, so neither do the results.
template <int V> rows_level plan_level(const gc_rows_job &job) {
    rows_level level = {};
    level.job = job;
    const uint64_t lanes = gc_div_up(job.width, V);
    level.team_bits = floor_log2(gc_min(gc_power_above(lanes), 32));
    level.chunks = gc_div_up(lanes, 32);
    level.tile = std::max(tuning::rows_least_tile, MOST_TERMS >> level.team_bits);
    while (level.tile < MOST_TERMS &&
           job.most_terms / level.tile * level.chunks >= 2 * tuning::rows_wanted_tiles) {
        level.tile *= 2;
    }
    return level;
}

rows_level plan_products(const gc_rows_job &job) {
    rows_level level = {};
    level.job = job;
    level.tile = tuning::rows_least_tile;
    return level;
}

uint64_t tiles_of(const rows_level &level) {
    return gc_div_up(level.job.length.bound, level.tile);
}

// The launches of one call. It takes the scratch of all before the first runs.
struct level_plans {
    static_assert(tuning::rows_least_tile >= 32,
                  "each level has a sixteenth of the terms before it");
    rows_level at[16];
    int count = 1;
    uint64_t *firsts = nullptr;

    level_plans(gc_task *task, const gc_rows_job &job, rows_level (&plan)(const gc_rows_job &),
                size_t part_bytes)
        : at{plan(job)} {
        for (rows_level *last = at; tiles_of(*last) > 1; last++, count++) {
            const uint64_t parts = 2 * tiles_of(*last);
            // The rows come first, and so are aligned.
            const uint64_t row_words = gc_saturating(parts / 2, job.width * part_bytes / 4, 0);
            uint64_t *words = scratch<uint64_t>(task, gc_saturating_add(row_words, parts + 1));
            if (!words) {
                return;
            }
            last->parts = words;
            last->part_targets = words + row_words;
            last->part_count = last->part_targets + parts;
            gc_rows_job join =
                gc_join_parts(&job, words, last->part_targets, gc_live(parts, last->part_count));
            join.most_terms = 2 * gc_div_up(last->job.most_terms, last->tile);
            last[1] = plan(join);
        }
        if (job.segments.offsets.type) {
            at[0].firsts = firsts = scratch<uint64_t>(task, tiles_of(at[0]) + 1);
        }
    }

    // Launches the pass over the offsets, if there are any.
    void open(gc_task *task) {
        const gc_rows_job &job = at[0].job;
        if (!job.segments.offsets.type) {
            return;
        }
        const uint64_t blocks = gc_div_up(gc_most_segments(&job.segments) + 1, OFFSETS_TILE);
        with_zeros(task, 1, [&](zeros bad) {
            at[0].has_bad_offsets = bad.words;
            launch(task, open_kernel, {blocks_for(task, blocks, true)}, job, at[0].tile, firsts,
                   bad, gc_empty_cell(&job), task->faults);
        });
    }
};

template <class U, int V> void reduce_rows_as(gc_task *task, const gc_rows_job &job) {
    level_plans levels(task, job, plan_level<V>, sizeof(U));
    const monoid<U> math(job.op, gc_work_type(job.in.type));
    if (V == 1 && job.segments.offsets.type && levels.count <= 2 &&
        gc_most_segments(&job.segments) <= tuning::rows_few_segments) {
        with_zeros(task, 1, [&](zeros finished) {
            launch(task, few_segments_kernel<U>,
                   {gc_max(gc_div_up(tiles_of(levels.at[0]), BLOCK_WARPS), 1), 32 * BLOCK_WARPS},
                   {{levels.at[0], levels.at[1]}, levels.firsts, gc_empty_cell(&job)}, math,
                   finished, task->faults);
        });
        return;
    }
    levels.open(task);
    for (const rows_level *level = levels.at; level < levels.at + levels.count; level++) {
        launch(task, rows_kernel<U, V>,
               {blocks_for(task, gc_div_up(tiles_of(*level) * level->chunks, BLOCK_WARPS), false),
                32 * BLOCK_WARPS},
               *level, math, task->faults);
    }
}

void multiply_rows(gc_task *task, const gc_rows_job &job) {
    level_plans levels(task, job, plan_products, sizeof(product_part));
    levels.open(task);
    for (int k = 0; k < levels.count; k++) {
        const uint64_t threads = tiles_of(levels.at[k]) * job.width;
        launch(task, row_products_kernel, {blocks_for(task, gc_div_up(threads, THREADS), false)},
               levels.at[k], k > 0, task->faults);
    }
}

template <class U> void reduce_rows_of(gc_task *task, const gc_rows_job &job) {
    job.width == 1 ? reduce_rows_as<U, 1>(task, job)
                   : reduce_rows_as<U, sizeof(uint4) / sizeof(U)>(task, job);
}

void cuda_reduce_rows(gc_task *task, const gc_rows_job *job) {
    if (gc_is_float_product(job->op, job->in.type)) {
        multiply_rows(task, *job);
    } else if (gc_size(job->in.type) == 8) {
        reduce_rows_of<uint64_t>(task, *job);
    } else {
        reduce_rows_of<uint32_t>(task, *job);
    }
}

template <class U> void scatter_rows_of(gc_task *task, const gc_rows_job &job) {
    const uint64_t chunks = few_rows<U>::chunks(job.width);
    launch(task, few_rows_kernel<U>, {job.length.bound * chunks}, job,
           monoid<U>(job.op, gc_work_type(job.in.type)), (unsigned)chunks,
           job.out.count / job.width, task->faults);
}

void cuda_scatter_rows(gc_task *task, const gc_rows_job *job) {
    gc_size(job->in.type) == 8 ? scatter_rows_of<uint64_t>(task, *job)
                               : scatter_rows_of<uint32_t>(task, *job);
}

bool can_scatter(const gc_rows_job *job) {
    const uint64_t chunks = gc_size(job->in.type) == 8 ? few_rows<uint64_t>::chunks(job->width)
                                                       : few_rows<uint32_t>::chunks(job->width);
    return !gc_is_float_product(job->op, job->in.type) &&
           job->most_terms <= gc_min(tuning::rows_few_terms, tuning::rows_few_blocks / chunks);
}

} // namespace
} // namespace gc

extern "C" const gc_rows_ops gc_cuda_rows_ops = {GC_ROWS_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                     GC_ROWS_ITEMS(GC_ITEM_ENTRY) gc::can_scatter};
