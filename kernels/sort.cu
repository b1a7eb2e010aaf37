// A stable radix sort for what CUB's cannot do: a length that is known only on the device, and keys
// that are dropped. A pass counts each tile's digits, sums the counts, and moves the tiles.
#include "scan.cuh"
#include "sort.cuh"
#include "sort_tile.cuh"
#include <cuda/std/type_traits>

namespace gc {
namespace {

// Long runs write whole lines, but the small tile fits every card and fills one sooner.
template <class Key, class Value>
using large_sorter = cuda::std::conditional_t<sizeof(Key) + sizeof(Value) == 8,
                                              tile_sorter<Key, Value, uint32_t, 512, 16, 8>,
                                              tile_sorter<Key, Value, uint32_t, 512, 10, 4>>;
template <class Key, class Value>
using small_sorter = tile_sorter<Key, Value, uint64_t, THREADS, 8, 1>;

template <class Key>
__global__ __launch_bounds__(THREADS, resident(6)) void count_kernel(GC_PARAMETER sort_pass pass,
                                                                     gc_faults faults) {
    using keys_type = tile_keys<Key, THREADS, 8>;
    static_assert(THREADS == DIGITS);
    __shared__ uint32_t counts[DIGITS];
    const uint64_t n = gc_length_now(&pass.length);
    const uint64_t tiles = gc_div_up(n, pass.tile);
    if (blockIdx.x + threadIdx.x == 0) {
        *pass.counts_length = tiles * (pass.mask + 1);
    }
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
        GC_FOR(
            8, if (keys.kept >> k & 1) { atomicAdd(counts + digit_of(pass, keys.key[k]), 1); })
    }
    __syncthreads();
    if (threadIdx.x <= pass.mask) {
        pass.counts[threadIdx.x * tiles + tile] = counts[threadIdx.x];
    }
}

template <class Sorter>
__global__ __launch_bounds__(Sorter::THREADS, 2) void move_kernel(GC_PARAMETER sort_pass pass) {
    extern __shared__ uint4 memory[];
    const uint64_t n = gc_length_now(&pass.length);
    if ((uint64_t)blockIdx.x * Sorter::TILE < n) {
        reinterpret_cast<Sorter *>(memory)->sort(pass, n);
    }
}

template <class Key, class Value, class Sorter>
void sort_with(gc_run *run, const gc_sort_job &job) {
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
    unsigned passes = (unsigned)gc_div_up(bits, MAX_DIGIT_BITS);

    uint64_t *ring = scratch<uint64_t>(run, GC_RING_WORDS + 1 + tiles * DIGITS);
    const unsigned counting = job.sizes != nullptr; // the passes that write no keys
    void *spare_keys = passes - counting > 1 ? scratch<Key>(run, n) : nullptr;
    void *spare_values = passes > 1 && job.moved.type ? scratch<Value>(run, n) : nullptr;
    if (run->status) {
        return;
    }
    pass.counts = ring + GC_RING_WORDS;
    pass.counts_length = pass.counts + tiles * DIGITS;
    for (; passes; passes--) {
        const unsigned digit_bits = bits / passes;
        pass.mask = (1U << digit_bits) - 1;
        pass.sorted = (passes - counting) % 2 ? job.sorted.data : spare_keys;
        pass.moved = passes % 2 ? job.moved.data : spare_values;
        pass.home = passes == 1 ? job.home : gc_array{};
        if (passes == 1 && job.sizes) {
            pass.sizes = job.sizes;
            clear(run, job.sizes, job.limit * sizeof *job.sizes);
        }
        launch(run, count_kernel<Key>, {gc_max(tiles, 1)}, pass, run->faults);
        sum_counts(run, pass.counts, pass.counts, gc_live(tiles * DIGITS, pass.counts_length),
                   pass.shift ? nullptr : job.count, ring);
        launch(run, move_kernel<Sorter>, {tiles, Sorter::THREADS, sizeof(Sorter)}, pass);
        pass.keys = {pass.sorted, n, job.sorted.type};
        pass.values = pass.moved;
        pass.length = job.bounded ? gc_live(n, job.count) : job.length;
        pass.shift += digit_bits;
        bits -= digit_bits;
    }
    if (job.sizes) {
        sum_counts(run, job.sizes, job.starts, gc_fixed(job.limit), nullptr, ring);
    }
}

template <class Key, class Value> void sort_as(gc_run *run, const gc_sort_job &job) {
    using large = large_sorter<Key, Value>;
    const uint64_t tiles = job.length.bound / large::TILE;
    if (sizeof(large) <= (size_t)gc_gpu_of(run)->shared_bytes && job.length.bound <= UINT32_MAX &&
        blocks_at_most(run, tiles, 1) < tiles) {
        sort_with<Key, Value, large>(run, job);
    } else {
        sort_with<Key, Value, small_sorter<Key, Value>>(run, job);
    }
}

template <class Key> void sort_by(gc_run *run, const gc_sort_job &job) {
    if (job.moved.type && gc_size(job.moved.type) == 8) {
        sort_as<Key, uint64_t>(run, job);
    } else if (job.bounded || job.payload || gc_is_live(&job.length) ||
               job.length.bound > INT32_MAX) {
        sort_as<Key, uint32_t>(run, job);
    } else if (job.length.bound) {
        radix_sort<Key>(run, job);
    }
}

} // namespace
} // namespace gc

void gc_cuda_sort(gc_run *run, const gc_sort_job *job) {
    job->sorted.type == GPUCOLL_U32 ? gc::sort_by<uint32_t>(run, *job)
                                    : gc::sort_by<uint64_t>(run, *job);
}
