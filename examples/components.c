/* A search from every unseen vertex would take a step for each component and each level. Hooking
 * all trees at once halves their number every two rounds, whatever the graph's shape. */
#include "components.h"

#include "common.h"

gpucoll_span all_vertices(uint64_t vertices) {
    return gpucoll_counting(GPUCOLL_U32, NULL, NULL, vertices);
}

/* Leaves in `flags` where `a` and `b` differ, and returns how often. */
static uint64_t differences(gpucoll_context *ctx, gpucoll_span a, gpucoll_span b,
                            gpucoll_span flags) {
    uint64_t count = 0;
    must(gpucoll_zip(ctx, a, GPUCOLL_OP_NE, b, flags));
    must(gpucoll_reduce(ctx, flags, GPUCOLL_OP_ADD, gpucoll_array(GPUCOLL_U64, &count, 1)));
    return count;
}

/* Points every vertex at its root. Each step halves the depth of the trees. */
static void flatten(gpucoll_context *ctx, gpucoll_span forest) {
    gpucoll_span above = new_array(ctx, GPUCOLL_U32, forest.count);
    gpucoll_span flags = new_array(ctx, GPUCOLL_U8, forest.count);
    do {
        must(gpucoll_gather(ctx, forest, forest, GPUCOLL_BOUNDS_REPORT, above));
        must(gpucoll_gather(ctx, above, above, GPUCOLL_BOUNDS_REPORT, forest));
    } while (differences(ctx, forest, above, flags) > 0);
    gpucoll_array_destroy(above);
    gpucoll_array_destroy(flags);
}

void components_join(gpucoll_context *ctx, gpucoll_span forest, gpucoll_span sources,
                     gpucoll_span targets) {
    uint64_t n = sources.count;
    gpucoll_span ends = new_array(ctx, GPUCOLL_U32, 2 * n);
    gpucoll_span roots = new_array(ctx, GPUCOLL_U32, 2 * n), flags = new_array(ctx, GPUCOLL_U8, n);
    while (n > 0) {
        /* Only the edges between two trees go on, as edges between their roots. */
        gpucoll_span a = gpucoll_slice(roots, 0, n), b = gpucoll_slice(roots, n, n);
        gpucoll_span between = gpucoll_slice(flags, 0, n);
        must(gpucoll_gather(ctx, forest, sources, GPUCOLL_BOUNDS_REPORT, a));
        must(gpucoll_gather(ctx, forest, targets, GPUCOLL_BOUNDS_REPORT, b));
        n = differences(ctx, a, b, between);
        sources = gpucoll_slice(ends, 0, n);
        targets = gpucoll_slice(ends, n, n);
        must(gpucoll_select(ctx, a, between, sources, NULL));
        must(gpucoll_select(ctx, b, between, targets, NULL));

        /* Each root hooks onto its smallest neighbour, if that is smaller than itself. */
        must(gpucoll_scatter_reduce(ctx, sources, targets, GPUCOLL_OP_MIN, forest));
        must(gpucoll_scatter_reduce(ctx, targets, sources, GPUCOLL_OP_MIN, forest));
        flatten(ctx, forest);
    }
    must(gpucoll_context_sync(ctx));
    gpucoll_array_destroy(ends);
    gpucoll_array_destroy(roots);
    gpucoll_array_destroy(flags);
}

uint64_t components_count(gpucoll_context *ctx, gpucoll_span forest) {
    gpucoll_span flags = new_array(ctx, GPUCOLL_U8, forest.count);
    uint64_t below_a_root = differences(ctx, forest, all_vertices(forest.count), flags);
    gpucoll_array_destroy(flags);
    return forest.count - below_a_root;
}
