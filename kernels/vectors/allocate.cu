// Gives a batch of requests their room in an arena: a scan of their sizes with a decoupled
// look-back, around the rules in ops/jobs/vectors/requests.h. A thread holds its requests' sizes in
// registers.
#include "common/look_back.cuh"
#include "vectors.cuh"

namespace gc {
namespace {

// One warp's requests, from `first` on. They are simple if they have no ids, are all good, and
// their sizes add up in 32 bits. Those that also fit need none of the rules. The whole warp calls.
template <int PerThread> struct warp_requests {
    static constexpr unsigned SIZE = 32 * PerThread;

    const gc_allocate_job &job;
    uint64_t first;
    uint64_t n;
    bool simple = false;
    uint32_t size[PerThread] = {}; // of simple requests, two neighbours at a time for each lane

    static GC_DEVICE unsigned place(int k) { return k / 2 * 64 + lane() * 2 + k % 2; }

    template <class Size> GC_DEVICE bool load_sizes() {
        const Size *sizes = static_cast<const Size *>(job.sizes.data) + first;
        Size all = 0;
#pragma unroll
        for (int k = 0; k < PerThread; k++) {
            const Size one = sizes[place(k)];
            all |= one;
            size[k] = (uint32_t)one;
        }
        return !ballot(all > UINT32_MAX / SIZE);
    }

    GC_DEVICE uint64_t room(uint64_t i, gc_fault &fault) const {
        return i < n ? gc_request_room(&job, i, &fault) : GC_NO_INDEX;
    }

    // Returns the room that they take.
    GC_DEVICE uint64_t load(gc_fault &fault) {
        if (!job.ids.type && first + SIZE <= gc_min(n, job.view.vectors)) {
            simple =
                GC_IS_WIDE_INDEX(job.sizes.type) ? load_sizes<uint64_t>() : load_sizes<uint32_t>();
        }
        if (simple) {
            uint32_t taken = 0;
#pragma unroll
            for (int k = 0; k < PerThread; k++) {
                taken += size[k];
            }
            return warp_sum(taken);
        }
        uint64_t taken = 0;
#pragma unroll 4
        for (unsigned i = lane(); i < SIZE; i += 32) {
            taken += gc_request_taken(room(first + i, fault));
        }
        return warp_sum(taken);
    }

    GC_DEVICE void grant(uint64_t start) const {
#pragma unroll
        for (int k = 0; k < PerThread; k += 2) {
            const uint64_t i = first + place(k);
            const uint32_t through = warp_prefix_sum(size[k] + size[k + 1]);
            const uint64_t second = start + (through - size[k + 1]);
            const ulonglong2 starts = {second - size[k], second};
            *reinterpret_cast<ulonglong2 *>(job.view.slots + i) = starts;
            *reinterpret_cast<ulonglong2 *>(job.view.sizes + i) = {size[k], size[k + 1]};
            if (job.starts) {
                *reinterpret_cast<ulonglong2 *>(job.starts + i) = starts;
            }
            if (job.slots.type) {
                gc_put_index(&job.slots, i, starts.x);
                gc_put_index(&job.slots, i + 1, starts.y);
            }
            start += from_lane(through, 31);
        }
    }

    // Whether a later lane names the same vector. Marks on one vector would queue up.
    static GC_DEVICE bool is_outbid(uint64_t id) {
        return __match_any_sync(ALL_LANES, id) >> lane() > 1;
    }

    // Returns how many were refused.
    GC_DEVICE uint32_t settle(uint64_t start) const {
        gc_fault reported = 0;
        uint32_t refused = 0;
#pragma unroll 1
        for (uint64_t i = first + lane(); i - lane() < gc_min(n, first + SIZE); i += 32) {
            const uint64_t mine = room(i, reported);
            const uint64_t through = warp_prefix_sum(gc_request_taken(mine));
            const bool outbid =
                job.ids.type && is_outbid(mine == GC_NO_INDEX ? mine : gc_index(&job.ids, i));
            if (i < n) {
                refused += gc_request_settle(
                    &job, i, gc_request_advance(start, through - gc_request_taken(mine)), mine,
                    outbid);
            }
            start += from_lane(through, 31);
        }
        return warp_sum(refused);
    }
};

template <int PerThread>
__global__ __launch_bounds__(THREADS, COMPILED.allocate_blocks) void allocate_kernel(
    GC_PARAMETER gc_allocate_job job, look_back sums, gc_faults faults) {
    await_earlier_work();
    __shared__ uint64_t warp_totals[WARPS];
    constexpr unsigned WARP_TILE = warp_requests<PerThread>::SIZE;
    constexpr unsigned TILE = WARPS * WARP_TILE;
    const uint64_t n = gc_length_now(&job.length);
    const uint64_t tiles = gc_div_up(n, TILE);
    gpucoll_detail_vecarray_state *state = job.view.state;
    sums.for_tiles(tiles, [&](uint64_t tile) {
        warp_requests<PerThread> requests = {job, tile * TILE + warp() * WARP_TILE, n};
        gc_fault fault = 0;
        const uint64_t taken = requests.load(fault);
        const prefix_sum<uint64_t> place = sum_warps(warp_totals, taken);
        const uint64_t before =
            sums.before(tile, place.total, &state->cursor, GPUCOLL_DETAIL_DEMAND_LIMIT);
        const uint64_t start = before + place.before;
        if (requests.simple && start + taken <= job.view.capacity) {
            requests.grant(start);
        } else if (const uint32_t refused = requests.settle(start); refused && lane() == 0) {
            gpucoll_detail_add64(&state->refused, refused);
            fault |= GC_NO_ROOM;
        }
        if (tile + 1 == tiles && threadIdx.x == 0) {
            state->cursor = gc_request_advance(before, place.total);
        }
        gc_report(faults, fault);
    });
}

template <int PerThread> void allocate(gc_task *task, const gc_allocate_job &job) {
    constexpr unsigned TILE = THREADS * PerThread;
    with_zeros(task, look_back::words_for(gc_div_up(job.length.bound, TILE)), [&](zeros memory) {
        launch(task, allocate_kernel<PerThread>, {blocks_for(task, job.length, TILE)}, job,
               {memory}, task->faults);
    });
}

} // namespace

// Requests with ids are settled one stripe after another, so a short batch is spread thinly.
void cuda_allocate(gc_task *task, const gc_allocate_job *job) {
    const uint64_t tiles = gc_div_up(job->length.bound, THREADS * tuning::allocate_requests);
    job->ids.type &&tiles <= blocks_at_most(task, tiles, 1)
        ? allocate<tuning::allocate_few_requests>(task, *job)
        : allocate<tuning::allocate_requests>(task, *job);
}

} // namespace gc
