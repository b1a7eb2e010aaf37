// Repeat, in two kernels. The first notes where each group of 128 sizes starts. The second follows
// a merge path, with a step for each size and one for each place, and gives each warp an equal
// share of it, so that neither long runs nor empty ones unbalance the work. All sums saturate.
#include "common/evaluate.cuh"
#include "runs.cuh"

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
    const uint64_t own = to_starts(x, 0);
    if (lane() == 0) {
        warp_totals[warp()] = own;
    }
    __syncthreads();
    const uint64_t through = warp_scan(saturating{}, lane() < WARPS ? warp_totals[lane()] : 0);
    const uint64_t before = warp() ? from_lane(through, warp() - 1) : 0;
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        if (first + k < ranges) {
            totals[first + k] = gc_saturating_add(before, x[k]);
        }
    }
    return from_lane(through, 31);
}

__global__ __launch_bounds__(THREADS, COMPILED.repeat_sum_blocks) void sum_kernel(
    zeros memory, gc_faults faults, GC_PARAMETER repeat_plan plan) {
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
GC_DEVICE void store_indices(const gc_array &out, uint64_t origin, unsigned first, unsigned low,
                             unsigned high, const uint64_t (&x)[N]) {
    high = (unsigned)gc_min(out.count - gc_min(out.count, origin), high);
    const auto store = [&](auto *to) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (first + k * 32 >= low && first + k * 32 < high) {
                __stcs(to + origin + first + k * 32, (std::decay_t<decltype(*to)>)x[k]);
            }
        }
    };
    GC_IS_WIDE_INDEX(out.type) ? store(static_cast<uint64_t *>(out.data))
                               : store(static_cast<uint32_t *>(out.data));
}

// Fills the places [first, stop), which belong to this group. Stripes start on the cache's lines.
GC_DEVICE void fill_places(const gc_repeat_job &job, uint64_t group, const uint64_t (&mine)[FEW],
                           group_starts &starts, uint64_t first, uint64_t stop) {
    constexpr int N = 4;
    const uint64_t origin = first / 32 * 32;
    const auto low = (unsigned)(first - origin);
    const auto high = (unsigned)(stop - origin);
    __syncwarp();
#pragma unroll
    for (int k = 0; k < FEW; k++) {
        starts.exact[lane() * FEW + k] = mine[k];
        starts.near[lane() * FEW + k] = (unsigned)gc_min(mine[k] - gc_min(mine[k], origin), high);
    }
    __syncwarp();
#pragma unroll 1
    for (unsigned place = lane(); place < high; place += N * 32) {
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
        store_indices(job.owners, origin, place, low, high, x);
        if (job.ranks.count) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                x[k] = origin + place + k * 32 - starts.exact[run[k]];
            }
            store_indices(job.ranks, origin, place, low, high, x);
        }
    }
}

__global__ __launch_bounds__(THREADS) void fill_kernel(GC_PARAMETER repeat_plan plan) {
    __shared__ group_starts starts[WARPS];
    const grouping all(gc_length_now(&plan.job.length));
    const uint64_t end = gc_min(plan.range_starts[all.ranges], gc_repeat_room(&plan.job));
    const auto start_of = [&](uint64_t group) {
        return gc_min(
            gc_saturating_add(plan.range_starts[group >> all.range_bits], plan.starts[group]), end);
    };
    const uint64_t steps = all.groups * GROUP + end;
    const uint64_t share = gc_max(gc_div_up(steps, gridDim.x * WARPS), tuning::repeat_least_steps);
    const uint64_t step = (blockIdx.x * WARPS + warp()) * share;
    if (step >= steps) {
        return;
    }
    // Place p of a group is step p + group * GROUP.
    uint64_t group =
        warp_search(all.groups, [&](uint64_t g) { return start_of(g) + g * GROUP <= step; }) - 1;
#pragma unroll 1
    for (uint64_t start = start_of(group); start < end && start + group * GROUP < step + share;
         group++) {
        uint64_t mine[FEW];
        read_sizes(plan.job, all.n, group, mine);
        const uint64_t next = gc_min(to_starts(mine, start), end);
        const uint64_t first = gc_max(start, step - gc_min(step, group * GROUP));
        const uint64_t stop = gc_min(next, step + share - group * GROUP);
        if (first < stop) {
            fill_places(plan.job, group, mine, starts[warp()], first, stop);
        }
        start = next;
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
    const uint64_t room = gc_repeat_room(job);
    const uint64_t shares = gc_div_up(groups * GROUP + room, tuning::repeat_least_steps);
    launch(task, fill_kernel,
           {room ? blocks_at_most(task, gc_div_up(shares, WARPS), tuned(task).repeat_blocks) : 0},
           plan);
}

} // namespace gc
