// Scatters by slices; see slices.cuh.
//
//   order  puts each tile's rows and values in the order of the slices, in scratch
//   apply  takes one slice after another, and stores or combines its values from every tile
#include "common/block.cuh"
#include "common/evaluate.cuh"
#include "common/tile.cuh"
#include "move.cuh"
#include "update.cuh"

namespace gc {
namespace {

constexpr int N = tuning::slice_updates;
constexpr unsigned TILE = THREADS * N;
static_assert(THREADS == slices::MOST);

// The order within a slice does not matter, so atomics can rank. Bad indices are dropped here.
template <class U>
__global__ __launch_bounds__(THREADS, COMPILED.slice_update_blocks) void order_updates_kernel(
    GC_PARAMETER sliced_scatter plan, gc_faults faults) {
    await_earlier_work();
    __shared__ U staged[TILE];
    __shared__ uint32_t starts[slices::MOST];
    __shared__ uint32_t warp_totals[WARPS];
    const gc_scatter_job &job = plan.job;
    const slices::layout &layout = plan.layout;
    for_tiles<TILE>(layout.length_if_chosen(job.length), [&](uint64_t base, unsigned valid) {
        const unsigned lead = min(warp() * N * 32, valid - 1);
        const warp_batch<N, 4> at(base + lead, min(valid - lead, N * 32));
        const unsigned mine = warp() * N * 32 < valid ? at.valid : 0;
        values<N> rows;
        read_indices(job.indices, at, rows);
        if (job.in) {
            prefetch_elements(job.in, sizeof(U), at.base, at.valid, at.base + at.valid);
        }
        starts[threadIdx.x] = 0;
        __syncthreads();
        gc_report(faults, mark_misses(job.indices.type, job.out.count, rows));
        uint32_t to[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            const bool kept = !rows.high[k] && at.place(k) < mine;
            to[k] = kept ? atomicAdd(starts + (rows.low[k] >> layout.shift), 1) : NO_PLACE;
        }
        __syncthreads();
        const uint32_t count = starts[threadIdx.x];
        const prefix_sum<uint32_t> place = block_scan(warp_totals, count);
        starts[threadIdx.x] = place.before;
        if (threadIdx.x < layout.count) {
            layout.ends[threadIdx.x * layout.tiles + base / TILE] =
                (uint16_t)(place.before + count);
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < N; k++) {
            to[k] += to[k] == NO_PLACE ? 0 : starts[rows.low[k] >> layout.shift];
        }
        const auto write = [&](const values<N> &v, auto *out) {
            using T = std::remove_pointer_t<decltype(out)>;
            T *stage = reinterpret_cast<T *>(staged);
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (to[k] != NO_PLACE) {
                    stage[to[k]] = v.get<T>(k);
                }
            }
            __syncthreads();
#pragma unroll 4
            for (unsigned i = threadIdx.x; i < place.total; i += THREADS) {
                __stcs(out + base + i, stage[i]);
            }
            __syncthreads();
        };
        write(rows, plan.rows);
        if (job.in) {
            values<N> v;
            at.load(static_cast<const U *>(job.in), v);
            write(v, static_cast<U *>(plan.values));
        }
    });
}

template <class U, bool Combines>
__global__ __launch_bounds__(THREADS) void apply_kernel(GC_PARAMETER sliced_scatter plan,
                                                        monoid<U> math) {
    await_earlier_work();
    using slices::AT_ONCE;
    U *out = static_cast<U *>(plan.job.out.data);
    plan.layout.for_runs(plan.job.length, [&](uint64_t first, unsigned left, unsigned team) {
        uint32_t place[AT_ONCE];
        U x[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            const bool real = k * team < left;
            place[k] = real ? __ldcs(plan.rows + first + k * team) : NO_PLACE;
            x[k] = real && plan.values
                       ? __ldcs(static_cast<const U *>(plan.values) + first + k * team)
                       : (U)plan.constant;
        }
        if constexpr (Combines) {
            update<false>(math, out, place, x);
        } else {
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                if (place[k] != NO_PLACE) {
                    out[place[k]] = x[k];
                }
            }
        }
    });
}

template <class U> void finish_as(gc_task *task, const sliced_scatter &plan, const gpucoll_op *op) {
    launch(task, order_updates_kernel<U>, {blocks_for(task, plan.layout.tiles, true)}, plan,
           task->faults);
    launch(
        task, op ? apply_kernel<U, true> : apply_kernel<U, false>, plan.layout.run_grid(task), plan,
        op ? monoid<U>(*op, plan.job.out.type) : monoid<U>(GPUCOLL_OP_ADD, gc_unsigned(sizeof(U))));
}

} // namespace

sliced_scatter::sliced_scatter(gc_task *task, const gc_scatter_job &job, uint64_t constant)
    : job(job), constant(constant) {
    const uint32_t size = gc_size(job.out.type);
    const uint64_t n = job.length.bound;
    // Speed is not worth more scratch than a context keeps.
    if (job.may_fail && size >= 4 && n <= gc_cuda_bytes_to_keep(gc_gpu_of(task)) / (4 + size)) {
        layout = slices::judge(task, job.indices, job.length, job.out.count, size, TILE);
    }
    if (layout.state) {
        rows = scratch<uint32_t>(task, n);
        values = job.in ? gc_scratch(task, n, size) : nullptr;
    }
}

void sliced_scatter::finish(gc_task *task, const gpucoll_op *op) const {
    if (layout.state) {
        gc_size(job.out.type) == 4 ? finish_as<uint32_t>(task, *this, op)
                                   : finish_as<uint64_t>(task, *this, op);
    }
}

} // namespace gc
