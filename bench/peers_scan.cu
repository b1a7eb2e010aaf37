#include "peers.cuh"
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_scan.cuh>
#include <thrust/iterator/transform_iterator.h>

namespace {

constexpr int BLOCK = 256;

template <int WIDTH> __global__ void warp_sums(const u32 *in, u32 *out) {
    using warp_scan = cub::WarpScan<u32, WIDTH>;
    __shared__ typename warp_scan::TempStorage storage[BLOCK / WIDTH];
    const u64 i = u64(blockIdx.x) * BLOCK + threadIdx.x;
    u32 sum = in[i];
    warp_scan(storage[threadIdx.x / WIDTH]).InclusiveSum(sum, sum);
    out[i] = sum;
}

struct count_bits {
    __host__ __device__ u32 operator()(u32 word) const {
#ifdef __CUDA_ARCH__
        return __popc(word);
#else
        return __builtin_popcount(word);
#endif
    }
};

} // namespace

template <class T> void cub_inclusive_sum(const T *in, T *out, u64 n) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, int(n));
    });
}

template void cub_inclusive_sum(const u32 *, u32 *, u64);
template void cub_inclusive_sum(const u64 *, u64 *, u64);
template void cub_inclusive_sum(const float *, float *, u64);
template void cub_inclusive_sum(const double *, double *, u64);

void cub_sum_by_key(const u32 *keys, const u32 *in, u32 *out, u64 n) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys, in, out, int(n));
    });
}

void cub_warp_sums(const u32 *in, u32 width, u32 *out, u64 n) {
    const auto kernel = width == 4 ? warp_sums<4> : warp_sums<32>;
    // A check of the bounds would slow the peer, so the last elements get a block of their own.
    const u64 whole = n - n % BLOCK;
    if (whole) {
        kernel<<<whole / BLOCK, BLOCK>>>(in, out);
    }
    if (n > whole) {
        const buffer<u32> last(BLOCK);
        copy(last.data(), in + whole, n - whole);
        kernel<<<1, BLOCK>>>(last.data(), last.data());
        copy(out + whole, last.data(), n - whole);
    }
}

void cub_scan_words(const u32 *words, u32 *starts, u32 *out, u64 bits) {
    const u64 n = (bits + 31) / 32;
    with_scratch([&](void *scratch, size_t &bytes) {
        const auto counts = thrust::make_transform_iterator(words, count_bits());
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, starts, int(n));
    });
    per_thread(n, [=] __device__(u64 i) {
        u32 at = starts[i];
        for (u32 word = words[i]; word; word &= word - 1) {
            out[at++] = u32(i) * 32 + __ffs(word) - 1;
        }
    });
}
