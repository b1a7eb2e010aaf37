// Moves a tile of each column between its array and the warp's area, where it has no gaps.
#pragma once

#include "plan.cuh"
#include "rounds.cuh"

namespace gc::machine {

template <int N> struct tile {
    static constexpr unsigned SIZE = N * 32;

    char *area;
    uint64_t base;
    unsigned valid;

    GC_DEVICE char *start_in(char *data, uint64_t stride) const {
        return in_global(data + base * stride);
    }

    // The lanes share out the members of several elements at a time. Calls move(unit, place in the
    // area, place in the array).
    template <class Move> GC_DEVICE void for_members(const column *first, Move move) const {
        const unsigned members = first->members;
        const unsigned at_once = 32 * first->share / 256;
        const unsigned own = fresh_lane() * first->share / 256;
        const column &mine = first[lane() - own * members];
        const uint64_t stride = first->stride;
        auto far = reinterpret_cast<uint64_t>(start_in(mine.data, stride) + own * stride);
        char *const near = area + mine.place * instruction::UNIT;
        with_number(first->size, [&](auto unit) {
            constexpr unsigned STEPS = 8;
#pragma unroll 1
            for (unsigned k = own < at_once ? own : valid; k < valid;) {
#pragma unroll
                for (unsigned step = 0; step < STEPS; step++, k += at_once) {
                    if (k < valid) {
                        move(unit, near + k * sizeof unit,
                             in_global(reinterpret_cast<char *>(far)));
                    }
                    far += at_once * stride;
                    // An addition is cheaper than the product that the compiler would use.
                    forget(far);
                }
            }
        });
    }

    GC_DEVICE void start_loading(const column *first) const {
        for_members(first, [](auto unit, char *near, const char *far) {
            start_copy<decltype(unit)>(near, far);
        });
    }

    // Of a whole tile.
    GC_DEVICE void start_loading_quads(const column &from, bool is_wanted) const {
        const unsigned offset = fresh_lane() * sizeof(uint4);
        const int bytes = is_wanted ? (int)(SIZE * from.size - offset) : 0;
        const char *far = start_in(from.data, from.size) + offset;
        char *near = area + from.place * instruction::UNIT + offset;
#pragma unroll
        for (int k = 0; k < (int)(SIZE * sizeof(uint64_t)); k += 32 * sizeof(uint4)) {
            if (k < bytes) {
                start_copy<uint4>(near + k, far + k);
            }
        }
    }

    // Just this lane's `chosen` rounds, of a column of 4 or 8 bytes.
    GC_DEVICE void start_loading_some(const port &from, uint32_t chosen) const {
        const uint64_t stride = from.stride;
        const char *far = start_in(from.data, stride) + first_round() * stride;
        const auto load = [&](auto unit) {
            char *near = area + from.place + first_round() * sizeof unit;
#pragma unroll 1
            for (; chosen; chosen &= chosen - 1) {
                const unsigned round = beyond_first(__ffs((int)chosen) - 1);
                start_copy<decltype(unit)>(near + round * sizeof unit, far + round * stride);
            }
        };
        from.size == 4 ? load(uint32_t{}) : load(uint64_t{});
    }

    GC_DEVICE void flush(const column *first) const {
        for_members(first, [](auto unit, const char *near, char *far) {
            using Unit = decltype(unit);
            *reinterpret_cast<Unit *>(far) = *reinterpret_cast<const Unit *>(near);
        });
    }
};

} // namespace gc::machine
