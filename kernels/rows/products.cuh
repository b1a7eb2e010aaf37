// Products of rows of floats. A thread takes one column of a short tile of terms, in scaled
// numbers, and leaves parts as any other level does.
#pragma once

#include "common/scaled.cuh"
#include "ops/search.h"
#include "reducer.cuh"

namespace gc {

using product_part = scaled<double>;

struct column_product {
    const rows_level &level;
    const bool joins; // its terms are the parts of the level before
    const uint64_t tile;
    const uint64_t column;
    const gc_rows_job &job = level.job;
    gc_fault fault = 0;

    static GC_DEVICE product_part cell_of(const gc_array &array, uint64_t i) {
        const uint64_t bits = gc_load_bits(array.data, gc_size(array.type), i);
        return product_part::of(gc_f64(gc_convert(array.type, GPUCOLL_F64, bits)));
    }

    GC_DEVICE product_part term(uint64_t j) {
        const uint64_t row = gc_index(&job.indices, j), i = row * job.width + column;
        if (row >= job.rows) {
            fault |= gc_miss(job.indices.type, row);
            return product_part::one();
        }
        return joins ? static_cast<const product_part *>(job.in.data)[i] : cell_of(job.in, i);
    }

    // Of term j, given that of the term before.
    GC_DEVICE uint64_t target_of(uint64_t j, uint64_t earlier) const {
        if (!level.firsts) {
            return gc_index(&job.targets, j);
        }
        return j < gc_index(&job.segments.offsets, earlier + 1)
                   ? earlier
                   : gc_lower_bound(&job.segments.offsets, earlier + 2, level.firsts[tile + 1] + 1,
                                    j + 1) -
                         1;
    }

    GC_DEVICE void leave_part(bool is_second, uint64_t target, product_part product) const {
        static_cast<product_part *>(level.parts)[(2 * tile + is_second) * job.width + column] =
            product;
        if (column == 0) {
            level.part_targets[2 * tile + is_second] = target;
        }
    }

    GC_DEVICE void finish(uint64_t target, product_part product) const {
        const uint64_t i = target * job.width + column;
        const double value = (job.updates ? cell_of(job.out, i) * product : product).value();
        gc_store_bits(job.out.data, gc_size(job.out.type), i,
                      gc_convert(GPUCOLL_F64, job.out.type, gc_of_f64(value)));
    }

    GC_DEVICE gc_fault run(uint64_t n) {
        const bool leaves_parts = n > level.tile;
        const uint64_t begin = tile * level.tile, end = gc_min(begin + level.tile, n);
        const uint64_t first = level.firsts ? level.firsts[tile] : gc_index(&job.targets, begin);
        uint64_t target = first;
        product_part product = product_part::one();
#pragma unroll 1
        for (uint64_t j = begin; j < end; j++) {
            if (const uint64_t next = target_of(j, target); next != target) {
                leaves_parts &&target == first ? leave_part(false, target, product)
                                               : finish(target, product);
                target = next;
                product = product_part::one();
            }
            product = product * term(j);
        }
        if (leaves_parts && target == first) {
            leave_part(false, target, product_part::one());
        }
        leaves_parts ? leave_part(true, target, product) : finish(target, product);
        return fault;
    }
};

static __global__ __launch_bounds__(THREADS) void row_products_kernel(GC_PARAMETER rows_level level,
                                                                      bool joins,
                                                                      gc_faults faults) {
    const uint64_t n = level.terms(), tiles = gc_div_up(n, level.tile), width = level.job.width;
    level.count_parts(tiles);
    for (uint64_t i = (uint64_t)blockIdx.x * THREADS + threadIdx.x; i < tiles * width;
         i += (uint64_t)gridDim.x * THREADS) {
        gc_report(faults, column_product{level, joins, i / width, i % width}.run(n));
    }
}

} // namespace gc
