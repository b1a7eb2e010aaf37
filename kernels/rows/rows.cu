// Reduces rows by segments, in one launch, and in an order that makes floats repeat.
//
// Warps share out the terms by merge path (segments/shares.cuh). Where a row is one number, they
// gather the terms and total those as a scan would (segments/totals.cuh). Wider rows, and products
// of floats, go through reducer.cuh, as do extremes with their places (arg.cu). A short scatter
// needs no segments (scatter_few.cuh). dot.cu and affine_rows.cu have methods of their own.
#include "items.cuh"
#include "reducer.cuh"
#include "rows.cuh"
#include "scatter_few.cuh"
#include "segments/totals.cuh"

namespace gc {
namespace {

template <class U> struct number_work {
    using tile = warp_tile<U, TERM_TILE * sizeof(U) / sizeof(uint4)>;
    static constexpr unsigned SHORT = BATCH;

    row_columns<plain_rows<U, 1>> column;

    GC_DEVICE void prefetch(uint64_t first, unsigned count) const {
        lane_terms<U>::prefetch(column.job, first, count);
    }

    GC_DEVICE lane_terms<U> request(const tile &to) const {
        return lane_terms<U>::of_tile(column.job, to.base, to.valid);
    }

    GC_DEVICE gc_fault receive(const tile &, const lane_terms<U> &mine, U (&x)[BATCH]) const {
        gc_fault fault = 0;
        const auto terms =
            column.terms(mine.rows, mine.weights, mine.count, mine.missed(column.job, fault));
        memcpy(x, &terms, sizeof x);
        return fault;
    }

    GC_DEVICE U sum(U total, uint64_t first, unsigned count, gc_fault &fault) const {
        U x[BATCH];
        fault |= receive({}, {column.job, first, count}, x);
        column.math.with([&](auto op) {
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                total = k < count ? op(total, x[k]) : total;
            }
        });
        return total;
    }

    GC_DEVICE void finish(uint64_t segment, U total) const {
        column.finish(gc_index(&column.job.targets, segment), {total});
    }
    GC_DEVICE void fill(uint64_t segment) const {
        column.fill(segment);
    }
};

template <class U>
__global__ __launch_bounds__(32 * SHARE_WARPS, COMPILED.rows_of_one_blocks) void numbers_kernel(
    GC_PARAMETER share_plan plan, GC_PARAMETER plain_rows<U, 1> math,
    GC_PARAMETER gc_rows_job job) {
    await_earlier_work();
    total_segments<U>(plan, math, number_work<U>{{job, math, {1, 0, 1, true}}});
}

template <class U> void reduce_rows_of(gc_task *task, const gc_rows_job &job) {
    constexpr int V = sizeof(uint4) / sizeof(U);
    if (gc_is_float_product(job.op, job.in.type)) {
        reduce_rows_by<scaled_rows<U>>(task, job);
    } else if (job.heads > 1 ||
               (job.op == GPUCOLL_OP_ADD && gc_is_half(job.in.type) && job.width > 16 * V)) {
        reduce_rows_by<layer_rows<U, V>>(task, job);
    } else if (job.width > 1) {
        reduce_rows_by<plain_rows<U, V>>(task, job);
    } else {
        plan_totals<typename number_work<U>::tile>(
            task, job.segments, job.length, tuning::rows_share_growth,
            [&](const share_plan &plan, shape grid) {
                launch(task, numbers_kernel<U>, grid, plan,
                       plain_rows<U, 1>(job.op, gc_work_type(job.in.type)), job);
            });
    }
}

template <class U> void scatter_rows_of(gc_task *task, const gc_rows_job &job) {
    const uint64_t chunks = few_rows<U>::chunks(job.width);
    launch(task, few_rows_kernel<U>, {job.length.bound * chunks}, job,
           monoid<U>(job.op, gc_work_type(job.in.type)), (unsigned)chunks,
           job.out.count / job.width, task->faults);
}

bool can_scatter(const gc_rows_job *job) {
    const uint64_t chunks = gc_size(job->in.type) == 8 ? few_rows<uint64_t>::chunks(job->width)
                                                       : few_rows<uint32_t>::chunks(job->width);
    return !gc_is_float_product(job->op, job->in.type) &&
           job->most_terms <= gc_min(tuning::rows_few_terms, tuning::rows_few_blocks / chunks);
}

} // namespace

void cuda_reduce_rows(gc_task *task, const gc_rows_job *job) {
    gc_size(job->in.type) == 8 ? reduce_rows_of<uint64_t>(task, *job)
                               : reduce_rows_of<uint32_t>(task, *job);
}

void cuda_scatter_rows(gc_task *task, const gc_rows_job *job) {
    gc_size(job->in.type) == 8 ? scatter_rows_of<uint64_t>(task, *job)
                               : scatter_rows_of<uint32_t>(task, *job);
}

} // namespace gc

extern "C" const gc_rows_ops gc_cuda_rows_ops = {GC_ROWS_OPERATIONS(GC_LAUNCHER_ENTRY)
                                                     GC_ROWS_ITEMS(GC_ITEM_ENTRY) gc::can_scatter};
