// One warp's reduction of a tile of terms, in up to 32 * V of their columns.
//
// A team of lanes holds a row. In each step the teams take consecutive terms and scan them, so that
// the team with a segment's last term has its result. The order of the operations depends only on
// the positions of the terms.
#pragma once

#include "cells.cuh"
#include "common/evaluate.cuh"
#include "common/monoid.cuh"
#include "ops/jobs/rows.h"

namespace gc {

// One launch. Where its terms fill more than one tile, it leaves work as in gc_join_parts.
struct rows_level {
    gc_rows_job job;
    unsigned team_bits;
    unsigned tile;
    uint64_t chunks; // of columns
    const uint64_t
        *firsts; // with offsets: the segment of each tile's first term, and then the last
    void *parts;
    uint64_t *part_targets;
    uint64_t *part_count;

    GC_DEVICE uint64_t terms() const {
        return firsts && !gc_segments_now(&job.segments) ? 0 : gc_length_now(&job.length);
    }
};

template <class U, int V> struct row_reducer {
    // Steps whose loads are in flight together. Sets of them have a bit for each.
    static constexpr int N = V == 1 ? tuning::rows_narrow_steps : tuning::rows_wide_steps;
    using cells = lane_cells<U, V, N>;

    const rows_level &level;
    const monoid<U> &math;
    const uint64_t tile;
    const uint64_t begin; // its first term
    const unsigned valid;
    const typename cells::columns at;
    const gc_rows_job &job = level.job;
    const unsigned team = V == 1 ? 1 : 1U << level.team_bits;
    const unsigned my_team = V == 1 ? lane() : lane() >> level.team_bits;
    const unsigned teams = V == 1 ? 32 : 32 >> level.team_bits;

    GC_DEVICE gc_fault load_terms(const scattered_batch<N> &batch, uint32_t exist,
                                  cells &terms) const {
        values<N> v;
        gc_fault fault = 0;
        if (job.indices.type) {
            read_indices(job.indices, batch, v);
            fault = mark_misses(job.indices.type, job.rows, v);
        } else {
            v.fill([&](int k) { return begin + batch(k); });
        }
        uint64_t rows[N];
        uint32_t missed = 0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            rows[k] = v.template get<uint64_t>(k);
            missed |= (rows[k] == GC_NO_INDEX) << k;
        }
        U weights[N];
        if (job.weights) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                weights[k] = (static_cast<const U *>(job.weights) + begin)[batch(k)];
            }
        }
        terms.load(job.in, at, rows, exist & ~missed);
        if (job.weights && gc_is_float(job.in.type)) {
            using Float = typename monoid<U>::Float;
            cells::for_each([&](int k, int c) {
                terms.x[k][c] =
                    bits_as<U>(bits_as<Float>(weights[k]) * bits_as<Float>(terms.x[k][c]));
            });
        } else if (job.weights) {
            cells::for_each([&](int k, int c) { terms.x[k][c] *= weights[k]; });
        }
        if (missed) {
            cells::for_each([&](int k, int c) {
                terms.x[k][c] = missed >> k & 1 ? math.identity : terms.x[k][c];
            });
        }
        return fault;
    }

    // These two find each term's row of `out`, and return the terms that end their segments.
    template <class Offset>
    GC_DEVICE uint32_t search_targets(const scattered_batch<N> &batch, gc_range segments,
                                      uint64_t (&targets)[N]) const {
        const Offset *offsets = static_cast<const Offset *>(job.segments.offsets.data);
        const Offset *found[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            found[k] = offsets + segments.begin;
        }
        for (uint64_t left = segments.end - segments.begin; left > 1; left -= left / 2) {
#pragma unroll
            for (int k = 0; k < N; k++) {
                const Offset *middle = found[k] + left / 2;
                found[k] = *middle <= (Offset)begin + batch(k) ? middle : found[k];
            }
        }
        uint32_t ends = 0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            targets[k] = found[k] - offsets;
            ends |= (found[k][1] <= (Offset)begin + batch(k) + 1) << k;
        }
        return ends;
    }

    template <class Target>
    GC_DEVICE uint32_t read_targets(const scattered_batch<N> &batch, uint64_t (&targets)[N]) const {
        const Target *given = static_cast<const Target *>(job.targets.data) + begin;
        uint32_t ends = 0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            targets[k] = given[batch(k)];
            ends |= (given[min(batch(k) + 1, valid - 1)] != targets[k]) << k;
        }
        return ends;
    }

    GC_DEVICE void scan(cells &terms, uint32_t ends, U (&carry)[V]) const {
        const uint32_t leaders = ballot((lane() & (team - 1)) == 0);
        uint32_t ended[N];
        uint32_t cuts[N]; // up to this lane
#pragma unroll
        for (int k = 0; k < N; k++) {
            ended[k] = ballot(ends >> k & 1);
            cuts[k] = ended[k] << 1 & leaders & (2 * lanes_below() + 1);
        }
        math.with([&](auto op) {
#pragma unroll 1
            for (unsigned distance = team; distance < 32; distance *= 2) {
                // No segment may start above the lane that is read.
                const uint32_t between = lane() < distance ? 0 : ~1U << (lane() - distance);
                cells::for_each([&](int k, int c) {
                    const U before = from_below(terms.x[k][c], distance);
                    if (lane() >= distance && !(cuts[k] & between)) {
                        terms.x[k][c] = op(before, terms.x[k][c]);
                    }
                });
            }
            cells::for_each([&](int k, int c) {
                U &x = terms.x[k][c];
                x = cuts[k] ? x : op(carry[c], x);
                const U last = from_lane(x, lane() | (32 - team));
                carry[c] = ended[k] >> 31 ? math.neutral : last;
            });
        });
    }

    GC_DEVICE void finish(cells &results, const uint64_t (&targets)[N], uint32_t wanted) const {
        if (job.updates) {
            cells old;
            old.load(job.out, at, targets, wanted);
            math.with([&](auto op) {
                cells::for_each(
                    [&](int k, int c) { results.x[k][c] = op(old.x[k][c], results.x[k][c]); });
            });
        }
        results.store(job.out, at, targets, wanted);
    }

    // The tile's first part, or its second.
    GC_DEVICE void leave_part(unsigned part, uint64_t target, const U (&x)[V]) const {
        U *row = static_cast<U *>(level.parts) + (2 * tile + part) * at.width + at.first;
#pragma unroll
        for (int c = 0; c < V; c++) {
            if (c < at.count) {
                row[c] = x[c];
            }
        }
        if (at.first == 0) {
            level.part_targets[2 * tile + part] = target;
        }
    }

    GC_DEVICE gc_fault run(bool leaves_parts) const {
        const gc_range segments =
            level.firsts ? gc_range{level.firsts[tile],
                                    gc_max(level.firsts[tile], level.firsts[tile + 1]) + 1}
                         : gc_range{gc_index(&job.targets, begin), 0};
        U carry[V];
#pragma unroll
        for (U &x : carry) {
            x = math.neutral;
        }
        // This stays if the tile has only one segment.
        if (leaves_parts && my_team == 0) {
            leave_part(0, segments.begin, carry);
        }
        __syncwarp();
        gc_fault fault = 0;
#pragma unroll 1
        for (unsigned done = 0; done < valid; done += N * teams) {
            unsigned places[N];
            uint32_t exist = 0, last = 0;
#pragma unroll
            for (int k = 0; k < N; k++) {
                const unsigned place = done + k * teams + my_team;
                places[k] = min(place, valid - 1);
                exist |= (place < valid) << k;
                last |= (place == valid - 1) << k;
            }
            const scattered_batch<N> batch = {begin, places};
            cells terms;
            uint64_t targets[N];
            fault |= load_terms(batch, exist, terms);
            uint32_t ends = !level.firsts ? GC_IS_WIDE_INDEX(job.targets.type)
                                                ? read_targets<uint64_t>(batch, targets)
                                                : read_targets<uint32_t>(batch, targets)
                            : GC_IS_WIDE_INDEX(job.segments.offsets.type)
                                ? search_targets<uint64_t>(batch, segments, targets)
                                : search_targets<uint32_t>(batch, segments, targets);
            ends = (ends & exist) | last;
            scan(terms, ends, carry);
            if (!ballot(ends)) {
                continue;
            }
#pragma unroll
            for (int k = 0; k < N; k++) {
                if (leaves_parts && ends >> k & 1 &&
                    (last >> k & 1 || targets[k] == segments.begin)) {
                    leave_part(last >> k & 1, targets[k], terms.x[k]);
                    ends ^= 1U << k;
                }
            }
            finish(terms, targets, ends);
        }
        return fault;
    }
};

} // namespace gc
