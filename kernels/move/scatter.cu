// Scatters elements that move in one piece.
#include "common/evaluate.cuh"
#include "common/tile.cuh"
#include "move.cuh"

namespace gc {
namespace {

constexpr int N = tuning::scatter_elements;
constexpr unsigned TILE = THREADS * N;

template <class Unit>
__global__ __launch_bounds__(THREADS) void scatter_kernel(gc_scatter_job job,
                                                          const slices::progress *sliced,
                                                          gc_faults faults) {
    await_earlier_work();
    const uint64_t n = slices::were_chosen(sliced) ? 0 : gc_length_now(&job.length);
    for (uint64_t base = (uint64_t)blockIdx.x * TILE + warp() * N * 32; base < n;
         base += (uint64_t)gridDim.x * TILE) {
        const warp_batch<N, 1> at(base, (unsigned)gc_min(n - base, N * 32));
        Unit x[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            x[k] = (static_cast<const Unit *>(job.in) + base)[at(k)];
        }
        values<N> rows;
        read_indices(job.indices, at, rows);
        gc_report(faults, mark_misses(job.indices.type, job.out.count, rows));
        // Stores to one place queue up, and any may win, so a thread makes only the first.
#pragma unroll
        for (int k = 0; k < N; k++) {
            const auto row = rows.get<uint64_t>(k);
            bool stores = row != GC_NO_INDEX;
#pragma unroll
            for (int j = 0; j < k; j++) {
                stores &= row != rows.get<uint64_t>(j);
            }
            if (stores) {
                static_cast<Unit *>(job.out.data)[row] = x[k];
            }
        }
    }
}

} // namespace

void scatter_numbers(gc_task *task, const gc_scatter_job &job) {
    const sliced_scatter sliced(task, job, 0);
    with_number(gc_size(job.out.type), [&](auto unit) {
        launch(task, scatter_kernel<decltype(unit)>,
               {blocks_for(task, gc_div_up(job.length.bound, TILE),
                           gc_is_live(&job.length) || sliced.layout.state)},
               job, sliced.layout.state, task->faults);
    });
    sliced.finish(task, nullptr);
}

} // namespace gc
