/* All threads build the tree of ops/jobs/sort/minima.h, and then share out the segments. A query
 * keeps the first k nodes of a level in a heap. */
#include "top.h"

#include "family.h"
#include "ops/jobs/sort/minima.h"
#include "segments.h"

enum { KEY_COST = 8, RESULT_COST = 256 };
/* A level of fewer nodes saves less than its fringes cost. */
enum { LEAST_NODES = 4 };
/* The heaps lie on the stack. */
enum { MOST_RESULTS = 1024 };

typedef struct building {
    const gc_loops *loops;
    const gc_minima *tree;
    uint32_t level;
} building;

static gc_fault build_nodes(const void *shared, uint64_t begin, uint64_t end) {
    const building *self = shared;
    const gc_minima *tree = self->tree;
    const uint64_t size = tree->size;
    char *nodes = tree->level[self->level];
    if (self->level == 1 && tree->lead && begin == 0) {
        memset(nodes, 0, size);
        begin++;
    }
    self->loops->minima(tree->size, self->level == 1 ? tree->rule : (gc_key_rule){0},
                        (const char *)tree->level[self->level - 1] + begin * GC_FAN * size,
                        end - begin, nodes + begin * size);
    return 0;
}

/* The first k candidates so far. Once there are k, they are a heap with the last on top. */
typedef struct selection {
    uint64_t k;
    uint64_t count;
    gc_candidate bound;
    gc_candidate *heap;
} selection;

GC_INLINE void sift(gc_candidate *heap, uint64_t n, uint64_t hole, gc_candidate x) {
    for (uint64_t child; (child = 2 * hole + 1) < n; hole = child) {
        child += gc_precedes(heap[child], heap[gc_min(child + 1, n - 1)]);
        if (!gc_precedes(x, heap[child])) {
            break;
        }
        heap[hole] = heap[child];
    }
    heap[hole] = x;
}

static void make_heap(gc_candidate *heap, uint64_t n) {
    for (uint64_t i = n / 2; i-- > 0;) {
        sift(heap, n, i, heap[i]);
    }
}

static void admit(selection *self, gc_candidate x) {
    if (self->count == self->k) {
        sift(self->heap, self->k, 0, x);
    } else {
        self->heap[self->count++] = x;
        if (self->count < self->k) {
            return;
        }
        make_heap(self->heap, self->k);
    }
    self->bound = self->heap[0];
}

GC_INLINE void offer_sized(uint32_t size, selection *self, const void *nodes, gc_key_rule rule,
                           gc_range range) {
    for (uint64_t at = range.begin; at < range.end; at++) {
        const gc_candidate x = {gc_key(rule, gc_load_bits(nodes, size, at)), at};
        if (x.key <= self->bound.key && gc_precedes(x, self->bound)) {
            admit(self, x);
        }
    }
}

static void offer(selection *self, const gc_minima *tree, uint32_t level, gc_range range) {
    GC_BY_SIZE(offer_sized, tree->size, self, tree->level[level],
               level ? (gc_key_rule){0} : tree->rule, range);
}

static void put_in_order(const selection *self) {
    if (self->count < self->k) {
        make_heap(self->heap, self->count);
    }
    for (uint64_t n = self->count; n-- > 1;) {
        const gc_candidate x = self->heap[n];
        self->heap[n] = self->heap[0];
        sift(self->heap, n, 0, x);
    }
}

/* A query for k = 1 needs no heap. */
static gc_candidate least_with(const gc_loops *loops, const gc_minima *tree, uint32_t level,
                               gc_range range, gc_candidate best) {
    static const gc_key_rule as_they_are;
    if (range.begin >= range.end) {
        return best;
    }
    gc_candidate x = loops->first_least(tree->size, level ? &as_they_are : &tree->rule,
                                        (const char *)tree->level[level] + range.begin * tree->size,
                                        (uint32_t)(range.end - range.begin));
    x.at += range.begin;
    return gc_precedes(x, best) ? x : best;
}

