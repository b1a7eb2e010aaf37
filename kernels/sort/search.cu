// Searches sorted keys. A binary search reads a sector for each halving, so many queries first
// build a tree whose nodes are whole sectors:
//
//   level 0  the keys themselves, counted from the aligned place below the first
//   level l  the last entry of each node of the level below
//   the top  the last entry of each node of the highest level, as a heap in shared memory
//
// Entries past either end repeat the key there, so even unsorted keys lead nowhere outside.
#include "common/keys.cuh"
#include "common/units.cuh"
#include "sort.cuh"

namespace gc {
namespace {

constexpr unsigned TREE_THREADS = tuning::search_threads;
constexpr unsigned MAX_LEVELS = 20;

template <class Key> struct search_plan {
    const Key *keys;
    gc_length count;
    key_rule<Key> ordered;
    gc_answer answer;
    const Key *queries;
    gc_length length;
    gc_array out;

    GC_DEVICE Key sought(Key query) const { return (Key)gc_sought(answer, ordered(query)); }
};

template <class Key> struct search_tree {
    static constexpr unsigned FAN = SECTOR_BYTES / sizeof(Key);
    static constexpr unsigned FAN_BITS = __builtin_ctz(FAN);

    unsigned lead;
    unsigned levels; // with level 0
    unsigned top_bits;
    Key *entries;                   // ordered; the top comes first
    uint64_t first[MAX_LEVELS + 1]; // of each level above 0 among them, and then their number
};

// `Place` holds any place among the keys.
template <class Key, class Place>
__global__ __launch_bounds__(THREADS) void bisect_kernel(GC_PARAMETER search_plan<Key> plan) {
    await_earlier_work();
    const auto n = (Place)gc_length_now(&plan.count);
    const uint64_t queries = gc_length_now(&plan.length);
    for (uint64_t i = (uint64_t)blockIdx.x * THREADS + threadIdx.x; i < queries;
         i += (uint64_t)gridDim.x * THREADS) {
        const Key query = plan.sought(plan.queries[i]);
        const auto key = [&](Place at) { return plan.ordered(__ldg(plan.keys + at)); };
        Place place = 0;
        for (Place left = n; left > 1; left -= left / 2) {
            place += key(place + left / 2 - 1) < query ? left / 2 : 0;
        }
        gc_put_index(&plan.out, i,
                     n ? gc_answer_at(plan.answer, n, query, place, key(place))
                       : gc_answer_of_none(plan.answer));
    }
}

template <class Key>
GC_DEVICE Key key_at(const search_plan<Key> &plan, unsigned lead, uint64_t n, uint64_t place) {
    return plan.keys[gc_min(place - gc_min(place, lead), n - 1)];
}

template <class Key>
__global__ __launch_bounds__(THREADS) void build_kernel(GC_PARAMETER search_plan<Key> plan,
                                                        GC_PARAMETER search_tree<Key> tree) {
    await_earlier_work();
    const uint64_t n = gc_length_now(&plan.count);
    for (uint64_t i = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
         n && i < tree.first[tree.levels]; i += (uint64_t)gridDim.x * THREADS) {
        unsigned level = tree.levels;
        uint64_t through = 1; // the entry's number in its level, from 1
        if (i >= tree.first[1]) {
            for (level = 1; i >= tree.first[level + 1];) {
                level++;
            }
            through += i - tree.first[level];
        } else if (i && i >> tree.top_bits == 0) {
            const unsigned depth = gc_top_bit(i);
            through = (2 * (i - (1U << depth)) + 1) << (tree.top_bits - depth - 1);
        }
        tree.entries[i] =
            plan.ordered(key_at(plan, tree.lead, n, (through << level * tree.FAN_BITS) - 1));
    }
}

template <class Key>
__global__ __launch_bounds__(TREE_THREADS, COMPILED.search_blocks) void descend_kernel(
    GC_PARAMETER search_plan<Key> plan, GC_PARAMETER search_tree<Key> tree) {
    await_earlier_work();
    constexpr int FAN = search_tree<Key>::FAN;
    constexpr unsigned FAN_BITS = search_tree<Key>::FAN_BITS;
    using node = group<Key, FAN>;
    extern __shared__ uint4 memory[];
    Key *top = reinterpret_cast<Key *>(memory);
    const uint64_t n = gc_length_now(&plan.count);
    const uint64_t queries = gc_length_now(&plan.length);
    for (unsigned i = threadIdx.x; n && i < 1U << tree.top_bits; i += TREE_THREADS) {
        top[i] = tree.entries[i];
    }
    __syncthreads();
    const auto last_leaf = (uint32_t)((n + tree.lead - 1) >> FAN_BITS);
    const auto below = [](const node &entries, Key query) {
        unsigned count = 0;
#pragma unroll
        for (int k = 0; k < FAN - 1; k++) {
            count += entries.at[k] < query;
        }
        return count;
    };
    for (uint64_t i = (uint64_t)blockIdx.x * TREE_THREADS + threadIdx.x; i < queries;
         i += (uint64_t)gridDim.x * TREE_THREADS) {
        if (!n) {
            gc_put_index(&plan.out, i, gc_answer_of_none(plan.answer));
            continue;
        }
        const Key query = plan.sought(__ldcs(plan.queries + i));
        uint32_t at = 1;
#pragma unroll 1
        while (at >> tree.top_bits == 0) {
            at = 2 * at + (top[at] < query);
        }
        at -= 1U << tree.top_bits;
#pragma unroll 1
        for (unsigned level = tree.levels - 1; level; level--) {
            at = min(at, __funnelshift_rc(last_leaf, 0, level * FAN_BITS));
            const node entries =
                reinterpret_cast<const node *>(tree.entries + tree.first[level])[at];
            at = at * FAN + below(entries, query);
        }
        at = min(at, last_leaf);
        node leaf;
        if (at && at < last_leaf) {
            leaf = reinterpret_cast<const node *>(plan.keys - tree.lead)[at];
        } else {
#pragma unroll
            for (int k = 0; k < FAN; k++) {
                leaf.at[k] = key_at(plan, tree.lead, n, (uint64_t)at * FAN + k);
            }
        }
        plan.ordered(leaf.at);
        Key met = leaf.at[FAN - 1];
#pragma unroll
        for (int k = FAN - 2; k >= 0; k--) {
            met = leaf.at[k] < query ? met : leaf.at[k];
        }
        const uint64_t place =
            gc_max((uint64_t)at * FAN + below(leaf, query), tree.lead) - tree.lead;
        gc_put_index(&plan.out, i, gc_answer_at(plan.answer, n, query, gc_min(place, n - 1), met));
    }
}

template <class Key> void search_by_tree(gc_task *task, const search_plan<Key> &plan) {
    const tuning figures = tuned(task);
    const uint64_t top_bytes = gc_min(dynamic_shared_bytes(task), figures.search_top_bytes);
    search_tree<Key> tree = {};
    tree.lead = reinterpret_cast<uintptr_t>(plan.keys) % SECTOR_BYTES / sizeof(Key);
    uint64_t nodes = gc_div_up(plan.count.bound + tree.lead, tree.FAN);
    // Each level's size is kept in the place of the next one's start, until the top's is known.
    for (tree.levels = 1; nodes > 1U << floor_log2(top_bytes / sizeof(Key));) {
        nodes = gc_div_up(nodes, tree.FAN);
        tree.first[++tree.levels] = nodes * tree.FAN;
    }
    tree.top_bits = floor_log2(2 * gc_max(nodes, 1) - 1);
    tree.first[1] = gc_max(1U << tree.top_bits, tree.FAN);
    for (unsigned level = 1; level < tree.levels; level++) {
        tree.first[level + 1] += tree.first[level];
    }
    const uint64_t entries = tree.first[tree.levels];
    tree.entries = scratch<Key>(task, entries);
    launch(task, build_kernel<Key>, {blocks_for(task, gc_div_up(entries, THREADS), false)}, plan,
           tree);
    launch(task, descend_kernel<Key>,
           {blocks_at_most(task, gc_div_up(plan.length.bound, TREE_THREADS), figures.search_blocks),
            TREE_THREADS, sizeof(Key) << tree.top_bits},
           plan, tree);
}

template <class Key> void search(gc_task *task, const gc_search_job &job) {
    const search_plan<Key> plan = {static_cast<const Key *>(job.sorted.data),
                                   job.sorted_length,
                                   key_rule<Key>(gc_key_rule_of(job.sorted.type)),
                                   job.answer,
                                   static_cast<const Key *>(job.queries.data),
                                   job.length,
                                   job.out};
    const tuning figures = tuned(task);
    const uint64_t n = plan.count.bound;
    const uint64_t least =
        gc_max((uint64_t)gc_gpu_of(task)->multiprocessors * figures.search_tree_queries_each,
               n / figures.search_keys_per_query);
    // Narrower keys have so few values that the cache holds all the paths to them.
    if constexpr (sizeof(Key) >= 4) {
        if (job.length.bound >= least && n / search_tree<Key>::FAN < INT32_MAX) {
            return search_by_tree(task, plan);
        }
    }
    launch(task, n <= UINT32_MAX ? bisect_kernel<Key, uint32_t> : bisect_kernel<Key, uint64_t>,
           {blocks_for(task, job.length, THREADS)}, plan);
}

} // namespace

void cuda_search(gc_task *task, const gc_search_job *job) {
    with_number(gc_size(job->sorted.type), [&](auto key) { search<decltype(key)>(task, *job); });
}

} // namespace gc
