// Repeat, in two kernels. The first notes where each group of 128 sizes starts, and the second
// shares out the places. All sums saturate.
#include "common/block.cuh"
#include "common/evaluate.cuh"
#include "runs.cuh"
#include "segments/places.cuh"

namespace gc {
namespace {

using batch = warp_batch<FEW, FEW>;
constexpr unsigned GROUP = batch::SIZE;
constexpr unsigned RANGES = tuning::repeat_ranges;

struct repeat_plan {
    gc_repeat_job job;
    uint64_t *starts;       // of each group, within its range
    uint64_t *range_starts; // and then the total
};

// The groups, in ranges of a power of two.
struct grouping {
    uint64_t n;
    uint64_t groups;
    unsigned range_bits;
    unsigned ranges;

    __host__ __device__ explicit grouping(uint64_t n)
        : n(n), groups(gc_div_up(n, GROUP)),
          range_bits(groups > RANGES ? gc_top_bit((groups - 1) / RANGES) + 1 : 0),
          ranges((unsigned)((groups + gc_low_bits(range_bits)) >> range_bits)) {}
};

struct saturating {
    GC_DEVICE uint64_t operator()(uint64_t a, uint64_t b) const { return gc_saturating_add(a, b); }
};

// Turns each lane's numbers into their exclusive sums over the warp, and returns the total.
template <int N> GC_DEVICE uint64_t to_starts(uint64_t (&x)[N], uint64_t origin) {
    uint64_t own = 0;
#pragma unroll
    for (uint64_t &size : x) {
        const uint64_t before = own;
        own = gc_saturating_add(own, size);
        size = before;
    }
    const uint64_t through = gc_saturating_add(origin, warp_scan(saturating{}, own));
    const uint64_t below = from_below(through, 1);
#pragma unroll
    for (uint64_t &start : x) {
        start = gc_saturating_add(lane() ? below : origin, start);
    }
    return from_lane(through, 31);
}

GC_DEVICE gc_fault read_sizes(const gc_repeat_job &job, uint64_t n, uint64_t group,
                              uint64_t (&sizes)[FEW]) {
    const batch at(group * GROUP, (unsigned)gc_min(n - group * GROUP, GROUP));
    prefetch_source(job.sizes, at.base + GROUP, 3 * GROUP, n);
    values<FEW> v;
    gc_fault fault = evaluate(job.sizes, at, v);
    v.widen(job.sizes.type);
#pragma unroll
    for (int k = 0; k < FEW; k++) {
        sizes[k] = gc_repeats(&job, at.place(k) < at.valid ? v.get<uint64_t>(k) : 0, &fault);
    }
    return fault;
}

// The last block turns the ranges' totals into their starts.
GC_DEVICE uint64_t scan_ranges(uint64_t *totals, unsigned ranges) {
    constexpr int EACH = RANGES / THREADS;
    __shared__ uint64_t warp_totals[WARPS];
    const unsigned first = threadIdx.x * EACH;
    uint64_t x[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        x[k] = first + k < ranges ? __ldcg(totals + first + k) : 0;
    }
    const prefix_sum<uint64_t> sum = scan_warps(warp_totals, to_starts(x, 0), saturating{});
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        if (first + k < ranges) {
            totals[first + k] = gc_saturating_add(sum.before, x[k]);
        }
    }
    return sum.total;
}

__global__ __launch_bounds__(THREADS, COMPILED.repeat_sum_blocks) void sum_kernel(
    zeros memory, gc_faults faults, GC_PARAMETER repeat_plan plan) {
    await_earlier_work();
    memory.tidy();
    const grouping all(gc_length_now(&plan.job.length));
    const uint64_t range = blockIdx.x * WARPS + warp();
    const uint64_t end = gc_min((range + 1) << all.range_bits, all.groups);
    gc_fault fault = 0;
    uint64_t sum = 0;
#pragma unroll 1
    for (uint64_t group = range << all.range_bits; group < end; group++) {
        uint64_t sizes[FEW];
        fault |= read_sizes(plan.job, all.n, group, sizes);
        if (lane() == 0) {
            plan.starts[group] = sum;
        }
        sum = to_starts(sizes, sum);
    }
    if (lane() == 0 && range < all.ranges) {
        plan.range_starts[range] = sum;
    }
    if (is_last_block(memory.words, gridDim.x)) {
        const uint64_t total = scan_ranges(plan.range_starts, all.ranges);
        if (threadIdx.x == 0) {
            plan.range_starts[all.ranges] = total;
            fault |= gc_close_repeat(&plan.job, total);
        }
    }
    gc_report(faults, fault);
}

// What a warp knows of its group's runs.
struct group_starts {
    uint64_t exact[GROUP];
    uint32_t near[GROUP]; // from the first stripe that the warp writes, and within its places
};

template <int N>
GC_DEVICE void store_indices(const gc_array &out, const stripes &own, unsigned first,
                             const uint64_t (&x)[N]) {
    const unsigned high = own.near(out.count);
    const auto store = [&](auto *to) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (first + k * 32 >= own.low && first + k * 32 < high) {
                __stcs(to + own.origin + first + k * 32, (std::decay_t<decltype(*to)>)x[k]);
            }
        }
    };
    GC_IS_WIDE_INDEX(out.type) ? store(static_cast<uint64_t *>(out.data))
                               : store(static_cast<uint32_t *>(out.data));
}

