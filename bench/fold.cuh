// A fused reduction by CUB: the peer of a loop body with a total.
#pragma once

#include "peers.cuh"
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

template <class T, class Op, class F> void fold_each(u64 n, F f, Op op, T first, T *out) {
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<u32>(0),
                                                  out, int(n), op, f, first);
    });
}
