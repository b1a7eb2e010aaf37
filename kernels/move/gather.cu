// Gathers numbers by a plain array of indices. A thread loads its indices as quads, checks only the
// largest against the table's length, and has all its reads of the table in flight together.
#include "gather_slices.cuh"
#include "move.cuh"

namespace gc {
namespace {

constexpr int GROUP = 4; // consecutive elements, which fill a quad of the output
constexpr int PER_THREAD = tuning::gather_elements;
constexpr unsigned TILE = THREADS * PER_THREAD;

template <class Index, class Element>
GC_DEVICE void fetch(const gather_plan<Index, Element> &plan, const Index (&index)[PER_THREAD],
                     Element (&x)[PER_THREAD], gc_faults faults) {
    Index largest = 0;
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        largest = max(largest, index[k]);
    }
    if (largest >= plan.direct) {
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            x[k] = fetch_by_rule(plan, index[k], faults);
        }
    } else if (plan.table.reach) {
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            x[k] = gpucoll_detail_texel<Element>(plan.table.object,
                                                 plan.table.lead + (uint32_t)index[k]);
        }
    } else {
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            x[k] = __ldg(static_cast<const Element *>(plan.table.data) + index[k]);
        }
    }
}

template <class Index, class Element>
__global__
__launch_bounds__(THREADS) void gather_kernel(GC_PARAMETER gather_plan<Index, Element> plan,
                                              const slices::progress *sliced, gc_faults faults) {
    await_earlier_work();
    if (slices::were_chosen(sliced)) {
        return;
    }
    const bool aligned = is_aligned(plan.indices) && is_aligned(plan.out);
    for_tiles<TILE>(gc_length_now(&plan.length), [&](uint64_t base, unsigned valid) {
        const Index *from = plan.indices + base;
        Element *to = plan.out + base;
        Index index[PER_THREAD];
        Element x[PER_THREAD];
        const bool by_quads = aligned && valid == TILE && sizeof(Element) == 4;
        if (by_quads) {
#pragma unroll
            for (int k = 0; k < PER_THREAD / GROUP; k++) {
                load_quads<GROUP * sizeof(Index)>(index + k * GROUP,
                                                  from + striped<GROUP>(k * GROUP));
            }
        } else {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                index[k] = __ldcs(from + min(striped(k), valid - 1));
            }
        }
        fetch(plan, index, x, faults);
        if (by_quads) {
#pragma unroll
            for (int k = 0; k < PER_THREAD / GROUP; k++) {
                store_quads<GROUP * sizeof(Element)>(to + striped<GROUP>(k * GROUP), x + k * GROUP);
            }
        } else {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                if (striped(k) < valid) {
                    __stcs(to + striped(k), x[k]);
                }
            }
        }
    });
}

template <class Index, class Element> void gather_as(gc_task *task, const gc_copy_job &job) {
    const gc_step &lookup = job.in.step[0];
    const gc_table &table = lookup.table;
    const uint64_t rows = table.reach ? gc_min(table.reach, table.count) : table.count;
    const gather_plan<Index, Element> plan = {
        static_cast<const Index *>(job.in.data),
        job.in.source_type,
        (gpucoll_bounds)lookup.rule,
        lookup.site,
        table,
        gc_min(rows, gc_largest_index(job.in.source_type) + 1),
        job.length,
        static_cast<Element *>(job.out)};
    const gc_array indices = {const_cast<void *>(job.in.data), job.length.bound,
                              job.in.source_type};
    const slices::layout layout =
        job.may_fail
            ? slices::judge(task, indices, job.length, table.count, sizeof(Element), slices::TILE)
            : slices::layout{};

    // The plain kernel goes first, so that it need not wait for launches that do nothing.
    launch(task, gather_kernel<Index, Element>, {blocks_for(task, job.length, TILE)}, plan,
           layout.state, task->faults);
    if (layout.state) {
        slices::gather(task, plan, layout);
    }
}

template <class Index> void gather_by(gc_task *task, const gc_copy_job &job) {
    gc_size(job.in.type) == 4 ? gather_as<Index, uint32_t>(task, job)
                              : gather_as<Index, uint64_t>(task, job);
}

} // namespace

void gather(gc_task *task, const gc_copy_job &job) {
    gc_size(job.in.source_type) == 4 ? gather_by<uint32_t>(task, job)
                                     : gather_by<uint64_t>(task, job);
}

} // namespace gc
