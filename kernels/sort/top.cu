// The first k keys of each segment.
//
// Where segments are many, teams of lanes first take the short ones in registers. If any is left,
// one read of all keys builds a tree of minima, and a block goes down that for each.
#include "common/tile.cuh"
#include "shared_keys.cuh"
#include "sort.cuh"
#include "top_query.cuh"

namespace gc {
namespace {

constexpr int HELD = tuning::top_held_keys;

struct top_plan {
    gc_top_job job;
    gc_minima tree;
    unsigned batch;     // of segments, at most one for each lane
    uint64_t *has_long; // set by the teams; NULL if they do not run
    gc_faults faults;

    GC_DEVICE bool is_done() const { return has_long && !*has_long; }

    GC_DEVICE bool is_short(gc_range segment) const {
        return segment.end - segment.begin <=
               (job.k <= tuning::top_rounds ? 32 * HELD : tuning::top_rounds);
    }

    // Calls body(first, segment, exists) for the batches of a worker, with each lane's segment.
    template <class Body>
    GC_DEVICE void for_batches(uint64_t worker, uint64_t workers, bool checks, Body body) const {
        const uint64_t n = gc_length_now(&job.length);
        const uint64_t count = gc_segments_now(&job.segments);
        for (uint64_t first = worker * batch; first <= count; first += workers * batch) {
            const uint64_t s = lane() < batch ? first + lane() : GC_NO_INDEX;
            const gc_range segment = s < count ? gc_segment(&job.segments, s, n) : gc_range{};
            gc_report(faults, checks && s <= count ? gc_check_offset(&job.segments, s, n) : 0);
            body(first, segment, s < count);
        }
    }
};

// Removes the first of a team's keys, and returns its place.
template <class Key> GC_DEVICE uint32_t take_first(ranked<Key> (&held)[HELD], unsigned team) {
    const auto first_of = [](ranked<Key> a, ranked<Key> b) { return b < a ? b : a; };
    ranked<Key> first = held[0];
#pragma unroll
    for (int k = 1; k < HELD; k++) {
        first = first_of(first, held[k]);
    }
    first = team_reduce(first_of, first, team);
#pragma unroll
    for (ranked<Key> &x : held) {
        x = x.place == first.place ? ranked<Key>{~Key{0}, UINT32_MAX} : x;
    }
    return first.place;
}

// Each team of the warp does segment `s`, if it `writes`. None has more than `longest` keys.
template <class Key>
GC_DEVICE void top_by_teams(const top_plan &plan, unsigned team, unsigned longest, uint64_t s,
                            uint64_t begin, unsigned length, bool writes) {
    const gc_top_job &job = plan.job;
    const unsigned member = lane() & (team - 1);
    Key keys[HELD];
    read_keys(static_cast<const char *>(job.keys.data) + begin * plan.tree.size, plan.tree.size,
              plan.tree.rule, member, team, length, keys);
    ranked<Key> held[HELD];
#pragma unroll
    for (int k = 0; k < HELD; k++) {
        const unsigned place = member + k * team;
        held[k] = place < length ? ranked<Key>{keys[k], place} : ranked<Key>{~Key{0}, UINT32_MAX};
    }
    const auto k = (unsigned)job.k;
#pragma unroll 1
    for (unsigned first = 0; first < k; first += team) {
        uint32_t mine = UINT32_MAX;
#pragma unroll 1
        for (unsigned rank = first; rank < min(first + team, min(k, longest)); rank++) {
            const uint32_t place = take_first(held, team);
            mine = rank == first + member ? place : mine;
        }
        if (writes && first + member < k) {
            gc_put_top(&job, s, first + member, mine == UINT32_MAX ? GC_NO_INDEX : begin + mine);
        }
    }
}

template <class Key>
__global__ __launch_bounds__(THREADS) void teams_kernel(GC_PARAMETER top_plan plan, zeros memory) {
    memory.tidy();
    plan.for_batches(
        grid_warp(), grid_warps(), true, [&](uint64_t first, gc_range segment, bool exists) {
            const bool is_short = plan.is_short(segment);
            if (ballot(!is_short) && lane() == 0) {
                *plan.has_long = 1;
            }
            const unsigned length = is_short ? (unsigned)(segment.end - segment.begin) : 0;
            const unsigned longest = warp_max(length);
            const auto team = (unsigned)gc_power_above((longest + HELD - 1) / HELD);
            const unsigned teams = 32 / team, my_team = lane() / team;
            const uint32_t shorts = ballot(exists && is_short);
            for (unsigned done = 0; done < 32 && shorts >> done; done += teams) {
                const unsigned owner = done + my_team;
                top_by_teams<Key>(plan, team, longest, first + owner,
                                  from_lane(segment.begin, owner), from_lane(length, owner),
                                  shorts >> owner & 1);
            }
        });
}

// Builds this level of the tree and the next. A warp makes the children of one node of that.
template <class Raw>
__global__ __launch_bounds__(THREADS,
                             COMPILED.top_blocks) void minima_kernel(GC_PARAMETER top_plan plan,
                                                                     unsigned level) {
    using Key = held_key<Raw>;
    constexpr int PER_QUAD = sizeof(uint4) / sizeof(Raw), N = tuning::top_quads;
    constexpr unsigned TEAM = GC_FAN / PER_QUAD, TEAMS = 32 / TEAM;
    __shared__ Key minima[WARPS][GC_FAN];
    const gc_minima &tree = plan.tree;
    const uint64_t nodes =
        plan.is_done() ? 0 : gc_nodes(&tree, gc_length_now(&plan.job.length), level);
    const uint64_t first_whole = level == 1 && tree.lead;
    const key_rule<Key> ordered(level == 1 ? tree.rule : gc_key_rule{});
    const auto *below = static_cast<const uint4 *>(tree.level[level - 1]);
    for (uint64_t parent = grid_warp(); parent * GC_FAN < nodes; parent += grid_warps()) {
#pragma unroll 1
        for (unsigned first = lane() / TEAM; first < GC_FAN; first += N * TEAMS) {
            uint4 quads[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                const uint64_t node = parent * GC_FAN + first + k * TEAMS;
                quads[k] = node >= first_whole && node < nodes
                               ? __ldcs(below + node * TEAM + lane() % TEAM)
                               : uint4{};
            }
#pragma unroll
            for (int k = 0; k < N; k++) {
                const auto raw = bits_as<group<Raw, PER_QUAD>>(quads[k]);
                Key x[PER_QUAD];
#pragma unroll
                for (int j = 0; j < PER_QUAD; j++) {
                    x[j] = raw.at[j];
                }
                sizeof(Raw) == 1 ? ordered.of_integers(x) : ordered(x);
#pragma unroll
                for (int j = 1; j < PER_QUAD; j++) {
                    x[0] = min(x[0], x[j]);
                }
                const Key least = warp_min(x[0], TEAM);
                if (lane() % TEAM == 0) {
                    minima[warp()][first + k * TEAMS] = least;
                }
            }
        }
        __syncwarp();
        const Key low = minima[warp()][lane()], high = minima[warp()][lane() + 32];
        Raw *mine = static_cast<Raw *>(tree.level[level]) + parent * GC_FAN + lane();
        mine[0] = (Raw)low;
        mine[32] = (Raw)high;
        const Key least = warp_min(min(low, high));
        if (lane() == 0 && level < tree.height && parent < nodes / GC_FAN) {
            static_cast<Raw *>(tree.level[level + 1])[parent] = (Raw)least;
        }
        __syncwarp();
    }
}

__global__ __launch_bounds__(tuning::top_threads) void query_kernel(GC_PARAMETER top_plan plan) {
    extern __shared__ uint4 memory[];
    __shared__ uint32_t appended;
    auto *found = reinterpret_cast<gc_candidate *>(memory);
    auto *chosen =
        reinterpret_cast<uint64_t *>(found + top_query::room_for(plan.job.k, blockDim.x));
    if (plan.is_done()) {
        return;
    }
    plan.for_batches(
        blockIdx.x, gridDim.x, !plan.has_long, [&](uint64_t first, gc_range segment, bool exists) {
            for (uint32_t left = ballot(exists && !(plan.has_long && plan.is_short(segment))); left;
                 left &= left - 1) {
                const unsigned owner = __ffs((int)left) - 1;
                top_query{plan.job, plan.tree, found, chosen, appended}.run(
                    first + owner, from_lane(segment, owner));
            }
        });
}

} // namespace

void cuda_top(gc_task *task, const gc_top_job *job) {
    const tuning figures = tuned(task);
    const uint64_t n = job->length.bound;
    const uint64_t offsets = gc_most_segments(&job->segments) + 1;
    const uint64_t multiprocessors = gc_gpu_of(task)->multiprocessors;
    const bool are_few = offsets <= multiprocessors * figures.top_few_segments;
    top_plan plan = {*job, gc_plan_minima(job, n, job->k * GC_FAN),
                     (unsigned)gc_min(gc_div_up(offsets, multiprocessors * figures.top_warps), 32),
                     nullptr, task->faults};
    if (plan.tree.height) {
        gc_place_minima(&plan.tree, n,
                        scratch<char>(task, gc_place_minima(&plan.tree, n, nullptr)));
    }
    const uint64_t batches = gc_div_up(offsets, plan.batch);
    if (!are_few) {
        with_zeros(task, 1, [&](zeros memory) {
            plan.has_long = memory.words;
            launch(task, plan.tree.size == 8 ? teams_kernel<uint64_t> : teams_kernel<uint32_t>,
                   {blocks_for(task, gc_div_up(batches, WARPS), true)}, plan, memory);
        });
    }
    for (unsigned level = 1; level <= plan.tree.height; level += 2) {
        const uint64_t blocks = gc_div_up(gc_nodes(&plan.tree, n, level), GC_FAN * WARPS);
        with_number(plan.tree.size, [&](auto raw) {
            launch(task, minima_kernel<decltype(raw)>,
                   {blocks_for(task, blocks, gc_is_live(&job->length))}, plan, level);
        });
    }
    // A few segments wait for each trip to memory, and many for room on a multiprocessor.
    const uint64_t wanted = are_few ? job->k * GC_FAN / top_query::N : 2 * job->k;
    const auto bytes_for = [&](unsigned threads) {
        return top_query::room_for(job->k, threads) * sizeof(gc_candidate) +
               job->k * sizeof(uint64_t);
    };
    auto threads = (unsigned)gc_min(gc_power_above(gc_max(wanted, 32)),
                                    offsets <= multiprocessors ? tuning::top_threads : THREADS);
    while (bytes_for(threads) > dynamic_shared_bytes(task)) {
        threads /= 2;
    }
    launch(task, query_kernel, {blocks_for(task, batches, true), threads, bytes_for(threads)},
           plan);
}

} // namespace gc
