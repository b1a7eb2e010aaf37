/* Breadth-first search of an undirected graph: a vecarray of neighbours and a bitset. */
#ifndef EXAMPLES_GRAPH_H
#define EXAMPLES_GRAPH_H

#include <gpucoll/gpucoll.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graph {
    gpucoll_context *ctx;
    gpucoll_vecarray *neighbours;
    gpucoll_bitset *seen;
    gpucoll_span frontier;   /* U32, with room for every vertex */
    gpucoll_span candidates; /* U32: the frontier's neighbours, with room for every edge twice */
    gpucoll_span fresh;      /* U8: whether each candidate is seen for the first time */
    gpucoll_span lengths; /* U64: how much of `candidates` is in use, and then some levels' sizes */
} graph;

/* Edge i joins sources[i] and targets[i], which are U32 and below `vertices`. This allocates every
 * buffer that a search needs. Call graph_destroy after a failure too. */
gpucoll_status graph_create(gpucoll_context *ctx, gpucoll_span sources, gpucoll_span targets,
                            uint64_t vertices, graph *out);
void graph_destroy(graph *g);

/* Writes how many vertices lie at each distance from `source` to `level_sizes`, a host array with
 * room for one level a vertex, and the number of levels to `*levels`. Afterwards `seen` holds the
 * vertices reached. */
gpucoll_status graph_search(graph *g, uint32_t source, uint64_t *level_sizes, uint64_t *levels);

/* The steps of a search, for callers that bring their own loop. Start forgets the last search and
 * makes `source` the frontier. Advance replaces the first `*size` vertices of `frontier` with their
 * unseen neighbours, and waits for their number. */
gpucoll_status graph_start(graph *g, uint32_t source);
gpucoll_status graph_advance(graph *g, uint64_t *size);

#ifdef __cplusplus
}
#endif
#endif
