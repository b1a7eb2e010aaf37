// Ranks a warp's keys by a digit, with a vote on each bit to find the lanes whose digits match.
// Equal digits keep their order, so the ranks always repeat.
#pragma once

#include "block.cuh"

namespace gc {

constexpr unsigned DIGIT_BITS = tuning::digit_bits;
constexpr unsigned DIGITS = 1 << DIGIT_BITS;

// The lanes whose digit has the same `bit` as this lane's.
GC_DEVICE uint32_t same_bit(unsigned digit, unsigned bit) {
    uint32_t lanes;
    asm("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
        "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
        : "=r"(lanes)
        : "r"(digit), "r"(1U << bit));
    return lanes;
}

// Each lane's rank among the keys with its digit, which `counts` holds the numbers of so far. The
// whole warp calls. With `All`, every lane has a key, whatever `has_key` says.
template <bool All> GC_DEVICE uint32_t next_rank(uint16_t *counts, unsigned digit, bool has_key) {
    const uint32_t below = lanes_below();
    uint32_t peers = All ? ALL_LANES : ballot(has_key);
#pragma unroll
    for (unsigned bit = 0; bit < DIGIT_BITS; bit++) {
        peers &= same_bit(digit, bit);
    }
    __syncwarp();
    const uint32_t rank = counts[digit] + __popc(peers & below);
    __syncwarp();
    if ((All || has_key) && !(peers & ~below << 1)) {
        counts[digit] = (uint16_t)(rank + 1);
    }
    return rank;
}

// Turns each warp's count of each digit into the place where those keys start, from `first` on, and
// returns where the last end. A digit's keys take room(digit, count) places, and then
// placed(digit, start, count, room) learns which. The whole block calls, and a thread takes two
// digits.
template <unsigned Warps, class Room, class Placed>
GC_DEVICE unsigned place_digits(uint16_t (&counts)[Warps][DIGITS], uint32_t (&sums)[Warps],
                                unsigned first, Room room, Placed placed) {
    const unsigned digit = 2 * threadIdx.x;
    const auto both = [&](int k) { return reinterpret_cast<uint32_t *>(counts[k]) + threadIdx.x; };
    uint32_t totals = 0, lower = 0, upper = 0;
    if (digit < DIGITS) {
#pragma unroll
        for (int k = 0; k < (int)Warps; k++) {
            totals += *both(k);
        }
        lower = room(digit, totals & 0xFFFF);
        upper = room(digit + 1, totals >> 16);
    }
    const prefix_sum<uint32_t> sum = block_scan(sums, lower + upper);
    if (digit < DIGITS) {
        const uint32_t start = first + sum.before;
        placed(digit, start, totals & 0xFFFF, lower);
        placed(digit + 1, start + lower, totals >> 16, upper);
        uint32_t running = start | (start + lower) << 16;
#pragma unroll
        for (int k = 0; k < (int)Warps; k++) {
            const uint32_t numbers = *both(k);
            *both(k) = running;
            running += numbers;
        }
    }
    return first + sum.total;
}

// With no gaps.
template <unsigned Warps>
GC_DEVICE void place_digits(uint16_t (&counts)[Warps][DIGITS], uint32_t (&sums)[Warps],
                            unsigned first) {
    place_digits(
        counts, sums, first, [](unsigned, uint32_t count) { return count; }, [](auto...) {});
}

} // namespace gc
