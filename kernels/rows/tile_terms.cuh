// What a warp looks up about a tile's terms before it combines them. Its lanes take turns, so that
// these reads are whole lines however the terms are then shared out.
#pragma once

#include "cells.cuh"
#include "common/evaluate.cuh"
#include "common/monoid.cuh"
#include "ops/jobs/rows.h"
#include "ops/search.h"

namespace gc {

// Terms whose loads are in flight together. A set of them is a byte.
constexpr int BATCH = 8;
constexpr unsigned MOST_TERMS = 32 * BATCH;

// Applies the weights, if there are any, and makes the `missed` terms count for nothing.
template <class U, int V>
GC_DEVICE void weigh(lane_cells<U, V, BATCH> &terms, const gc_rows_job &job, const monoid<U> &math,
                     const U *weights, uint32_t missed) {
    using Float = typename monoid<U>::Float;
    if (job.weights && gc_is_float(job.in.type)) {
        terms.for_each([&](int k, int c) {
            terms.x[k][c] = bits_as<U>(bits_as<Float>(weights[k]) * bits_as<Float>(terms.x[k][c]));
        });
    } else if (job.weights) {
        terms.for_each([&](int k, int c) { terms.x[k][c] *= weights[k]; });
    }
    if (missed) {
        terms.for_each(
            [&](int k, int c) { terms.x[k][c] = missed >> k & 1 ? math.identity : terms.x[k][c]; });
    }
}

// It lives in shared memory, and the whole warp calls each function. Places past the tile's end
// repeat its last term.
template <class U, int V> struct alignas(uint4) tile_terms {
    using stripes = warp_batch<BATCH, 1>;

    U numbers[MOST_TERMS];        // the weights, or where a row is one number, the weighted terms
    uint64_t targets[MOST_TERMS]; // the row of `out` of each term that ends a segment, or the tile
    uint32_t ends[BATCH];         // a bit for each such term
    uint32_t missed[BATCH];       // likewise for bad indices
    uint64_t starts[V > 1 ? MOST_TERMS : 1]; // of the rows, in cells

    static GC_DEVICE uint32_t batch_of(const uint32_t *bits, unsigned first) {
        return reinterpret_cast<const uint8_t *>(bits)[first / BATCH];
    }

    GC_DEVICE gc_fault find_rows(const gc_rows_job &job, const monoid<U> &math, const stripes &at) {
        values<BATCH> v;
        gc_fault fault = 0;
        if (job.indices.type) {
            read_indices(job.indices, at, v);
        } else {
            v.fill([&](int k) { return at.base + at(k); });
        }
        U weights[BATCH] = {};
        if (job.weights) {
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                weights[k] = (static_cast<const U *>(job.weights) + at.base)[at(k)];
            }
        }
        uint64_t rows[BATCH];
        uint32_t misses = 0;
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            rows[k] = v.template get<uint64_t>(k);
            misses |= (rows[k] >= job.rows) << k;
        }
        if (misses) {
            fault = mark_misses(job.indices.type, job.rows, v);
        }
        if constexpr (V == 1) {
            lane_cells<U, 1, BATCH> terms;
            terms.load(job.in, {1, 0, 1}, rows, ~misses);
            weigh(terms, job, math, weights, misses);
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                numbers[at.place(k)] = terms.x[k][0];
            }
        } else {
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                numbers[at.place(k)] = weights[k];
                starts[at.place(k)] = rows[k] * job.width;
                put_stripe(missed, k, misses >> k & 1);
            }
        }
        return fault;
    }

    static GC_DEVICE void put_stripe(uint32_t *bits, int k, bool bit) {
        if (const uint32_t word = ballot(bit); lane() == 0) {
            bits[k] = word;
        }
    }

    template <class Target> GC_DEVICE void read_targets(const gc_rows_job &job, const stripes &at) {
        const Target *given = static_cast<const Target *>(job.targets.data) + at.base;
        Target own[BATCH], next[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            own[k] = given[at(k)];
            next[k] = given[min(at.place(k) + 1, at.valid - 1)];
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            targets[at.place(k)] = own[k];
            put_stripe(ends, k, own[k] != next[k] || at.place(k) + 1 == at.valid);
        }
    }

    // The tile's terms lie in these segments. Among a crowd of empty ones, each searches for its
    // own.
    GC_DEVICE void mark_segments(const gc_array &offsets, gc_range segments, const stripes &at) {
        const bool searches = segments.end - segments.begin > tuning::rows_crowd * at.valid;
        const auto count = searches ? at.valid : (unsigned)(segments.end - segments.begin);
        const uint64_t stop = at.base + at.valid;
        if (lane() < BATCH) {
            ends[lane()] = 0;
        }
        __syncwarp();
#pragma unroll 1
        for (unsigned i = lane(); i < count; i += 32) {
            const uint64_t s =
                searches
                    ? gc_lower_bound(&offsets, segments.begin, segments.end, at.base + i + 1) - 1
                    : segments.begin + i;
            const uint64_t end = gc_min(gc_index(&offsets, s + 1), stop);
            const auto place = (unsigned)(end - 1 - at.base);
            if (searches ? place == i : gc_index(&offsets, s) < end) {
                targets[place] = s;
                atomicOr(ends + place / 32, 1U << place % 32);
            }
        }
    }
};

} // namespace gc
