// One block's search for a segment's first k keys, down the tree of ops/jobs/sort/minima.h.
//
// At each level it collects the nodes up to a threshold in shared memory. A radix select among
// those gives the next threshold, which little more than k of them reach. If too many reach the
// first, the select runs on the tree itself, so no pattern of keys costs more than a few passes.
// Only the last level's keys are sorted.
#pragma once

#include "common/ranks.cuh"
#include "ops/jobs/sort/minima.h"
#include "shared_keys.cuh"

namespace gc {

// A node is its key above its number, so all differ, and they order as the results do.
template <class Key>
using top_node = std::conditional_t<sizeof(Key) == 4, uint64_t, unsigned __int128>;

// The nodes of a level under some `parents` of the level above, and its fringes: the nodes of `own`
// that lie outside `covered`. Without parents, they are all of `own`.
template <class Key> struct level_nodes {
    using Node = top_node<Key>;
    static constexpr int FOUR = 4, N = tuning::top_nodes_at_once;

    const gc_minima &tree;
    unsigned level;
    const uint32_t *parents;
    unsigned children;
    gc_range own;
    gc_range covered;

    template <class Body> GC_DEVICE void for_each(Node threshold, Body body) const {
        const key_rule<Key> ordered(level ? gc_key_rule{} : tree.rule);
        const void *nodes = tree.level[level];
        const auto offer = [&](Key key, Key at) {
            if (const Node node = (Node)key << 8 * sizeof(Key) | at; node <= threshold) {
                body(node);
            }
        };
#pragma unroll 1
        for (unsigned first = threadIdx.x * FOUR; first < children; first += N * blockDim.x) {
            Key at[N / FOUR], keys[N];
#pragma unroll
            for (int k = 0; k < N / FOUR; k++) {
                const unsigned i = min(first + k * FOUR * blockDim.x, children - FOUR);
                at[k] = parents ? (Key)parents[i / GC_FAN] * GC_FAN + i % GC_FAN
                                : (Key)covered.begin + i;
            }
            with_number<sizeof(Key) == 8>(tree.size, [&](auto raw) {
#pragma unroll
                for (int k = 0; k < N / FOUR; k++) {
                    const auto four =
                        static_cast<const group<decltype(raw), FOUR> *>(nodes)[at[k] / FOUR];
#pragma unroll
                    for (int j = 0; j < FOUR; j++) {
                        keys[k * FOUR + j] = four.at[j];
                    }
                }
            });
            ordered(keys);
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (first + k / FOUR * FOUR * blockDim.x < children) {
                    offer(keys[k], at[k / FOUR] + k % FOUR);
                }
            }
        }
        const auto before = (unsigned)(covered.begin - own.begin);
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < before + (own.end - covered.end); i += blockDim.x) {
            const auto at = (Key)(i < before ? own.begin + i : covered.end + (i - before));
            offer(ordered((Key)gc_load_bits(nodes, tree.size, at)), at);
        }
    }
};

template <class Node> struct found_nodes {
    const Node *nodes;
    unsigned count;

    template <class Body> GC_DEVICE void for_each(Node, Body body) const {
        for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
            body(nodes[i]);
        }
    }
};

// How many nodes a block has room for: found ones, and of those the parents of the next level.
struct top_room {
    unsigned found;
    unsigned parents;

    template <class Key> size_t bytes() const {
        return found * sizeof(top_node<Key>) + parents * sizeof(uint32_t);
    }
};

