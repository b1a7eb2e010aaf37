// Moves the elements of segments of any lengths. A warp holds 32 segments at a time, one in each
// lane. Records count as so many pieces.
#include "common/tile.cuh"
#include "segments/places.cuh"
#include "vectors.cuh"
#include <cuda/std/type_traits>

namespace gc {
namespace {

struct ragged_plan {
    gc_ragged_job job;
    uint64_t pieces;
};

struct lane_segment {
    uint64_t begin;
    uint64_t end;
    uint64_t source;
};

// Copies AtOnce stripes at a time, as often as `count` holds them, and returns how many elements
// that is.
template <int AtOnce, class Unit>
GC_DEVICE unsigned copy_stripes(Unit *to, const Unit *from, unsigned count) {
    unsigned done = 0;
    const auto copy = [&](auto at_once) {
        constexpr int N = at_once;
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

// The places belong to the 32 segments from `segment` on. This lane's starts at `begin`, and its
// sources lie `shift` further on.
template <class Unit>
GC_DEVICE void move_places(const ragged_plan &plan, uint64_t available, uint64_t segment,
                           uint64_t begin, uint64_t shift, const stripes &own) {
    constexpr int AT_ONCE = sizeof(Unit) < 16 ? 8 : 4;
    const gc_ragged_job &job = plan.job;
    const uint64_t origin = own.origin;
    const unsigned low = own.low, high = own.high;
    // Segments that lie back to back move as one, unless their owners are wanted.
    const bool joined = !job.owners.count && !ballot(shift != from_lane(shift, 0));
    const unsigned starts = joined ? 0 : own.near(begin);
    const unsigned values_end = own.near(job.values.count * plan.pieces);
    const unsigned owners_end = own.near(job.owners.count);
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
    await_earlier_work();
    const gc_ragged_job &job = plan.job;
    const uint64_t segments = gc_length_now(&job.segments), end = gc_length_now(&job.end);
    const uint64_t elements = gc_length_now(&job.from_length);
    const auto begin_of = [&](uint64_t r) { return r < segments ? job.begins[r] : end; };
    const auto in_pieces = [&](uint64_t begin) { return gc_min(begin, end) * plan.pieces; };
    const auto load = [&](uint64_t group) {
        const uint64_t r = group * 32 + lane();
        return lane_segment{begin_of(r), begin_of(r + 1), r < segments ? job.sources[r] : 0};
    };
    place_share<32> share(gc_div_up(segments, 32), end * plan.pieces,
                          [&](uint64_t group) { return in_pieces(job.begins[group * 32]); });
    if (!share.has_more()) {
        return;
    }
    lane_segment next = load(share.group);
    do {
        const lane_segment mine = next;
        next = load(share.group + 1);
        const uint64_t begin = in_pieces(mine.begin);
        share.pass(in_pieces(from_lane(mine.end, 31)), [&](const stripes &own) GC_IN_LINE {
            move_places<Unit>(plan, elements * plan.pieces, share.group * 32, begin,
                              gc_min(mine.source, elements) * plan.pieces - begin, own);
        });
    } while (share.has_more());
}

void move_segments(gc_task *task, const gc_ragged_job &job) {
    const uint32_t size = job.values.type || job.erase ? gc_size(job.from.type) : 4;
    const uint32_t unit = gc_unit(size, job.from.data, job.values.data);
    const ragged_plan plan = {job, job.values.type || job.erase ? size / unit : 1};
    const shape grid = place_share<32>::grid(task, job.segments.bound, job.end.bound * plan.pieces);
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
