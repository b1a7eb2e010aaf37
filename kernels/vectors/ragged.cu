// Moves the elements of segments of any lengths, by merge path. The path takes a step for each
// segment and one for each element, and is cut into equal shares, one for each warp, so neither
// long nor empty segments unbalance the work. A warp holds 32 segments at a time, one in each lane.
// Records count as so many pieces.
#include "common/tile.cuh"
#include "vectors.cuh"
#include <cuda/std/type_traits>

namespace gc {
namespace {

constexpr uint64_t LEAST_SHARE = tuning::ragged_least_steps;

struct ragged_plan {
    gc_ragged_job job;
    uint64_t pieces;
};

// The job's figures, in pieces.
struct merge_path {
    const gc_ragged_job &job;
    uint64_t pieces;
    uint64_t segments;
    uint64_t end;

    GC_DEVICE uint64_t begin(uint64_t segment) const {
        return gc_min(segment < segments ? job.begins[segment] : end, end) * pieces;
    }

    // How many segments start before `step`, where segment r starts at begin(r) + r.
    GC_DEVICE uint64_t segments_before(uint64_t step) const {
        return warp_search(segments, [&](uint64_t r) { return begin(r) + r < step; });
    }
};

struct lane_segment {
    uint64_t begin;
    uint64_t end;
    uint64_t source;

    static GC_DEVICE lane_segment load(const merge_path &path, uint64_t segment) {
        return {segment < path.segments ? path.job.begins[segment] : path.end,
                segment + 1 < path.segments ? path.job.begins[segment + 1] : path.end,
                segment < path.segments ? path.job.sources[segment] : 0};
    }
};

// Copies AtOnce stripes at a time, as often as `count` holds them, and returns how many elements
// that is.
template <int AtOnce, class Unit>
GC_DEVICE unsigned copy_stripes(Unit *to, const Unit *from, unsigned count) {
    unsigned done = 0;
    const auto copy = [&](auto stripes) {
        constexpr int N = stripes;
#pragma unroll 1
        for (; done + N * 32 <= count; done += N * 32) {
            Unit x[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                x[k] = (from + done + lane())[k * 32];
            }
#pragma unroll
            for (int k = 0; k < N; k++) {
                (to + done + lane())[k * 32] = x[k];
            }
        }
    };
    if constexpr (sizeof(Unit) <= 4) {
        copy(cuda::std::integral_constant<int, 2 * AtOnce>{});
    }
    copy(cuda::std::integral_constant<int, AtOnce>{});
    return done;
}

// Moves places [first, stop), which belong to the 32 segments from `segment` on. This lane's starts
// at `begin`, and its sources lie `shift` further on.
template <class Unit>
GC_DEVICE void move_places(const ragged_plan &plan, uint64_t available, uint64_t segment,
                           uint64_t begin, uint64_t shift, uint64_t first, uint64_t stop) {
    constexpr int AT_ONCE = sizeof(Unit) < 16 ? 8 : 4;
    const gc_ragged_job &job = plan.job;
    // Stripes start on the cache's lines. Places count from the first stripe.
    const uint64_t origin = first / 32 * 32;
    const unsigned low = (unsigned)(first - origin);
    const unsigned high = (unsigned)(stop - origin);
    // Segments that lie back to back move as one, unless their owners are wanted.
    const bool joined = !job.owners.count && !ballot(shift != from_lane(shift, 0));
    const unsigned starts = joined ? 0 : (unsigned)gc_min(begin - gc_min(begin, origin), high);
    const auto reach = [=](uint64_t count) {
        return (unsigned)gc_min(count - gc_min(count, origin), high);
    };
    const unsigned values_end = reach(job.values.count * plan.pieces);
    const unsigned owners_end = reach(job.owners.count);
    Unit *from = static_cast<Unit *>(job.from.data);
    Unit *values = static_cast<Unit *>(job.values.data) + origin;
    shift += origin;
    for (unsigned stripe = 0; stripe < high; stripe += AT_ONCE * 32) {
        const unsigned opening = __popc(ballot(starts <= max(stripe, low))) - 1;
        if (stripe >= low && !job.erase && stripe >= owners_end) {
            const unsigned next = from_lane(starts, opening + 1);
            const unsigned bound = min(opening < 31 ? next : high, values_end);
            const uint64_t common = from_lane(shift, opening);
            if (bound >= stripe + AT_ONCE * 32 && common + bound <= available) {
                stripe += copy_stripes<AT_ONCE>(values + stripe, from + (common + stripe),
                                                bound - stripe) -
                          AT_ONCE * 32;
                continue;
            }
        }
        const auto place = [=](int k) { return stripe + k * 32 + lane(); };
        unsigned owner[AT_ONCE];
        uint64_t source[AT_ONCE];
        if (opening + 1 == (unsigned)__popc(ballot(starts < min(stripe + AT_ONCE * 32, high)))) {
            const uint64_t common = from_lane(shift, opening);
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                owner[k] = opening;
                source[k] = common + place(k);
            }
        } else {
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                owner[k] = 0;
            }
#pragma unroll
            for (unsigned half = 16; half; half /= 2) {
#pragma unroll
                for (int k = 0; k < AT_ONCE; k++) {
                    owner[k] += from_lane(starts, owner[k] + half) <= place(k) ? half : 0;
                }
            }
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                source[k] = from_lane(shift, owner[k]) + place(k);
            }
        }
        const auto is_below = [=](int k, unsigned end) {
            return place(k) >= low && place(k) < end;
        };
        if (job.erase) {
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                if (is_below(k, high) && source[k] < available) {
                    from[source[k]] = Unit{};
                }
            }
            continue;
        }
        Unit x[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            x[k] = is_below(k, values_end) && source[k] < available ? from[source[k]] : Unit{};
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            if (is_below(k, values_end)) {
                values[place(k)] = x[k];
            }
        }
        if (stripe < owners_end) {
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                if (is_below(k, owners_end)) {
                    gc_put_index(&job.owners, origin + place(k), segment + owner[k]);
                }
            }
        }
    }
}

