// How a lane combines its cells of two rows, and what becomes of the result.
#pragma once

#include "cells.cuh"
#include "common/scaled.cuh"
#include "ops/jobs/rows.h"

namespace gc {

// Terms whose loads are in flight together. A set of them is a byte.
constexpr int BATCH = 8;

// Each kind has a `row`, which is made `of` a lane's V cells of a term and turned back by
// `cells_of`. with_rows(body) calls body(op), where op(earlier, later) combines two.
template <class Unit, int Cells> struct plain_rows : monoid<Unit> {
    using U = Unit;
    static constexpr int V = Cells;
    using row = lane_cells<U, V, 1>;
    using monoid<U>::monoid;

    static GC_DEVICE row of(row cells, uint64_t = 0) { return cells; }
    static GC_DEVICE row cells_of(row sum) { return sum; }

    template <bool Sum = false, class Body> GC_DEVICE void with_rows(Body body) const {
        this->template with<Sum>([&](auto op) {
            body([=](row earlier, row later) {
                row::for_each(
                    [&](int, int v) { later.x[0][v] = op(earlier.x[0][v], later.x[0][v]); });
                return later;
            });
        });
    }
};

// For a sum whose terms have heads, or are halves. The code for those costs the others 5 to 8%.
template <class Unit, int Cells> struct layer_rows : plain_rows<Unit, Cells> {
    using plain_rows<Unit, Cells>::plain_rows;

    template <class Body> GC_DEVICE void with_rows(Body body) const {
        plain_rows<Unit, Cells>::template with_rows<true>(body);
    }
};

// For products of floats.
template <class Unit> struct scaled_rows : monoid<Unit> {
    using U = Unit;
    static constexpr int V = 1;
    using Float = typename monoid<U>::Float;
    using row = scaled<Float>;
    using monoid<U>::monoid;

    static GC_DEVICE row of(lane_cells<U, 1, 1> cell, uint64_t = 0) {
        return row::of(bits_as<Float>(cell));
    }
    static GC_DEVICE lane_cells<U, 1, 1> cells_of(row sum) { return {bits_as<U>(sum.value())}; }

    template <class Body> GC_DEVICE void with_rows(Body body) const {
        body(typename row::multiply{});
    }
};

// For a MIN or a MAX that also finds the first term with its result. `Place` holds their numbers.
template <class Unit, int Cells, class Place> struct placed_rows : monoid<Unit> {
    using U = Unit;
    static constexpr int V = Cells;
    static constexpr Place NOWHERE = ~Place{0};
    using monoid<U>::monoid;

    struct __attribute__((packed, aligned(4))) row {
        U x[V];
        Place at[V];
    };

    static GC_DEVICE row of(lane_cells<U, V, 1> cells, uint64_t term = GC_NO_INDEX) {
        row made;
        cells.for_each([&](int, int v) { made.x[v] = cells.x[0][v], made.at[v] = (Place)term; });
        return made;
    }

    static GC_DEVICE lane_cells<U, V, 1> cells_of(row best) {
        lane_cells<U, V, 1> cells;
        cells.for_each([&](int, int v) { cells.x[0][v] = best.x[v]; });
        return cells;
    }

    static GC_DEVICE void store_places(row best, const gc_array &to, const columns &at,
                                       uint64_t start) {
        lane_cells<uint64_t, V, 1> places;
        places.for_each(
            [&](int, int v) { places.x[0][v] = best.at[v] == NOWHERE ? GC_NO_INDEX : best.at[v]; });
        GC_IS_WIDE_INDEX(to.type)
        ? places.store_as(static_cast<uint64_t *>(to.data), at, &start, at.count > 0)
        : places.store_as(static_cast<uint32_t *>(to.data), at, &start, at.count > 0);
    }

    template <class Body> GC_DEVICE void with_rows(Body body) const {
        const auto with_order = [&](auto number) {
            body([=, flip = this->flip](row earlier, row later) {
#pragma unroll
                for (int v = 0; v < V; v++) {
                    const auto old = number(earlier.x[v] ^ flip);
                    const bool stays = (old <= number(later.x[v] ^ flip) || old != old) &&
                                       earlier.at[v] != NOWHERE;
                    later.x[v] = stays ? earlier.x[v] : later.x[v];
                    later.at[v] = stays ? earlier.at[v] : later.at[v];
                }
                return later;
            });
        };
        if (gc_is_float(this->type)) {
            with_order([](U bits) { return bits_as<typename monoid<U>::Float>(bits); });
        } else {
            with_order([](U bits) { return bits; });
        }
    }
};

template <class Math> constexpr bool IS_LAYER = false;
template <class U, int V> constexpr bool IS_LAYER<layer_rows<U, V>> = true;
template <class Math> constexpr bool HAS_PLACES = false;
template <class U, int V, class Place> constexpr bool HAS_PLACES<placed_rows<U, V, Place>> = true;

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
        if (!HAS_PLACES<Math> && job.weights && gc_is_float(job.in.type)) {
            terms.for_each([&](int k, int c) {
                terms.x[k][c] =
                    bits_as<U>(bits_as<Float>(weights[k]) * bits_as<Float>(terms.x[k][c]));
            });
        } else if (!HAS_PLACES<Math> && job.weights) {
            terms.for_each([&](int k, int c) { terms.x[k][c] *= weights[k]; });
        }
        if (missed) {
            terms.for_each([&](int k, int c) {
                terms.x[k][c] = missed >> k & 1 ? math.identity : terms.x[k][c];
            });
        }
        return terms;
    }

    // The weights of this lane's head, for `count` terms from `first` on.
    GC_DEVICE group<U, BATCH> head_weights(uint64_t first, unsigned count) const {
        const U *from = static_cast<const U *>(job.weights) + first * job.heads + at.head;
        group<U, BATCH> weights;
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            weights.at[k] = k < count && at.count ? from[k * job.heads] : 0;
        }
        return weights;
    }

    GC_DEVICE void store(uint64_t start, row sum) const {
        if constexpr (HAS_PLACES<Math>) {
            Math::store_places(sum, job.places, at, start);
        }
        Math::cells_of(sum).store(job.out, at, &start, !HAS_PLACES<Math> || job.out.type);
    }

    // Both take rows of `out`.
    GC_DEVICE void finish(uint64_t target, row sum) const {
        const uint64_t start = target * at.width;
        if (!HAS_PLACES<Math> && job.updates) {
            cells old;
            old.load(job.out, at, &start, 1);
            sum = (*this)(Math::of(old), sum);
        }
        store(start, sum);
    }

    // Whether `add_halves` serves the job.
    GC_DEVICE bool has_whole_halves() const {
        return sizeof(U) == 4 && gc_is_half(job.in.type) && at.are_whole &&
               is_aligned(job.in.data) && is_aligned(job.out.data);
    }

    // A short way through a whole batch of a sum, which gives the same bits. It finishes each
    // segment whose last term is in `ends`, and returns what is left.
    template <gpucoll_type Half>
    GC_DEVICE row add_halves(row sum, const uint64_t *starts, const U *weights, uint32_t ends,
                             const uint64_t *targets) const {
        using packed = group<uint16_t, Math::V>;
        const auto cells_at = [&](const gc_array &array, uint64_t start) {
            return reinterpret_cast<packed *>(static_cast<uint16_t *>(array.data) + at.first +
                                              start);
        };
        const auto add = [&](packed halves, float weight) {
            row::for_each([&](int, int v) {
                sum.x[0][v] = gc_of_f32(gc_f32(sum.x[0][v]) +
                                        weight * gc_f32(gc_widen_half(Half, halves.at[v])));
            });
        };
        packed terms[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            terms[k] = *cells_at(job.in, starts[k]);
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            add(terms[k], job.weights ? gc_f32(weights[k]) : 1);
            if (ends >> k & 1) {
                packed *to = cells_at(job.out, targets[k] * at.width), result;
                if (job.updates) {
                    add(*to, 1);
                }
                row::for_each([&](int, int v) {
                    result.at[v] = gc_round_to_half(Half, (uint32_t)sum.x[0][v]);
                });
                *to = result;
                sum = neutral();
            }
        }
        return sum;
    }

    GC_DEVICE void fill(uint64_t target) const {
        if (!job.updates) {
            store(target * at.width, Math::of(cells::filled(math.identity)));
        }
    }
};

} // namespace gc
