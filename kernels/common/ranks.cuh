// Ranks a warp's keys by a digit, with a vote on each bit to find the lanes whose digits match.
// Equal digits keep their order, so the ranks always repeat.
#pragma once

#include "warp.cuh"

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

} // namespace gc
