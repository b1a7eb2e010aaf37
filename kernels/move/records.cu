// Writes out an input of records. Threads share out pieces of records, striped over a tile, so any
// size moves alike.
#include "common/tile.cuh"
#include "copy.cuh"

namespace gc {
namespace {

constexpr int PER_THREAD = tuning::record_pieces;
constexpr unsigned TILE = THREADS * PER_THREAD;

struct piece_plan {
    uint32_t unit;
    uint32_t pieces; // of one record
    gc_table texture;
};

template <class Unit>
GC_DEVICE Unit read_piece(const gc_input &in, const piece_plan &plan, uint64_t row,
                          uint32_t piece) {
    if (row < plan.texture.reach) {
        return gpucoll_detail_texel<Unit>(plan.texture.object,
                                          plan.texture.lead + (uint32_t)row * plan.pieces + piece);
    }
    return row == GC_NO_INDEX ? Unit{}
                              : static_cast<const Unit *>(gc_rows(&in))[row * plan.pieces + piece];
}

__global__ __launch_bounds__(THREADS, COMPILED.record_blocks) void records_kernel(
    GC_PARAMETER records_job job, GC_PARAMETER piece_plan plan, gc_faults faults) {
    const uint64_t skipped = job.base ? *job.base : 0;
    const uint64_t count = gc_min(gc_length_now(&job.length), job.length.bound - skipped);
    for_tiles<TILE>(count * plan.pieces, [&](uint64_t base, unsigned valid) {
        const uint64_t record = base / plan.pieces;
        const uint32_t lead = (uint32_t)(base - record * plan.pieces);
        uint64_t row[PER_THREAD];
        uint32_t piece[PER_THREAD];
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const uint32_t i = lead + min(striped(k), valid - 1);
            row[k] = record + i / plan.pieces;
            piece[k] = i % plan.pieces;
        }
        if (job.positions) {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                row[k] = job.positions[row[k]];
            }
        }
        gc_report(faults, gc_evaluate(&job.in, row, PER_THREAD));
        with_unit(plan.unit, [&](auto unit) {
            using Unit = decltype(unit);
            Unit *to = static_cast<Unit *>(job.out) + skipped * plan.pieces + base;
            Unit x[PER_THREAD];
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                x[k] = read_piece<Unit>(job.in, plan, row[k], piece[k]);
            }
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                if (striped(k) < valid) {
                    to[striped(k)] = x[k];
                }
            }
        });
    });
}

} // namespace

// An output that is aligned less than a texture's texels is written from ordinary loads.
void copy_records(gc_task *task, const records_job &job) {
    const uint32_t unit = record_unit(job.in, job.out);
    piece_plan plan = {unit, gc_size(job.in.type) / unit, {}};
    if (job.in.steps && job.in.step[job.in.steps - 1].table.texel_size == unit) {
        plan.texture = job.in.step[job.in.steps - 1].table;
    }
    const uint64_t tiles = gc_div_up(job.length.bound * plan.pieces, TILE);
    launch(task, records_kernel, {blocks_for(task, tiles, gc_is_live(&job.length))}, job, plan,
           task->faults);
}

} // namespace gc
