// Sorts up to tens of thousands of keys sooner than the passes of a radix sort could. A first
// launch sorts each tile by counting: a key's place is the number of keys that come before it. In
// the second, each key searches every other tile for that number. A dropped key is larger than
// every kept one.
#include "common/warp.cuh"
#include "plan.cuh"
#include "shared_keys.cuh"
#include "sort.cuh"

namespace gc {
namespace {

constexpr unsigned TILE = tuning::sort_tile_keys;
constexpr int COUNTED_PER_WARP = tuning::sort_counted_per_warp;
constexpr unsigned BLOCK_KEYS = WARPS * COUNTED_PER_WARP;
static_assert(TILE % BLOCK_KEYS == 0 && TILE % 32 == 0, "a block's keys lie in one tile");

template <class Raw> struct tiles_plan {
    key_filter from;
    gc_length length;
    gc_key_rule rule;
    const void *payload;
    sort_outputs to;
    Raw *tiles;        // each in order
    uint32_t *origins; // of those keys
    uint32_t *kept;    // in each tile

    GC_DEVICE bool keeps(Raw key) const { return key <= (Raw)from.largest && !from.drops_all; }
};

// The whole warp calls. Lane k gets the place of the key at `first + k`, if the warp has so many.
// One lane or another calls see(key) for each of the n keys.
template <class Raw, class See>
GC_DEVICE unsigned counted_place(const Raw *keys, unsigned n, unsigned first, See see) {
    Raw mine[COUNTED_PER_WARP];
    uint32_t before[COUNTED_PER_WARP] = {};
#pragma unroll
    for (int k = 0; k < COUNTED_PER_WARP; k++) {
        mine[k] = first + k < n ? keys[first + k] : 0;
    }
    const auto count = [&](unsigned begin, unsigned end, auto precedes) {
#pragma unroll 8
        for (unsigned i = begin + lane(); i < end; i += 32) {
            const Raw key = keys[i];
            see(key);
#pragma unroll
            for (int k = 0; k < COUNTED_PER_WARP; k++) {
                before[k] += precedes(key, mine[k]);
            }
        }
    };
    // Equal keys count if they lie before.
    const unsigned after = min(first + COUNTED_PER_WARP, n);
    count(0, first, [](Raw key, Raw own) { return key <= own; });
    count(after, n, [](Raw key, Raw own) { return key < own; });
    const bool has_key = first + lane() < after;
    const Raw key = has_key ? keys[first + lane()] : 0;
    if (has_key) {
        see(key);
    }
    unsigned place = 0;
#pragma unroll
    for (int k = 0; k < COUNTED_PER_WARP; k++) {
        const bool precedes = has_key && (key < mine[k] || (key == mine[k] && lane() < k));
        const uint32_t all = warp_sum(before[k] + precedes);
        place = lane() == k ? all : place;
    }
    return place;
}

template <class Raw>
__global__ __launch_bounds__(THREADS) void tiles_kernel(GC_PARAMETER tiles_plan<Raw> plan) {
    await_earlier_work();
    __shared__ Raw keys[TILE];
    const auto n = (unsigned)gc_length_now(&plan.length);
    if (blockIdx.x * BLOCK_KEYS >= n) {
        return;
    }
    const unsigned base = blockIdx.x * BLOCK_KEYS / TILE * TILE;
    const unsigned valid = min(n - base, TILE);
    share_keys<THREADS>(static_cast<const char *>(plan.from.keys) + base * plan.from.size,
                        plan.from.size, plan.rule, 0, valid, keys);
    __syncthreads();
    const unsigned first = blockIdx.x * BLOCK_KEYS - base + warp() * COUNTED_PER_WARP;
    if (first >= valid) {
        return;
    }
    uint32_t kept = 0;
    const unsigned place =
        base + counted_place(keys, valid, first, [&](Raw key) { kept += plan.keeps(key); });
    if (!first) {
        plan.kept[base / TILE] = warp_sum(kept);
    }
    if (const unsigned i = first + lane(); lane() < COUNTED_PER_WARP && i < valid) {
        plan.tiles[place] = keys[i];
        plan.origins[place] = base + i;
    }
}

// How many keys come before `key`, which lies in the tile at `own`, in those tiles that are this
// warp's to search.
template <class Raw>
GC_DEVICE unsigned keys_before(const Raw *tiles, unsigned n, unsigned own, Raw key) {
    constexpr int N = tuning::sort_tiles_at_once;
    unsigned total = 0;
#pragma unroll 1
    for (unsigned first = warp() * N * TILE; first < n; first += WARPS * N * TILE) {
        unsigned found[N] = {};
#pragma unroll 1
        for (unsigned step = TILE; step; step /= 2) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                const unsigned base = first + k * TILE, reach = base + found[k] + step;
                const bool is_there = base != own && reach <= min(base + TILE, n);
                const Raw other = tiles[is_there ? reach - 1 : 0];
                found[k] += is_there && (base < own ? other <= key : other < key) ? step : 0;
            }
        }
#pragma unroll
        for (int k = 0; k < N; k++) {
            total += found[k];
        }
    }
    return total;
}

