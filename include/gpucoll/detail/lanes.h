/* Scans and atomic adds shared by some lanes of a warp. `lanes` is a mask that holds the caller;
 * exactly those lanes call, and they need not be neighbours. */
#ifndef GPUCOLL_DETAIL_LANES_H
#define GPUCOLL_DETAIL_LANES_H

#include <gpucoll/detail/base.h>

#ifdef __CUDACC__

namespace gpucoll {
namespace detail {

__device__ __forceinline__ int lane() {
    int id;
    asm("mov.u32 %0, %%laneid;" : "=r"(id));
    return id;
}

__device__ __forceinline__ uint32_t below_me(uint32_t lanes) {
    return lanes & ((1U << lane()) - 1);
}

/* -1 for no lanes. */
__device__ __forceinline__ int last_of(uint32_t lanes) {
    return 31 - __clz((int)lanes);
}

/* Applies a shuffle of 32-bit words to a value of any size. */
template <class T, class Move> __device__ __forceinline__ T by_words(T value, Move move) {
    constexpr int count = (sizeof(T) + 3) / 4;
    uint32_t words[count] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (int k = 0; k < count; k++) {
        words[k] = move(words[k]);
    }
    memcpy(&value, words, sizeof(T));
    return value;
}

/* The value in lane `from`, or the caller's own if `from` is negative. */
template <class T> __device__ __forceinline__ T shuffle(uint32_t lanes, T value, int from) {
    int source = from < 0 ? lane() : from;
    return by_words(value, [=](uint32_t word) { return __shfl_sync(lanes, word, source); });
}

/* The caller's aligned run of Width lanes. */
template <int Width> __device__ __forceinline__ uint32_t group_lanes() {
    return Width == 32 ? ~0U : ~0U >> (32 - Width) << (lane() & -Width);
}

/* An inclusive scan over lanes of one group. */
template <int Width, class T, class Op>
__device__ __forceinline__ T scan_lanes(uint32_t lanes, T value, Op op) {
    uint32_t group = group_lanes<Width>();
    if (lanes == group) {
#pragma unroll
        for (int reach = 1; reach < Width; reach *= 2) {
            T earlier = by_words(
                value, [=](uint32_t word) { return __shfl_up_sync(group, word, reach, Width); });
            if ((lane() & (Width - 1)) >= reach) {
                value = op(earlier, value);
            }
        }
        return value;
    }
    /* CUB's scans and cooperative groups' tiles would read the missing lanes. Here each lane
     * follows a link to an earlier one, and every step doubles the link's reach. */
    int link = last_of(below_me(lanes));
#pragma unroll 1
    for (int reach = 1; reach < __popc(lanes); reach *= 2) {
        T earlier = shuffle(lanes, value, link);
        if (link >= 0) {
            value = op(earlier, value);
        }
        link = shuffle(lanes, link, link);
    }
    return value;
}

template <class Counter> __device__ __forceinline__ Counter sum_lanes(uint32_t lanes, Counter n) {
    return scan_lanes<32>(lanes, n, [](Counter a, Counter b) { return a + b; });
}

/* atomicAdd for every integer type of 32 or 64 bits. */
template <class Counter> __device__ __forceinline__ Counter fetch_add(Counter *counter, Counter n) {
    static_assert(sizeof(Counter) == 4 || sizeof(Counter) == 8, "a counter has 32 or 64 bits");
    return sizeof(Counter) == 4
               ? (Counter)atomicAdd((unsigned *)counter, (unsigned)n)
               : (Counter)atomicAdd((unsigned long long *)counter, (unsigned long long)n);
}

/* The lanes that are here together with this counter. Any thread may call. */
__device__ __forceinline__ uint32_t lanes_sharing(const void *counter) {
    return __match_any_sync(__activemask(), (unsigned long long)counter);
}

/* fetch_add, with one atomic for the lanes that arrive together. The compiler does this itself for
 * a 32-bit counter in a whole warp, but not for a 64-bit one. Any thread may call. */
template <class Counter>
__device__ __forceinline__ Counter fetch_add_together(Counter *counter, Counter n) {
    uint32_t lanes = lanes_sharing(counter);
    Counter end = sum_lanes(lanes, n);
    Counter base = lane() == last_of(lanes) ? fetch_add(counter, end) : 0;
    return shuffle(lanes, base, last_of(lanes)) + (end - n);
}

} // namespace detail
} // namespace gpucoll

#endif

/* Adds 1 to a counter that many threads share, and returns the value that it found. */
GPUCOLL_INLINE uint64_t gpucoll_detail_count_one(uint64_t *counter) {
    return GPUCOLL_DETAIL_PICK(gpucoll::detail::fetch_add_together(counter, (uint64_t)1),
                               gpucoll_detail_add64(counter, 1));
}

#endif
