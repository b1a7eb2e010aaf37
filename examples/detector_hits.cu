/* Files detector hits under their modules, from a kernel of its own: push, overflow, grow, retry.
 */
#include <gpucoll/device.cuh>

#include <cinttypes>
#include <cstdio>
#include <err.h>
#include <getopt.h>
#include <vector>

extern "C" {
#include "common.h"
#include "readers/hits.h"
#include "renumber.h"
}

static const char help[] =
    "Usage: detector_hits [--capacity N] FILE\n"
    "Pushes each hit into a fixed vector of its module, on a CUDA GPU. If a module overflows, all\n"
    "grow and the refused hits are pushed again. It prints:\n"
    "\n"
    "  hits     how many the modules hold in the end\n"
    "  modules  how many have a hit\n"
    "  refused  the hits that did not fit at first\n"
    "  fullest  the most hits in one module\n"
    "  widest   the largest distance between two hits of one module\n"
    "\n"
    "  --capacity N  the hits that a module holds at first (default: 4)\n"
    "\n"
    "FILE, plain or gzipped, is a table of hits from the TrackML challenge, or any with the "
    "columns\n"
    "x, y, z, volume_id, layer_id and module_id; - is standard input.\n";

enum { BLOCK = 256 };

/* `waiting` starts as all ones, and keeps the hits that were refused. */
static __global__ void push_hits(gpucoll_fixedvec_view modules, gpucoll_bitset_view waiting,
                                 const uint32_t *module_of, const hit_position *hits) {
    const uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    /* False past the last hit too. */
    if (!gpucoll_bitset_view_test(waiting, i))
        return;
    if (gpucoll::fixedvec_ref<hit_position>(modules, module_of[i]).push_back(hits[i]) >= 0)
        gpucoll_bitset_view_reset(waiting, i);
}

/* A thread for each hit, which looks at the others in its module. */
static __global__ void find_farthest(gpucoll_fixedvec_view modules, const uint32_t *module_of,
                                     const hit_position *hits, uint64_t count, float *farthest) {
    const uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    const hit_position a = hits[i];
    float most = 0;
    for (const hit_position &b : gpucoll::fixedvec_ref<const hit_position>(modules, module_of[i]))
        most = fmaxf(most, norm3df(a.x - b.x, a.y - b.y, a.z - b.z));
    farthest[i] = most;
}

/* Kernels run on the default stream, as the context's calls do, so all happens in order. */
template <class Kernel, class... Arguments>
static void launch(Kernel kernel, uint64_t threads, Arguments... arguments) {
    kernel<<<(unsigned)((threads + BLOCK - 1) / BLOCK), BLOCK>>>(arguments...);
    if (const cudaError_t error = cudaGetLastError())
        errx(1, "cannot run a kernel: %s", cudaGetErrorString(error));
}

static void file_hits(gpucoll_context *ctx, gpucoll_span keys, gpucoll_span hits,
                      uint64_t capacity) {
    gpucoll_hashset *distinct = distinct_keys(ctx, keys);
    const gpucoll_span numbers = renumber(ctx, distinct, keys);
    const gpucoll_span farthest = new_array(ctx, GPUCOLL_F32, hits.count);
    const auto *module_of = static_cast<const uint32_t *>(numbers.data);
    const auto *positions = static_cast<const hit_position *>(hits.data);
    gpucoll_fixedvec *modules;
    gpucoll_bitset *waiting;
    must(gpucoll_fixedvec_create(ctx, hits.type, gpucoll_hashset_keys(distinct).count, capacity,
                                 &modules));
    must(gpucoll_bitset_create(ctx, hits.count, &waiting));
    must(gpucoll_bitset_fill(waiting, 0, hits.count, GPUCOLL_FILL_SET));

    gpucoll_usage usage;
    uint64_t refused = 0;
    for (;;) {
        /* A resize ends a view, so each round takes a new one. */
        launch(push_hits, hits.count, gpucoll_fixedvec_get_view(modules),
               gpucoll_bitset_get_view(waiting), module_of, positions);
        must(gpucoll_fixedvec_usage(modules, &usage));
        if (usage.refused == 0)
            break;
        refused += usage.refused;
        must(gpucoll_fixedvec_resize(modules, usage.vectors, usage.demand));
    }

    float widest;
    launch(find_farthest, hits.count, gpucoll_fixedvec_get_view(modules), module_of, positions,
           hits.count, static_cast<float *>(farthest.data));
    must(gpucoll_reduce(ctx, farthest, GPUCOLL_OP_MAX, gpucoll_array(GPUCOLL_F32, &widest, 1)));
    printf("hits: %" PRIu64 "\nmodules: %" PRIu64 "\nrefused: %" PRIu64 "\nfullest: %" PRIu64
           "\nwidest: %.1f\n",
           usage.used, usage.vectors, refused, usage.demand, widest);

    gpucoll_bitset_destroy(waiting);
    gpucoll_fixedvec_destroy(modules);
    gpucoll_hashset_destroy(distinct);
    gpucoll_array_destroy(numbers);
    gpucoll_array_destroy(farthest);
}

int main(int argc, char **argv) {
    static const option options[] = {
        {"capacity", required_argument, nullptr, 'c'}, {"help", no_argument, nullptr, 'h'}, {}};
    uint64_t capacity = 4;
    for (int name; (name = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
        if (name == 'h') {
            fputs(help, stdout);
            return finish_output();
        }
        if (name != 'c')
            usage_error(nullptr);
        capacity = option_number("--capacity", optarg, 0, UINT32_MAX);
    }
    if (optind + 1 != argc)
        usage_error("give one FILE");

    std::vector<uint64_t> modules;
    std::vector<hit_position> positions;
    hit_reader reader = {};
    reader.in = input_open(argv[optind]);
    hit_position position;
    for (uint64_t module; hit_next(&reader, &module, &position);) {
        modules.push_back(module);
        positions.push_back(position);
    }
    input_finish(reader.in);

    gpucoll_context *ctx;
    must(gpucoll_context_create(GPUCOLL_BACKEND_CUDA, 0, &ctx));
    fprintf(stderr, "back end: %s\n", gpucoll_context_name(ctx));
    const gpucoll_span keys =
        new_copy(ctx, gpucoll_array(GPUCOLL_U64, modules.data(), reader.hits));
    const gpucoll_span hits = new_copy(
        ctx, gpucoll_array(GPUCOLL_RECORD(sizeof position), positions.data(), reader.hits));
    file_hits(ctx, keys, hits, capacity);
    gpucoll_array_destroy(keys);
    gpucoll_array_destroy(hits);
    gpucoll_context_destroy(ctx);
    return finish_output();
}
