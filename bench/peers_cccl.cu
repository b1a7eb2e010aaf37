// The peers that need a newer CCCL than the toolkit's. The build gives this file that one's
// headers, under a namespace of their own, if its `cccl` option names them.
#include "peers.cuh"

#ifdef CUB_WRAPPED_NAMESPACE
#include <cub/device/device_segmented_scan.cuh>

template <class T>
std::function<void()> cccl_segmented_sum(const T *in, const u32 *offsets, u64 segments, T *out) {
    return [=] {
        with_scratch([&](void *scratch, size_t &bytes) {
            return CUB_WRAPPED_NAMESPACE::cub::DeviceSegmentedScan::InclusiveSegmentedSum(
                scratch, bytes, in, out, offsets, offsets + 1, int64_t(segments));
        });
    };
}
#else
template <class T> std::function<void()> cccl_segmented_sum(const T *, const u32 *, u64, T *) {
    return nullptr;
}
#endif

template std::function<void()> cccl_segmented_sum(const u32 *, const u32 *, u64, u32 *);
template std::function<void()> cccl_segmented_sum(const u64 *, const u32 *, u64, u64 *);
