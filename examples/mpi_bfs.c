/* Breadth-first search over MPI. Each rank holds a share of the edges and a bit for every vertex.
 * It expands the whole frontier along its own edges, and the ranks pool what they found. */
#include "bfs_job.h"
#include "common.h"
#include "components.h"
#include "graph.h"
#include "ranks.h"
#include "readers/edges.h"
#include "renumber.h"

#include <mpi.h>
#include <stdlib.h>

/* Rank 0 deals the edges out as it reads them, so no rank ever holds the whole file. */
static gpucoll_span deal_edges(gpucoll_context *ctx, const char *path) {
    enum { HAND = 1 << 14 };
    edge_reader reader = {.in = rank == 0 ? input_open(path) : NULL};
    uint64_t(*deck)[2] = allocate(rank == 0 ? (uint64_t)ranks * HAND : 0, sizeof *deck);
    uint64_t(*hand)[2] = allocate(HAND, sizeof *hand);
    list sources = {0}, targets = {0};
    for (int dealt = ranks * HAND; dealt == ranks * HAND;) {
        dealt = 0;
        while (rank == 0 && dealt < ranks * HAND &&
               edge_next(&reader, deck[dealt % ranks * HAND + dealt / ranks]))
            dealt++;
        MPI_Bcast(&dealt, 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Scatter(deck, 2 * HAND, MPI_UINT64_T, hand, 2 * HAND, MPI_UINT64_T, 0, MPI_COMM_WORLD);
        for (int i = 0; i * ranks + rank < dealt; i++) {
            list_push(&sources, hand[i][0]);
            list_push(&targets, hand[i][1]);
        }
    }
    if (rank == 0)
        input_finish(reader.in);
    free(deck);
    free(hand);
    return edges_upload(ctx, &sources, &targets);
}

/* Every rank's `mine`, U32 or U64, back to back in a new array. It passes through host memory, so
 * that any MPI will do. */
static gpucoll_span pool(gpucoll_context *ctx, gpucoll_span mine) {
    uint64_t *counts = allocate(ranks, sizeof *counts);
    MPI_Allgather(&mine.count, 1, MPI_UINT64_T, counts, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    rank_parts parts = parts_of(counts, "receive");

    MPI_Datatype type = mine.type == GPUCOLL_U32 ? MPI_UINT32_T : MPI_UINT64_T;
    void *memory = allocate(parts.total, gpucoll_type_size(mine.type));
    gpucoll_span host = gpucoll_array(mine.type, memory, parts.total);
    must(gpucoll_copy(ctx, mine, gpucoll_slice(host, parts.starts[rank], mine.count)));
    MPI_Allgatherv(MPI_IN_PLACE, 0, type, memory, parts.counts, parts.starts, type, MPI_COMM_WORLD);
    gpucoll_span all = new_copy(ctx, host);
    free(memory);
    free(counts);
    parts_free(parts);
    return all;
}

/* The ids on anyone's edges. Every rank inserts them in the same order, and so numbers them alike.
 */
static gpucoll_hashset *pool_ids(gpucoll_context *ctx, gpucoll_span edges) {
    gpucoll_hashset *mine = distinct_keys(ctx, edges);
    gpucoll_span all = pool(ctx, gpucoll_hashset_keys(mine));
    gpucoll_hashset_destroy(mine);
    gpucoll_hashset *ids = distinct_keys(ctx, all);
    gpucoll_array_destroy(all);
    return ids;
}

static void search(gpucoll_context *ctx, graph *g, bfs_job *job) {
    /* Several ranks may find a vertex. `pooled` lets it into the frontier once. */
    gpucoll_bitset *pooled;
    must(gpucoll_bitset_create(ctx, job->vertices, &pooled));
    must(graph_start(g, job->source_number));
    for (uint64_t size = 1; size > 0;) {
        job->level_sizes[job->levels++] = size;
        must(graph_advance(g, &size));
        gpucoll_span found = pool(ctx, gpucoll_slice(g->frontier, 0, size));
        gpucoll_span first = new_array(ctx, GPUCOLL_U8, found.count);
        must(gpucoll_bitset_set_batch(g->seen, found, GPUCOLL_NONE));
        must(gpucoll_bitset_set_batch(pooled, found, first));
        must(gpucoll_select(ctx, found, first, g->frontier, &size));
        gpucoll_array_destroy(found);
        gpucoll_array_destroy(first);
    }
    must(gpucoll_context_sync(ctx));
    gpucoll_bitset_destroy(pooled);
}

/* A rank's forest joins what its edges join, with one edge a vertex. The forests merge in pairs,
 * and the count is rank 0's. The vertices' ids were pooled, so MPI can count them. */
static uint64_t count_components(gpucoll_context *ctx, gpucoll_span edges, uint64_t vertices) {
    gpucoll_span forest = new_copy(ctx, all_vertices(vertices));
    gpucoll_span host = gpucoll_array(GPUCOLL_U32, allocate(vertices, sizeof(uint32_t)), vertices);
    components_join(ctx, forest, edges_sources(edges), edges_targets(edges));
    for (int step = 1; step < ranks && rank % step == 0; step *= 2) {
        if (rank & step) {
            must(gpucoll_copy(ctx, forest, host));
            MPI_Send(host.data, (int)vertices, MPI_UINT32_T, rank - step, 0, MPI_COMM_WORLD);
        } else if (rank + step < ranks) {
            MPI_Recv(host.data, (int)vertices, MPI_UINT32_T, rank + step, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
            components_join(ctx, forest, all_vertices(vertices), host);
        }
    }
    uint64_t count = components_count(ctx, forest);
    free(host.data);
    gpucoll_array_destroy(forest);
    return count;
}

int main(int argc, char **argv) {
    bfs_job job = bfs_parse_arguments(argc, argv);
    gpucoll_context *ctx = start_rank();
    lap(NULL);
    gpucoll_span sparse =
        job.path ? deal_edges(ctx, job.path) : edges_generate(ctx, job.scale, rank, ranks);
    lap_of_rank_0(job.path ? "read" : "generate");

    gpucoll_span edges = bfs_renumber(ctx, &job, sparse, pool_ids(ctx, sparse));
    MPI_Allreduce(MPI_IN_PLACE, &job.edges, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    lap_of_rank_0("renumber");

    graph g;
    must(graph_create(ctx, edges_sources(edges), edges_targets(edges), job.vertices, &g));
    lap_of_rank_0("group");
    search(ctx, &g, &job);
    lap_of_rank_0("search");
    graph_destroy(&g);

    if (job.count_components) {
        job.components = count_components(ctx, edges, job.vertices);
        lap_of_rank_0("components");
    }

    if (rank == 0)
        bfs_print(&job);
    free(job.level_sizes);
    gpucoll_array_destroy(edges);
    gpucoll_context_destroy(ctx);
    MPI_Finalize();
    return finish_output();
}
