/* The tree of minima by which both back ends find a segment's first k keys.
 *
 * Level 0 is the keys, and each node of a higher level is the least of 64 below it. The tree knows
 * no segments: a segment is covered by the highest nodes that lie within it, and by fringes of
 * lower ones at its two ends. Its first k keys lie under the first k nodes of each level, by key
 * and then by place. So a query goes down with those alone, and its time depends neither on ties
 * nor much on the segment's length. */
#ifndef GC_OPS_JOBS_SORT_MINIMA_H
#define GC_OPS_JOBS_SORT_MINIMA_H

#include "../sort.h"

enum { GC_FAN_BITS = 6, GC_FAN = 1 << GC_FAN_BITS, GC_MOST_LEVELS = 11 };

/* The keys are numbered from `lead`, so that nodes start at aligned addresses. A node that lacks
 * some of its keys holds anything. */
typedef struct gc_minima {
    uint32_t height; /* the highest level */
    uint32_t lead;
    uint32_t size; /* of a key, and of a node */
    gc_key_rule rule;
    void *level[GC_MOST_LEVELS];
} gc_minima;

/* How many nodes a level has for n keys, less the last if that is not whole. */
GC_INLINE uint64_t gc_nodes(const gc_minima *tree, uint64_t n, uint32_t level) {
    return (n + tree->lead) >> GC_FAN_BITS * level;
}

/* A tree for up to n keys that has only its level 0. */
GC_INLINE gc_minima gc_plan_minima(const gc_top_job *job, uint64_t n, uint64_t most_on_top) {
    gc_minima tree;
    memset(&tree, 0, sizeof tree);
    tree.size = gc_size(job->keys.type);
    tree.lead = (uint32_t)((uintptr_t)job->keys.data / tree.size % GC_FAN);
    tree.rule = gc_ordered_rule(job->keys.type, job->descending);
    tree.level[0] = (void *)((uintptr_t)job->keys.data - (uint64_t)tree.lead * tree.size);
    while (gc_nodes(&tree, n, tree.height) > most_on_top) {
        tree.height++;
    }
    return tree;
}

/* Gives the other levels their places in `memory`, and returns the bytes that they take. */
GC_INLINE uint64_t gc_place_minima(gc_minima *tree, uint64_t n, void *memory) {
    uint64_t bytes = 0;
    for (uint32_t level = 1; level <= tree->height; level++) {
        tree->level[level] = (void *)((uintptr_t)memory + bytes);
        bytes += gc_div_up(gc_nodes(tree, n, level), GC_FAN) * GC_FAN * tree->size;
    }
    return bytes;
}

/* The nodes of a level that lie within a segment. It may end before it begins. */
GC_INLINE gc_range gc_nodes_within(const gc_minima *tree, gc_range segment, uint32_t level) {
    const uint32_t shift = GC_FAN_BITS * level;
    const gc_range nodes = {(segment.begin + tree->lead + gc_low_bits(shift)) >> shift,
                            (segment.end + tree->lead) >> shift};
    return nodes;
}

/* The level at which a query starts: the highest that has at least `least` nodes for it. */
GC_INLINE uint32_t gc_first_level(const gc_minima *tree, gc_range segment, uint64_t least) {
    uint32_t level = 0;
    while (level < tree->height) {
        const gc_range nodes = gc_nodes_within(tree, segment, level + 1);
        if (nodes.end < nodes.begin + least) {
            break;
        }
        level++;
    }
    return level;
}

#endif
