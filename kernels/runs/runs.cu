// Finds runs in one pass, with a decoupled look-back. A warp compares 1024 elements with those
// before them, which leaves each lane a word of masks. It then lists the heads, and reads them
// again from the cache. The kernel comes twice: for an array of numbers, and for anything else.
//
// repeat.cu goes the other way.
#include "common/keys.cuh"
#include "common/lists.cuh"
#include "common/look_back.cuh"
#include "move/copy.cuh"
#include "runs.cuh"

namespace gc {
namespace {

constexpr unsigned WARP_TILE = 32 * 32;
constexpr unsigned TILE = WARPS * WARP_TILE;

struct runs_plan {
    gc_runs_job job;
    gc_key_rule rule;
    uint32_t unit; // in which records are compared
    picking heads;
    picking offsets;
};

// Each lane's neighbour below in a stripe. Lane 0 gets the last of the stripe before.
template <class T> GC_DEVICE T predecessor(T mine, T earlier) {
    return from_lane(lane() == 31 ? earlier : mine, (lane() + 31) % 32);
}

// These return the lane's word of masks for `valid` elements from `base` on, where element 0 is not
// marked yet. Places past the end repeat the last element.
template <class T>
GC_DEVICE uint32_t mark_numbers(const runs_plan &plan, uint64_t base, unsigned valid) {
    using Key = held_key<T>;
    constexpr int N = sizeof(T) == 8 ? WIDE : NARROW;
    const key_rule<Key> ordered(plan.rule);
    const T *in = static_cast<const T *>(plan.job.in.data) + base;
    Key earlier = ordered(*(in - (base > 0)));
    uint32_t mine = 0;
#pragma unroll 1
    for (unsigned first = 0; first * 32 < valid; first += N) {
        Key x[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            x[k] = in[min((first + k) * 32 + lane(), valid - 1)];
        }
        ordered(x);
#pragma unroll
        for (int k = 0; k < N; k++) {
            const uint32_t word = ballot(x[k] != predecessor(x[k], earlier));
            mine = lane() - first == k ? word : mine;
            earlier = x[k];
        }
    }
    return mine;
}

// Whether two rows differ in one of the pieces `first`, `first + step` and so on.
GC_DEVICE bool rows_differ(const runs_plan &plan, uint64_t a, uint64_t b, unsigned first,
                           unsigned step) {
    const unsigned parts = gc_size(plan.job.in.type) / plan.unit;
    bool differ = false;
    with_number(plan.unit, [&](auto unit) {
        const auto *rows = static_cast<const decltype(unit) *>(gc_rows(&plan.job.in));
#pragma unroll 1
        for (unsigned part = first; part < parts && !differ; part += step) {
            differ = (a == GC_NO_INDEX ? 0 : rows[a * parts + part]) !=
                     (b == GC_NO_INDEX ? 0 : rows[b * parts + part]);
        }
    });
    return differ;
}

// The lanes whose two rows differ. The whole warp compares long ones.
static __device__ __noinline__ uint32_t differing_rows(const runs_plan &plan, uint64_t a,
                                                       uint64_t b) {
    if (gc_size(plan.job.in.type) < 32 * plan.unit) {
        return ballot(a != b && rows_differ(plan, a, b, 0, 1));
    }
    uint32_t lanes = 0;
    for (uint32_t left = ballot(a != b); left; left &= left - 1) {
        const unsigned j = __ffs((int)left) - 1;
        lanes |=
            ballot(rows_differ(plan, from_lane(a, j), from_lane(b, j), lane(), 32)) ? 1U << j : 0;
    }
    return lanes;
}

GC_DEVICE uint32_t mark_evaluated(const runs_plan &plan, uint64_t base, unsigned valid,
                                  gc_fault &fault) {
    using batch = warp_batch<FEW, 1>;
    const gc_input &in = plan.job.in;
    uint64_t earlier = 0;
    uint32_t mine = 0;
    // The first turn reads only the element before.
#pragma unroll 1
    for (int first = -FEW; first * 32 < (int)valid; first += FEW) {
        const batch at(first < 0 ? base - (base > 0) : base + first * 32,
                       first < 0 ? 1 : min(valid - first * 32, batch::SIZE));
        values<FEW> v;
        fault |= evaluate(in, at, v);
#pragma unroll
        for (int k = 0; k < FEW; k++) {
            const bool records = gc_is_record(in.type);
            const uint64_t x =
                gc_key(plan.rule, records || gc_size(in.type) == 8 ? v.get<uint64_t>(k) : v.low[k]);
            const uint64_t before = first < 0 ? x : predecessor(x, earlier);
            const uint32_t word = records ? differing_rows(plan, x, before) : ballot(x != before);
            mine = (int)lane() == first + k ? word : mine;
            earlier = x;
        }
    }
    return mine;
}

// `before` runs start before the warp's tile.
template <class T>
GC_DEVICE void write_owners(T *out, unsigned valid, uint32_t mine, uint64_t before) {
    const unsigned below = warp_prefix_sum(__popc(mine)) - __popc(mine);
#pragma unroll 4
    for (unsigned k = 0; k * 32 < valid; k++) {
        const unsigned heads = from_lane(below, k) + __popc(from_lane(mine, k) << (31 - lane()));
        if (k * 32 + lane() < valid) {
            __stcs(out + k * 32 + lane(), (T)(before - 1 + heads));
        }
    }
}

GC_DEVICE place_list up_to(uint64_t room, place_list list) {
    list.count = (unsigned)gc_min(room - gc_min(room, list.to), list.count);
    return list;
}

template <bool Evaluates>
__global__ __launch_bounds__(
    THREADS, Evaluates ? COMPILED.runs_iterator_blocks
                       : COMPILED.runs_blocks) void runs_kernel(look_back sums, gc_faults faults,
                                                                GC_PARAMETER runs_plan plan) {
    await_earlier_work();
    __shared__ uint16_t lists[WARPS][WARP_TILE];
    __shared__ uint32_t warp_totals[WARPS];
    const gc_runs_job &job = plan.job;
    const uint64_t n = gc_length_now(&job.length);
    const uint64_t tiles = gc_max(gc_div_up(n, TILE), 1);
    sums.for_tiles(tiles, [&](uint64_t tile) GC_IN_LINE {
        const uint64_t base = tile * TILE + warp() * WARP_TILE;
        const auto valid = (unsigned)gc_min(n - gc_min(n, base), WARP_TILE);
        gc_fault fault = 0;
        uint32_t mine = 0;
        prefetch_source(job.in, base, valid, n);
        if (valid && Evaluates) {
            mine = mark_evaluated(plan, base, valid, fault);
        } else if (valid) {
            with_number(plan.unit,
                        [&](auto unit) { mine = mark_numbers<decltype(unit)>(plan, base, valid); });
        }
        mine |= valid && base + lane() == 0;
        const uint32_t count = warp_sum((uint32_t)__popc(mine));
        const prefix_sum<uint32_t> place = sum_warps(warp_totals, count);
        sums.publish(tile, place.total);
        if (job.heads.count || job.offsets.count) {
            list_dense(mine, 0, lists[warp()]);
        }
        const uint64_t before = sums.resolve(tile, place.total);
        if (tile + 1 == tiles && threadIdx.x == 0) {
            fault |= gc_close_runs(&job, n, before + place.total);
        }
        const place_list list = {lists[warp()], count, base, before + place.before};
        write_values<Evaluates ? value_form::iterator : value_form::array>(
            plan.heads, up_to(job.heads.count, list));
        write_positions(plan.offsets, up_to(job.offsets.count, list));
        if (GC_IS_WIDE_INDEX(job.owners.type)) {
            write_owners(static_cast<uint64_t *>(job.owners.data) + base, valid, mine, list.to);
        } else if (job.owners.type) {
            write_owners(static_cast<uint32_t *>(job.owners.data) + base, valid, mine, list.to);
        }
        gc_report(faults, fault);
    });
}

// The heads that are written are those of `heads`, at the places of the job's.
void find_runs(gc_task *task, const gc_runs_job &job, const gc_input &heads) {
    const bool records = gc_is_record(job.in.type);
    const runs_plan plan = {
        job, gc_key_rule_of(job.in.type),
        records ? (uint32_t)gc_min(record_unit(job.in, nullptr), 8) : gc_size(job.in.type),
        picking::of(heads, job.heads.data),
        picking::of(gc_counting_input(gc_unsigned(GC_IS_WIDE_INDEX(job.offsets.type) ? 8 : 4)),
                    job.offsets.data)};
    const uint64_t tiles = gc_max(gc_div_up(job.length.bound, TILE), 1);
    with_zeros(task, look_back::words_for(tiles), [&](zeros memory) {
        launch(task, records || !gc_is_plain(&job.in) ? runs_kernel<true> : runs_kernel<false>,
               {blocks_for(task, tiles, gc_is_live(&job.length))}, {memory}, task->faults, plan);
    });
}

// Lists where the heads are, and then shares out their pieces.
void find_large_records(gc_task *task, const gc_runs_job &job) {
    const uint64_t room = gc_min(job.length.bound, job.heads.count);
    uint64_t *positions = scratch<uint64_t>(task, room + 1);
    if (!positions) {
        return;
    }
    gc_runs_job places = job;
    places.heads.data = positions + 1;
    places.count = positions;
    find_runs(task, places, gc_counting_input(GPUCOLL_U64));
    copy_records(task, {job.in, gc_live(room, positions), job.heads.data, positions + 1, nullptr});
    if (job.count) {
        transfer(task, job.count, positions, sizeof *job.count);
    }
}

} // namespace

void cuda_runs(gc_task *task, const gc_runs_job *job) {
    if (job->heads.count && gc_size(job->in.type) >= tuned(task).large_record_bytes) {
        find_large_records(task, *job);
    } else {
        find_runs(task, *job, job->in);
    }
}

} // namespace gc

extern "C" const gc_runs_ops gc_cuda_runs_ops = {GC_RUNS_OPERATIONS(GC_LAUNCHER_ENTRY)};
