// Gathers of numbers by a plain array of indices.
#include "copy.cuh"
#include "gather_slices.cuh"

namespace gc {
namespace {

constexpr int RUN = 4;
constexpr int PER_THREAD = 8;
constexpr unsigned TILE = THREADS * PER_THREAD;

template <class Index, class Element>
GC_DEVICE void fetch(const gather_job<Index, Element> &job, const Index (&index)[PER_THREAD],
                     Element (&x)[PER_THREAD], gc_faults faults) {
    Index largest = 0;
    GC_FOR(PER_THREAD, largest = max(largest, index[k]))
    if (largest >= job.direct) {
        GC_FOR(PER_THREAD, x[k] = fetch_by_rule(job, index[k], faults))
    } else if (job.table.reach) {
        GC_FOR(PER_THREAD, x[k] = gpucoll_detail_texel<Element>(
                               job.table.object, job.table.lead + (uint32_t)index[k]))
    } else {
        GC_FOR(PER_THREAD, x[k] = __ldg(static_cast<const Element *>(job.table.data) + index[k]))
    }
}

template <class Index, class Element>
__global__
__launch_bounds__(THREADS) void gather_kernel(GC_PARAMETER gather_job<Index, Element> job,
                                              gc_faults faults) {
    if (job.sliced && __ldg(job.sliced)) {
        return;
    }
    const bool aligned = is_aligned(job.indices) && is_aligned(job.out);
    for_tiles<TILE>(gc_length_now(&job.length), [&](uint64_t base, unsigned valid) {
        const Index *from = job.indices + base;
        Element *to = job.out + base;
        Index index[PER_THREAD];
        Element x[PER_THREAD];
        const bool chunks = aligned && valid == TILE && sizeof(Element) == 4;
        if (chunks) {
            GC_FOR(PER_THREAD / RUN,
                   load_chunks<RUN * sizeof(Index)>(index + k * RUN, from + dealt<RUN>(k * RUN)))
        } else {
            GC_FOR(PER_THREAD, index[k] = __ldcs(from + min(dealt(k), valid - 1)))
        }
        fetch(job, index, x, faults);
        if (chunks) {
            GC_FOR(PER_THREAD / RUN,
                   store_chunks<RUN * sizeof(Element)>(to + dealt<RUN>(k * RUN), x + k * RUN))
        } else {
            GC_FOR(
                PER_THREAD, if (dealt(k) < valid) { __stcs(to + dealt(k), x[k]); })
        }
    });
}

template <class Index, class Element> void gather_as(gc_run *run, const gc_copy_job &job) {
    const gc_step &lookup = job.in.step[0];
    const gc_table &table = lookup.table;
    const uint64_t rows = table.reach ? gc_min(table.reach, table.count) : table.count;
    gather_job<Index, Element> plan = {static_cast<const Index *>(job.in.data),
                                       job.in.source_type,
                                       (gpucoll_bounds)lookup.rule,
                                       table,
                                       gc_min(rows, gc_largest_index(job.in.source_type) + 1),
                                       job.length,
                                       static_cast<Element *>(job.out),
                                       nullptr};
    const slices::layout layout = job.may_fail ? slices::judge(run, plan) : slices::layout{};
    plan.sliced = layout.words;
    // The plain kernel goes first, so that it need not wait for launches that do nothing.
    launch(run, gather_kernel<Index, Element>, {blocks_for(run, job.length, TILE)}, plan,
           run->faults);
    if (layout.words) {
        slices::gather(run, plan, layout);
    }
}

template <class Index> void gather_by(gc_run *run, const gc_copy_job &job) {
    gc_size(job.in.type) == 4 ? gather_as<Index, uint32_t>(run, job)
                              : gather_as<Index, uint64_t>(run, job);
}

} // namespace

void gather(gc_run *run, const gc_copy_job &job) {
    gc_size(job.in.source_type) == 4 ? gather_by<uint32_t>(run, job)
                                     : gather_by<uint64_t>(run, job);
}

} // namespace gc
