// Sets, resets and tests the bits at a batch of indices. A thread takes consecutive indices, and
// those that share a word share an atomic.
#include "bitset.cuh"
#include "indices.cuh"

namespace gc {
namespace {

constexpr uint64_t SECTOR_BITS = 8 * SECTOR_BYTES;
constexpr unsigned PRIVATE_THREADS = tuning::bit_private_threads;

template <class Index>
__global__ __launch_bounds__(THREADS) void test_kernel(GC_PARAMETER bits_plan<Index> plan) {
    await_earlier_work();
    for_indices(plan, gc_length_now(&plan.job.length),
                [&](const thread_indices<Index> &mine, gc_fault) {
                    uint32_t seen[PER_THREAD];
                    mine.read(plan.job.words, seen);
                    mine.store(plan.job.flags, [&](int k) { return (seen[k] & mine.bit[k]) != 0; });
                });
}

// Whether slices pay: the batch comes back to each sector, and a sample of it is scattered. Every
// warp of every pass gets the same answer.
template <class Index> GC_DEVICE bool is_scattered(const bits_plan<Index> &plan, uint64_t n) {
    if (n < tuning::bit_indices_per_sector * (plan.limit / SECTOR_BITS) + 2 * 32) {
        return false;
    }
    const Index *pair = static_cast<const Index *>(plan.job.indices.data) + n / 32 * lane();
    return __popc(ballot((pair[0] ^ pair[1]) >> plan.slice_shift)) >= tuning::bit_scattered_pairs;
}

// The indices that a block met last. Atomics on one word queue up, and a repeat needs none.
template <class Index> struct recent_indices {
    using word = std::conditional_t<sizeof(Index) == 4, unsigned, unsigned long long>;
    static constexpr unsigned SLOTS = tuning::bit_recent_indices;

    word met[SLOTS];

    // The whole block calls.
    GC_DEVICE void clear() {
#pragma unroll
        for (unsigned i = 0; i < SLOTS; i += THREADS) {
            met[i + threadIdx.x] = ~word{0};
        }
        __syncthreads();
    }

    GC_DEVICE void skip_repeats(thread_indices<Index> &mine) {
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            const word index = (word)mine.word[k] * 32 + __clz((int)mine.bit[k]);
            if (mine.bit[k] &&
                atomicExch(met + __umulhi((uint32_t)index * 0x9E3779B1, SLOTS), index) == index) {
                mine.skip(k);
            }
        }
    }
};

// Whether each lane's first index lies past the one before, as in a sorted batch.
template <class Index> GC_DEVICE bool ascends(const thread_indices<Index> &mine) {
    const uint32_t index = (uint32_t)mine.word[0] * 32 + __ffs((int)mine.bit[0]);
    return ballot(from_below(index, 1) >= index) <= 1;
}

// Whether most bits have their value already. A few lanes try one each.
template <class Index>
GC_DEVICE bool is_mostly_done(const gc_bits_job &job, const thread_indices<Index> &mine) {
    const uint32_t flip = job.value ? 0 : UINT32_MAX;
    const bool tries = lane() % tuning::bit_trying_lanes == 0 && mine.bit[0] && mine.ends_word(0) &&
                       mine.ends_word(1);
    return __popc(ballot(tries && (job.words[mine.word[0]] ^ flip) & mine.bit[0])) >=
           tuning::bit_done_tries;
}

// A read is cheaper than an atomic. Bits only move one way, so a stale word costs an atomic and
// nothing else.
template <class Index>
GC_DEVICE void skip_unchanged(const gc_bits_job &job, thread_indices<Index> &mine) {
    const uint32_t flip = job.value ? 0 : UINT32_MAX;
    uint32_t seen[PER_THREAD];
    mine.read(job.words, seen);
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        if ((seen[k] ^ flip) & mine.bit[k]) {
            mine.skip(k);
        }
    }
}

template <bool Report, class Index>
GC_DEVICE void change(const gc_bits_job &job, uint32_t *words, bool value,
                      const thread_indices<Index> &mine) {
    uint32_t earlier[PER_THREAD];
    uint32_t seen[PER_THREAD];
    uint32_t mask = 0;
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        earlier[k] = mask;
        seen[k] = 0;
        mask |= mine.bit[k];
        if (mine.ends_word(k)) {
            if (mask) {
                seen[k] = value ? gpucoll_detail_or32(words + mine.word[k], mask)
                                : gpucoll_detail_and32(words + mine.word[k], ~mask);
            }
            mask = 0;
        }
    }
    if (Report) {
        const uint32_t flip = value ? 0 : UINT32_MAX;
        mine.spread(seen);
        mine.store(job.flags,
                   [&](int k) { return (mine.bit[k] & ~((seen[k] ^ flip) | earlier[k])) != 0; });
    }
}

