// The first k keys of each segment.
//
// Teams of lanes take the short ones in registers. For the others, one read of all keys builds a
// tree of minima, and a block goes down that for each (top_query.cuh). Unless the host knows the
// lengths, the teams tell the later launches whether they are needed.
#include "common/tile.cuh"
#include "segments/offsets.cuh"
#include "sort.cuh"
#include "top_query.cuh"

namespace gc {
namespace {

constexpr int HELD = tuning::top_held_keys;

struct top_plan {
    gc_top_job job;
    gc_minima tree;
    unsigned batch; // of segments, at most one for each lane
    top_room room;
    // The teams set these; NULL if they do not run, or run alone.
    struct needs {
        uint64_t blocks;
        uint64_t tree;
    } * needed;
    gc_faults faults;

    __host__ __device__ bool is_short(gc_range segment) const {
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

// One instruction does it for each team in turn, which is sooner than shuffles unless they are
// many.
template <class Key>
GC_DEVICE Key least_of_team(Key key, unsigned team, [[maybe_unused]] uint32_t fellows) {
#if __CUDA_ARCH__ >= 800
    if (sizeof(Key) == 4 && team >= tuning::top_reducing_team) {
        return __reduce_min_sync(fellows, (uint32_t)key);
    }
#endif
    return warp_min(key, team);
}

// Each team of the warp does segment `s`, if it `writes`. None has more than `longest` keys. Each
// lane sorts its own, and the team merges those lists.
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
    sort_in_registers(held);
    __shared__ ranked<Key> lists[HELD][THREADS];
#pragma unroll
    for (int k = 1; k <= HELD; k++) {
        lists[k - 1][threadIdx.x] = k < HELD ? held[k % HELD] : ranked<Key>{~Key{0}, UINT32_MAX};
    }
    ranked<Key> next = held[0];
    unsigned taken = 0;
    const uint32_t fellows = ALL_LANES >> (32 - team) << (lane() - member);
    const auto k = (unsigned)job.k;
#pragma unroll 1
    for (unsigned first = 0; first < k; first += team) {
        uint32_t mine = UINT32_MAX;
#pragma unroll 1
        for (unsigned rank = first; rank < min(first + team, min(k, longest)); rank++) {
            const bool is_least = next.key == least_of_team(next.key, team, fellows);
            const uint32_t tied = ballot(is_least) & fellows;
            const uint32_t place = ballot(tied & (tied - 1))
                                       ? warp_min(is_least ? next.place : UINT32_MAX, team)
                                       : from_lane(next.place, top_bit(tied));
            if (next.place == place && place != UINT32_MAX) {
                next = lists[taken++][threadIdx.x];
            }
            mine = rank == first + member ? place : mine;
        }
        if (writes && first + member < k) {
            gc_put_top(&job, s, first + member, mine == UINT32_MAX ? GC_NO_INDEX : begin + mine);
        }
    }
}

template <class Key>
__global__ __launch_bounds__(THREADS) void teams_kernel(GC_PARAMETER top_plan plan, zeros memory) {
    await_earlier_work();
    memory.tidy();
    plan.for_batches(
        grid_warp(), grid_warps(), true, [&](uint64_t first, gc_range segment, bool exists) {
            const bool is_short = plan.is_short(segment);
            if (!is_short) {
                plan.needed->blocks = 1;
                if (segment.end - segment.begin >= plan.job.k * GC_FAN) {
                    plan.needed->tree = 1;
                }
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
    await_earlier_work();
    using Key = held_key<Raw>;
    constexpr int PER_QUAD = sizeof(uint4) / sizeof(Raw), N = tuning::top_quads;
    constexpr unsigned TEAM = GC_FAN / PER_QUAD, TEAMS = 32 / TEAM;
    __shared__ Key minima[WARPS][GC_FAN];
    const gc_minima &tree = plan.tree;
    const uint64_t nodes = plan.needed && !plan.needed->tree
                               ? 0
                               : gc_nodes(&tree, gc_length_now(&plan.job.length), level);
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
                const Key least = warp_min<TEAM>(x[0]);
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

template <class Key>
__global__ __launch_bounds__(tuning::top_threads) void query_kernel(GC_PARAMETER top_plan plan) {
    await_earlier_work();
    extern __shared__ uint4 memory[];
    __shared__ typename top_query<Key>::tallies tallies;
    if (plan.needed && !plan.needed->blocks) {
        return;
    }
    const top_query<Key> query = {plan.job, plan.tree, plan.room,
                                  reinterpret_cast<top_node<Key> *>(memory), tallies};
    plan.for_batches(
        blockIdx.x, gridDim.x, !plan.needed, [&](uint64_t first, gc_range segment, bool exists) {
            for (uint32_t left = ballot(exists && !(plan.needed && plan.is_short(segment))); left;
                 left &= left - 1) {
                const unsigned owner = __ffs((int)left) - 1;
                query.run(first + owner, from_lane(segment, owner));
            }
        });
}

// Whether a key or a place needs more than 32 bits.
bool is_wide(const gc_top_job &job) {
    return gc_size(job.keys.type) == 8 || job.length.bound > UINT32_MAX - GC_FAN;
}

size_t bytes_of(const gc_top_job &job, top_room room) {
    return is_wide(job) ? room.bytes<uint64_t>() : room.bytes<uint32_t>();
}

// It is too large only if no room would do.
top_room room_for(const gc_task *task, const gc_top_job &job, uint64_t longest) {
    const uint64_t least = gc_max(gc_power_above(job.k), 32);
    const uint64_t wanted = gc_max(tuning::top_room_per_result * least, tuning::top_least_room);
    top_room room = {(unsigned)gc_max(gc_min(wanted, gc_power_above(longest)), least),
                     (unsigned)(job.k + job.k / 16 + 4)};
    while (room.found > least && bytes_of(job, room) > dynamic_shared_bytes(task)) {
        room.found /= 2;
    }
    return {room.found, min(room.parents, room.found)};
}

// A few segments wait for each trip to memory, and many for room on a multiprocessor.
unsigned threads_for(const gc_task *task, const gc_top_job &job) {
    const uint64_t segments = gc_max(gc_most_segments(&job.segments), 1);
    const uint64_t trips =
        gc_min(job.length.bound / segments, job.k * GC_FAN + tuning::top_treeless_keys) /
        tuning::top_nodes_at_once;
    const uint64_t filling = gc_gpu_of(task)->multiprocessors * tuning::top_threads / segments;
    const uint64_t reading = gc_min(trips, gc_max(filling, gc_min(job.k, THREADS)));
    const uint64_t threads = gc_max(gc_max(reading, job.k / tuning::top_sorted_each), 32);
    return (unsigned)gc_min(1ULL << floor_log2(threads), tuning::top_threads);
}

} // namespace

// A node's number has 32 bits at every level but the keys'.
bool can_top(const gc_task *task, const gc_top_job *job) {
    return job->k <= tuning::top_most && job->length.bound / GC_FAN < UINT32_MAX &&
           bytes_of(*job, room_for(task, *job, 0)) <= dynamic_shared_bytes(task);
}

void cuda_top(gc_task *task, const gc_top_job *job) {
    const tuning figures = tuned(task);
    const uint64_t n = job->length.bound, each = job->segments.each;
    const uint64_t longest = each ? each : n, offsets = gc_most_segments(&job->segments) + 1;
    const uint64_t multiprocessors = gc_gpu_of(task)->multiprocessors;
    const bool are_few = offsets <= multiprocessors * figures.top_few_segments;
    top_plan plan = {
        *job,
        gc_plan_minima(job, longest,
                       gc_max(job->k * GC_FAN, are_few ? tuning::top_treeless_keys : 0)),
        (unsigned)gc_min(gc_div_up(offsets, multiprocessors * figures.top_warps), 32),
        room_for(task, *job, longest),
        nullptr,
        task->faults};
    const bool are_short = plan.is_short({0, longest});
    if (plan.tree.height && !are_short) {
        gc_place_minima(&plan.tree, n,
                        scratch<char>(task, gc_place_minima(&plan.tree, n, nullptr)));
    }
    const uint64_t batches = gc_div_up(offsets, plan.batch);
    if (are_short || !(each || are_few)) {
        with_zeros(task, are_short ? 0 : 2, [&](zeros memory) {
            plan.needed = reinterpret_cast<top_plan::needs *>(memory.words);
            launch(task, plan.tree.size == 8 ? teams_kernel<uint64_t> : teams_kernel<uint32_t>,
                   {blocks_for(task, gc_div_up(batches, WARPS), true)}, plan, memory);
        });
    }
    if (are_short) {
        return;
    }
    for (unsigned level = 1; level <= plan.tree.height; level += 2) {
        const uint64_t blocks = gc_div_up(gc_nodes(&plan.tree, n, level), GC_FAN * WARPS);
        with_number(plan.tree.size, [&](auto raw) {
            launch(task, minima_kernel<decltype(raw)>,
                   {blocks_for(task, blocks, gc_is_live(&job->length) || plan.needed)}, plan,
                   level);
        });
    }
    launch(task, is_wide(*job) ? query_kernel<uint64_t> : query_kernel<uint32_t>,
           {blocks_for(task, batches, true), threads_for(task, *job), bytes_of(*job, plan.room)},
           plan);
}

} // namespace gc
