// One block's search for a segment's first k keys, down the tree of ops/jobs/sort/minima.h.
//
// At each level it gathers the nodes that precede a bound in shared memory. When room runs short it
// sorts them, keeps k, and takes the last of those as the bound.
#pragma once

#include "common/units.cuh"
#include "ops/jobs/sort/minima.h"

namespace gc {

// The whole block calls each function.
struct top_query {
    static constexpr int N = tuning::top_nodes_at_once;

    const gc_top_job &job;
    const gc_minima &tree;
    gc_candidate *found; // room_for(k, threads) of them
    uint64_t *chosen;    // the first k nodes of the level above
    uint32_t &appended;  // to `found`
    unsigned count = 0;  // the same, as of the last barrier
    gc_candidate bound = gc_no_bound();

    static __host__ __device__ unsigned room_for(uint64_t k, unsigned threads) {
        return (unsigned)gc_power_above(k + N * threads);
    }

    // A bitonic sort.
    GC_DEVICE void sort() const {
        const auto size = (unsigned)gc_power_above(count);
        for (unsigned i = count + threadIdx.x; i < size; i += blockDim.x) {
            found[i] = gc_no_bound();
        }
        __syncthreads();
        for (unsigned run = 2; run <= size; run *= 2) {
            for (unsigned gap = run / 2; gap; gap /= 2) {
                for (unsigned pair = threadIdx.x; pair < size / 2; pair += blockDim.x) {
                    const unsigned i = 2 * pair - (pair & (gap - 1));
                    const gc_candidate a = found[i], b = found[i + gap];
                    if (gc_precedes(b, a) == !(i & run)) {
                        found[i] = b;
                        found[i + gap] = a;
                    }
                }
                __syncthreads();
            }
        }
    }

    GC_DEVICE void keep(unsigned kept) {
        count = kept;
        if (threadIdx.x == 0) {
            appended = kept;
        }
        __syncthreads();
    }

    GC_DEVICE void keep_first() {
        sort();
        if (count >= job.k) {
            bound = found[job.k - 1];
        }
        keep(min(count, (unsigned)job.k));
    }

    // Leaves the first k, in order, among the children of `parents` chosen nodes and the nodes of
    // `own` that lie outside `covered`.
    GC_DEVICE void search_level(unsigned level, unsigned parents, gc_range own, gc_range covered) {
        const uint64_t children = parents * GC_FAN;
        const uint64_t before = children + (covered.begin - own.begin);
        const uint64_t total = before + (own.end - covered.end);
        const void *nodes = tree.level[level];
        const unsigned step = N * blockDim.x;
        for (uint64_t first = 0; first < total; first += step) {
            gc_candidate x[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                const uint64_t i = first + k * blockDim.x + threadIdx.x;
                x[k].at = i < children ? chosen[i / GC_FAN] * GC_FAN + i % GC_FAN
                          : i < before ? own.begin + (i - children)
                          : i < total  ? covered.end + (i - before)
                                       : GC_NO_INDEX;
            }
            with_number(tree.size, [&](auto raw) {
#pragma unroll
                for (gc_candidate &node : x) {
                    node.key = node.at == GC_NO_INDEX
                                   ? raw
                                   : static_cast<const decltype(raw) *>(nodes)[node.at];
                }
            });
#pragma unroll
            for (gc_candidate node : x) {
                node.key = level ? node.key : gc_key(tree.rule, node.key);
                if (node.at != GC_NO_INDEX && gc_precedes(node, bound)) {
                    found[atomicAdd(&appended, 1)] = node;
                }
            }
            __syncthreads();
            count = appended;
            __syncthreads();
            const bool gets_a_bound = bound.at == GC_NO_INDEX && count >= job.k;
            if (first + step >= total || gets_a_bound ||
                count + step > room_for(job.k, blockDim.x)) {
                keep_first();
            }
        }
    }

    GC_DEVICE void run(uint64_t s, gc_range segment) {
        unsigned level = gc_first_level(&tree, segment, job.k);
        gc_range own = gc_nodes_within(&tree, segment, level);
        gc_range covered = {own.end, own.end};
        for (unsigned parents = 0;; level--) {
            keep(0);
            search_level(level, parents, own, covered);
            if (!level) {
                break;
            }
            for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
                chosen[i] = found[i].at;
            }
            parents = count;
            bound = gc_bound_below(bound);
            covered = {own.begin * GC_FAN, own.end * GC_FAN};
            own = gc_nodes_within(&tree, segment, level - 1);
        }
        for (unsigned rank = threadIdx.x; rank < job.k; rank += blockDim.x) {
            gc_put_top(&job, s, rank, rank < count ? found[rank].at - tree.lead : GC_NO_INDEX);
        }
    }
};

} // namespace gc
