// The hash set's batch calls. Each thread probes for its own keys, with the code of the public
// view.
//
//   here              a find, which reads a table at rest
//   insert.cu         an insert, in one pass with two look-backs
//   insert_slices.cu  takes over a long batch of new keys for a table that is larger than L2
//   gaps.cu           lists the free ids that an insert may take
//   erase.cu          an erase, in two passes
//
// Kernels are compiled for each of the table's three forms, and not for each size of key.
#include "common/tile.cuh"
#include "hash.cuh"
#include "items.cuh"

namespace gc {
namespace {

// A thread takes `each` keys of a tile.
template <uint32_t Form>
__global__ __launch_bounds__(THREADS) void find_kernel(GC_PARAMETER gc_hash_job plan,
                                                       unsigned each) {
    await_earlier_work();
    constexpr int N = tuning::hash_find_keys;
    const formed_job<Form> job(plan);
    for (uint64_t base = (uint64_t)blockIdx.x * each * THREADS; base < job.length.bound;
         base += (uint64_t)gridDim.x * each * THREADS) {
        const auto valid = (unsigned)gc_min(job.length.bound - base, each * THREADS);
        typename formed_job<Form>::Word words[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            words[k] = k < each || Form != GPUCOLL_DETAIL_HASHED
                           ? job.word(base + min(striped(k), valid - 1))
                           : 0;
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (striped(k) < valid) {
                const uint64_t i = base + striped(k);
                gpucoll_detail_probe probe = job.probe(i, words[k]);
                job.put_id(i, gpucoll_detail_seek(&job.view, &probe, GPUCOLL_DETAIL_AT_REST));
            }
            __syncwarp();
        }
    }
}

} // namespace

void cuda_find(gc_task *task, const gc_hash_job *job) {
    const uint64_t filling = blocks_at_most(task, MAX_BLOCKS, tuned(task).hash_short_find_blocks);
    const auto each =
        (unsigned)gc_min(job->length.bound / (filling * THREADS) + 1, tuning::hash_find_keys);
    launch(task, GC_FOR_FORM(job->view, find_kernel),
           {blocks_for(task, job->length, each * THREADS)}, *job, each);
}

} // namespace gc

extern "C" const gc_hash_ops gc_cuda_hash_ops = {GC_HASH_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                     GC_HASH_ITEMS(GC_ITEM_ENTRY)};