static uint64_t place_of_least(const gc_loops *loops, const gc_minima *tree, gc_range segment) {
    uint32_t level = gc_first_level(tree, segment, LEAST_NODES);
    gc_range own = gc_nodes_within(tree, segment, level);
    gc_candidate best = least_with(loops, tree, level, own, gc_no_bound());
    while (level--) {
        const gc_range covered = {own.begin * GC_FAN, own.end * GC_FAN};
        own = gc_nodes_within(tree, segment, level);
        best = least_with(loops, tree, level, (gc_range){best.at * GC_FAN, (best.at + 1) * GC_FAN},
                          gc_no_bound());
        best = least_with(loops, tree, level, (gc_range){own.begin, covered.begin}, best);
        best = least_with(loops, tree, level, (gc_range){covered.end, own.end}, best);
    }
    return best.at == GC_NO_INDEX ? GC_NO_INDEX : best.at - tree->lead;
}

static void query(const gc_top_job *job, const gc_minima *tree, uint64_t s, gc_range segment) {
    gc_candidate heaps[2][MOST_RESULTS];
    uint32_t level = gc_first_level(tree, segment, job->k);
    gc_range own = gc_nodes_within(tree, segment, level);
    selection first = {job->k, 0, gc_no_bound(), heaps[level % 2]};
    offer(&first, tree, level, own);
    put_in_order(&first);
    while (level--) {
        const gc_candidate *chosen = first.heap;
        const gc_range covered = {own.begin * GC_FAN, own.end * GC_FAN};
        own = gc_nodes_within(tree, segment, level);
        first = (selection){job->k, 0, gc_bound_below(first.bound), heaps[level % 2]};
        for (uint64_t i = 0; i < job->k; i++) {
            offer(&first, tree, level,
                  (gc_range){chosen[i].at * GC_FAN, (chosen[i].at + 1) * GC_FAN});
        }
        offer(&first, tree, level, (gc_range){own.begin, covered.begin});
        offer(&first, tree, level, (gc_range){covered.end, own.end});
        put_in_order(&first);
    }
    for (uint64_t rank = 0; rank < job->k; rank++) {
        gc_put_top(job, s, rank,
                   rank < first.count ? first.heap[rank].at - tree->lead : GC_NO_INDEX);
    }
}

typedef struct querying {
    const gc_top_job *job;
    const gc_loops *loops;
    const gc_minima *tree;
    uint64_t n;
    int parts;
} querying;

static gc_fault query_part(const void *shared, int part) {
    const querying *self = shared;
    const gc_top_job *job = self->job;
    const gc_range mine =
        gc_cpu_share_segments(&job->segments, self->n, job->k * GC_FAN, self->parts, part);
    for (uint64_t s = mine.begin; s < mine.end; s++) {
        const gc_range segment = gc_segment(&job->segments, s, self->n);
        if (job->k == 1) {
            gc_put_top(job, s, 0, place_of_least(self->loops, self->tree, segment));
        } else {
            query(job, self->tree, s, segment);
        }
    }
    return 0;
}

bool gc_cpu_can_top(const gc_task *task, const gc_top_job *job) {
    (void)task;
    return job->k <= MOST_RESULTS;
}

void gc_cpu_top(gc_task *task, const gc_top_job *job) {
    const uint64_t n = gc_length_now(&job->length);
    const uint64_t segments = gc_segments_now(&job->segments);
    uint64_t longest;
    if (!gc_cpu_check_segments(task, &job->segments, n, &longest)) {
        return;
    }
    gc_minima tree = gc_plan_minima(job, longest, gc_max(job->k, LEAST_NODES) * GC_FAN);
    if (tree.height) {
        void *memory = gc_scratch(task, gc_place_minima(&tree, n, NULL), 1);
        if (!memory) {
            return;
        }
        gc_place_minima(&tree, n, memory);
    }
    for (uint32_t level = 1; level <= tree.height; level++) {
        gc_cpu_spread(task, gc_nodes(&tree, n, level), (uint64_t)GC_FAN * tree.size, build_nodes,
                      &(building){gc_loops_of(task), &tree, level});
    }
    const uint64_t cost =
        gc_min(n, segments * job->k * GC_FAN) * KEY_COST + segments * job->k * RESULT_COST;
    const querying self = {job, gc_loops_of(task), &tree, n,
                           segments > 1 ? gc_cpu_threads(cost) : 1};
    gc_cpu_team(task, self.parts, query_part, &self);
}
