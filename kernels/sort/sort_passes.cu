// Our own radix sort. A pass is a count, scan and write, with a count for each digit and tile.
#include "scan/count_scan_write.cuh"
#include "sort.cuh"
#include "tile_sorter.cuh"
#include <cuda/std/type_traits>

namespace gc {
namespace {

// A large tile aligns its runs to a sector of keys.
template <class Key, class Value>
using large_sorter = cuda::std::conditional_t<
    sizeof(Key) + sizeof(Value) == 8,
    tile_sorter<Key, Value, uint32_t, tuning::sort_threads, tuning::sort_narrow_keys, 8>,
    tile_sorter<Key, Value, uint32_t, tuning::sort_threads, tuning::sort_wide_keys, 4>>;
template <class Key, class Value>
using small_sorter = tile_sorter<Key, Value, uint64_t, THREADS, tuning::sort_small_keys, 1>;

template <class Key>
__global__ __launch_bounds__(THREADS, COMPILED.sort_count_blocks) void count_kernel(
    GC_PARAMETER sort_pass pass, gc_faults faults) {
    using keys_type = tile_keys<Key, THREADS, tuning::sort_small_keys>;
    static_assert(THREADS == DIGITS);
    __shared__ uint32_t counts[DIGITS];
    const uint64_t n = gc_length_now(&pass.length);
    const uint64_t tiles = gc_div_up(n, pass.tile);
    pass.counts.announce(tiles * (pass.mask + 1));
    if (blockIdx.x >= tiles) {
        return;
    }
    const uint64_t tile = tiles - 1 - blockIdx.x;
    const uint64_t base = tile * pass.tile;
    const auto valid = (unsigned)gc_min(n - base, pass.tile);
    counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 1
    for (unsigned first = 0; first < valid; first += keys_type::TILE) {
        keys_type keys;
        gc_report(faults, keys.load(pass, base + first, min(valid - first, keys_type::TILE)));
#pragma unroll
        for (int k = 0; k < tuning::sort_small_keys; k++) {
            if (keys.kept >> k & 1) {
                atomicAdd(counts + digit_of(pass, keys.key[k]), 1);
            }
        }
    }
    __syncthreads();
    if (threadIdx.x <= pass.mask) {
        pass.counts.at[threadIdx.x * tiles + tile] = counts[threadIdx.x];
    }
}

template <class Sorter>
__global__ __launch_bounds__(Sorter::THREADS,
                             COMPILED.sort_blocks) void move_kernel(GC_PARAMETER sort_pass pass) {
    extern __shared__ uint4 memory[];
    const uint64_t n = gc_length_now(&pass.length);
    if ((uint64_t)blockIdx.x * Sorter::TILE < n) {
        reinterpret_cast<Sorter *>(memory)->sort(pass, n);
    }
}

template <class Key, class Value, class Sorter>
void sort_with(gc_task *task, const gc_sort_job &job) {
    const uint64_t n = job.length.bound;
    const uint64_t tiles = gc_div_up(n, Sorter::TILE);
    const uint64_t most =
        job.bounded ? gc_max(job.limit, 1) - 1 : gc_wrap(job.sorted.type, UINT64_MAX);
    sort_pass pass = {};
    pass.keys = job.keys;
    pass.length = job.length;
    pass.largest = job.keys.type == GPUCOLL_I32 ? gc_min(most, INT32_MAX) : most;
    pass.drops_all = job.bounded && !job.limit;
    pass.values = job.payload;
    pass.kept = job.count;
    pass.tile = Sorter::TILE;
    unsigned bits = 64 - __builtin_clzll(pass.largest | 1);
    unsigned passes = (unsigned)gc_div_up(bits, DIGIT_BITS);

    const count_scan_write steps(task, tiles * DIGITS, job.sizes ? job.limit : 0, 0);
    const unsigned counting = job.sizes != nullptr; // the passes that write no keys
    void *spare_keys = passes - counting > 1 ? scratch<Key>(task, n) : nullptr;
    void *spare_values = passes > 1 && job.moved.type ? scratch<Value>(task, n) : nullptr;
    if (task->status) {
        return;
    }
    pass.counts = steps.counts();
    for (; passes; passes--) {
        const unsigned digit_bits = bits / passes;
        pass.mask = (1U << digit_bits) - 1;
        pass.sorted = (passes - counting) % 2 ? job.sorted.data : spare_keys;
        pass.moved = passes % 2 ? job.moved.data : spare_values;
        pass.home = passes == 1 ? job.home : gc_array{};
        if (passes == 1 && job.sizes) {
            pass.sizes = job.sizes;
            clear(task, job.sizes, job.limit * sizeof *job.sizes);
        }
        steps([&] { launch(task, count_kernel<Key>, {gc_max(tiles, 1)}, pass, task->faults); },
              pass.shift ? nullptr : job.count,
              [&] {
                  launch(task, move_kernel<Sorter>, {tiles, Sorter::THREADS, sizeof(Sorter)}, pass);
              });
        pass.keys = {pass.sorted, n, job.sorted.type};
        pass.values = pass.moved;
        pass.length = job.bounded ? gc_live(n, job.count) : job.length;
        pass.shift += digit_bits;
        bits -= digit_bits;
    }
    if (job.sizes) {
        steps.sum(job.sizes, job.starts, gc_fixed(job.limit), nullptr);
    }
}

template <class Key, class Value> void sort_as(gc_task *task, const gc_sort_job &job) {
    using large = large_sorter<Key, Value>;
    const uint64_t tiles = job.length.bound / large::TILE;
    if (sizeof(large) <= (size_t)gc_gpu_of(task)->shared_bytes && job.length.bound <= UINT32_MAX &&
        blocks_at_most(task, tiles, 1) < tiles) {
        sort_with<Key, Value, large>(task, job);
    } else {
        sort_with<Key, Value, small_sorter<Key, Value>>(task, job);
    }
}

template <class Key> void sort_by(gc_task *task, const gc_sort_job &job) {
    job.moved.type &&gc_size(job.moved.type) == 8 ? sort_as<Key, uint64_t>(task, job)
                                                  : sort_as<Key, uint32_t>(task, job);
}

} // namespace

void sort_in_passes(gc_task *task, const gc_sort_job &job) {
    job.sorted.type == GPUCOLL_U32 ? sort_by<uint32_t>(task, job) : sort_by<uint64_t>(task, job);
}

} // namespace gc
