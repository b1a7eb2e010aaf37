// Sets, resets and tests the bits at a batch of indices. A thread takes a run of neighbours, and
// those that share a word share an atomic.
#include "tiles.cuh"

namespace gc {
namespace {

constexpr int RUN = 8;
constexpr unsigned PRIVATE_THREADS = 1024;
// A pass costs one more read of the indices, and about this many cost as much as missing the cache.
constexpr uint64_t MAX_PASSES = 24;
// Merging this many neighbouring words from shared memory costs as much as one scattered atomic.
constexpr uint64_t MERGED_PER_INDEX = 4;
constexpr uint64_t SECTOR_BITS = 256;

template <class Index> struct bits_plan {
    gc_bits_job job;
    uint64_t limit; // good indices lie below it
    // A set that is larger than L2 is covered in passes, each over one slice of it.
    unsigned slice_shift;
    unsigned pass;
    unsigned passes;
};

// Runs count from the aligned place below the first index.
template <class Index> __host__ __device__ unsigned lead_of(const gc_bits_job &job) {
    return reinterpret_cast<uintptr_t>(job.indices.data) / sizeof(Index) % RUN;
}

template <class Index> struct index_run {
    static constexpr Index NO_WORD = ~Index{0};

    uint64_t first; // its place in the batch, which wraps for the first run
    uint64_t n;
    Index word[RUN];
    uint32_t bit[RUN]; // 0 for an index that is skipped

    GC_DEVICE bool is_whole() const { return first < n && n - first >= RUN; }

    GC_DEVICE gc_fault load(const bits_plan<Index> &plan) {
        const Index *indices = static_cast<const Index *>(plan.job.indices.data);
        Index index[RUN];
        if (is_whole()) {
            load_chunks<sizeof index>(index, indices + first);
        } else {
            GC_FOR(RUN, index[k] = first + k < n ? indices[first + k] : NO_WORD)
        }
        Index largest = 0;
        GC_FOR(RUN, word[k] = index[k] / 32; bit[k] = 1U << index[k] % 32;
               largest = max(largest, index[k]))
        gc_fault fault = 0;
        if (largest >= plan.limit || !is_whole()) {
            GC_FOR(
                RUN, if (index[k] >= plan.limit || first + k >= n) {
                    skip(k);
                    fault |= index[k] == NO_WORD ? 0 : GC_OUT_OF_RANGE;
                })
        }
        return fault;
    }

    GC_DEVICE void skip(int k) {
        word[k] = NO_WORD;
        bit[k] = 0;
    }

    GC_DEVICE bool ends_word(int k) const { return k + 1 == RUN || word[k] != word[(k + 1) % RUN]; }

    GC_DEVICE void read(const uint32_t *words, uint32_t (&seen)[RUN]) const {
        GC_FOR(RUN, seen[k] = bit[k] ? words[word[k]] : 0)}

    // Gives each index what the last of its neighbours in one word saw.
    GC_DEVICE void spread(uint32_t (&seen)[RUN]) const {
        GC_FOR(RUN - 1, const int j = RUN - 2 - k; seen[j] = ends_word(j) ? seen[j] : seen[j + 1])
    }

    template <class Flag> GC_DEVICE void store(uint8_t *flags, Flag flag) const {
        uint32_t halves[2] = {};
        GC_FOR(
            RUN, if (flag(k)) { halves[k / 4] += 1U << k % 4 * 8; })
        const uint64_t bytes = (uint64_t)halves[1] << 32 | halves[0];
        if (is_whole() && is_aligned(flags + first, sizeof bytes)) {
            __stcs(reinterpret_cast<uint64_t *>(flags + first), bytes);
        } else {
            GC_FOR(
                RUN, if (first + k < n) { flags[first + k] = (uint8_t)(bytes >> 8 * k); })
        }
    }
};

// Calls body(run, fault) for this thread's runs. Whole warps stay together.
template <class Index, class Body>
GC_DEVICE void for_runs(const bits_plan<Index> &plan, uint64_t n, Body body) {
    const unsigned lead = lead_of<Index>(plan.job);
    for (uint64_t at = ((uint64_t)blockIdx.x * blockDim.x + threadIdx.x) * RUN;
         at - lane() * RUN < n + lead; at += (uint64_t)gridDim.x * blockDim.x * RUN) {
        index_run<Index> run;
        run.first = at - lead;
        run.n = n;
        const gc_fault fault = run.load(plan);
        body(run, fault);
    }
}

template <class Index>
__global__ __launch_bounds__(THREADS) void test_kernel(GC_PARAMETER bits_plan<Index> plan) {
    for_runs(plan, gc_length_now(&plan.job.length), [&](const index_run<Index> &run, gc_fault) {
        uint32_t seen[RUN];
        run.read(plan.job.words, seen);
        run.store(plan.job.flags, [&](int k) { return (seen[k] & run.bit[k]) != 0; });
    });
}

// Whether slices pay: the batch comes back to each sector, and a sample of it is scattered. Every
// warp of every pass gets the same answer.
template <class Index> GC_DEVICE bool is_scattered(const bits_plan<Index> &plan, uint64_t n) {
    if (n < 2 * (plan.limit / SECTOR_BITS) + 64) {
        return false;
    }
    const Index *pair = static_cast<const Index *>(plan.job.indices.data) + n / 32 * lane();
    return __popc(ballot((pair[0] ^ pair[1]) >> plan.slice_shift)) >= 8;
}

// A read is cheaper than an atomic, and pays where most bits have their value already. A few lanes
// try one each. Bits only move one way, so a stale word costs an atomic and nothing else.
template <class Index>
GC_DEVICE void skip_unchanged(const gc_bits_job &job, index_run<Index> &run) {
    const uint32_t flip = job.value ? 0 : UINT32_MAX;
    const bool tries = lane() % 8 == 0 && run.bit[0] && run.ends_word(0) && run.ends_word(1);
    const int hits = __popc(ballot(tries && (job.words[run.word[0]] ^ flip) & run.bit[0]));
    if (hits >= (job.flags ? 2 : 3)) {
        uint32_t seen[RUN];
        run.read(job.words, seen);
        GC_FOR(
            RUN, if ((seen[k] ^ flip) & run.bit[k]) { run.skip(k); })
    }
}

template <bool Report, class Index>
GC_DEVICE void change(const gc_bits_job &job, uint32_t *words, bool value,
                      const index_run<Index> &run) {
    uint32_t earlier[RUN];
    uint32_t seen[RUN];
    uint32_t mask = 0;
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        earlier[k] = mask;
        seen[k] = 0;
        mask |= run.bit[k];
        if (run.ends_word(k)) {
            if (mask) {
                seen[k] = value ? gpucoll_detail_or32(words + run.word[k], mask)
                                : gpucoll_detail_and32(words + run.word[k], ~mask);
            }
            mask = 0;
        }
    }
    if (Report) {
        const uint32_t flip = value ? 0 : UINT32_MAX;
        run.spread(seen);
        run.store(job.flags,
                  [&](int k) { return (run.bit[k] & ~((seen[k] ^ flip) | earlier[k])) != 0; });
    }
}

template <class Index, bool Report>
__global__ __launch_bounds__(THREADS) void change_kernel(GC_PARAMETER bits_plan<Index> plan,
                                                         gc_faults faults) {
    const gc_bits_job &job = plan.job;
    const uint64_t n = gc_length_now(&job.length);
    const bool sliced = !Report && plan.passes > 1 && is_scattered(plan, n);
    if (plan.pass && !sliced) {
        return;
    }
    for_runs(plan, n, [&](index_run<Index> &run, gc_fault fault) {
        gc_report(faults, fault);
        if (sliced) {
            GC_FOR(
                RUN, if (run.word[k] >> (plan.slice_shift - 5) != plan.pass) { run.skip(k); })
        } else if (Report || n >= plan.limit) {
            skip_unchanged(job, run);
        }
        change<Report>(job, job.words, job.value, run);
    });
}

// For a set that fits in shared memory: each block collects its bits there, and merges them once.
template <class Index>
__global__
__launch_bounds__(PRIVATE_THREADS) void private_kernel(GC_PARAMETER bits_plan<Index> plan,
                                                       gc_faults faults) {
    extern __shared__ uint32_t collected[];
    const gc_bits_job &job = plan.job;
    const uint64_t n = gc_length_now(&job.length);
    const unsigned words = (unsigned)gc_div_up(job.size, 32);
    if ((uint64_t)blockIdx.x * PRIVATE_THREADS * RUN >= n + RUN) {
        return;
    }
    for (unsigned i = threadIdx.x; i < words; i += PRIVATE_THREADS) {
        collected[i] = 0;
    }
    __syncthreads();
    for_runs(plan, n, [&](const index_run<Index> &run, gc_fault fault) {
        gc_report(faults, fault);
        change<false>(job, collected, true, run);
    });
    __syncthreads();
    for (unsigned i = threadIdx.x; i < words; i += PRIVATE_THREADS) {
        if (const uint32_t mask = collected[i]) {
            job.value ? gpucoll_detail_or32(job.words + i, mask)
                      : gpucoll_detail_and32(job.words + i, ~mask);
        }
    }
}

template <class Index> bits_plan<Index> plan_bits(const gc_bits_job &job) {
    const uint64_t reach = job.indices.type == GPUCOLL_I32 ? 1ULL << 31 : job.size;
    return {job, gc_min(job.size, reach), 0, 0, 1};
}

template <class Index> uint64_t tiles_of(const gc_bits_job &job, unsigned threads) {
    return job.length.bound ? gc_div_up(job.length.bound + lead_of<Index>(job), threads * RUN) : 0;
}

template <class Index> void change_bits(gc_run *run, const gc_bits_job &job) {
    const gc_gpu *gpu = gc_gpu_of(run);
    bits_plan<Index> plan = plan_bits<Index>(job);
    const uint64_t words = gc_div_up(job.size, 32);
    if (!job.flags && words * 4 <= (uint64_t)gpu->shared_bytes &&
        job.length.bound >= words * gpu->multiprocessors / MERGED_PER_INDEX) {
        launch(run, private_kernel<Index>,
               {blocks_at_most(run, tiles_of<Index>(job, PRIVATE_THREADS), 1), PRIVATE_THREADS,
                words * 4},
               plan, run->faults);
        return;
    }
    // The largest power of two of bits in half of L2, which leaves room for the indices.
    plan.slice_shift = floor_log2((uint64_t)gpu->l2_bytes * 4);
    const uint64_t slices = gc_div_up(plan.limit, 1ULL << plan.slice_shift);
    if (!job.flags && plan.limit / 8 > (uint64_t)gpu->l2_bytes && slices <= MAX_PASSES &&
        job.length.bound >= 2 * (plan.limit / SECTOR_BITS)) {
        plan.passes = (unsigned)slices;
    }
    const shape grid = {
        blocks_for(run, tiles_of<Index>(job, THREADS), gc_is_live(&job.length) || plan.passes > 1)};
    for (; plan.pass < plan.passes; plan.pass++) {
        launch(run, job.flags ? change_kernel<Index, true> : change_kernel<Index, false>, grid,
               plan, run->faults);
    }
}

template <class Index> void test_bits(gc_run *run, const gc_bits_job &job) {
    launch(run, test_kernel<Index>,
           {blocks_for(run, tiles_of<Index>(job, THREADS), gc_is_live(&job.length))},
           plan_bits<Index>(job));
}

} // namespace
} // namespace gc

void gc_cuda_change_bits(gc_run *run, const gc_bits_job *job) {
    gc_size(job->indices.type) == 4 ? gc::change_bits<uint32_t>(run, *job)
                                    : gc::change_bits<uint64_t>(run, *job);
}

void gc_cuda_test_bits(gc_run *run, const gc_bits_job *job) {
    gc_size(job->indices.type) == 4 ? gc::test_bits<uint32_t>(run, *job)
                                    : gc::test_bits<uint64_t>(run, *job);
}