GC_DEVICE void fill_places(const gc_repeat_job &job, uint64_t group, const uint64_t (&mine)[FEW],
                           group_starts &starts, const stripes &own) {
    constexpr int N = 4;
    __syncwarp();
#pragma unroll
    for (int k = 0; k < FEW; k++) {
        starts.exact[lane() * FEW + k] = mine[k];
        starts.near[lane() * FEW + k] = own.near(mine[k]);
    }
    __syncwarp();
#pragma unroll 1
    for (unsigned place = lane(); place < own.high; place += N * 32) {
        unsigned run[N] = {};
#pragma unroll
        for (unsigned half = GROUP / 2; half; half /= 2) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                run[k] += starts.near[run[k] + half] <= place + k * 32 ? half : 0;
            }
        }
        uint64_t x[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            x[k] = group * GROUP + run[k];
        }
        store_indices(job.owners, own, place, x);
        if (job.ranks.count) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                x[k] = own.origin + place + k * 32 - starts.exact[run[k]];
            }
            store_indices(job.ranks, own, place, x);
        }
    }
}

__global__ __launch_bounds__(THREADS) void fill_kernel(GC_PARAMETER repeat_plan plan) {
    await_earlier_work();
    __shared__ group_starts starts[WARPS];
    const grouping all(gc_length_now(&plan.job.length));
    const uint64_t end = gc_min(plan.range_starts[all.ranges], gc_repeat_room(&plan.job));
    place_share<GROUP> share(all.groups, end, [&](uint64_t group) {
        return gc_min(
            gc_saturating_add(plan.range_starts[group >> all.range_bits], plan.starts[group]), end);
    });
#pragma unroll 1
    while (share.has_more()) {
        uint64_t mine[FEW];
        read_sizes(plan.job, all.n, share.group, mine);
        share.pass(to_starts(mine, share.start), [&](const stripes &own) GC_IN_LINE {
            fill_places(plan.job, share.group, mine, starts[warp()], own);
        });
    }
}

} // namespace

void cuda_repeat(gc_task *task, const gc_repeat_job *job) {
    // A shorter live length may have more ranges.
    const uint64_t groups = grouping(job->length.bound).groups;
    const uint64_t ranges = gc_min(groups, RANGES);
    uint64_t *starts = scratch<uint64_t>(task, groups + ranges + 1);
    if (!starts) {
        return;
    }
    const repeat_plan plan = {*job, starts, starts + groups};
    with_zeros(task, 1, [&](zeros memory) {
        launch(task, sum_kernel, {gc_max(gc_div_up(ranges, WARPS), 1)}, memory, task->faults, plan);
    });
    launch(task, fill_kernel, place_share<GROUP>::grid(task, groups * GROUP, gc_repeat_room(job)),
           plan);
}

} // namespace gc
