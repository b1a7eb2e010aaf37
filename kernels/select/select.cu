// Select: writes the elements whose flags are true, in order. Listing a bitset's bits and appending
// to a vector are selects too.
//
// A warp turns its flags into masks in shared memory (common/flags.cuh), counts them, learns how
// many came before, and reads values only at the flagged places (compact.cuh). The variants:
//
//   select_own.cu    flags that are a chain on the values themselves, which it reads once
//   select_bits.cu   many flags that are bits, which are too quick to read to hide a look-back
//   select_tiles.cu  everything else, in one pass with a decoupled look-back
//
// The second takes only flags that are bits or bytes, and values that are positions or an
// array. Large records are selected as their positions, and then copied.
#include "compact.cuh"
#include "move/copy.cuh"
#include "select.cuh"

namespace gc {
namespace {

// Tiles grow while there are enough of them to keep the device busy.
unsigned flags_per_warp(const gc_task *task, uint64_t flags) {
    const tuning figures = tuned(task);
    const bool one_block = flags <= WARPS * figures.select_one_block_flags;
    for (unsigned each = figures.select_least_flags;; each *= 2) {
        const uint64_t tiles = gc_div_up(flags, WARPS * each);
        const unsigned blocks =
            each < PAGE_FLAGS ? figures.select_small_tile_blocks : figures.select_tile_blocks;
        if (tiles <= (one_block ? 1 : blocks_at_most(task, tiles, blocks)) || each == TILE_FLAGS) {
            return each;
        }
    }
}

void select(gc_task *task, const gc_select_job &job, bool rebased) {
    const picking picked = picking::of(job.in, job.out);
    const select_plan plan = {picked,
                              job.length,
                              {job.room, job.base, job.count, job.quiet, rebased},
                              (uint32_t)(reinterpret_cast<uintptr_t>(job.out) / picked.unit % 32),
                              job.flags};
    const flag_reader reader = flag_reader::of(job.flags);
    const unsigned warp_flags = flags_per_warp(task, job.length.bound + reader.lead);
    const bool simple = !reader.evaluates() && plan.values <= value_form::array;
    if (is_own_select(plan)) {
        select_own(task, plan);
    } else if (simple && warp_flags == TILE_FLAGS && reader.form == flag_form::bits) {
        select_by_bits(task, plan, reader);
    } else {
        select_tiles(task, plan, reader, warp_flags);
    }
}

// Lists where the records are, and then shares out their pieces.
void select_large_records(gc_task *task, const gc_select_job &job) {
    gc_select_job places = job;
    uint64_t *positions = scratch<uint64_t>(task, gc_min(job.length.bound, job.room.bound) + 1);
    if (!positions) {
        return;
    }
    places.in = gc_counting_input(GPUCOLL_U64);
    places.out = positions + 1;
    places.count = positions;
    select(task, places, true);
    copy_records(task,
                 {job.in, gc_live(job.room.bound, places.count), job.out, positions + 1, job.base});
    if (job.count) {
        transfer(task, job.count, positions, sizeof *job.count);
    }
}

} // namespace

void cuda_select(gc_task *task, const gc_select_job *job) {
    gc_size(job->in.type) >= tuned(task).large_record_bytes ? select_large_records(task, *job)
                                                            : select(task, *job, false);
}

} // namespace gc

extern "C" const gc_select_ops gc_cuda_select_ops = {GC_SELECT_OPERATIONS(GC_LAUNCHER_ENTRY)};
