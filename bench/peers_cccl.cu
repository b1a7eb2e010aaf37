// The peers that need a newer CCCL than the toolkit's, or are faster with one. The build gives this
// file that one's headers, under a namespace of their own, if its `cccl` option names them.
#include "peers.cuh"
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#ifdef CUB_WRAPPED_NAMESPACE
#include <cub/device/device_segmented_scan.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/execution>

using namespace CUB_WRAPPED_NAMESPACE;

template <class T>
std::function<void()> cccl_segmented_sum(const T *in, const u32 *offsets, u64 segments, T *out) {
    return [=] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceSegmentedScan::InclusiveSegmentedSum(scratch, bytes, in, out, offsets,
                                                                   offsets + 1, int64_t(segments));
        });
    };
}

std::function<void()> cccl_top(const float *keys, u64 n, u32 k, float *values, u32 *places) {
    return [=] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return cub::DeviceTopK::MaxPairs(
                scratch, bytes, keys, values, thrust::counting_iterator<u32>(0), places, int(n),
                int(k),
                cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                         cuda::execution::output_ordering::unsorted));
        });
    };
}
#else
template <class T> std::function<void()> cccl_segmented_sum(const T *, const u32 *, u64, T *) {
    return nullptr;
}

std::function<void()> cccl_top(const float *, u64, u32, float *, u32 *) {
    return nullptr;
}
#endif

template std::function<void()> cccl_segmented_sum(const u32 *, const u32 *, u64, u32 *);
template std::function<void()> cccl_segmented_sum(const u64 *, const u32 *, u64, u64 *);

namespace {

template <class T> struct alignas(2 * sizeof(T)) affine_map { T a, b; };

template <class T> struct load_map {
    const T *a, *b;
    __device__ affine_map<T> operator()(u32 i) const { return {a[i], b[i]}; }
};

template <class T> struct compose_maps {
    __device__ affine_map<T> operator()(affine_map<T> x, affine_map<T> y) const {
        return {x.a * y.a, x.b * y.a + y.b};
    }
};

template <class T> struct term_of {
    __device__ T operator()(affine_map<T> x) const { return x.b; }
};

} // namespace

template <class T> void cccl_scan_affine(const T *a, const T *b, T *out, u64 n) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveScan(
            scratch, bytes,
            thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), load_map<T>{a, b}),
            thrust::make_transform_output_iterator(out, term_of<T>{}), compose_maps<T>{}, int(n));
    });
}

template void cccl_scan_affine(const float *, const float *, float *, u64);
template void cccl_scan_affine(const double *, const double *, double *, u64);
