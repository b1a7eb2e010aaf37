// Collectives of a whole block. Each takes room in shared memory for a value from each warp, and
// the block passes a barrier before that is used again. CUB's BlockScan makes a sort 1% slower, and
// its header adds 5 s to the build of each file.
#pragma once

#include "warp.cuh"

namespace gc {

template <class T> struct prefix_sum {
    T before;
    T total;
};

// Over one value from each warp, which at least its last lane has.
template <class T, unsigned Warps> GC_DEVICE prefix_sum<T> sum_warps(T (&room)[Warps], T value) {
    if (lane() == 31) {
        room[warp()] = value;
    }
    __syncthreads();
    const T theirs = lane() < Warps ? room[lane()] : 0;
    return {warp_sum(lane() < warp() ? theirs : 0), warp_sum(theirs)};
}

// Over one value from each thread.
template <class T, unsigned Warps> GC_DEVICE prefix_sum<T> block_scan(T (&room)[Warps], T value) {
    const T through = warp_prefix_sum(value);
    const prefix_sum<T> warps = sum_warps(room, through);
    return {warps.before + through - value, warps.total};
}

// As sum_warps, in order and by any operator. The first warp has T{} before it.
template <class T, unsigned Warps, class Op>
GC_DEVICE prefix_sum<T> scan_warps(T (&room)[Warps], T value, Op op) {
    if (lane() == 31) {
        room[warp()] = value;
    }
    __syncthreads();
    const T through = warp_scan<Warps>(op, room[lane() % Warps]);
    return {warp() ? from_lane(through, warp() - 1) : T{}, from_lane(through, Warps - 1)};
}

// In the order of the threads, for all of them.
template <class T, unsigned Warps, class Op>
GC_DEVICE T block_reduce(T (&room)[Warps], T value, Op op) {
    return scan_warps(room, warp_scan(op, value), op).total;
}

} // namespace gc
