/* Scans, votes and allocation across a warp or a block. Include <gpucoll/device.cuh>.
 *
 * A group is Width consecutive threads of a block, from a multiple of Width, which is a power of
 * two. Threads that have exited, or that lie past the end of the block, are left out of it. A call
 * that "the group makes" waits for all its other threads, so none of them may wait elsewhere. */
#ifndef GPUCOLL_DETAIL_COLLECTIVES_CUH
#define GPUCOLL_DETAIL_COLLECTIVES_CUH

#include <cuda/std/type_traits>

#include <gpucoll/detail/lanes.h>

namespace gpucoll {
namespace detail {

/* Keeps an argument out of template deduction, so that a literal converts. */
template <class T> using same = typename cuda::std::enable_if<true, T>::type;

__device__ __forceinline__ uint32_t thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ __forceinline__ uint32_t block_threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}

/* The lanes of the caller's group in which `flag` holds. */
template <int Width> __device__ __forceinline__ uint32_t group_ballot(bool flag) {
    static_assert(Width >= 1 && Width <= 32 && (Width & (Width - 1)) == 0,
                  "Width is a power of two, up to 32");
    uint32_t group = group_lanes<Width>();
    return __ballot_sync(group, flag) & group;
}

template <int Width, class T, class Op>
__device__ __forceinline__ T scan_group(uint32_t lanes, T value, Op op) {
    static_assert(cuda::std::is_trivially_copyable<T>::value, "values move between lanes as bytes");
    return scan_lanes<Width>(lanes, value, op);
}

/* One bit for each warp of the block that has a thread left. The block calls it, as a barrier. */
__device__ __forceinline__ uint32_t meet_warps(bool speaks_for_warp) {
    __shared__ uint32_t present;
    if ((uint32_t)__syncthreads_count(1) == block_threads()) {
        return ~0U >> (32 - (block_threads() + 31) / 32);
    }
    if (speaks_for_warp) {
        atomicExch(&present, 0);
    }
    __syncthreads();
    if (speaks_for_warp) {
        atomicOr(&present, 1U << (thread_rank() / 32));
    }
    __syncthreads();
    return present;
}

} // namespace detail

/* An inclusive scan over a group of up to 32 threads: its thread i gets value 0 op ... op value i.
 * The group makes the call. T is trivially copyable. `op(earlier, later)` is associative, and need
 * not commute. */
template <int Width = 32, class T, class Op>
__device__ __forceinline__ T warp_scan(T value, Op op) {
    return detail::scan_group<Width>(detail::group_ballot<Width>(true), value, op);
}

/* An inclusive scan with `init` before the group's first value. Every thread passes the same
 * `init`, and gets the group's total, `init` included, in the optional `*total`. */
template <int Width = 32, class T, class Op>
__device__ __forceinline__ T warp_scan(T value, Op op, detail::same<T> init,
                                       detail::same<T> *total = nullptr) {
    uint32_t lanes = detail::group_ballot<Width>(true);
    T inclusive = op(init, detail::scan_group<Width>(lanes, value, op));
    T last = detail::shuffle(lanes, inclusive, detail::last_of(lanes));
    if (total) {
        *total = last;
    }
    return inclusive;
}

/* An exclusive scan, which leaves out the caller's own value: the group's first thread gets `init`.
 */
template <int Width = 32, class T, class Op>
__device__ __forceinline__ T warp_scan_exclusive(T value, Op op, detail::same<T> init,
                                                 detail::same<T> *total = nullptr) {
    uint32_t lanes = detail::group_ballot<Width>(true);
    int previous = detail::last_of(detail::below_me(lanes));
    T earlier = detail::shuffle(lanes, warp_scan<Width>(value, op, init, total), previous);
    return previous < 0 ? init : earlier;
}

/* The number of true flags in a group of up to 32 threads, up to and with the caller's. The group
 * makes the call. */
template <int Width = 32> __device__ __forceinline__ uint32_t bit_scan(bool flag) {
    return (uint32_t)__popc(detail::below_me(detail::group_ballot<Width>(flag))) + flag;
}

/* Whether `flag` holds in any thread of a group of up to 1024. Up to a Width of 32 the group makes
 * the call. Above, every thread of the block that has not exited makes it, and it is a barrier. */
template <int Width = 32> __device__ __forceinline__ bool any(bool flag) {
    static_assert(Width >= 1 && Width <= 1024 && (Width & (Width - 1)) == 0,
                  "Width is a power of two, up to 1024");
    if constexpr (Width <= 32) {
        return detail::group_ballot<Width>(flag) != 0;
    } else {
        /* One barrier per group, because exited warps would leave old votes in shared memory. */
        uint32_t mine = detail::thread_rank() / Width;
        bool found = false;
        for (uint32_t group = 0; group * Width < detail::block_threads(); group++) {
            bool vote = __syncthreads_or(flag && group == mine) != 0;
            found = group == mine ? vote : found;
        }
        return found;
    }
}

/* Whether `flag` holds in every thread of the group. It is called as `any` is. */
template <int Width = 32> __device__ __forceinline__ bool all(bool flag) {
    return !any<Width>(!flag);
}

/* Adds `n` to an integer counter of 32 or 64 bits, in global or shared memory, and returns the
 * start of the caller's `n` places. Any threads may call, from any branch, on any counters. The
 * lanes that arrive together with one counter share one atomic, and get places in lane order. */
template <class Counter>
__device__ __forceinline__ Counter warp_alloc(Counter *counter, detail::same<Counter> n) {
    return detail::fetch_add_together(counter, n);
}

/* Takes N places where `wanted` holds, as warp_alloc does. Elsewhere the result has no meaning. */
template <uint32_t N = 1, class Counter>
__device__ __forceinline__ Counter warp_alloc_if(Counter *counter, bool wanted) {
    uint32_t lanes = detail::lanes_sharing(counter);
    uint32_t wanting = __ballot_sync(lanes, wanted) & lanes;
    int last = detail::last_of(wanting);
    Counter base = 0;
    if (detail::lane() == last) {
        base = detail::fetch_add(counter, (Counter)((Counter)__popc(wanting) * N));
    }
    return detail::shuffle(lanes, base, last) + (Counter)__popc(detail::below_me(wanting)) * N;
}

/* Takes `n` places as warp_alloc does, with one atomic for the block and places in thread order.
 * Every thread of the block that has not exited makes the call, with the same counter, and it is a
 * barrier. */
template <class Counter>
__device__ __forceinline__ Counter block_alloc(Counter *counter, detail::same<Counter> n) {
    /* Two arrays, so that a following call can write its totals while starts are still read. */
    __shared__ Counter totals[32];
    __shared__ Counter starts[32];
    __shared__ Counter base;
    int warp = (int)(detail::thread_rank() / 32);
    uint32_t lanes = detail::group_ballot<32>(true);
    Counter end = detail::sum_lanes(lanes, n);
    bool is_last = detail::lane() == detail::last_of(lanes);
    if (is_last) {
        totals[warp] = end;
    }
    uint32_t warps = detail::meet_warps(is_last);
    if (is_last && warp == detail::last_of(warps)) {
        Counter sum = 0;
#pragma unroll 8
        for (int other = 0; other <= warp; other++) {
            starts[other] = sum;
            sum += (warps >> other & 1) ? totals[other] : 0;
        }
        base = detail::fetch_add(counter, sum);
    }
    __syncthreads();
    return base + starts[warp] + (end - n);
}

} // namespace gpucoll

#endif
