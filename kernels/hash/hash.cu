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

template <uint32_t Form, int PerThread>
__global__ __launch_bounds__(THREADS) void find_kernel(GC_PARAMETER gc_hash_job plan) {
    await_earlier_work();
    const formed_job<Form> job(plan);
    for_tiles<THREADS * PerThread>(job.length.bound, [&](uint64_t base, unsigned valid) GC_IN_LINE {
        typename formed_job<Form>::Word words[PerThread];
#pragma unroll
        for (int k = 0; k < PerThread; k++) {
            words[k] = job.word(base + min(striped(k), valid - 1));
        }
#pragma unroll
        for (int k = 0; k < PerThread; k++) {
            if (striped(k) < valid) {
                const uint64_t i = base + striped(k);
                gpucoll_detail_probe probe = job.probe(i, words[k]);
                job.put_id(i, gpucoll_detail_seek(&job.view, &probe, GPUCOLL_DETAIL_AT_REST));
            }
            __syncwarp();
        }
    });
}

template <int PerThread> void find_with(gc_task *task, const gc_hash_job &job) {
    launch(task, GC_FOR_FORM(job.view, find_kernel, PerThread),
           {blocks_for(task, job.length, THREADS * PerThread)}, job);
}

} // namespace

void cuda_find(gc_task *task, const gc_hash_job *job) {
    const uint64_t blocks = gc_div_up(job->length.bound, THREADS);
    blocks_at_most(task, blocks, tuned(task).hash_short_find_blocks) == blocks
        ? find_with<1>(task, *job)
        : find_with<tuning::hash_find_keys>(task, *job);
}

} // namespace gc

extern "C" const gc_hash_ops gc_cuda_hash_ops = {GC_HASH_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                     GC_HASH_ITEMS(GC_ITEM_ENTRY)};
