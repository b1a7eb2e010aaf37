#include "bfs_job.h"

#include "kronecker.h"
#include "renumber.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void help(void) {
    const char *name = program_invocation_short_name;
    printf("Usage: %s [--source ID] [--components] FILE\n"
           "       %s [--source ID] [--components] --kronecker SCALE\n"
           "Searches an undirected graph breadth first, and counts the vertices of each level.\n"
           "\n"
           "  FILE               an edge list, plain or gzipped: SNAP, KONECT, Matrix Market or\n"
           "                     CSV; - is standard input\n"
           "  --kronecker SCALE  a generated graph of 16 * 2^SCALE edges instead\n"
           "  --source ID        where to start; by default the smallest id on an edge\n"
           "  --components       also count the connected components\n"
           "  --help             show this text\n"
           "\n"
           "Ids are whole numbers from 0 to 2^64 - 1, and a line holds at most 1 MiB.\n"
           "In a bipartite graph, 10^19 is added to the ids of the second side.\n"
           "GPUCOLL_BACKEND=cpu or cuda chooses the back end.\n",
           name, name);
    exit(finish_output());
}

bfs_job bfs_parse_arguments(int argc, char **argv) {
    static const struct option options[] = {{"source", required_argument, NULL, 's'},
                                            {"kronecker", required_argument, NULL, 'k'},
                                            {"components", no_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bfs_job job = {0};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 's':
            job.source = option_number("--source", optarg, 0, UINT64_MAX);
            job.has_source = true;
            break;
        case 'k':
            job.scale = (unsigned)option_number("--kronecker", optarg, 1, KRONECKER_MAX_SCALE);
            break;
        case 'c': job.count_components = true; break;
        case 'h': help();
        default: usage_error(NULL);
        }
    }
    if (argc - optind != (job.scale ? 0 : 1))
        usage_error("give one FILE, or else --kronecker SCALE");
    job.path = argv[optind];
    return job;
}

gpucoll_span edges_sources(gpucoll_span edges) {
    return gpucoll_slice(edges, 0, edges.count / 2);
}

gpucoll_span edges_targets(gpucoll_span edges) {
    return gpucoll_slice(edges, edges.count / 2, edges.count / 2);
}

gpucoll_span edges_upload(gpucoll_context *ctx, list *sources, list *targets) {
    gpucoll_span edges = new_array(ctx, GPUCOLL_U64, 2 * sources->count);
    must(gpucoll_copy(ctx, list_span(sources), edges_sources(edges)));
    must(gpucoll_copy(ctx, list_span(targets), edges_targets(edges)));
    free(sources->items);
    free(targets->items);
    return edges;
}

gpucoll_span edges_generate(gpucoll_context *ctx, unsigned scale, int share, int shares) {
    uint64_t all = (uint64_t)KRONECKER_EDGES_PER_VERTEX << scale;
    uint64_t first = all * share / shares, count = all * (share + 1) / shares - first;
    uint32_t *ends = allocate(2 * count, sizeof *ends);
    kronecker_edges(scale, first, count, ends, ends + count);
    gpucoll_span edges = new_copy(ctx, gpucoll_array(GPUCOLL_U32, ends, 2 * count));
    free(ends);
    return edges;
}

gpucoll_span bfs_renumber(gpucoll_context *ctx, bfs_job *job, gpucoll_span sparse,
                          gpucoll_hashset *distinct) {
    gpucoll_span ids = gpucoll_hashset_keys(distinct), source = GPUCOLL_ARRAY(&job->source, 1);
    if (!job->has_source)
        must(gpucoll_reduce(ctx, ids, GPUCOLL_OP_MIN, source));
    must(gpucoll_hashset_find_batch(distinct, gpucoll_cast(source, ids.type),
                                    GPUCOLL_ARRAY(&job->source_number, 1)));
    if (job->source_number == UINT32_MAX || (ids.type == GPUCOLL_U32 && job->source > UINT32_MAX))
        errx(1, "the source %" PRIu64 " is on no edge", job->source);
    gpucoll_span edges = renumber(ctx, distinct, sparse);
    job->vertices = ids.count;
    job->edges = edges.count / 2;
    job->level_sizes = allocate(job->vertices, sizeof *job->level_sizes);
    gpucoll_array_destroy(sparse);
    gpucoll_hashset_destroy(distinct);
    return edges;
}

void bfs_print(const bfs_job *job) {
    uint64_t reached = 0;
    for (uint64_t level = 0; level < job->levels; level++)
        reached += job->level_sizes[level];
    printf("vertices: %" PRIu64 "\n", job->vertices);
    printf("edges: %" PRIu64 "\n", job->edges);
    printf("source: %" PRIu64 "\n", job->source);
    printf("reached: %" PRIu64 "\n", reached);
    printf("levels:");
    for (uint64_t level = 0; level < job->levels; level++)
        printf(" %" PRIu64, job->level_sizes[level]);
    printf("\n");
    if (job->count_components)
        printf("components: %" PRIu64 "\n", job->components);
}
