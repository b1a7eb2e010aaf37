// A thread's column of a recurrence of rows. Rows and segments are numbered in the order of the
// recurrence, so if that is reversed, from the end.
#pragma once

#include "common/units.cuh"
#include "ops/half.h"
#include "ops/jobs/rows.h"
#include "segments/offsets.cuh"

namespace gc {

template <class F> struct chain {
    using U = bits_of<F>;
    static constexpr int BATCH = tuning::chain_batch_bytes / sizeof(F);

    const gc_affine_rows_job &job;
    uint64_t column;
    uint64_t n = gc_length_now(&job.length);
    uint64_t segments = gc_segments_now(&job.segments);

    GC_DEVICE uint64_t start(uint64_t s) const {
        return !job.segments.offsets.type ? s * n
               : job.reversed             ? n - offset_at(job.segments, segments - s)
                                          : offset_at(job.segments, s);
    }

    // The segment that holds a row, from `low` on. Whatever the offsets hold, it exists.
    GC_DEVICE uint64_t segment_of(uint64_t row, uint64_t low = 0) const {
        if (job.segments.each) {
            return row / job.segments.each;
        }
#pragma unroll 1
        for (uint64_t left = segments - low; left > 1; left -= left / 2) {
            low += start(low + left / 2) <= row ? left / 2 : 0;
        }
        return low;
    }

    GC_DEVICE F init(uint64_t s) const {
        const uint64_t own = job.reversed ? segments - 1 - s : s;
        return job.init ? static_cast<const F *>(job.init)[own * job.init_step + column] : 0;
    }

    // The rows of the batch from `row` on. It ends where a single column's quads do.
    GC_DEVICE unsigned batch_from(uint64_t row, uint64_t end) const {
        const unsigned lead = job.width == 1 ? (job.reversed ? row - n : row) % BATCH : 0;
        return (unsigned)gc_min(end - row, BATCH - lead);
    }

    // The column's cells from some row on, in an array whose rows are `step` cells apart.
    template <class Cell> struct cells {
        using packed = group<Cell, BATCH>;

        Cell *first;
        int64_t step;

        GC_DEVICE cells(const chain &mine, const gc_array &array, uint64_t step, uint64_t row)
            : first(static_cast<Cell *>(array.data) + mine.column +
                    (mine.job.reversed ? mine.n - 1 - row : row) * step),
              step(mine.job.reversed ? -(int64_t)step : (int64_t)step) {}

        // NULL unless they fill aligned quads.
        GC_DEVICE packed *as_quads(unsigned count) const {
            Cell *lowest = step > 0 ? first : first - (BATCH - 1);
            return (step == 1 || step == -1) && count == BATCH && is_aligned(lowest)
                       ? reinterpret_cast<packed *>(lowest)
                       : nullptr;
        }

        GC_DEVICE void load(unsigned count, U (&x)[BATCH]) const {
            if (const packed *quads = as_quads(count)) {
                const packed all = *quads;
#pragma unroll
                for (int k = 0; k < BATCH; k++) {
                    x[k] = step > 0 ? all.at[k] : all.at[BATCH - 1 - k];
                }
                return;
            }
            const Cell *at = first;
#pragma unroll
            for (int k = 0; k < BATCH; k++, at += step) {
                x[k] = k < count ? *at : 0;
            }
        }

        GC_DEVICE void store(unsigned count, const U (&x)[BATCH]) const {
            if (packed *quads = as_quads(count)) {
                packed all;
#pragma unroll
                for (int k = 0; k < BATCH; k++) {
                    all.at[k] = (Cell)(step > 0 ? x[k] : x[BATCH - 1 - k]);
                }
                *quads = all;
                return;
            }
            Cell *at = first;
#pragma unroll
            for (int k = 0; k < BATCH; k++, at += step) {
                if (k < count) {
                    *at = (Cell)x[k];
                }
            }
        }
    };

    static GC_DEVICE bool has_halves(const gc_array &array) {
        return sizeof(F) == 4 && gc_is_half(array.type);
    }

    template <class Body>
    GC_DEVICE void with_cells(const gc_array &array, uint64_t step, uint64_t row, Body body) const {
        has_halves(array) ? body(cells<uint16_t>(*this, array, step, row))
                          : body(cells<U>(*this, array, step, row));
    }

    // Calls convert(type, bits) on each, if the array has halves.
    template <class Convert>
    static GC_DEVICE void map_halves(const gc_array &array, U (&x)[BATCH], Convert convert) {
        const auto map = [&](gpucoll_type type) {
#pragma unroll
            for (U &bits : x) {
                bits = convert(type, (uint32_t)bits);
            }
        };
        if (has_halves(array)) {
            array.type == GPUCOLL_F16 ? map(GPUCOLL_F16) : map(GPUCOLL_BF16);
        }
    }

    // Reads `count` rows. Each lane also asks L2 for one row of a later batch before `end`.
    GC_DEVICE void load(uint64_t row, unsigned count, uint64_t end, U (&a)[BATCH],
                        U (&b)[BATCH]) const {
        const unsigned ahead = tuning::chain_batches_ahead * BATCH + lane() % BATCH;
        const auto read = [&](const gc_array &array, uint64_t step, U(&x)[BATCH]) {
            with_cells(array, step, row, [&](auto from) {
                from.load(count, x);
                if (row + ahead < end) {
                    prefetch_line(from.first + ahead * from.step);
                }
            });
        };
        read(job.a, job.a_step, a);
        read(job.b, job.width, b);
        const auto widen = [](gpucoll_type type, uint32_t x) { return gc_widen_half(type, x); };
        map_halves(job.a, a, widen);
        map_halves(job.b, b, widen);
    }

    GC_DEVICE F number(const gc_array &array, uint64_t step, uint64_t row) const {
        U bits;
        with_cells(array, step, row, [&](auto from) { bits = *from.first; });
        return bits_as<F>(has_halves(array) ? (U)gc_widen_half(array.type, (uint32_t)bits) : bits);
    }

    // It spoils `x`.
    GC_DEVICE void store(uint64_t row, unsigned count, U (&x)[BATCH]) const {
        map_halves(job.out, x,
                   [](gpucoll_type type, uint32_t x) { return gc_round_to_half(type, x); });
        with_cells(job.out, job.width, row, [&](auto to) { to.store(count, x); });
    }
};

} // namespace gc
