// Selects from an array by flags that are a chain on that same array, as in `x < c`. The values are
// read once: a warp keeps its share of a tile in shared memory, and moves the flagged ones to the
// front. A decoupled look-back then finds their place. It would wait for the slowest of the tiles
// before, so a block puts it off until it has read and published its next tile.
#include "common/evaluate.cuh"
#include "common/look_back.cuh"
#include "select.cuh"
#include <cuda_pipeline_primitives.h>

namespace gc {
namespace {

struct own_plan {
    gc_length length;
    void *out;
    output_range range;
    unsigned warp_size; // in elements, and whole batches
    unsigned ahead;     // elements, by which a block fetches into L2
    gc_input flags;
};

// One warp's elements. The whole warp calls.
template <class T> struct warp_share {
    static constexpr bool IS_WIDE = sizeof(T) == 8;
    static constexpr int N = IS_WIDE ? WIDE : NARROW;
    static constexpr int PER_QUAD = 16 / sizeof(T);
    static_assert(N / PER_QUAD == 4, "a byte of one word counts each of a lane's quads");
    using batch = warp_batch<N, PER_QUAD>;

    T *held;
    unsigned valid;

    GC_DEVICE void load(const T *from) const {
        const unsigned whole = is_aligned(from) ? valid / PER_QUAD * PER_QUAD : 0;
#pragma unroll 4
        for (unsigned i = fresh_lane() * PER_QUAD; i < whole; i += 32 * PER_QUAD) {
            __pipeline_memcpy_async(held + i, from + i, 16);
        }
#pragma unroll 4
        for (unsigned i = whole + fresh_lane(); i < valid; i += 32) {
            __pipeline_memcpy_async(held + i, from + i, sizeof(T));
        }
        __pipeline_commit();
    }

    // Returns how many are flagged.
    GC_DEVICE unsigned compact(const gc_input &flags, gc_fault &fault) const {
        const auto truth = (T)gc_truth_mask(flags.type);
        const auto bit_of = [](int k) { return k / PER_QUAD * 8 + k % PER_QUAD; };
        unsigned kept = 0;
        __pipeline_wait_prior(0);
        __syncwarp();
#pragma unroll 1
        for (unsigned first = 0; first < valid; first += batch::SIZE) {
            const batch at(first, min(valid - first, batch::SIZE));
            values<N, IS_WIDE> x;
            at.load(held, x);
            values<N, IS_WIDE> v = x;
            fault |= apply_steps(flags, v);
            uint32_t mask = 0;
#pragma unroll
            for (int k = 0; k < N; k++) {
                mask |= v.template get<T>(k) & truth ? 1U << bit_of(k) : 0;
            }
#pragma unroll 1
            for (int k = 0; at.valid < at.SIZE && k < N; k++) {
                mask &= at.place(k) < at.valid ? UINT32_MAX : ~(1U << bit_of(k));
            }
            uint32_t counts = mask - (mask >> 1 & 0x05050505);
            counts = (counts & 0x03030303) + (counts >> 2 & 0x03030303);
            const uint32_t through = warp_prefix_sum(counts);
            const uint32_t totals = from_lane(through, 31);
            __syncwarp();
#pragma unroll
            for (int quad = 0; quad < 4; quad++) {
                T *to = held + kept + ((through - counts) >> 8 * quad & 0xFF);
#pragma unroll
                for (int k = quad * PER_QUAD; k < (quad + 1) * PER_QUAD; k++) {
                    if (mask >> bit_of(k) & 1) {
                        *to++ = x.template get<T>(k);
                    }
                }
                kept += totals >> 8 * quad & 0xFF;
            }
        }
        __syncwarp();
        return kept;
    }

    // Stripes start on the cache's lines, so that only the two ends write part of one.
    GC_DEVICE void store(T *to) const {
        const unsigned shift = reinterpret_cast<uintptr_t>(to) / sizeof(T) % 32;
#pragma unroll 4
        for (int i = (int)(fresh_lane() - shift); i < (int)valid; i += 32) {
            if (i >= 0) {
                __stcs(to + i, held[i]);
            }
        }
    }
};

template <class T>
__global__ __launch_bounds__(THREADS, COMPILED.select_own_blocks) void select_own_kernel(
    look_back sums, gc_faults faults, GC_PARAMETER own_plan plan) {
    await_earlier_work();
    extern __shared__ uint4 memory[];
    __shared__ uint32_t warp_totals[WARPS];
    const T *in = static_cast<const T *>(plan.flags.data);
    const uint64_t n = gc_length_now(&plan.length);
    const unsigned tile_size = WARPS * plan.warp_size;
    const uint64_t tiles = gc_max(gc_div_up(n, tile_size), 1);
    const auto share = [&](unsigned side) {
        return reinterpret_cast<T *>(memory) + (side * WARPS + warp()) * plan.warp_size;
    };
    // The tile that waits for its place. Its values lie on the other side.
    uint64_t waiting = tiles;
    prefix_sum<uint32_t> place = {};
    unsigned flagged = 0;
    unsigned side = 0;
    const auto write_waiting = [&]() GC_IN_LINE {
        if (waiting == tiles) {
            return;
        }
        const uint64_t before = sums.resolve(waiting, place.total);
        if (waiting + 1 == tiles && threadIdx.x == 0) {
            gc_report(faults, plan.range.close(before + place.total));
        }
        const uint64_t to = plan.range.start() + before + place.before;
        const uint64_t room = plan.range.room();
        warp_share<T>{share(!side), (unsigned)gc_min(room - gc_min(room, to), flagged)}.store(
            static_cast<T *>(plan.out) + to);
    };
    sums.for_tiles(tiles, [&](uint64_t tile) GC_IN_LINE {
        const uint64_t base = tile * tile_size + warp() * plan.warp_size;
        const warp_share<T> mine = {share(side),
                                    (unsigned)gc_min(n - gc_min(n, base), plan.warp_size)};
        mine.load(in + base);
        gc_fault fault = 0;
        const unsigned count = mine.compact(plan.flags, fault);
        gc_report(faults, fault);
        for (unsigned i = 0; i < plan.warp_size; i += 32 * LINE_BYTES / sizeof(T)) {
            prefetch_elements(in, sizeof(T), base + plan.ahead + i, plan.warp_size - i, n);
        }
        const prefix_sum<uint32_t> counted = sum_warps(warp_totals, count);
        sums.publish(tile, counted.total);
        write_waiting();
        waiting = tile;
        place = counted;
        flagged = count;
        side = !side;
    });
    write_waiting();
}

// Tiles grow while there are enough of them to keep the device busy.
template <class T> void select_as(gc_task *task, const select_plan &plan) {
    const tuning figures = tuned(task);
    const uint64_t n = plan.length.bound;
    constexpr unsigned BATCH = warp_share<T>::batch::SIZE;
    const gc_gpu *gpu = gc_gpu_of(task);
    const uint64_t bytes = gc_min(dynamic_shared_bytes(task) / 2, figures.select_own_tile_bytes);
    const uint64_t blocks = blocks_at_most(task, MAX_BLOCKS, figures.select_own_blocks);
    const uint64_t even = gc_max(gc_div_up(n, blocks * WARPS * BATCH), 1);
    const auto warp_size = (unsigned)gc_min(even, bytes / sizeof(T) / WARPS / BATCH) * BATCH;
    const unsigned tile_size = WARPS * warp_size;
    const uint64_t tiles = gc_max(gc_div_up(n, tile_size), 1);
    const auto ahead =
        (unsigned)(gpu->multiprocessors * figures.select_own_tiles_ahead) * tile_size;
    with_zeros(task, look_back::words_for(tiles), [&](zeros memory) {
        launch(task, select_own_kernel<T>,
               {gc_min(tiles, blocks), THREADS, 2 * tile_size * sizeof(T)}, {memory}, task->faults,
               {plan.length, plan.out, plan.range, warp_size, ahead, plan.flags});
    });
}

} // namespace

bool is_own_select(const select_plan &plan) {
    const gc_input &flags = plan.flags;
    return plan.values == value_form::array && flags.source == GC_SOURCE_ARRAY &&
           flags.data == plan.in.data && gc_size(flags.source_type) == plan.unit &&
           (plan.unit == 8 || (plan.unit == 4 && is_narrow(flags)));
}

void select_own(gc_task *task, const select_plan &plan) {
    plan.unit == 4 ? select_as<uint32_t>(task, plan) : select_as<uint64_t>(task, plan);
}

} // namespace gc
