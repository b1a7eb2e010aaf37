// The row for the bfs example's search, on a Kronecker graph.
#include "peers.cuh"
#include "rows.cuh"
#include <algorithm>
#include <graph.h>
#include <kronecker.h>

namespace {

// The search that users write by hand: a warp for each vertex of the frontier.
struct warp_search {
    const sorted_pairs &adjacency;
    buffer<u32> seen, frontiers, count;

    warp_search(const sorted_pairs &edges, u64 vertices)
        : adjacency(edges), seen(vertices / 32), frontiers(2 * vertices), count(1) {}
};

std::vector<u64> level_sizes(const warp_search &search, u32 source) {
    const u32 *starts = search.adjacency.starts.data();
    const u32 *neighbours = search.adjacency.values.data();
    u32 *seen = search.seen.data(), *count = search.count.data();
    u32 *frontier = search.frontiers.data(), *next = frontier + search.frontiers.size() / 2;
    search.seen.zero();
    per_thread(1, [=] __device__(u64) {
        *frontier = source;
        seen[source / 32] = 1U << source % 32;
    });
    std::vector<u64> sizes;
    for (u64 size = 1; size; size = search.count.at(0)) {
        sizes.push_back(size);
        search.count.zero();
        per_thread(size * 32, [=] __device__(u64 thread) {
            const u32 vertex = frontier[thread / 32];
            for (u32 edge = starts[vertex] + thread % 32; edge < starts[vertex + 1]; edge += 32) {
                const u32 other = neighbours[edge];
                const u32 mask = 1U << other % 32;
                if (!(seen[other / 32] & mask) && !(atomicOr(seen + other / 32, mask) & mask)) {
                    next[atomicAdd(count, 1)] = other;
                }
            }
        });
        std::swap(frontier, next);
    }
    return sizes;
}

bench_row search(harness &bench, const layout &at) {
    const u64 vertices = at.count, edges = vertices * KRONECKER_EDGES_PER_VERTEX;
    const int scale = floor_log2(vertices);
    // Sources, targets and sources again: two overlapping windows hold each edge in both
    // directions.
    const buffer<u32> ends(3 * edges);
    u32 *sources = ends.data(), *targets = sources + edges;
    const std::unique_ptr<u32[]> on_host(new u32[2 * edges]);
    kronecker_edges(scale, 0, edges, on_host.get(), on_host.get() + edges);
    copy(sources, on_host.get(), 2 * edges);
    copy(targets + edges, sources, edges);
    const u32 source = ends.at(12345);

    graph built = {};
    const std::unique_ptr<graph, void (*)(graph *)> owner(&built, graph_destroy);
    must(graph_create(bench.ctx, gpucoll_array(GPUCOLL_U32, sources, edges),
                      gpucoll_array(GPUCOLL_U32, targets, edges), vertices, &built));
    const sorted_pairs adjacency(sources, targets, scale, 2 * edges);
    const warp_search by_hand(adjacency, vertices);

    std::vector<u64> sizes(vertices), expected;
    u64 levels = 0;
    const auto correct = [&] {
        return equal("the number of levels", levels, expected.size()) &&
               std::equal(expected.begin(), expected.end(), sizes.begin()) &&
               same(elements<u32>(gpucoll_bitset_bytes(built.seen)), by_hand.seen.data(),
                    vertices / 32);
    };
    return bench.measure({8.0 * edges,
                          "warp/vertex",
                          {[&] { must(graph_search(&built, source, sizes.data(), &levels)); }},
                          {[&] { expected = level_sizes(by_hand, source); }},
                          correct});
}

} // namespace

void search_rows(harness &bench) {
    bench.row("bfs of a Kronecker graph", 22, 4, search);
}
