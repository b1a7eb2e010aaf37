// Moves records in pieces. A warp's lanes take turns with the pieces of consecutive records, so one
// side of the move is whole lines, whatever the size of a record.
#pragma once

#include "warp.cuh"

namespace gc {

// A piece, as number `i` of those that move, and as a part of a record.
struct piece {
    size_t i;
    unsigned record;
    unsigned part;
};

// Calls write(piece, read(piece)) for `count` pieces, with `AtOnce` reads in flight. A record has
// `parts` of them, and the first is part `lead` of record 0. The whole warp calls.
template <int AtOnce, class Read, class Write>
GC_DEVICE void move_pieces(unsigned count, unsigned parts, unsigned lead, Read read, Write write) {
    const unsigned records = 32 / parts;
    const unsigned rest = 32 % parts;
    const auto advance = [=](piece at) {
        const bool carries = at.part + rest >= parts;
        return piece{at.i + 32, at.record + records + carries,
                     at.part + rest - (carries ? parts : 0)};
    };
    const unsigned turn = fresh_lane();
    piece next = {turn, (lead + turn) / parts, (lead + turn) % parts};
    const auto move = [&](auto is_real) {
        decltype(read(next)) x[AtOnce] = {};
        piece at = next;
#pragma unroll
        for (int k = 0; k < AtOnce; k++, next = advance(next)) {
            if (is_real(next)) {
                x[k] = read(next);
            }
        }
#pragma unroll
        for (int k = 0; k < AtOnce; k++, at = advance(at)) {
            if (is_real(at)) {
                write(at, x[k]);
            }
        }
    };
#pragma unroll 1
    for (unsigned turns = count / (AtOnce * 32); turns; turns--) {
        move([](piece) { return true; });
    }
    if (next.i < count) {
        move([=](piece at) { return at.i < count; });
    }
}

} // namespace gc
