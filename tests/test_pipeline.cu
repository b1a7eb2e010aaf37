// The scan's pipeline on a state of 16 bytes whose operator does not commute: affine maps.
#include "scan/pipeline.cuh"
#include "views/kernel.cuh"

namespace {

using namespace gc;

struct alignas(16) affine {
    uint64_t a, b; // x becomes a * x + b
};

__host__ __device__ affine then(affine first, affine second) {
    return {first.a * second.a, first.b * second.a + second.b};
}

constexpr unsigned WARP_TILE = tuning::scan_warp_quads, PER_LANE = WARP_TILE / 32, FEW_WORKERS = 3;

// The input is whole tiles, and a map whose `b` is 0 starts a segment.
template <unsigned Traders> struct compose_maps {
    using state = affine;
    static constexpr bool SEGMENTED = true;
    static constexpr crew CREW = {FEW_WORKERS, Traders};

    const affine *in;
    affine *out;

    GC_DEVICE affine neutral() const { return {1, 0}; }
    GC_DEVICE affine seed() const { return {3, 5}; }
    GC_DEVICE void foresee(uint64_t) const {}
    template <class Body> GC_DEVICE void with_operator(Body body) const { body(then); }

    static GC_DEVICE uint64_t first(uint64_t place) {
        return place * WARP_TILE + lane() * PER_LANE;
    }

    GC_DEVICE void request(uint4 *stage, uint64_t place) const {
        for (unsigned k = 0; k < PER_LANE; k++) {
            __pipeline_memcpy_async(stage + lane() * PER_LANE + k, in + first(place) + k,
                                    sizeof *in);
        }
    }

    GC_DEVICE uint32_t heads(uint64_t place) const {
        uint32_t mask = 0;
        for (unsigned k = 0; k < PER_LANE; k++) {
            mask |= (in[first(place) + k].b == 0) << k;
        }
        return mask;
    }

    GC_DEVICE affine fold(const uint4 *stage, uint32_t heads, affine value, affine *results) const {
        for (unsigned k = 0; k < PER_LANE; k++) {
            value = then(heads >> k & 1 ? seed() : value,
                         reinterpret_cast<const affine *>(stage)[lane() * PER_LANE + k]);
            if (results) {
                results[k] = value;
            }
        }
        return value;
    }

    GC_DEVICE lane_sums<affine> sum(const uint4 *stage, uint64_t, uint32_t heads) const {
        return lane_sums<affine>::of(then, fold(stage, heads, neutral(), nullptr),
                                     gc::ballot(heads));
    }

    GC_DEVICE void finish(const uint4 *stage, uint64_t place, uint32_t heads,
                          lane_sums<affine> sums, affine carry) const {
        fold(stage, heads, sums.before(then, carry), out + first(place));
    }
};

template <class Work>
__global__ void compose_kernel(Work work, exchange_memory memory, uint64_t warp_tiles) {
    scan_pipeline<Work>::run(work, memory, warp_tiles);
}

template <class Work> void check_order() {
    const uint64_t tiles = small_sizes ? 300 : 3000, n = tiles * FEW_WORKERS * WARP_TILE;
    const buffer<uint64_t> words(exchange_memory::words_for<affine>(tiles));
    uint32_t epoch = 0;
    for (unsigned blocks : {1, 7, 300}) {
        std::vector<affine> maps(n);
        uint64_t noise = blocks;
        for (affine &map : maps) {
            noise = noise * 6364136223846793005U + 1;
            map = {noise | 1, (noise >> 20) % 150001};
        }
        const buffer<affine> in(maps), out(n);
        compose_kernel<Work>
            <<<blocks, Work::CREW.threads(), STAGES * FEW_WORKERS * WARP_TILE * sizeof(affine)>>>(
                {in.data(), out.data()}, {words.data(), ++epoch}, tiles * FEW_WORKERS);
        const std::vector<affine> got = out.to_host();
        affine want = {3, 5};
        uint64_t wrong = 0;
        for (uint64_t i = 0; i < n; i++) {
            want = then(maps[i].b ? want : affine{3, 5}, maps[i]);
            wrong += got[i].a != want.a || got[i].b != want.b;
        }
        EXPECT_EQ(wrong, 0);
    }
}

} // namespace

START_TEST(affine_maps_compose_in_order) {
    check_order<compose_maps<1>>();
    check_order<compose_maps<2>>();
}
END_TEST

SUITE(1 << ON_DEVICE, affine_maps_compose_in_order)