// A block places 32 neighbours of one tile, whose searches therefore read the same lines.
template <class Raw>
__global__ __launch_bounds__(THREADS) void merge_kernel(GC_PARAMETER tiles_plan<Raw> plan,
                                                        gc_faults faults) {
    await_earlier_work();
    __shared__ unsigned before[WARPS][32];
    const auto n = (unsigned)gc_length_now(&plan.length);
    uint32_t kept = 0;
    for (unsigned tile = lane(); plan.to.count && !warp() && tile * TILE < n; tile += 32) {
        kept += plan.kept[tile];
    }
    kept = warp_sum(kept);
    if (plan.to.count && blockIdx.x + threadIdx.x == 0) {
        *plan.to.count = kept;
    }
    if (blockIdx.x * 32 >= n) {
        return;
    }
    const unsigned i = blockIdx.x * 32 + lane(), at = min(i, n - 1), own = at / TILE * TILE;
    const unsigned origin = plan.origins[at];
    const Raw key = plan.tiles[at];
    before[warp()][lane()] = keys_before(plan.tiles, n, own, key);
    __syncthreads();
    if (warp() || i >= n) {
        return;
    }
    if (!plan.keeps(key)) {
        gc_report(faults, key == ~Raw{0} ? 0 : GC_BAD_INDEX);
        return;
    }
    unsigned place = i - own;
    for (const auto &counts : before) {
        place += counts[lane()];
    }
    if (plan.to.sorted) {
        gc_store_bits(plan.to.sorted, plan.to.key_size, place,
                      gc_load_bits(plan.from.keys, plan.from.size, origin));
    }
    if (plan.to.sizes) {
        gpucoll_detail_add64(plan.to.sizes + key, 1);
    }
    if (const uint32_t size = gc_size(plan.to.moved.type)) {
        gc_store_bits(plan.to.values_for(kept), size, place,
                      plan.payload ? gc_load_bits(plan.payload, size, origin) : origin);
    }
}

template <class Raw> void sort_tiles_as(gc_task *task, const gc_sort_job &job) {
    const uint64_t n = job.length.bound;
    const uint64_t words = n + gc_div_up(n, TILE);
    Raw *tiles = scratch<Raw>(task, n + gc_div_up(words * sizeof(uint32_t), sizeof(Raw)));
    if (!tiles) {
        return;
    }
    if (job.sizes) {
        clear(task, job.sizes, job.limit * sizeof *job.sizes);
    }
    auto *origins = reinterpret_cast<uint32_t *>(tiles + n);
    const tiles_plan<Raw> plan = {key_filter::of(job),
                                  job.length,
                                  gc_ordered_rule(job.sorted.type, job.descending),
                                  job.payload,
                                  sort_outputs::of(job),
                                  tiles,
                                  origins,
                                  origins + n};
    launch(task, tiles_kernel<Raw>, {gc_div_up(n, BLOCK_KEYS)}, plan);
    launch(task, merge_kernel<Raw>, {gc_max(gc_div_up(n, 32), 1)}, plan, task->faults);
}

} // namespace

void sort_tiles(gc_task *task, const gc_sort_job &job) {
    gc_size(job.keys.type) == 8 ? sort_tiles_as<uint64_t>(task, job)
                                : sort_tiles_as<uint32_t>(task, job);
}

} // namespace gc
