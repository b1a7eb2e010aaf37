// Gathers and scatters records. A warp takes a span of pieces, finds the row of each of its records
// once, and then moves the pieces.
#include "common/evaluate.cuh"
#include "common/pieces.cuh"
#include "copy.cuh"
#include "move.cuh"

namespace gc {
namespace {

constexpr int ROWS_PER_LANE = tuning::record_rows;
using row_batch = warp_batch<ROWS_PER_LANE, 1>;

template <class Unit>
constexpr int AT_ONCE = sizeof(Unit) < 4    ? 16
                        : sizeof(Unit) == 4 ? 12
                                            : tuning::record_bytes_in_flight / sizeof(Unit);

struct span_plan {
    uint32_t unit;
    uint32_t parts; // of one record
    uint32_t span;  // the pieces that a warp takes, which belong to one batch of rows

    span_plan(const gc_task *task, uint32_t size, uint32_t unit, uint64_t records)
        : unit(unit), parts(size / unit) {
        const tuning figures = tuned(task);
        const uint64_t warps = blocks_at_most(task, MAX_BLOCKS, figures.record_blocks) * WARPS;
        const uint64_t even = gc_max(gc_saturating(records, parts, 0) / warps, 4 * 32);
        const uint64_t most = (row_batch::SIZE - 2ULL) * parts;
        span = (uint32_t)gc_min(gc_min(even, most), figures.record_span_bytes / unit) / 32 * 32;
        // Spans of whole records need no spare rows.
        if (const uint64_t whole = (uint64_t)row_batch::SIZE * parts;
            whole <= gc_min(even, figures.record_span_bytes / unit)) {
            span = (uint32_t)whole;
        }
    }

    shape grid(const gc_task *task, const gc_length &length) const {
        return {
            blocks_for(task, gc_div_up(length.bound * parts, WARPS * span), gc_is_live(&length))};
    }

