// Lists the free ids that an insert may take.
#include "insert.cuh"

namespace gc {
namespace {

__global__ __launch_bounds__(THREADS) void list_gaps_kernel(GC_PARAMETER gc_hash_job job,
                                                            look_back sums, uint32_t *list) {
    await_earlier_work();
    const uint64_t wanted = gc_min(*job.gaps.count, gc_length_now(&job.length));
    rank_words(
        sums, wanted ? gc_div_up(job.view.state->used, 32) : 0, wanted,
        [&](uint64_t word) { return job.gaps.bits[word]; },
        [&](uint64_t word, uint32_t bits, uint64_t before) {
            // The warp takes one word at a time, so that its stores lie together.
            for (uint32_t left = ballot(bits && before < wanted); left; left &= left - 1) {
                const unsigned owner = __ffs((int)left) - 1;
                const uint32_t theirs = from_lane(bits, owner);
                const uint32_t id = from_lane((uint32_t)word, owner) * 32 + lane();
                const uint32_t place =
                    from_lane((uint32_t)before, owner) + __popc(theirs & lanes_below());
                if (theirs >> lane() & 1 && place < wanted) {
                    list[place] = id;
                }
            }
        });
}

} // namespace

const uint32_t *list_gaps(gc_task *task, const gc_hash_job &job) {
    if (!job.may_have_gaps) {
        return nullptr;
    }
    auto *list = scratch<uint32_t>(task, gc_min(job.length.bound, job.view.capacity));
    const uint64_t tiles = gc_div_up(job.view.capacity, 32 * RANKED_WORDS);
    with_zeros(task, look_back::words_for(tiles), [&](zeros memory) {
        launch(task, list_gaps_kernel, {blocks_at_most(task, tiles, tuned(task).hash_blocks)}, job,
               {memory}, list);
    });
    return list;
}

} // namespace gc
