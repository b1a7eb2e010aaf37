// One warp's reduction of a tile of terms, in up to 32 * V of their columns.
//
// A team of lanes holds a row, and goes through its own run of the terms one by one. A scan of what
// each team has left then completes the first segment that the next ones ended. The order of the
// operations depends only on the positions of the terms.
#pragma once

#include "tile_terms.cuh"

namespace gc {

constexpr unsigned BLOCK_WARPS = tuning::rows_block_warps;

// One launch. Where its terms fill more than one tile, it leaves work as in gc_join_parts.
struct rows_level {
    gc_rows_job job;
    unsigned team_bits;
    unsigned tile;
    uint64_t chunks; // of columns
    // With offsets: the segment of each tile's first term, and then the last.
    const uint64_t *firsts;
    const uint64_t *has_bad_offsets;
    void *parts;
    uint64_t *part_targets;
    uint64_t *part_count;

    GC_DEVICE uint64_t terms() const {
        return firsts && *has_bad_offsets ? 0 : gc_length_now(&job.length);
    }

    // Tells the next level its length. The whole grid calls.
    GC_DEVICE void count_parts(uint64_t tiles) const {
        if (part_count && blockIdx.x + threadIdx.x == 0) {
            *part_count = tiles > 1 ? 2 * tiles : 0;
        }
    }
};

template <class U, int V> struct row_reducer {
    using cells = lane_cells<U, V, BATCH>;
    using row = lane_cells<U, V, 1>;

    const rows_level &level;
    const monoid<U> &math;
    tile_terms<U, V> &terms;
    const uint64_t tile;
    const unsigned valid;
    const bool leaves_parts;
    const columns at;
    const gc_rows_job &job = level.job;
    const unsigned team_bits = V == 1 ? 0 : level.team_bits;

    GC_DEVICE gc_fault look_up() const {
        const warp_batch<BATCH, 1> stripes(tile * level.tile, valid);
        gc_range segments = {};
        if (level.firsts) {
            segments = {level.firsts[tile], level.firsts[tile + 1] + 1};
        }
        __syncwarp();
        const gc_fault fault = terms.find_rows(job, math, stripes);
        if (level.firsts) {
            terms.mark_segments(job.segments.offsets, segments, stripes);
        } else if (GC_IS_WIDE_INDEX(job.targets.type)) {
            terms.template read_targets<uint64_t>(job, stripes);
        } else {
            terms.template read_targets<uint32_t>(job, stripes);
        }
        __syncwarp();
        return fault;
    }

    GC_DEVICE void load(unsigned first, cells &batch) const {
        if constexpr (V == 1) {
            batch = *reinterpret_cast<const cells *>(terms.numbers + first);
        } else {
            const uint32_t missed = terms.batch_of(terms.missed, first);
            batch.load(job.in, at, terms.starts + first, ~missed);
            weigh(batch, job, math, terms.numbers + first, missed);
        }
    }

    GC_DEVICE row neutral() const { return row::filled(math.neutral); }

    GC_DEVICE void leave_part(bool is_second, uint64_t target, const row &sum) const {
        const uint64_t part = 2 * tile + is_second, start = part * at.width;
        sum.store_as(static_cast<U *>(level.parts), at, &start, at.count != 0);
        if (at.first == 0) {
            level.part_targets[part] = target;
        }
    }

    // Of the segment that ends at this place.
    GC_DEVICE void finish(unsigned place, row sum, bool is_first) const {
        const uint64_t target = terms.targets[place], start = target * at.width;
        const bool is_last = place + 1 == valid;
        if (leaves_parts && (is_first || is_last)) {
            leave_part(is_last, target, sum);
            if (is_first && is_last) {
                leave_part(false, target, neutral());
            }
            return;
        }
        if (job.updates) {
            row old;
            old.load(job.out, at, &start, 1);
            sum.follow(math, old);
        }
        sum.store(job.out, at, &start, 1);
    }

    GC_DEVICE void prefetch_targets(unsigned first, uint32_t ends) const {
        for (uint32_t left = job.updates && at.count ? ends : 0; left; left &= left - 1) {
            const uint64_t cell = terms.targets[first + __ffs((int)left) - 1] * at.width + at.first;
            prefetch_line(static_cast<const char *>(job.out.data) + cell * gc_size(job.out.type));
        }
    }

    // What the teams below this one have left since the last of them that ended a segment.
    GC_DEVICE row carry(row rest, uint32_t enders) const {
        const unsigned team = 1U << team_bits;
        const unsigned reach = lane() - (31 - __clz((int)((enders & (2 * lanes_below() + 1)) | 1)));
#pragma unroll 1
        for (unsigned distance = team; distance < 32; distance *= 2) {
            row longer = rest;
            longer.follow(math, from_below(rest, distance));
            rest = distance <= reach ? longer : rest;
        }
        rest = from_below(rest, team % 32);
        return lane() < team ? neutral() : rest;
    }

    GC_DEVICE gc_fault run() const {
        const gc_fault fault = look_up();
        const unsigned length = V == 1 ? BATCH : level.tile >> (5 - team_bits);
        const unsigned my_team = lane() >> team_bits;
        row rest = neutral(), head = rest;
        unsigned head_end = MOST_TERMS;
#pragma unroll 1
        for (unsigned first = my_team * length; first < min((my_team + 1) * length, valid);
             first += BATCH) {
            const uint32_t ends = terms.batch_of(terms.ends, first);
            prefetch_targets(first, ends);
            cells batch;
            load(first, batch);
            math.with([&](auto op) {
                cells::for_each([&](int k, int c) {
                    batch.x[k][c] = op(rest.x[0][c], batch.x[k][c]);
                    rest.x[0][c] = ends >> k & 1 ? math.neutral : batch.x[k][c];
                });
            });
#pragma unroll 1
            for (uint32_t left = ends; left; left &= left - 1) {
                const unsigned end = __ffs((int)left) - 1;
                const row sum = batch.row_at(end);
                if (head_end == MOST_TERMS) {
                    head = sum;
                    head_end = first + end;
                } else {
                    finish(first + end, sum, false);
                }
            }
        }
        const bool has_head = head_end < MOST_TERMS;
        const uint32_t enders = ballot(has_head && lane() == my_team << team_bits);
        head.follow(math, carry(rest, enders));
        if (has_head) {
            finish(head_end, head, __ffs((int)enders) - 1 == my_team << team_bits);
        }
        return fault;
    }
};

} // namespace gc