    // Calls body(first, count, lead, rows) for this warp's spans; see move_pieces.
    template <class Body> GC_DEVICE void for_spans(uint64_t records, Body body) const {
        const uint64_t pieces = records * parts;
        for (uint64_t first = ((uint64_t)blockIdx.x * WARPS + warp()) * span; first < pieces;
             first += (uint64_t)gridDim.x * WARPS * span) {
            const auto count = (unsigned)gc_min(pieces - first, span);
            const uint64_t record = first / parts;
            const auto lead = (unsigned)(first - record * parts);
            body(first, count, lead, row_batch{record, (lead + count - 1) / parts + 1});
            __syncwarp();
        }
    }
};

// Negative for no row.
GC_DEVICE int64_t first_piece(uint64_t row, uint32_t parts) {
    return (int64_t)(row * parts);
}

GC_DEVICE void share_rows(const row_batch &batch, const values<ROWS_PER_LANE> &v, uint32_t parts,
                          int64_t *rows) {
#pragma unroll
    for (int k = 0; k < ROWS_PER_LANE; k++) {
        rows[batch.place(k)] = first_piece(v.get<uint64_t>(k), parts);
    }
    __syncwarp();
}

// The commonest input, a gather by an array of indices that are all inside the table. Returns
// whether it is that.
GC_DEVICE bool share_good_rows(const gc_input &in, const row_batch &batch, uint32_t parts,
                               int64_t *rows) {
    if (!gc_is_gather(&in)) {
        return false;
    }
    values<ROWS_PER_LANE> v;
    read_indices({const_cast<void *>(in.data), 0, in.source_type}, batch, v);
    bool outside = false;
#pragma unroll
    for (int k = 0; k < ROWS_PER_LANE; k++) {
        outside |= v.get<uint64_t>(k) >= in.step[0].table.count;
    }
    share_rows(batch, v, parts, rows);
    return !ballot(outside);
}

// Any input, a stripe of rows at a time.
GC_DEVICE void share_each(const records_job &job, const row_batch &batch, uint32_t parts,
                          int64_t *rows, gc_faults faults) {
    if (!job.positions && job.in.steps) {
        prefetch_source(job.in, batch.base, batch.valid, batch.base + batch.valid);
    }
#pragma unroll 1
    for (unsigned i = lane(); i < batch.valid; i += 32) {
        const uint64_t position = job.positions ? job.positions[batch.base + i] : batch.base + i;
        values<1> v;
        gc_report(faults, evaluate(job.in, scattered_batch<1>{position, {0}}, v));
        rows[i] = first_piece(v.get<uint64_t>(0), parts);
    }
    __syncwarp();
}

__global__ __launch_bounds__(THREADS, COMPILED.record_blocks) void gather_records_kernel(
    GC_PARAMETER records_job job, span_plan plan, GC_PARAMETER gc_table texture, gc_faults faults) {
    await_earlier_work();
    __shared__ int64_t all_rows[WARPS][row_batch::SIZE];
    int64_t *rows = all_rows[warp()];
    const uint64_t skipped = job.base ? *job.base : 0;
    const uint64_t n = gc_min(gc_length_now(&job.length), job.length.bound - skipped);
    plan.for_spans(n, [&](uint64_t first, unsigned count, unsigned lead, row_batch batch) {
        if (job.positions || !share_good_rows(job.in, batch, plan.parts, rows)) {
            share_each(job, batch, plan.parts, rows, faults);
        }
        with_unit(plan.unit, [&](auto unit) {
            using Unit = decltype(unit);
            const Unit *table = static_cast<const Unit *>(gc_rows(&job.in));
            Unit *to = static_cast<Unit *>(job.out) + skipped * plan.parts + first;
            const auto read = [&](piece at) {
                const int64_t row = rows[at.record];
                return row < 0 ? Unit{} : table[row + at.part];
            };
            const auto fetch = [&](piece at) {
                const auto row = (uint64_t)rows[at.record];
                return row < (uint64_t)texture.reach * plan.parts
                           ? gpucoll_detail_texel<Unit>(texture.object,
                                                        texture.lead + (uint32_t)row + at.part)
                           : read(at);
            };
            const auto write = [&](piece at, Unit x) { to[at.i] = x; };
            texture.reach ? move_pieces<4>(count, plan.parts, lead, fetch, write)
                          : move_pieces<AT_ONCE<Unit>>(count, plan.parts, lead, read, write);
        });
    });
}

__global__ __launch_bounds__(THREADS, COMPILED.record_blocks) void scatter_records_kernel(
    GC_PARAMETER gc_scatter_job job, span_plan plan, gc_faults faults) {
    await_earlier_work();
    __shared__ int64_t all_rows[WARPS][row_batch::SIZE];
    int64_t *rows = all_rows[warp()];
    const uint64_t n = gc_length_now(&job.length);
    plan.for_spans(n, [&](uint64_t first, unsigned count, unsigned lead, row_batch batch) {
        values<ROWS_PER_LANE> v;
        read_indices(job.indices, batch, v);
        bool loses[ROWS_PER_LANE];
#pragma unroll
        for (int k = 0; k < ROWS_PER_LANE; k++) {
            loses[k] = job.winners && !job.winners[batch.base + batch(k)];
        }
        gc_report(faults, mark_misses(job.indices.type, job.out.count, v));
#pragma unroll
        for (int k = 0; k < ROWS_PER_LANE; k++) {
            rows[batch.place(k)] = loses[k] ? -1 : first_piece(v.get<uint64_t>(k), plan.parts);
        }
        __syncwarp();
        with_unit(plan.unit, [&](auto unit) {
            using Unit = decltype(unit);
            const Unit *from = static_cast<const Unit *>(job.in) + first;
            const auto write = [&](piece at, Unit x) {
                if (const int64_t row = rows[at.record]; row >= 0) {
                    static_cast<Unit *>(job.out.data)[row + at.part] = x;
                }
            };
            move_pieces<AT_ONCE<Unit>>(
                count, plan.parts, lead, [&](piece at) { return from[at.i]; }, write);
        });
    });
}

} // namespace

// An output that is aligned less than a texture's texels is written from ordinary loads.
void copy_records(gc_task *task, const records_job &job) {
    const span_plan plan(task, gc_size(job.in.type), record_unit(job.in, job.out),
                         job.length.bound);
    gc_table texture = {};
    if (job.in.steps && job.in.step[job.in.steps - 1].table.texel_size == plan.unit) {
        texture = job.in.step[job.in.steps - 1].table;
    }
    launch(task, gather_records_kernel, plan.grid(task, job.length), job, plan, texture,
           task->faults);
}

void scatter_records(gc_task *task, const gc_scatter_job &job) {
    const uint32_t size = gc_size(job.out.type);
    const span_plan plan(task, size, gc_unit(size, job.in, job.out.data), job.length.bound);
    launch(task, scatter_records_kernel, plan.grid(task, job.length), job, plan, task->faults);
}

} // namespace gc
