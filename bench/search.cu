// Rows for the bfs example's search, on a wide graph and on a deep one.
#include "peers.cuh"
#include "rows.cuh"
#include <algorithm>
#include <graph.h>
#include <kronecker.h>

namespace {

// A search that shares out edges: it scans the frontier's degrees, and then each block takes a tile
// of the edges, and finds their vertices.
struct edge_search {
    const sorted_pairs &adjacency;
    buffer<u32> seen, frontiers, ends, count;

    edge_search(const sorted_pairs &edges, u64 vertices)
        : adjacency(edges), seen(vertices / 32), frontiers(2 * vertices), ends(vertices), count(1) {
    }
};

__global__ void visit_edges(const u32 *starts, const u32 *neighbours, const u32 *frontier,
                            const u32 *ends, u32 size, u32 *seen, u32 *next, u32 *count) {
    constexpr u32 TILE = 2048;
    const u32 edges = ends[size - 1];
    for (u32 first = blockIdx.x * TILE; first < edges; first += gridDim.x * TILE) {
        const u32 stop = min(first + TILE, edges);
        const u32 low = count_below(ends, size, first + 1), high = count_below(ends, size, stop);
#pragma unroll 4
        for (u32 edge = first + threadIdx.x; edge < stop; edge += blockDim.x) {
            const u32 owner = low + count_below(ends + low, high - low, edge + 1);
            const u32 other = neighbours[starts[frontier[owner] + 1] - (ends[owner] - edge)];
            const u32 mask = 1U << other % 32;
            if (!(seen[other / 32] & mask) && !(atomicOr(seen + other / 32, mask) & mask)) {
                next[atomicAdd(count, 1)] = other;
            }
        }
    }
}

std::vector<u64> level_sizes(const edge_search &search, u32 source) {
    const u32 *starts = search.adjacency.starts.data();
    u32 *seen = search.seen.data(), *ends = search.ends.data();
    u32 *frontier = search.frontiers.data(), *next = frontier + search.frontiers.size() / 2;
    int multiprocessors = 0;
    must(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    search.seen.zero();
    per_thread(1, [=] __device__(u64) {
        *frontier = source;
        seen[source / 32] = 1U << source % 32;
    });
    std::vector<u64> sizes;
    for (u64 size = 1; size; size = search.count.at(0)) {
        sizes.push_back(size);
        search.count.zero();
        fill(ends, size,
             [=] __device__(u64 i) { return starts[frontier[i] + 1] - starts[frontier[i]]; });
        cub_inclusive_sum(ends, ends, size);
        visit_edges<<<8 * multiprocessors, 256>>>(starts, search.adjacency.values.data(), frontier,
                                                  ends, u32(size), seen, next, search.count.data());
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
    const edge_search by_hand(adjacency, vertices);

    std::vector<u64> sizes(vertices), expected;
    u64 levels = 0;
    const auto correct = [&] {
        return equal("the number of levels", levels, expected.size()) &&
               std::equal(expected.begin(), expected.end(), sizes.begin()) &&
               same(elements<u32>(gpucoll_bitset_bytes(built.seen)), by_hand.seen.data(),
                    vertices / 32);
    };
    return bench.measure({8.0 * edges,
                          "CUB",
                          {[&] { must(graph_search(&built, source, sizes.data(), &levels)); }},
                          {[&] { expected = level_sizes(by_hand, source); }},
                          correct});
}

// The graph is paths of LEVELS vertices, of which the search walks one.
bench_row search_path(harness &bench, const layout &at) {
    constexpr u64 LEVELS = 4096;
    const u64 vertices = at.count;
    const buffer<u32> sources(vertices), targets(vertices);
    fill(sources.data(), vertices, [] __device__(u64 i) { return u32(i); });
    fill(targets.data(), vertices,
         [] __device__(u64 i) { return u32(i + ((i + 1) % LEVELS != 0)); });
    graph built = {};
    const std::unique_ptr<graph, void (*)(graph *)> owner(&built, graph_destroy);
    must(graph_create(bench.ctx, sources.span(), targets.span(), vertices, &built));
    std::vector<u64> sizes(vertices);
    u64 levels = 0;
    bench_row result = {};
    result.us =
        median_us({[&] { must(graph_search(&built, 0, sizes.data(), &levels)); }}, 3) / LEVELS;
    if (levels != LEVELS || std::count(sizes.begin(), sizes.end(), 1) != LEVELS) {
        throw std::runtime_error("wrong result");
    }
    result.bytes = 8;
    result.peer = "27 us";
    result.peer_us = 27;
    return result;
}

} // namespace

void search_rows(harness &bench) {
    bench.row("bfs of a Kronecker graph", 22, 1, search);
    bench.row("bfs of a path, one level", 18, 1, search_path);
}