template <class Unit>
__global__
__launch_bounds__(THREADS,
                  COMPILED.ragged_blocks) void ragged_kernel(GC_PARAMETER ragged_plan plan) {
    const gc_ragged_job &job = plan.job;
    const merge_path path = {job, plan.pieces, gc_length_now(&job.segments),
                             gc_length_now(&job.end)};
    const uint64_t elements = gc_length_now(&job.from_length);
    const uint64_t origin = path.begin(0);
    const uint64_t end = path.end * plan.pieces;
    const uint64_t share =
        gc_max(gc_div_up(end - origin + path.segments, gridDim.x * WARPS), LEAST_SHARE);
    const uint64_t step = origin + (warp() * gridDim.x + blockIdx.x) * share;
    if (origin == end || step >= end + path.segments) {
        return;
    }
    const uint64_t passed = path.segments_before(step);
    uint64_t first = step - passed;
    uint64_t segment = passed - (passed > 0);
    lane_segment next = lane_segment::load(path, segment + lane());
    for (bool more = true; more; segment += 32) {
        const lane_segment mine = next;
        next = lane_segment::load(path, segment + 32 + lane());
        const uint64_t begin = gc_min(mine.begin, path.end) * plan.pieces;
        const uint64_t finish = gc_min(mine.end, path.end) * plan.pieces;
        // The share ends in the first segment whose last element is not inside it.
        const uint64_t visited = segment + lane() + 1;
        const uint64_t limit = step + share - gc_min(step + share, visited);
        const uint32_t closing = ballot(finish >= limit || finish == end);
        const uint64_t stop =
            from_lane(gc_max(begin, gc_min(finish, limit)), closing ? __ffs((int)closing) - 1 : 31);
        if (first < stop) {
            move_places<Unit>(plan, elements * plan.pieces, segment, begin,
                              gc_min(mine.source, elements) * plan.pieces - begin, first, stop);
            first = stop;
        }
        more = !closing;
    }
}

void move_segments(gc_task *task, const gc_ragged_job &job) {
    const uint32_t size = job.values.type || job.erase ? gc_size(job.from.type) : 4;
    const uint32_t unit = gc_unit(size, job.from.data, job.values.data);
    const ragged_plan plan = {job, job.values.type || job.erase ? size / unit : 1};
    const uint64_t steps = job.end.bound * plan.pieces + job.segments.bound;
    const shape grid = {blocks_at_most(task, gc_div_up(steps, LEAST_SHARE * WARPS),
                                       tuned(task).ragged_rounds * tuned(task).ragged_blocks)};
    with_unit(unit, [&](auto piece) { launch(task, ragged_kernel<decltype(piece)>, grid, plan); });
}

} // namespace

void cuda_ragged(gc_task *task, const gc_ragged_job *job) {
    const uint32_t size = gc_size(job->from.type);
    if (!job->owners.type || !job->values.type ||
        gc_unit(size, job->from.data, job->values.data) == size) {
        move_segments(task, *job);
        return;
    }
    // Owners count elements, and these values move in smaller pieces.
    gc_ragged_job values = *job;
    gc_ragged_job owners = *job;
    values.owners = owners.values = {};
    move_segments(task, values);
    move_segments(task, owners);
}

} // namespace gc