// The whole block calls each function.
template <class Key> struct top_query {
    using Node = top_node<Key>;
    static constexpr unsigned KEY_BITS = 8 * sizeof(Key), WORDS = sizeof(Node) / sizeof(uint32_t);

    struct tallies {
        alignas(uint4) uint32_t digits[DIGITS];
        alignas(Node) uint32_t seen[2][WORDS]; // the bits that some node has set, and clear
        uint32_t count;
    };

    const gc_top_job &job;
    const gc_minima &tree;
    top_room room;
    Node *found;
    tallies &shared;

    GC_DEVICE uint32_t *parents() const { return reinterpret_cast<uint32_t *>(found + room.found); }

    // Returns how many reach the threshold, or if there is no room for them, some larger number.
    GC_DEVICE unsigned collect(const level_nodes<Key> &nodes, Node threshold) const {
        __syncthreads();
        if (threadIdx.x < 2 * WORDS) {
            shared.seen[threadIdx.x / WORDS][threadIdx.x % WORDS] = shared.count = 0;
        }
        __syncthreads();
        group<Node, 2> seen = {};
        unsigned place = 0;
        nodes.for_each(threshold, [&](Node node) {
            seen = {{seen.at[0] | node, seen.at[1] | ~node}};
            if (place <= room.found && (place = atomicAdd(&shared.count, 1)) < room.found) {
                found[place] = node;
            }
        });
        const auto words = bits_as<group<uint32_t, 2 * WORDS>>(seen);
#pragma unroll
        for (unsigned k = 0; k < 2 * WORDS; k++) {
            if (const uint32_t bits = warp_or(words.at[k]); lane() == 0) {
                atomicOr(&shared.seen[k / WORDS][k % WORDS], bits);
            }
        }
        __syncthreads();
        return shared.count;
    }

    // The same for the first node alone, which needs no threshold.
    GC_DEVICE unsigned collect_first(const level_nodes<Key> &nodes) const {
        const auto lesser = [](group<Node, 1> a, group<Node, 1> b) {
            return choose(b.at[0] < a.at[0], b, a);
        };
        auto *firsts = reinterpret_cast<group<Node, 1> *>(shared.digits);
        group<Node, 1> first = {~Node{0}};
        __syncthreads();
        nodes.for_each(~Node{0}, [&](Node node) { first = lesser(first, {node}); });
        if (first = warp_reduce(lesser, first); lane() == 0) {
            firsts[warp()] = first;
        }
        __syncthreads();
        first = warp_reduce(lesser, firsts[lane() & (blockDim.x / 32 - 1)]);
        if (threadIdx.x == 0) {
            found[0] = first.at[0];
        }
        return first.at[0] != ~Node{0};
    }

    static GC_DEVICE unsigned highest_bit(Node bits) {
        const auto key = (Key)(bits >> KEY_BITS);
        return key ? KEY_BITS + gc_top_bit(key) : gc_top_bit((Key)bits);
    }

    // Of the nodes that `collect` counted, from k to `enough` reach the threshold that this
    // returns. It takes a pass for each digit in which they differ, from the highest, until that is
    // so.
    template <class Nodes>
    GC_DEVICE Node select(const Nodes &nodes, Node threshold, unsigned enough) const {
        constexpr int EACH = DIGITS / 32;
        const auto seen = *reinterpret_cast<const group<Node, 2> *>(shared.seen);
        Node prefix = ~seen.at[1], open = seen.at[0] & seen.at[1];
#pragma unroll 1
        for (unsigned below = 0;;) {
            const unsigned shift = max(highest_bit(open) + 1, DIGIT_BITS) - DIGIT_BITS;
            for (unsigned digit = threadIdx.x; digit < DIGITS; digit += blockDim.x) {
                shared.digits[digit] = 0;
            }
            __syncthreads();
            nodes.for_each(threshold, [&](Node node) {
                if (!((node ^ prefix) & ~open)) {
                    atomicAdd(shared.digits + (unsigned)(node >> shift) % DIGITS, 1);
                }
            });
            __syncthreads();
            auto through = reinterpret_cast<const group<uint32_t, EACH> *>(shared.digits)[lane()];
            __syncthreads();
#pragma unroll
            for (int k = 1; k < EACH; k++) {
                through.at[k] += through.at[k - 1];
            }
            const uint32_t start =
                below + warp_prefix_sum(through.at[EACH - 1]) - through.at[EACH - 1];
            uint32_t digit = 0, reaching = UINT32_MAX;
#pragma unroll
            for (const uint32_t own : through.at) {
                const bool is_short = start + own < (uint32_t)job.k;
                digit += is_short;
                below = is_short ? start + own : below;
                reaching = is_short ? reaching : min(reaching, start + own);
            }
            const Node lower = ((Node)1 << shift) - 1;
            prefix = prefix & ~((Node)(DIGITS - 1) << shift) | (Node)warp_sum(digit) << shift;
            if (warp_min(reaching) <= enough) {
                return (prefix | lower) < threshold ? prefix | lower : threshold;
            }
            below = warp_max(below);
            open &= lower;
        }
    }

    // Keeps those of `count` found nodes that reach the threshold, and returns how many they are.
    GC_DEVICE unsigned keep(unsigned count, Node threshold) const {
        if (threadIdx.x == 0) {
            shared.count = 0;
        }
#pragma unroll 1
        for (unsigned i = threadIdx.x; i - threadIdx.x < count; i += blockDim.x) {
            const Node node = i < count ? found[i] : 0;
            __syncthreads();
            if (i < count && node <= threshold) {
                found[atomicAdd(&shared.count, 1)] = node;
            }
        }
        __syncthreads();
        return shared.count;
    }

    // A bitonic sort.
    GC_DEVICE void sort(unsigned count) const {
        const auto size = (unsigned)gc_power_above(count);
        for (unsigned i = count + threadIdx.x; i < size; i += blockDim.x) {
            found[i] = ~Node{0};
        }
        __syncthreads();
        for (unsigned run = 2; run <= size; run *= 2) {
            for (unsigned gap = run / 2; gap; gap /= 2) {
                for (unsigned pair = threadIdx.x; pair < size / 2; pair += blockDim.x) {
                    const unsigned i = 2 * pair - (pair & (gap - 1));
                    const Node a = found[i], b = found[i + gap];
                    if ((b < a) == !(i & run)) {
                        found[i] = b;
                        found[i + gap] = a;
                    }
                }
                // Up to a gap of 32, a warp's pairs hold 64 neighbours.
                gap > 32 || (gap == 1 && run > 32) ? __syncthreads() : __syncwarp();
            }
        }
        __syncthreads();
    }

    GC_DEVICE void run(uint64_t s, gc_range segment) const {
        const unsigned top = gc_first_level(&tree, segment, job.k);
        const gc_range own = gc_nodes_within(&tree, segment, top);
        const uint64_t aligned = gc_min((own.begin + 3) / 4 * 4, own.end);
        const auto children = (unsigned)(own.end - aligned) / 4 * 4;
        level_nodes<Key> nodes = {tree, top, nullptr, children, own, {aligned, aligned + children}};
        Node threshold = ~Node{0};
        unsigned count;
#pragma unroll 1
        for (;; nodes.level--) {
            while ((count = job.k == 1 ? collect_first(nodes) : collect(nodes, threshold)) >
                   room.found) {
                threshold = select(nodes, threshold, room.found);
            }
            const unsigned enough =
                nodes.level ? room.parents : max((unsigned)gc_power_above(job.k), 32U);
            if (count > enough) {
                threshold = select(found_nodes<Node>{found, count}, threshold, enough);
                count = keep(count, threshold);
            }
            if (!nodes.level) {
                break;
            }
            for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
                parents()[i] = (uint32_t)found[i];
            }
            const uint64_t last = gc_min((Key)threshold, nodes.own.end - 1);
            threshold = threshold >> KEY_BITS << KEY_BITS | (last * GC_FAN + GC_FAN - 1);
            nodes.parents = parents();
            nodes.children = count * GC_FAN;
            nodes.covered = {nodes.own.begin * GC_FAN, nodes.own.end * GC_FAN};
            nodes.own = gc_nodes_within(&tree, segment, nodes.level - 1);
        }
        sort(count);
        for (unsigned rank = threadIdx.x; rank < job.k; rank += blockDim.x) {
            gc_put_top(&job, s, rank, rank < count ? (Key)found[rank] - tree.lead : GC_NO_INDEX);
        }
    }
};

} // namespace gc
