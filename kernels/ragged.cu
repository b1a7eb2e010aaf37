// Moves the elements of runs of any lengths. The path that visits each run and then its elements is
// cut into equal stretches, one for each warp, so neither long nor empty runs unbalance the work. A
// warp holds 32 runs at a time, one in each lane. Records count as so many pieces.
#include "tiles.cuh"
#include <cuda/std/type_traits>

namespace gc {
namespace {

constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 4;
// Stretches of short runs take longer, which several rounds of blocks even out.
constexpr unsigned ROUNDS = 6;
constexpr uint64_t MIN_STRETCH = 512;

struct ragged_plan {
    gc_ragged_job job;
    uint64_t pieces;
};

// The job's figures, in pieces.
struct ragged_path {
    const gc_ragged_job &job;
    uint64_t pieces;
    uint64_t runs;
    uint64_t end;

    GC_DEVICE uint64_t begin(uint64_t run) const {
        return gc_min(run < runs ? job.begins[run] : end, end) * pieces;
    }

    // How many runs start before `step`, where run r starts at begin(r) + r.
    GC_DEVICE uint64_t runs_before(uint64_t step) const {
        uint64_t low = 0;
        for (uint64_t high = runs; low < high;) {
            const uint64_t gap = (high - low) / 33 + 1;
            const uint64_t run = low + (lane() + 1) * gap - 1;
            const unsigned passed = __popc(ballot(run < high && begin(run) + run < step));
            high = passed < 32 ? gc_min(high, low + (passed + 1) * gap - 1) : high;
            low += passed * gap;
        }
        return low;
    }
};

struct lane_run {
    uint64_t begin;
    uint64_t end;
    uint64_t source;

