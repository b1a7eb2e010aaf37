#include "peers.cuh"
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace {

struct is_set {
    const u32 *words;
    __device__ bool operator()(u32 bit) const { return words[bit / 32] >> bit % 32 & 1; }
};

} // namespace

void cub_select(const u32 *in, const u8 *flags, u32 *out, u32 *count, u64 n) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::Flagged(scratch, bytes, in, flags, out, count, int(n));
    });
}

void cub_select_bits(const u32 *words, u32 *out, u32 *count, u64 bits) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<u32>(0), out, count,
                                     int(bits), is_set{words});
    });
}
