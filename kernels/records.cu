// Writes out an input of records. Threads share out pieces of records, so any size moves alike.
#include "copy.cuh"
#include "tiles.cuh"

namespace gc {
namespace {

constexpr int PER_THREAD = 4;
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

__global__ __launch_bounds__(THREADS, 4) void records_kernel(GC_PARAMETER records_job job,
                                                             GC_PARAMETER piece_plan plan,
                                                             gc_faults faults) {
    const uint64_t skipped = job.base ? *job.base : 0;
    const uint64_t count = gc_min(gc_length_now(&job.length), job.length.bound - skipped);
    for_tiles<TILE>(count * plan.pieces, [&](uint64_t base, unsigned valid) {
        const uint64_t record = base / plan.pieces;
        const uint32_t lead = (uint32_t)(base - record * plan.pieces);
        uint64_t row[PER_THREAD];
        uint32_t piece[PER_THREAD];
        GC_FOR(PER_THREAD, const uint32_t i = lead + min(dealt(k), valid - 1);
               row[k] = record + i / plan.pieces; piece[k] = i % plan.pieces)
        if (job.positions) {
            GC_FOR(PER_THREAD, row[k] = job.positions[row[k]])
        }
        gc_report(faults, gc_evaluate(&job.in, row, PER_THREAD));
        with_unit(plan.unit, [&](auto unit) {
            using Unit = decltype(unit);
            Unit *to = static_cast<Unit *>(job.out) + skipped * plan.pieces + base;
            Unit x[PER_THREAD];
            GC_FOR(PER_THREAD, x[k] = read_piece<Unit>(job.in, plan, row[k], piece[k]))
            GC_FOR(
                PER_THREAD, if (dealt(k) < valid) { to[dealt(k)] = x[k]; })
        });
    });
}

} // namespace

// An output that is aligned less than a texture's texels is written from ordinary loads.
void copy_records(gc_run *run, const records_job &job) {
    const uint32_t unit = record_unit(job.in, job.out);
    piece_plan plan = {unit, gc_size(job.in.type) / unit, {}};
    if (job.in.steps && job.in.step[job.in.steps - 1].table.texel_size == unit) {
        plan.texture = job.in.step[job.in.steps - 1].table;
    }
    const uint64_t tiles = gc_div_up(job.length.bound * plan.pieces, TILE);
    launch(run, records_kernel, {blocks_for(run, tiles, gc_is_live(&job.length))}, job, plan,
           run->faults);
}

} // namespace gc