    static GC_DEVICE lane_run load(const ragged_path &path, uint64_t run) {
        return {run < path.runs ? path.job.begins[run] : path.end,
                run + 1 < path.runs ? path.job.begins[run + 1] : path.end,
                run < path.runs ? path.job.sources[run] : 0};
    }
};

// Copies as many whole batches as `count` holds, and returns how many elements that is.
template <int Batch, class Unit>
GC_DEVICE unsigned copy_batches(Unit *to, const Unit *from, unsigned count) {
    unsigned done = 0;
    const auto copy = [&](auto rows) {
        constexpr int N = rows;
#pragma unroll 1
        for (; done + N * 32 <= count; done += N * 32) {
            Unit x[N];
            GC_FOR(N, x[k] = (from + done + lane())[k * 32])
            GC_FOR(N, (to + done + lane())[k * 32] = x[k])
        }
    };
    if constexpr (sizeof(Unit) <= 4) {
        copy(cuda::std::integral_constant<int, 2 * Batch>{});
    }
    copy(cuda::std::integral_constant<int, Batch>{});
    return done;
}

// Moves places [first, stop), which belong to the 32 runs from `run` on. This lane's starts at
// `begin`, and its sources lie `shift` further on.
template <class Unit>
GC_DEVICE void move_places(const ragged_plan &plan, uint64_t available, uint64_t run,
                           uint64_t begin, uint64_t shift, uint64_t first, uint64_t stop) {
    constexpr int BATCH = sizeof(Unit) < 16 ? 8 : 4;
    const gc_ragged_job &job = plan.job;
    // Rows start on the cache's lines. Places count from the first row.
    const uint64_t origin = first / 32 * 32;
    const unsigned low = (unsigned)(first - origin);
    const unsigned high = (unsigned)(stop - origin);
    // Runs that lie back to back move as one, unless their owners are wanted.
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
    for (unsigned row = 0; row < high; row += BATCH * 32) {
        const unsigned opening = __popc(ballot(starts <= max(row, low))) - 1;
        if (row >= low && !job.erase && row >= owners_end) {
            const unsigned next = from_lane(starts, opening + 1);
            const unsigned bound = min(opening < 31 ? next : high, values_end);
            const uint64_t common = from_lane(shift, opening);
            if (bound >= row + BATCH * 32 && common + bound <= available) {
                row += copy_batches<BATCH>(values + row, from + (common + row), bound - row) -
                       BATCH * 32;
                continue;
            }
        }
        const auto place = [=](int k) { return row + k * 32 + lane(); };
        unsigned owner[BATCH];
        uint64_t source[BATCH];
        if (opening + 1 == (unsigned)__popc(ballot(starts < min(row + BATCH * 32, high)))) {
            const uint64_t common = from_lane(shift, opening);
            GC_FOR(BATCH, owner[k] = opening; source[k] = common + place(k))
        } else {
            GC_FOR(BATCH, owner[k] = 0)
#pragma unroll
            for (unsigned half = 16; half; half /= 2) {
                GC_FOR(BATCH, owner[k] += from_lane(starts, owner[k] + half) <= place(k) ? half : 0)
            }
            GC_FOR(BATCH, source[k] = from_lane(shift, owner[k]) + place(k))
        }
        const auto is_below = [=](int k, unsigned end) {
            return place(k) >= low && place(k) < end;
        };
        if (job.erase) {
            GC_FOR(
                BATCH,
                if (is_below(k, high) && source[k] < available) { from[source[k]] = Unit{}; })
            continue;
        }
        Unit x[BATCH];
        GC_FOR(BATCH,
               x[k] = is_below(k, values_end) && source[k] < available ? from[source[k]] : Unit{})
        GC_FOR(
            BATCH, if (is_below(k, values_end)) { values[place(k)] = x[k]; })
        if (row < owners_end) {
            GC_FOR(
                BATCH, if (is_below(k, owners_end)) {
                    gc_put_index(&job.owners, origin + place(k), run + owner[k]);
                })
        }
    }
}

template <class Unit>
__global__
__launch_bounds__(THREADS,
                  BLOCKS_PER_MULTIPROCESSOR) void ragged_kernel(GC_PARAMETER ragged_plan plan) {
    const gc_ragged_job &job = plan.job;
    const ragged_path path = {job, plan.pieces, gc_length_now(&job.runs), gc_length_now(&job.end)};
    const uint64_t elements = gc_length_now(&job.from_length);
    const uint64_t origin = path.begin(0);
    const uint64_t end = path.end * plan.pieces;
    const uint64_t stretch =
        gc_max(gc_div_up(end - origin + path.runs, gridDim.x * WARPS), MIN_STRETCH);
    const uint64_t step = origin + (warp() * gridDim.x + blockIdx.x) * stretch;
    if (origin == end || step >= end + path.runs) {
        return;
    }
    const uint64_t passed = path.runs_before(step);
    uint64_t first = step - passed;
    uint64_t run = passed - (passed > 0);
    lane_run next = lane_run::load(path, run + lane());
    for (bool more = true; more; run += 32) {
        const lane_run mine = next;
        next = lane_run::load(path, run + 32 + lane());
        const uint64_t begin = gc_min(mine.begin, path.end) * plan.pieces;
        const uint64_t finish = gc_min(mine.end, path.end) * plan.pieces;
        // The stretch ends in the first run whose last element is not inside it.
        const uint64_t visited = run + lane() + 1;
        const uint64_t limit = step + stretch - gc_min(step + stretch, visited);
        const uint32_t closing = ballot(finish >= limit || finish == end);
        const uint64_t stop =
            from_lane(gc_max(begin, gc_min(finish, limit)), closing ? __ffs((int)closing) - 1 : 31);
        if (first < stop) {
            move_places<Unit>(plan, elements * plan.pieces, run, begin,
                              gc_min(mine.source, elements) * plan.pieces - begin, first, stop);
            first = stop;
        }
        more = !closing;
    }
}

void move_runs(gc_run *run, const gc_ragged_job &job) {
    const uint32_t size = job.values.type || job.erase ? gc_size(job.from.type) : 4;
    const uint32_t unit = gc_unit(size, job.from.data, job.values.data);
    const ragged_plan plan = {job, job.values.type || job.erase ? size / unit : 1};
    const uint64_t steps = job.end.bound * plan.pieces + job.runs.bound;
    const shape grid = {blocks_at_most(run, gc_div_up(steps, MIN_STRETCH * WARPS),
                                       ROUNDS * BLOCKS_PER_MULTIPROCESSOR)};
    with_unit(unit, [&](auto piece) { launch(run, ragged_kernel<decltype(piece)>, grid, plan); });
}

} // namespace
} // namespace gc

void gc_cuda_ragged(gc_run *run, const gc_ragged_job *job) {
    const uint32_t size = gc_size(job->from.type);
    if (!job->owners.type || !job->values.type ||
        gc_unit(size, job->from.data, job->values.data) == size) {
        gc::move_runs(run, *job);
        return;
    }
    // Owners count elements, and these values move in smaller pieces.
    gc_ragged_job values = *job;
    gc_ragged_job owners = *job;
    values.owners = owners.values = {};
    gc::move_runs(run, values);
    gc::move_runs(run, owners);
}
