/* The command line, the input and the report that bfs and mpi_bfs share. */
#ifndef EXAMPLES_BFS_JOB_H
#define EXAMPLES_BFS_JOB_H

#include "common.h"

#include <stdbool.h>

typedef struct bfs_job {
    const char *path; /* NULL for a Kronecker graph */
    unsigned scale;
    bool has_source, count_components;
    uint64_t source; /* an id as the input spells it */

    /* The results. */
    uint32_t source_number;
    uint64_t vertices, edges, levels, components;
    uint64_t *level_sizes;
} bfs_job;

/* Ends the program after --help, or if the arguments are wrong. */
bfs_job bfs_parse_arguments(int argc, char **argv);

/* Edges travel as one new array in the context's memory: all sources, then all targets. Upload
 * frees the lists. */
gpucoll_span edges_upload(gpucoll_context *ctx, list *sources, list *targets);
gpucoll_span edges_sources(gpucoll_span edges);
gpucoll_span edges_targets(gpucoll_span edges);
/* Share number `share` of `shares` of the Kronecker graph. */
gpucoll_span edges_generate(gpucoll_context *ctx, unsigned scale, int share, int shares);

/* Returns `sparse` with each id replaced by its number in `distinct`, so that memory follows the
 * edges and not the largest id, and destroys both. Fills in the job's source and sizes, and
 * allocates its `level_sizes`. */
gpucoll_span bfs_renumber(gpucoll_context *ctx, bfs_job *job, gpucoll_span sparse,
                          gpucoll_hashset *distinct);
void bfs_print(const bfs_job *job);

#endif
