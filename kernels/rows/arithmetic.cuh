// How a lane combines its cells of two rows, and what becomes of the result.
#pragma once

#include "cells.cuh"
#include "common/scaled.cuh"
#include "ops/jobs/rows.h"

namespace gc {

// Terms whose loads are in flight together. A set of them is a byte.
constexpr int BATCH = 8;

// Each kind has a `row`, which is made `of` a lane's V cells and turned back by `cells_of`.
// with(body) calls body(op), where op(earlier, later) combines two.
template <class Unit, int Cells> struct plain_rows : monoid<Unit> {
    using U = Unit;
    static constexpr int V = Cells;
    using row = lane_cells<U, V, 1>;
    using monoid<U>::monoid;

    static GC_DEVICE row of(row cells) { return cells; }
    static GC_DEVICE row cells_of(row sum) { return sum; }

    template <class Body> GC_DEVICE void with_rows(Body body) const {
        this->with([&](auto op) {
            body([=](row earlier, row later) {
                row::for_each(
                    [&](int, int v) { later.x[0][v] = op(earlier.x[0][v], later.x[0][v]); });
                return later;
            });
        });
    }
};

// For products of floats.
template <class Unit> struct scaled_rows : monoid<Unit> {
    using U = Unit;
    static constexpr int V = 1;
    using Float = typename monoid<U>::Float;
    using row = scaled<Float>;
    using monoid<U>::monoid;

    static GC_DEVICE row of(lane_cells<U, 1, 1> cell) { return row::of(bits_as<Float>(cell)); }
    static GC_DEVICE lane_cells<U, 1, 1> cells_of(row sum) { return {bits_as<U>(sum.value())}; }

    template <class Body> GC_DEVICE void with_rows(Body body) const {
        body(typename row::multiply{});
    }
};

// A lane's columns of a job.
template <class Math> struct row_columns {
    using U = typename Math::U;
    using row = typename Math::row;
    using cells = lane_cells<U, Math::V, 1>;
    using batch = lane_cells<U, Math::V, BATCH>;

    const gc_rows_job &job;
    const Math &math;
    columns at;

    GC_DEVICE row neutral() const { return Math::of(cells::filled(math.neutral)); }

    GC_DEVICE row operator()(row earlier, row later) const {
        math.with_rows([&](auto op) { later = op(earlier, later); });
        return later;
    }

    // The rows that start at the first `count` of these cells, times their weights if there are
    // any. The `missed` ones count for nothing.
    GC_DEVICE batch terms(const uint64_t *starts, const U *weights, unsigned count,
                          uint32_t missed) const {
        using Float = typename Math::Float;
        batch terms;
        terms.load(job.in, at, starts, ((1U << count) - 1) & ~missed);
        if (job.weights && gc_is_float(job.in.type)) {
            terms.for_each([&](int k, int c) {
                terms.x[k][c] =
                    bits_as<U>(bits_as<Float>(weights[k]) * bits_as<Float>(terms.x[k][c]));
            });
        } else if (job.weights) {
            terms.for_each([&](int k, int c) { terms.x[k][c] *= weights[k]; });
        }
        if (missed) {
            terms.for_each([&](int k, int c) {
                terms.x[k][c] = missed >> k & 1 ? math.identity : terms.x[k][c];
            });
        }
        return terms;
    }

    // Both take a row of `out`.
    GC_DEVICE void finish(uint64_t target, row sum) const {
        const uint64_t start = target * at.width;
        if (job.updates) {
            cells old;
            old.load(job.out, at, &start, 1);
            sum = (*this)(Math::of(old), sum);
        }
        Math::cells_of(sum).store(job.out, at, &start, 1);
    }

    GC_DEVICE void fill(uint64_t target) const {
        const uint64_t start = target * at.width;
        if (!job.updates) {
            cells::filled(math.identity).store(job.out, at, &start, 1);
        }
    }
};

} // namespace gc
