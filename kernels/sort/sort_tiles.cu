// Sorts tens of thousands of keys sooner than the passes of a radix sort could. A first launch
// sorts each tile by counting. In the second, each key searches every other tile for the number of
// keys that come before it.
#include "counted_places.cuh"
#include "plan.cuh"
#include "shared_keys.cuh"
#include "sort.cuh"

namespace gc {
namespace {

constexpr unsigned TILE = tuning::sort_tile_keys;
constexpr unsigned BLOCK_KEYS = WARPS * COUNTED_PER_WARP;
static_assert(TILE % BLOCK_KEYS == 0 && TILE % 32 == 0, "a block's keys lie in one tile");

template <class Raw> struct tiles_plan {
    const void *keys;
    uint32_t key_size;
    gc_length length;
    gc_key_rule rule;
    const void *payload;
    sort_outputs to;
    Raw *tiles;        // each in order
    uint32_t *origins; // of those keys
};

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
    share_keys<THREADS>(static_cast<const char *>(plan.keys) + base * plan.key_size, plan.key_size,
                        plan.rule, 0, valid, keys);
    __syncthreads();
    const unsigned first = blockIdx.x * BLOCK_KEYS - base + warp() * COUNTED_PER_WARP;
    if (first >= valid) {
        return;
    }
    const unsigned place = base + counted_place(keys, valid, first, [](Raw) {});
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
__global__ __launch_bounds__(THREADS) void merge_kernel(GC_PARAMETER tiles_plan<Raw> plan) {
    await_earlier_work();
    __shared__ unsigned before[WARPS][32];
    const auto n = (unsigned)gc_length_now(&plan.length);
    if (blockIdx.x * 32 >= n) {
        return;
    }
    const unsigned i = blockIdx.x * 32 + lane(), at = min(i, n - 1), own = at / TILE * TILE;
    const unsigned origin = plan.origins[at];
    before[warp()][lane()] = keys_before(plan.tiles, n, own, plan.tiles[at]);
    __syncthreads();
    if (warp() || i >= n) {
        return;
    }
    unsigned place = i - own;
    for (const auto &counts : before) {
        place += counts[lane()];
    }
    if (plan.to.sorted) {
        gc_store_bits(plan.to.sorted, plan.key_size, place,
                      gc_load_bits(plan.keys, plan.key_size, origin));
    }
    if (const uint32_t size = gc_size(plan.to.moved.type)) {
        gc_store_bits(plan.to.moved.data, size, place,
                      plan.payload ? gc_load_bits(plan.payload, size, origin) : origin);
    }
}

template <class Raw> void sort_tiles_as(gc_task *task, const gc_sort_job &job) {
    const uint64_t n = job.length.bound;
    Raw *tiles = scratch<Raw>(task, n + gc_div_up(n * sizeof(uint32_t), sizeof(Raw)));
    if (!tiles) {
        return;
    }
    const tiles_plan<Raw> plan = {job.keys.data, gc_size(job.keys.type),
                                  job.length,    gc_ordered_rule(job.sorted.type, job.descending),
                                  job.payload,   sort_outputs::of(job),
                                  tiles,         reinterpret_cast<uint32_t *>(tiles + n)};
    launch(task, tiles_kernel<Raw>, {gc_div_up(n, BLOCK_KEYS)}, plan);
    launch(task, merge_kernel<Raw>, {gc_div_up(n, 32)}, plan);
}

} // namespace

void sort_tiles(gc_task *task, const gc_sort_job &job) {
    gc_size(job.keys.type) == 8 ? sort_tiles_as<uint64_t>(task, job)
                                : sort_tiles_as<uint32_t>(task, job);
}

} // namespace gc
