// Runs a loop body by interpreting it. A warp takes a tile of rounds at a time. It first copies
// that tile of every column to shared memory, so that all its loads are in flight at once. Then it
// runs each instruction on all its rounds, with the running values in registers, which shares the
// cost of the jump among them. Warps meet only to open and close their block's totals.
//
//   layout.cuh       where everything lies in shared memory
//   writer.cuh       the kernel's parameters, which plan.cuh declares
//   interpreter.cuh  the kernel, which jumps to the steps of steps.cuh
//   columns.cuh      the copies to and from shared memory
//   totals.cuh       the tables of totals
#include "interpreter.cuh"
#include "launch.cuh"
#include "writer.cuh"

namespace gc {
namespace {

using namespace machine;

struct variant {
    const void *kernel;
    unsigned rounds; // for each thread
    unsigned words;
    bool has_scouts;
};

template <int N, int Words> variant variant_of() {
    return {reinterpret_cast<const void *>(machine_kernel<N, Words>), N, Words, HAS_SCOUTS<N>};
}

// As many as a multiprocessor has registers for, and L2 room for.
unsigned most_warps(const gc_task *task, const layout &room) {
    const gc_gpu *gpu = gc_gpu_of(task);
    const unsigned blocks = tuning::machine_blocks;
    const uint64_t block_bytes = room.flushed_bytes * room.tile * tuning::machine_warps;
    const uint64_t share = gpu->l2_bytes / tuned(task).machine_l2_part / gpu->multiprocessors;
    const uint64_t cached =
        block_bytes ? gc_max((share + block_bytes / 2) / block_bytes, 2) : blocks;
    return (unsigned)gc_min(blocks, cached) * tuning::machine_warps;
}

// How many warps its shared memory holds, or 0 if a block does not fit.
unsigned resident_warps(const gc_gpu *gpu, const layout &room) {
    constexpr unsigned RESERVED_BYTES = 1024;
    if (room.block_bytes > (unsigned)gpu->shared_bytes) {
        return 0;
    }
    const unsigned blocks =
        (gpu->shared_bytes + RESERVED_BYTES) / (room.block_bytes + RESERVED_BYTES);
    return blocks * room.warps;
}

// Picks the size of block that keeps the most warps at work, and returns how many those are.
unsigned fit(const gc_task *task, layout &room, unsigned rounds, uint32_t table_bytes) {
    const gc_gpu *gpu = gc_gpu_of(task);
    room.lay_out_area(rounds);
    const unsigned limit = most_warps(task, room);
    const uint64_t warp_rounds =
        gc_max(room.job.length.bound / (gpu->multiprocessors * limit), room.tile);
    unsigned best = 1;
    unsigned most = 0;
    for (unsigned warps = tuning::machine_warps; warps && most < limit; warps /= 2) {
        room.lay_out_block(warps, table_bytes, warps * warp_rounds);
        const unsigned resident = min(resident_warps(gpu, room), limit);
        best = resident > most ? warps : best;
        most = max(most, resident);
    }
    if (room.warps != best) {
        room.lay_out_block(best, table_bytes, best * warp_rounds);
    }
    return most;
}

void start(gc_task *task, const layout &room, const variant &chosen, unsigned resident) {
    const gc_gpu *gpu = gc_gpu_of(task);
    const tuning figures = tuned(task);
    const uint64_t tiles = gc_div_up(room.job.length.bound, room.tile);
    const uint64_t at_once = (uint64_t)gpu->multiprocessors * (resident / room.warps);
    const uint64_t blocks =
        gc_min(gc_div_up(tiles, room.warps),
               at_once * (room.tables || room.flushed_bytes ? 1 : figures.machine_waves));
    const bool has_partials = room.ordered && blocks > 1;
    // A scout's threads come after the others, and so do their cells of the last table.
    const uint32_t with_scout = 2 * room.block_bytes + 32 * sizeof(uint64_t);
    const bool scouts = chosen.has_scouts && blocks <= (uint64_t)gpu->multiprocessors &&
                        with_scout <= (uint32_t)gpu->shared_bytes;
    plan<MOST_WORDS> job;
    job.head = {};
    job.head.scout_place = room.block_bytes;
    job.head.leap = (uint32_t)(blocks * room.warps * room.tile);
    job.head.faults = task->faults;
    writer{room, job.head, job.words}.write();
    if (has_partials) {
        job.head.partials = scratch<uint64_t>(task, gc_popcount(room.tables) * blocks);
    }
    with_zeros(task, has_partials, [&](zeros memory) {
        job.head.memory = memory;
        void *arguments[] = {&job};
        launch_untyped(task, chosen.kernel,
                       {blocks, (room.warps + scouts) * 32, scouts ? with_scout : room.block_bytes},
                       arguments);
    });
}

} // namespace

// Long loops take many rounds for each thread. Short ones take few, to spread over more warps, and
// so do programs that are too large for the others.
static void cuda_run(gc_task *task, const gc_machine_job *job) {
    const variant for_short = variant_of<tuning::machine_few_rounds, tuning::machine_few_words>();
    const variant for_long = variant_of<tuning::machine_rounds, tuning::machine_words>();
    const variant for_any = variant_of<PAIR, MOST_WORDS>();
    const tuning figures = tuned(task);
    layout room(*job);
    const unsigned words = room.words();
    const bool is_short = job->length.bound <
                          (uint64_t)gc_gpu_of(task)->multiprocessors * figures.machine_short_rounds;
    for (const variant *v :
         {is_short ? &for_short : &for_long, is_short ? &for_long : &for_short}) {
        const unsigned resident =
            words <= v->words ? fit(task, room, v->rounds, tuning::machine_table_bytes) : 0;
        if (resident >= figures.machine_least_warps) {
            return start(task, room, *v, resident);
        }
    }
    for (const uint32_t table_bytes : {tuning::machine_table_bytes, 0U}) {
        if (const unsigned resident = fit(task, room, for_any.rounds, table_bytes)) {
            return start(task, room, for_any, resident);
        }
    }
    gc_fail(task, GPUCOLL_ERROR_INVALID_ARGUMENT,
            "the body needs %u bytes of shared memory, and %s has %d", room.block_bytes,
            task->device->name, gc_gpu_of(task)->shared_bytes);
}

} // namespace gc

extern "C" const gc_machine_ops gc_cuda_machine_ops = {GC_MACHINE_OPERATIONS(GC_LAUNCHER_ENTRY)};
