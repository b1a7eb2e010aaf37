#include "graph.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        gpucoll_status status_ = (call);                                                           \
        if (status_ != GPUCOLL_OK)                                                                 \
            return status_;                                                                        \
    } while (0)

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
    TRY(gpucoll_array_create(ctx, GPUCOLL_U64, 2, &out->lengths));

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

gpucoll_status graph_advance(graph *g, uint64_t *size) {
    uint64_t *frontier_length = g->lengths.data, *candidates_length = frontier_length + 1;
    gpucoll_span found = gpucoll_live(g->candidates, candidates_length);

    /* On a GPU these three are queued: the number of candidates never leaves the device. */
    TRY(gpucoll_vecarray_expand(g->neighbours, gpucoll_slice(g->frontier, 0, *size), g->candidates,
                                GPUCOLL_NONE, GPUCOLL_NONE, candidates_length));
    TRY(gpucoll_bitset_set_batch(g->seen, found, g->fresh));
    TRY(gpucoll_select(g->ctx, found, g->fresh, g->frontier, frontier_length));

    return gpucoll_copy(g->ctx, gpucoll_slice(g->lengths, 0, 1),
                        gpucoll_array(GPUCOLL_U64, size, 1));
}

gpucoll_status graph_search(graph *g, uint32_t source, uint64_t *level_sizes, uint64_t *levels) {
    *levels = 0;
    TRY(graph_start(g, source));
    for (uint64_t size = 1; size > 0;) {
        level_sizes[(*levels)++] = size;
        TRY(graph_advance(g, &size));
    }
    return gpucoll_context_sync(g->ctx);
}
