#include "graph.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        gpucoll_status status_ = (call);                                                           \
        if (status_ != GPUCOLL_OK)                                                                 \
            return status_;                                                                        \
    } while (0)

/* The most levels that are queued before their sizes are read. */
enum { BATCH = 256 };

static gpucoll_status concatenate(gpucoll_context *ctx, gpucoll_span a, gpucoll_span b,
                                  gpucoll_span out) {
    TRY(gpucoll_copy(ctx, a, out));
    return gpucoll_copy(ctx, b, gpucoll_slice(out, a.count, b.count));
}

/* Files each edge under both of its ends. `candidates` is idle until the first search. */
static gpucoll_status group_edges(graph *g, gpucoll_span sources, gpucoll_span targets,
                                  gpucoll_span keys) {
    TRY(concatenate(g->ctx, sources, targets, keys));
    TRY(concatenate(g->ctx, targets, sources, g->candidates));
    TRY(gpucoll_vecarray_group(g->neighbours, keys, g->candidates));
    return gpucoll_context_sync(g->ctx);
}

gpucoll_status graph_create(gpucoll_context *ctx, gpucoll_span sources, gpucoll_span targets,
                            uint64_t vertices, graph *out) {
    uint64_t ends = 2 * sources.count;
    *out = (graph){.ctx = ctx};
    TRY(gpucoll_vecarray_create(ctx, GPUCOLL_U32, vertices, ends, &out->neighbours));
    TRY(gpucoll_bitset_create(ctx, vertices, &out->seen));
    TRY(gpucoll_array_create(ctx, GPUCOLL_U32, vertices, &out->frontier));
    TRY(gpucoll_array_create(ctx, GPUCOLL_U32, ends, &out->candidates));
    TRY(gpucoll_array_create(ctx, GPUCOLL_U8, ends, &out->fresh));
    TRY(gpucoll_array_create(ctx, GPUCOLL_U64, 1 + BATCH, &out->lengths));

    gpucoll_span keys;
    TRY(gpucoll_array_create(ctx, GPUCOLL_U32, ends, &keys));
    gpucoll_status status = group_edges(out, sources, targets, keys);
    gpucoll_array_destroy(keys);
    return status;
}

void graph_destroy(graph *g) {
    gpucoll_vecarray_destroy(g->neighbours);
    gpucoll_bitset_destroy(g->seen);
    gpucoll_array_destroy(g->frontier);
    gpucoll_array_destroy(g->candidates);
    gpucoll_array_destroy(g->fresh);
    gpucoll_array_destroy(g->lengths);
}

gpucoll_status graph_start(graph *g, uint32_t source) {
    gpucoll_span first = gpucoll_slice(g->frontier, 0, 1);
    TRY(gpucoll_bitset_fill(g->seen, 0, gpucoll_bitset_size(g->seen), GPUCOLL_FILL_RESET));
    TRY(gpucoll_copy(g->ctx, gpucoll_constant(GPUCOLL_U32, &source, 1), first));
    return gpucoll_bitset_set_batch(g->seen, first, GPUCOLL_NONE);
}

/* On a GPU these three are queued: no length leaves the device. */
static gpucoll_status queue_level(graph *g, gpucoll_span frontier, uint64_t *next_size) {
    uint64_t *candidates_length = g->lengths.data;
    gpucoll_span found = gpucoll_live(g->candidates, candidates_length);
    TRY(gpucoll_vecarray_expand(g->neighbours, frontier, g->candidates, GPUCOLL_NONE, GPUCOLL_NONE,
                                candidates_length));
    TRY(gpucoll_bitset_set_batch(g->seen, found, g->fresh));
    return gpucoll_select(g->ctx, found, g->fresh, g->frontier, next_size);
}

/* Advances `count` levels from a frontier of `size` vertices, and waits once, for their sizes. */
static gpucoll_status advance_by(graph *g, uint64_t size, uint64_t count, uint64_t *sizes) {
    gpucoll_span queued = gpucoll_slice(g->lengths, 1, count);
    uint64_t *next_size = queued.data;
    TRY(queue_level(g, gpucoll_slice(g->frontier, 0, size), next_size));
    for (uint64_t i = 1; i < count; i++) {
        TRY(queue_level(g, gpucoll_live(g->frontier, next_size + i - 1), next_size + i));
    }
    return gpucoll_copy(g->ctx, queued, gpucoll_array(GPUCOLL_U64, sizes, count));
}

gpucoll_status graph_advance(graph *g, uint64_t *size) {
    return advance_by(g, *size, 1, size);
}

gpucoll_status graph_search(graph *g, uint32_t source, uint64_t *level_sizes, uint64_t *levels) {
    *levels = 0;
    TRY(graph_start(g, source));
    for (uint64_t size = 1; size > 0;) {
        /* Levels past the last are wasted, so a batch is a small share of those behind it. */
        uint64_t sizes[BATCH] = {0}, count = *levels / 8 < BATCH ? 1 + *levels / 8 : BATCH;
        TRY(advance_by(g, size, count, sizes));
        for (uint64_t i = 0; i < count && size > 0; size = sizes[i++]) {
            level_sizes[(*levels)++] = size;
        }
    }
    return gpucoll_context_sync(g->ctx);
}
