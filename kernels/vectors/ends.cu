// The work at the ends of a fixedvec's vectors: reading what a pop took, and growing short vectors.
#include "common/tile.cuh"
#include "vectors.cuh"

namespace gc {
namespace {

constexpr int PER_THREAD = tuning::popped_pieces;
constexpr unsigned TEAM = tuning::resize_team;

template <class Unit>
__global__ __launch_bounds__(THREADS) void pop_kernel(GC_PARAMETER gc_pop_job job) {
    await_earlier_work();
    const uint64_t n = gc_length_now(&job.items.length);
    const Unit *arena = static_cast<const Unit *>(job.view.arena);
    const uint64_t last = gc_last_popped(&job, n);
    for_tiles<THREADS * PER_THREAD>(
        gc_item_count(&job.items, n), [&](uint64_t base, unsigned valid) {
            Unit x[PER_THREAD];
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                x[k] = arena[gc_popped_piece(&job, last, base + min(striped(k), valid - 1))];
            }
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                if (striped(k) < valid) {
                    static_cast<Unit *>(job.out)[base + striped(k)] = x[k];
                }
            }
        });
}

// A team of lanes shares each vector.
template <class Unit>
__global__ __launch_bounds__(THREADS) void resize_kernel(GC_PARAMETER gc_sizes_job job,
                                                         gc_faults faults) {
    await_earlier_work();
    const uint64_t n = gc_length_now(&job.items.length);
    const unsigned pieces = job.view.element_size / sizeof(Unit);
    for_tiles<THREADS / TEAM>(n, [&](uint64_t base, unsigned valid) {
        const uint64_t id = base + threadIdx.x / TEAM;
        const bool real = threadIdx.x / TEAM < valid;
        if (real) {
            Unit *first = static_cast<Unit *>(job.view.arena) + id * job.view.capacity * pieces;
            const auto old = (unsigned)job.view.sizes[id];
            const auto end = (unsigned)(old + gc_gain(&job, id)) * pieces;
#pragma unroll 1
            for (unsigned k = old * pieces + threadIdx.x % TEAM; k < end; k += TEAM) {
                first[k] = {};
            }
        }
        __syncwarp();
        if (real && threadIdx.x % TEAM == 0) {
            gc_report(faults, gc_set_sizes_item(&job, id, n));
        }
    });
}

} // namespace

void cuda_move_popped(gc_task *task, const gc_pop_job *job) {
    const uint64_t pieces = gc_item_count(&job->items, job->items.length.bound);
    with_unit(job->unit, [&](auto unit) {
        launch(task, pop_kernel<decltype(unit)>,
               {blocks_for(task, gc_div_up(pieces, THREADS * PER_THREAD), true)}, *job);
    });
}

void cuda_resize_short(gc_task *task, const gc_sizes_job *job) {
    with_unit(gc_unit(job->view.element_size, nullptr, nullptr), [&](auto unit) {
        launch(task, resize_kernel<decltype(unit)>,
               {blocks_for(task, job->items.length, THREADS / TEAM)}, *job, task->faults);
    });
}

} // namespace gc
