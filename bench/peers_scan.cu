#include "peers.cuh"
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_scan.cuh>
#include <thrust/iterator/transform_iterator.h>

namespace {

constexpr int BLOCK = 256;

// A thread scans a quad, and WIDTH / 4 threads a group.
template <int WIDTH> __global__ void warp_sums(const uint4 *in, uint4 *out) {
    const u64 i = u64(blockIdx.x) * BLOCK + threadIdx.x;
    uint4 x = in[i];
    x.w += x.z += x.y += x.x;
    u32 before = 0;
    if constexpr (WIDTH > 4) {
        using warp_scan = cub::WarpScan<u32, WIDTH / 4>;
        __shared__ typename warp_scan::TempStorage storage[BLOCK * 4 / WIDTH];
        warp_scan(storage[threadIdx.x * 4 / WIDTH]).ExclusiveSum(x.w, before);
    }
    out[i] = {before + x.x, before + x.y, before + x.z, before + x.w};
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

template <class T> void cub_sum_by_key(const u32 *keys, const T *in, T *out, u64 n) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys, in, out, int(n));
    });
}

template void cub_sum_by_key(const u32 *, const u32 *, u32 *, u64);
template void cub_sum_by_key(const u32 *, const u64 *, u64 *, u64);

void cub_warp_sums(const u32 *in, u32 width, u32 *out, u64 n) {
    const auto kernel = width == 4 ? warp_sums<4> : warp_sums<32>;
    constexpr u64 TILE = 4 * BLOCK;
    if (n % TILE == 0 && reinterpret_cast<uintptr_t>(in) % 16 == 0) {
        kernel<<<n / TILE, BLOCK>>>(reinterpret_cast<const uint4 *>(in),
                                    reinterpret_cast<uint4 *>(out));
        return;
    }
    // Such a row only checks against the peer, and does not time it.
    const buffer<u32> padded((n / TILE + 1) * TILE);
    copy(padded.data(), in, n);
    cub_warp_sums(padded.data(), width, padded.data(), padded.size());
    copy(out, padded.data(), n);
}

void cub_exclusive_sum(const u32 *in, u64 *out, u64 n) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveScan(scratch, bytes, in, out, cuda::std::plus<u64>(),
                                              u64(0), int(n));
    });
}

void cub_word_starts(const u32 *words, u32 *starts, u64 bits) {
    with_scratch([&](void *scratch, size_t &bytes) {
        const auto counts = thrust::make_transform_iterator(words, count_bits());
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, starts, int((bits + 31) / 32));
    });
}

void cub_scan_words(const u32 *words, u32 *starts, u32 *out, u64 bits) {
    const u64 n = (bits + 31) / 32;
    cub_word_starts(words, starts, bits);
    per_thread(n, [=] __device__(u64 i) {
        u32 at = starts[i];
        for (u32 word = words[i]; word; word &= word - 1) {
            out[at++] = u32(i) * 32 + __ffs(word) - 1;
        }
    });
}
