/* Breadth-first search of an edge list. The search itself is in graph.c. */
#include "bfs_job.h"
#include "common.h"
#include "components.h"
#include "graph.h"
#include "readers/edges.h"
#include "renumber.h"

#include <stdlib.h>

static gpucoll_span read_edges(gpucoll_context *ctx, const char *path) {
    edge_reader reader = {.in = input_open(path)};
    list sources = {0}, targets = {0};
    for (uint64_t ends[2]; edge_next(&reader, ends);) {
        list_push(&sources, ends[0]);
        list_push(&targets, ends[1]);
    }
    input_finish(reader.in);
    return edges_upload(ctx, &sources, &targets);
}

int main(int argc, char **argv) {
    bfs_job job = bfs_parse_arguments(argc, argv);
    gpucoll_context *ctx = open_context(0);
    lap(NULL);
    gpucoll_span sparse =
        job.path ? read_edges(ctx, job.path) : edges_generate(ctx, job.scale, 0, 1);
    lap(job.path ? "read" : "generate");

    gpucoll_span edges = bfs_renumber(ctx, &job, sparse, distinct_keys(ctx, sparse));
    lap("renumber");

    graph g;
    must(graph_create(ctx, edges_sources(edges), edges_targets(edges), job.vertices, &g));
    lap("group");
    must(graph_search(&g, job.source_number, job.level_sizes, &job.levels));
    lap("search");
    graph_destroy(&g);

    if (job.count_components) {
        gpucoll_span forest = new_copy(ctx, all_vertices(job.vertices));
        components_join(ctx, forest, edges_sources(edges), edges_targets(edges));
        job.components = components_count(ctx, forest);
        gpucoll_array_destroy(forest);
        lap("components");
    }

    bfs_print(&job);
    free(job.level_sizes);
    gpucoll_array_destroy(edges);
    gpucoll_context_destroy(ctx);
    return finish_output();
}