template <class Index, bool Report>
__global__ __launch_bounds__(THREADS) void change_kernel(GC_PARAMETER bits_plan<Index> plan,
                                                         gc_faults faults) {
    await_earlier_work();
    const gc_bits_job &job = plan.job;
    const uint64_t n = gc_length_now(&job.length);
    const bool sliced = !Report && plan.passes > 1 && is_scattered(plan, n);
    if (plan.pass && !sliced) {
        return;
    }
    __shared__ recent_indices<Index> recent;
    recent.clear();
    for_indices(plan, n, [&](thread_indices<Index> &mine, gc_fault fault) {
        gc_report(faults, fault);
        const bool may_repeat = !ascends(mine);
        if (sliced) {
#pragma unroll
            for (int k = 0; k < PER_THREAD; k++) {
                if (mine.word[k] >> (plan.slice_shift - 5) != plan.pass) {
                    mine.skip(k);
                }
            }
        }
        if (may_repeat) {
            recent.skip_repeats(mine);
        }
        if (!sliced && (Report || n >= plan.limit) && is_mostly_done(job, mine)) {
            skip_unchanged(job, mine);
        }
        change<Report>(job, job.words, job.value, mine);
    });
}

// Another place among the same 32 words, so that indices with a stride of a power of two meet in no
// one bank. It is its own inverse.
GC_DEVICE unsigned spread_over_banks(unsigned word) {
    return word ^ ((word >> 5 ^ word >> 10) & 31);
}

// For a set that fits in shared memory: each block collects its bits there, and merges them once.
template <class Index>
__global__
__launch_bounds__(PRIVATE_THREADS) void private_kernel(GC_PARAMETER bits_plan<Index> plan,
                                                       gc_faults faults) {
    await_earlier_work();
    extern __shared__ uint32_t collected[];
    const gc_bits_job &job = plan.job;
    const uint64_t n = gc_length_now(&job.length);
    const unsigned words = (unsigned)gc_div_up(job.size, 32 * 32) * 32;
    if ((uint64_t)blockIdx.x * PRIVATE_THREADS * PER_THREAD >= n + PER_THREAD) {
        return;
    }
    for (unsigned i = threadIdx.x; i < words; i += PRIVATE_THREADS) {
        collected[i] = 0;
    }
    __syncthreads();
    for_indices(plan, n, [&](thread_indices<Index> &mine, gc_fault fault) {
        gc_report(faults, fault);
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            mine.word[k] = spread_over_banks((unsigned)mine.word[k]);
        }
        change<false>(job, collected, true, mine);
    });
    __syncthreads();
    for (unsigned i = threadIdx.x; i < words; i += PRIVATE_THREADS) {
        if (const uint32_t mask = collected[spread_over_banks(i)]) {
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
    return job.length.bound
               ? gc_div_up(job.length.bound + lead_of<Index>(job), threads * PER_THREAD)
               : 0;
}

template <class Index> void change_bits(gc_task *task, const gc_bits_job &job) {
    const gc_gpu *gpu = gc_gpu_of(task);
    bits_plan<Index> plan = plan_bits<Index>(job);
    const uint64_t words = gc_div_up(job.size, 32 * 32) * 32;
    if (!job.flags && words * 4 <= (uint64_t)gpu->shared_bytes &&
        job.length.bound >= words * gpu->multiprocessors / tuned(task).bit_merged_per_index) {
        launch(task, private_kernel<Index>,
               {blocks_at_most(task, tiles_of<Index>(job, PRIVATE_THREADS), 1), PRIVATE_THREADS,
                words * 4},
               plan, task->faults);
        return;
    }
    // The largest power of two of bits in half of L2, which leaves room for the indices.
    plan.slice_shift = floor_log2((uint64_t)gpu->l2_bytes * 4);
    const uint64_t slices = gc_div_up(plan.limit, 1ULL << plan.slice_shift);
    if (!job.flags && plan.limit / 8 > (uint64_t)gpu->l2_bytes &&
        slices <= tuned(task).bit_passes && job.length.bound >= 2 * (plan.limit / SECTOR_BITS)) {
        plan.passes = (unsigned)slices;
    }
    const shape grid = {blocks_for(task, tiles_of<Index>(job, THREADS),
                                   gc_is_live(&job.length) || plan.passes > 1)};
    for (; plan.pass < plan.passes; plan.pass++) {
        launch(task, job.flags ? change_kernel<Index, true> : change_kernel<Index, false>, grid,
               plan, task->faults);
    }
}

template <class Index> void test_bits(gc_task *task, const gc_bits_job &job) {
    launch(task, test_kernel<Index>,
           {blocks_for(task, tiles_of<Index>(job, THREADS), gc_is_live(&job.length))},
           plan_bits<Index>(job));
}

} // namespace

void cuda_change_bits(gc_task *task, const gc_bits_job *job) {
    gc_size(job->indices.type) == 4 ? change_bits<uint32_t>(task, *job)
                                    : change_bits<uint64_t>(task, *job);
}

void cuda_test_bits(gc_task *task, const gc_bits_job *job) {
    gc_size(job->indices.type) == 4 ? test_bits<uint32_t>(task, *job)
                                    : test_bits<uint64_t>(task, *job);
}

} // namespace gc
