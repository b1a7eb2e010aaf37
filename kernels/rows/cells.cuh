// Moves a lane's cells of some rows between registers and an array, which may hold halves.
#pragma once

#include "common/monoid.cuh"
#include "common/units.cuh"
#include "ops/array.h"
#include "ops/half.h"

namespace gc {

// A lane's neighbouring cells of a row.
struct columns {
    uint64_t width;
    uint64_t first;
    unsigned count;
    bool are_whole; // in every lane, they are as many as fit, and start at a multiple of that
    uint64_t head = 0;

    // Those of the lane that is this far along a row, where each has up to V.
    template <int V> static GC_DEVICE columns of(uint64_t width, uint64_t lanes_before) {
        const uint64_t first = lanes_before * V;
        return {width, first, (unsigned)gc_min(width - gc_min(width, first), V), width % V == 0};
    }

    // Likewise where each head's part of the row starts in a new lane.
    template <int V>
    static GC_DEVICE columns of_heads(uint64_t width, uint64_t heads, uint64_t lanes_before) {
        if (heads <= 1) {
            return of<V>(width, lanes_before);
        }
        const uint64_t part = width / heads, lanes = gc_div_up(part, V);
        const uint64_t head = lanes_before / lanes;
        const columns own = of<V>(part, lanes_before - head * lanes);
        return {width, head * part + own.first, head < heads ? own.count : 0, own.are_whole, head};
    }
};

// The lane has up to V cells in each of N rows, which start at the cells `rows` of an array.
template <class U, int V, int N> struct alignas(V *N > 1 ? sizeof(uint4) : sizeof(U)) lane_cells {
    U x[N][V];

    template <class Cell> static GC_DEVICE bool move_together(const Cell *data, const columns &at) {
        return V == 1 || (at.are_whole && is_aligned(data, sizeof(group<Cell, V>)));
    }

    template <class Cell>
    GC_DEVICE void load_as(const Cell *data, const columns &at, const uint64_t *rows,
                           uint32_t wanted) {
        group<Cell, V> cells[N] = {};
        data += at.first;
        if (move_together(data, at)) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (wanted >> k & 1) {
                    cells[k] = *reinterpret_cast<const group<Cell, V> *>(data + rows[k]);
                }
            }
        } else {
            for_each([&](int k, int v) {
                if (wanted >> k & 1 && v < at.count) {
                    cells[k].at[v] = data[rows[k] + v];
                }
            });
        }
        for_each([&](int k, int v) { x[k][v] = cells[k].at[v]; });
    }

    template <class Cell>
    GC_DEVICE void store_as(Cell *data, const columns &at, const uint64_t *rows,
                            uint32_t wanted) const {
        data += at.first;
        if (move_together(data, at)) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                group<Cell, V> cells;
#pragma unroll
                for (int v = 0; v < V; v++) {
                    cells.at[v] = (Cell)x[k][v];
                }
                if (wanted >> k & 1) {
                    *reinterpret_cast<group<Cell, V> *>(data + rows[k]) = cells;
                }
            }
        } else {
            for_each([&](int k, int v) {
                if (wanted >> k & 1 && v < at.count) {
                    data[rows[k] + v] = (Cell)x[k][v];
                }
            });
        }
    }

    template <class Body> static GC_DEVICE void for_each(Body body) {
#pragma unroll
        for (int k = 0; k < N; k++) {
#pragma unroll
            for (int v = 0; v < V; v++) {
                body(k, v);
            }
        }
    }

    static GC_DEVICE lane_cells filled(U cell) {
        lane_cells made;
        for_each([&](int k, int v) { made.x[k][v] = cell; });
        return made;
    }

    // Combines each cell with the one that comes `before` it.
    GC_DEVICE void follow(const monoid<U> &math, const lane_cells &before) {
        math.with([&](auto op) {
            for_each([&](int k, int v) { x[k][v] = op(before.x[k][v], x[k][v]); });
        });
    }

    GC_DEVICE lane_cells<U, V, 1> row_at(int k) const {
        lane_cells<U, V, 1> row;
        row.for_each([&](int, int v) { row.x[0][v] = x[k][v]; });
        return row;
    }

    // Calls convert(type, bits) on each cell, with the half's type as a constant.
    template <class Convert> GC_DEVICE void map_halves(gpucoll_type type, Convert convert) {
        if (type == GPUCOLL_F16) {
            for_each([&](int k, int v) { x[k][v] = convert(GPUCOLL_F16, (uint32_t)x[k][v]); });
        } else {
            for_each([&](int k, int v) { x[k][v] = convert(GPUCOLL_BF16, (uint32_t)x[k][v]); });
        }
    }

    // These two move the rows whose bits are set in `wanted`. A load leaves anything in the others.
    GC_DEVICE void load(const gc_array &from, const columns &at, const uint64_t *rows,
                        uint32_t wanted) {
        wanted = at.count ? wanted : 0;
        if (sizeof(U) == 4 && gc_is_half(from.type)) {
            load_as(static_cast<const uint16_t *>(from.data), at, rows, wanted);
            map_halves(from.type,
                       [](gpucoll_type type, uint32_t x) { return gc_widen_half(type, x); });
        } else {
            load_as(static_cast<const U *>(from.data), at, rows, wanted);
        }
    }

    // It spoils the cells.
    GC_DEVICE void store(const gc_array &to, const columns &at, const uint64_t *rows,
                         uint32_t wanted) {
        wanted = at.count ? wanted : 0;
        if (sizeof(U) == 4 && gc_is_half(to.type)) {
            map_halves(to.type,
                       [](gpucoll_type type, uint32_t x) { return gc_round_to_half(type, x); });
            store_as(static_cast<uint16_t *>(to.data), at, rows, wanted);
        } else {
            store_as(static_cast<U *>(to.data), at, rows, wanted);
        }
    }
};

} // namespace gc
